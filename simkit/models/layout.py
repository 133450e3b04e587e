"""Working through a batch in few passes.

A matrix reduces fastest when its longer axis is the contiguous one, and arithmetic keeps that layout. A `fused`
function of numbers takes whole arrays in one pass. Inside one, this `exp` vectorises where numpy's would not.
"""

from collections.abc import Callable

from simkit.kernels.compile import Floats
from simkit.kernels.elementary import exp
from simkit.kernels.fusion import fused

__all__ = ["by_replicate", "combination", "deviations", "distances", "dots", "exp", "fused", "maxima"]


@fused("sum")
def dots(left: float, right: float) -> float:
    return left * right


@fused("max")
def maxima(value: float, factor: float) -> float:
    return factor * value


@fused("each")
def combination(a: float, x: float, b: float, y: float) -> float:
    return a * x + b * y


@fused("each")
def distances(value: float, centre: float) -> float:
    return abs(value - centre)


@fused("each", "each")
def deviations(value: float, centre: float) -> tuple[float, float]:
    """With their signs, and without."""
    return value - centre, abs(value - centre)


def by_replicate(draw: Callable[[tuple[int, int]], Floats], replicates: int, size: int) -> Floats:
    """A row of `size` independent draws for each replicate, in that layout."""
    return draw((size, replicates)).T if size < replicates else draw((replicates, size))
