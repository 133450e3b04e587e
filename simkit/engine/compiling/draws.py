"""A stream and a law as compiled code sees them: the address of a buffer of draws, which Python refills in bulk.

An address is a plain number, so numba counts no references to it in a user's inner loop.
"""

import ctypes
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir
from numba.core import types
from numba.extending import intrinsic, overload, overload_method, register_jitable

from simkit.kernels.compile import Floats, Scalar

_FIRST, _LARGEST = 512, 2**15  # draws in a block
_LEFT, _REFILL, _HEADER = 0, 1, 8  # words: how many draws are left, the function that makes more, and the draws


class Buffer:
    def __init__(self, draw: Callable[[int], Floats]) -> None:
        self._draw, self._size = draw, _FIRST
        self._words = np.empty(_HEADER + _LARGEST, np.int64)
        self._callback = ctypes.CFUNCTYPE(None)(self._refill)
        self._words[_LEFT], self._words[_REFILL] = 0, ctypes.cast(self._callback, ctypes.c_void_p).value or 0
        self.address = self._words.ctypes.data
        self.error: BaseException | None = None

    def _refill(self) -> None:
        values = self._words[_HEADER : _HEADER + self._size].view(np.float64)
        try:
            values[:] = self._draw(self._size)
        except BaseException as error:  # it cannot pass through compiled code
            self.error, values[:] = error, np.random.default_rng(0).random(self._size)
        self._words[_LEFT], self._size = self._size, min(4 * self._size, _LARGEST)

    def close(self) -> None:
        del self._callback  # which refers back to this, and would leave the memory to the cycle collector


@intrinsic
def _next(context: Any, address: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        word = ir.IntType(64)
        words = builder.inttoptr(arguments[0], word.as_pointer())
        with builder.if_then(builder.icmp_signed("==", builder.load(words), word(0)), likely=False):
            refill = builder.load(builder.gep(words, [word(_REFILL)]))
            builder.call(builder.inttoptr(refill, ir.FunctionType(ir.VoidType(), []).as_pointer()), [])
        left = builder.sub(builder.load(words), word(1))
        builder.store(left, words)
        return builder.bitcast(builder.load(builder.gep(words, [builder.add(left, word(_HEADER))])), ir.DoubleType())

    return types.float64(address), generate


class CompiledStream(NamedTuple):
    uniforms: int
    gaussians: int
    exponentials: int
    generator: np.random.Generator


class CompiledLaw(NamedTuple):
    draws: int
    mean: float
    variance: float
    sd: float
    low: float
    high: float
    width: float


@register_jitable
def _many(address: int, size: Scalar) -> Floats:
    out = np.empty(size)
    flat = out.reshape(-1)
    for index in range(flat.size):
        flat[index] = _next(address)
    return out


def _is_absent(argument: Any) -> bool:
    return argument is None or isinstance(argument, types.NoneType | types.Omitted)


def _method(kind: type, name: str, parameters: str, formula: str, source: str = "") -> None:
    """Teach numba a method. In `formula`, DRAW stands for one draw or for an array of them, as `size` has it."""
    scope = {
        "np": np,
        "_next": _next,
        "_many": _many,
        "_is_absent": _is_absent,
        "_ends": _ends,
        "_whole": _whole,
        "kind": kind,
    }
    head = ", ".join(filter(None, ["self", parameters, "size=None"]))
    one, many = (formula.replace("DRAW", way) for way in (f"_next(self.{source})", f"_many(self.{source}, size)"))
    one, many = one.replace("INT", "np.int64"), many.replace("INT", "_whole")
    exec(
        f"def typing({head}):\n"
        f"    if self.instance_class is kind:\n"
        f"        return (lambda {head}: {one}) if _is_absent(size) else (lambda {head}: {many})",
        scope,
    )
    overload_method(types.BaseNamedTuple, name, jit_options={"forceinline": True, "error_model": "numpy"})(
        scope["typing"]
    )


@register_jitable
def _whole(values: Floats) -> Any:
    return values.astype(np.int64)


def _ends(low: Scalar, high: Scalar) -> tuple[int, int]:
    raise NotImplementedError


@overload(_ends, strict=False)
def _typed_ends(low: Any, high: Any) -> Any:
    return (lambda low, high: (0, low)) if _is_absent(high) else (lambda low, high: (low, high))


_BUFFERED = {
    "random": ("", "DRAW", "uniforms"),
    "uniform": ("low=0.0, high=1.0", "low + (high - low) * DRAW", "uniforms"),
    "signs": ("", "2.0 * (DRAW < 0.5) - 1.0", "uniforms"),
    "integers": (
        "low, high=None",
        "_ends(low, high)[0] + INT((_ends(low, high)[1] - _ends(low, high)[0]) * DRAW)",
        "uniforms",
    ),
    "standard_normal": ("", "DRAW", "gaussians"),
    "normal": ("loc=0.0, scale=1.0", "loc + scale * DRAW", "gaussians"),
    "standard_exponential": ("", "DRAW", "exponentials"),
    "exponential": ("scale=1.0", "scale * DRAW", "exponentials"),
}
_OF_GENERATOR = {
    "beta": "a, b",
    "binomial": "n, p",
    "chisquare": "df",
    "f": "dfnum, dfden",
    "gamma": "shape, scale=1.0",
    "geometric": "p",
    "laplace": "loc=0.0, scale=1.0",
    "logistic": "loc=0.0, scale=1.0",
    "logseries": "p",
    "lognormal": "mean=0.0, sigma=1.0",
    "negative_binomial": "n, p",
    "noncentral_chisquare": "df, nonc",
    "noncentral_f": "dfnum, dfden, nonc",
    "pareto": "a",
    "poisson": "lam",
    "power": "a",
    "rayleigh": "scale=1.0",
    "standard_cauchy": "",
    "standard_gamma": "shape",
    "standard_t": "df",
    "triangular": "left, mode, right",
    "wald": "mean, scale",
    "weibull": "a",
    "zipf": "a",
}

for _name, _definition in _BUFFERED.items():
    _method(CompiledStream, _name, *_definition)
for _name, _parameters in _OF_GENERATOR.items():
    _names = "".join(f"{each.partition('=')[0]}, " for each in _parameters.split(", ") if each)
    _method(CompiledStream, _name, _parameters, f"self.generator.{_name}({_names}size)")
for _name in ("permutation", "shuffle"):
    _method(CompiledStream, _name, "x", f"self.generator.{_name}(x)")
_method(CompiledLaw, "sample", "stream", "DRAW", "draws")
