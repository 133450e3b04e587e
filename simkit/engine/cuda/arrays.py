"""An array on the GPU that numpy code can use unchanged, as far as CuPy is known to give numpy's answers.

Indexing by arrays is left out: CuPy wraps an index that is out of bounds, and assigns to a repeated one in any order.
"""

from collections.abc import Callable, Iterator
from typing import Any, NoReturn

import cupy
import numpy as np

from simkit.kernels.twins import OnDevice

_REDUCTIONS = {"all", "any", "cumprod", "cumsum", "max", "mean", "min", "prod", "std", "sum", "var"}
_BOTH = _REDUCTIONS | {"clip", "copy", "dot", "ravel", "reshape", "sort", "squeeze", "swapaxes", "transpose"}
_ATTRIBUTES = _BOTH | {"T", "astype", "dtype", "flatten", "item", "itemsize", "mT", "ndim", "shape", "size"}
_FUNCTIONS = _BOTH | {"atleast_2d", "concatenate", "diff", "einsum", "ndim", "shape", "size", "stack", "where"}
_FUNCTIONS |= {"full_like", "ones_like", "zeros_like"}


class NoDevicePath(Exception):
    """Its message ends the sentence "it runs on the CPU, since"."""


def _mapped(change: Callable[[Any], Any], value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _mapped(change, each) for key, each in value.items()}
    if isinstance(value, tuple | list):
        return getattr(value, "_make", type(value))(_mapped(change, each) for each in value)
    return change(value)


def raw(value: Any) -> Any:
    """With CuPy's own arrays in place of ours and of numpy's."""

    def change(each: Any) -> Any:
        return each.data if isinstance(each, DeviceArray) else cupy.asarray(each) if type(each) is np.ndarray else each

    return _mapped(change, value)


def wrapped(value: Any) -> Any:
    return _mapped(lambda each: DeviceArray(each) if isinstance(each, cupy.ndarray) else each, value)


def fetched(value: Any) -> Any:
    """Back in main memory. An array that stands in two places stays one array."""
    copies: dict[int, Any] = {}

    def change(each: Any) -> Any:
        if isinstance(each, DeviceArray) and id(each) not in copies:
            copies[id(each)] = cupy.asnumpy(each.data)
        return copies.get(id(each), each)

    return _mapped(change, value)


def _called(function: Callable[..., Any], arguments: Any, keywords: dict[str, Any]) -> Any:
    if type(keywords.get("out")) is np.ndarray:
        raise NoDevicePath("it writes its draws into a numpy array")
    return wrapped(function(*raw(arguments), **raw(keywords)))


def _basic(index: Any) -> Any:
    parts = index if isinstance(index, tuple) else (index,)
    if not all(part is None or part is ... or isinstance(part, int | np.integer | slice) for part in parts):
        raise NoDevicePath("it indexes by an array")
    return index


class DeviceArray(OnDevice, np.lib.mixins.NDArrayOperatorsMixin):
    def __init__(self, data: Any) -> None:
        self.data = data

    def __array__(self, *arguments: Any, **keywords: Any) -> NoReturn:
        raise NoDevicePath("it hands its draws to code that runs only there")

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *arguments: Any, **keywords: Any) -> Any:
        if method != "__call__" or getattr(np, ufunc.__name__, None) is not ufunc:
            raise NoDevicePath(f"it calls {ufunc.__name__}")
        if "out" in keywords:
            (keywords["out"],) = keywords["out"]
        return _called(getattr(cupy, ufunc.__name__), arguments, keywords)

    def __array_function__(self, function: Any, types: Any, arguments: Any, keywords: dict[str, Any]) -> Any:
        if function.__name__ not in _FUNCTIONS or function.__module__ != "numpy":
            raise NoDevicePath(f"it calls {function.__module__}.{function.__name__}")
        return _called(getattr(cupy, function.__name__), arguments, keywords)

    def __getattr__(self, name: str) -> Any:
        if name not in _ATTRIBUTES:
            raise AttributeError(f"an array on the GPU has no '{name}'")
        found = getattr(self.data, name)
        return (lambda *each, **named: _called(found, each, named)) if callable(found) else wrapped(found)

    def __getitem__(self, index: Any) -> Any:
        return wrapped(self.data[_basic(index)])

    def __setitem__(self, index: Any, value: Any) -> None:
        self.data[_basic(index)] = raw(value)

    def __len__(self) -> int:
        return len(self.data)

    def __iter__(self) -> Iterator[Any]:
        return map(wrapped, self.data)

    def __bool__(self) -> bool:
        return bool(self.data)

    def __float__(self) -> float:
        return float(self.data)
