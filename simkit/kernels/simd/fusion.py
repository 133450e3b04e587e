"""Apply a function of numbers to whole arrays in one vectorised pass, where numpy would make one for each operation."""

import hashlib
import math
from collections.abc import Callable
from functools import cache, lru_cache, update_wrapper
from pathlib import Path
from typing import Any, Literal, NamedTuple, overload

import numpy as np

from simkit.kernels.compile import Floats, digest_of, inline, summing_kernel
from simkit.kernels.simd.elementary import maximum

Fold = Literal["each", "sum", "max"]
Shape = tuple[int, ...]
_FOLDS = {"sum": ("0.0", "{} + {}"), "max": ("-np.inf", "maximum({}, {})")}

# Arrays come flat. j runs along the contiguous axis of the matrices, i along the other, and k over their entries.
_ALONG = """
def {name}(rows, length, {arrays}):
    {constants}
    for i in range(rows):
        {begin}
        for j in range(length):
            k = np.uint64(i * length + j)
            {values} = body({entries})
            {update}
        {end}
"""
# In strips whose running totals stay in the first-level cache.
_ACROSS = """
def {name}(rows, length, {arrays}):
    {constants}
    for start in range(0, length, 1024):
        for step in range(min(1024, length - start)):
            j = np.uint64(start + step)
            {begin}
        for i in range(rows):
            for step in range(min(1024, length - start)):
                j, k = np.uint64(start + step), np.uint64(i * length + start + step)
                {values} = body({entries})
                {update}
"""


def _source(name: str, indices: tuple[str, ...], folds: tuple[Fold, ...], is_across: bool) -> str:
    begin, update, end = [], [], []
    for n, fold in enumerate(folds):
        if fold == "each":
            update.append(f"out{n}[k] = value{n}")
            continue
        (empty, step), total = _FOLDS[fold], f"out{n}[j]" if is_across else f"total{n}"
        begin.append(f"{total} = {empty}")
        update.append(f"{total} = {step.format(total, f'np.float64(value{n})')}")
        end.append(f"out{n}[i] = {total}")
    return (_ACROSS if is_across else _ALONG).format(
        name=name,
        arrays=", ".join([*(f"in{n}" for n in range(len(indices))), *(f"out{n}" for n in range(len(folds)))]),
        constants="; ".join(f"constant{n} = in{n}[0]" for n, index in enumerate(indices) if not index),
        entries=", ".join(f"in{n}[{index}]" if index else f"constant{n}" for n, index in enumerate(indices)),
        values=", ".join(f"value{n}" for n in range(len(folds))),
        begin="; ".join(begin),
        update="; ".join(update),
        end="; ".join(end),
    )


def _index(shape: Shape, rows: int, columns: int, is_turned: bool) -> str:
    """The loop's index into an argument of this shape, or none for a constant. Turned, j runs down the columns."""
    by_row, by_column = math.prod(shape[:-1]) != 1, math.prod(shape[-1:]) != 1
    if not by_row and not by_column:
        return ""
    return "k" if (by_row, by_column) == (rows != 1, columns != 1) else "j" if by_row == is_turned else "i"


class _Plan(NamedTuple):
    loop: Any
    sizes: Shape
    order: Literal["C", "F"]
    results: list[Shape]
    spread: list[tuple[int, Shape]]  # the arguments that have only some of the leading axes, and are given all


class _Fused:
    """Its arguments broadcast as in numpy. It works in float64."""

    def __init__(self, function: Callable[..., Any], folds: tuple[Fold, ...]) -> None:
        update_wrapper(self, function)
        self._name, self.folds, self._body = function.__name__.strip("<_>"), folds, inline(function)
        self._plan, self._loop = lru_cache(256)(self._make_plan), cache(self._compile)
        enclosed = [cell.cell_contents for cell in function.__closure__ or ()]
        self._origin = digest_of(Path(function.__code__.co_filename)), function.__code__.co_firstlineno, enclosed

    def __call__(self, *arguments: Any) -> Any:
        arrays = [np.asarray(argument, np.float64) for argument in arguments]
        loop, sizes, order, shapes, spread = self._plan(*[(array.shape, array.flags.f_contiguous) for array in arrays])
        for n, shape in spread:
            arrays[n] = np.broadcast_to(arrays[n], shape)
        results = [np.empty(shape, order=order) for shape in shapes]
        loop(*sizes, *[array.ravel(order) for array in arrays + results])
        return results[0] if len(results) == 1 else tuple(results)

    def _make_plan(self, *layouts: tuple[Shape, bool]) -> _Plan:
        whole = np.broadcast_shapes(*(shape for shape, _ in layouts))
        *leading, columns = whole or (1,)
        rows, shapes = math.prod(leading), [whole if fold == "each" else whole[:-1] for fold in self.folds]
        is_turned = rows > 1 and (columns == 1 or (len(whole) == 2 and (whole, True) in layouts))
        indices = tuple(_index(shape, rows, columns, is_turned) for shape, _ in layouts)
        spread = [
            (n, (*leading, shape[-1])) for n, (shape, _) in enumerate(layouts) if math.prod(shape[:-1]) not in (1, rows)
        ]
        loop = self._loop(indices, is_turned and set(self.folds) != {"each"})
        order: Literal["C", "F"] = "F" if is_turned and columns > 1 else "C"
        return _Plan(loop, (columns, rows) if is_turned else (rows, columns), order, shapes, spread)

    def _compile(self, indices: tuple[str, ...], is_across: bool) -> Any:
        digest = hashlib.sha256(repr((indices, is_across, self._origin)).encode()).hexdigest()
        name, names = f"fused_{self._name}_{digest[:12]}", {"np": np, "maximum": maximum, "__name__": __name__}
        names["body"] = self._body
        exec(compile(_source(name, indices, self.folds, is_across), __file__, "exec"), names)
        loop: Any = names[name]
        return summing_kernel(loop)


class fused:
    """A decorator. Say for each result whether "each" value is wanted, or their "sum" or "max" along the last axis.

    The function sees one number at a time. It may call only what is in its file or in `kernels/`, since no other edit
    recompiles it.
    """

    def __init__(self, *folds: Fold) -> None:
        self._folds = folds

    @overload
    def __call__(self, function: Callable[..., float]) -> Callable[..., Floats]: ...

    @overload
    def __call__(self, function: Callable[..., tuple[float, float]]) -> Callable[..., tuple[Floats, Floats]]: ...

    @overload
    def __call__(self, function: Callable[..., tuple[float, ...]]) -> Callable[..., tuple[Floats, ...]]: ...

    def __call__(self, function: Callable[..., Any]) -> Callable[..., Any]:
        return _Fused(function, self._folds)
