"""Apply a compiled function of numbers to arrays on the GPU."""

from functools import cache
from typing import Any

import cupy
from numba import cuda

from simkit.engine.cuda.arrays import raw, wrapped
from simkit.engine.cuda.compiling import Kernel
from simkit.kernels.simd.fusion import Fused
from simkit.kernels.twins import twin_of


@cache
def _applying(body: Any, are_arrays: tuple[bool, ...], results: int) -> Kernel:
    given, outs = [f"in{n}" for n in range(len(are_arrays))], [f"out{n}" for n in range(results)]
    entries = (name + "[k]" * is_array for name, is_array in zip(given, are_arrays, strict=True))
    scope: dict[str, Any] = {"cuda": cuda, "body": body, "__name__": __name__}
    exec(
        f"def each({', '.join(given + outs)}):\n"
        "    k = cuda.grid(1)\n"
        "    if k < out0.size:\n"
        f"        {', '.join(f'{out}[k]' for out in outs)} = body({', '.join(entries)})",
        scope,
    )
    return Kernel(scope["each"])


def applied(body: Any, *arguments: Any, results: int = 1) -> list[Any]:
    """The arguments broadcast, and the results are CuPy's arrays."""
    given = raw(arguments)
    are_arrays = tuple(isinstance(each, cupy.ndarray) for each in given)
    shape = cupy.broadcast_shapes(*(getattr(each, "shape", ()) for each in given))
    flat = (
        cupy.ascontiguousarray(cupy.broadcast_to(each, shape), float).ravel() if is_array else each
        for each, is_array in zip(given, are_arrays, strict=True)
    )
    outs = [cupy.empty(shape) for _ in range(results)]
    _applying(body, are_arrays, results)(outs[0].size, *flat, *(out.reshape(-1) for out in outs))
    return outs


@twin_of(Fused.__call__)
def _fused(function: Fused, *arguments: Any) -> Any:
    numbers = (float(each) if isinstance(each, int) else each for each in arguments)
    outs = zip(applied(function.body, *numbers, results=len(function.folds)), function.folds, strict=True)
    results = tuple(out if fold == "each" else getattr(out, fold)(axis=-1) for out, fold in outs)
    return wrapped(results if len(results) > 1 else results[0])
