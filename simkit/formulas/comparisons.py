"""Compare simulated values so that rounding decides nothing: a near tie is a tie, or else is left open."""

from collections.abc import Callable
from typing import Any

import numpy as np

from simkit.formulas.enclosures import Enclosure, ends_of
from simkit.inference.rounding import RESOLUTION, ROUNDING

_DOUBT = 1e-7  # of the values' size, within which cancellation may have split a tie


def compared(operation: np.ufunc, left: Any, right: Any, scale: float | None) -> Any:
    """Truth values, in an `Enclosure` if any is open. `scale` is the size of the numbers behind the two sides."""
    if isinstance(left, Enclosure) or isinstance(right, Enclosure):
        (a, b), (c, d) = ends_of(left), ends_of(right)
        return operation(Enclosure(ends_of(_gap(a, d, scale))[0], ends_of(_gap(b, c, scale))[1]), 0.0)
    if np.asarray(left).dtype.kind != "f" and np.asarray(right).dtype.kind != "f":
        return operation(left, right)
    return operation(_gap(left, right, scale), 0.0)


def _gap(left: Any, right: Any, scale: float | None) -> Any:
    gap = np.subtract(left, right, dtype=np.float64)
    distance = abs(gap)
    sides = (np.asarray(side, np.float64) for side in (left, right))
    sizes = [max(-np.min(side, initial=0.0), np.max(side, initial=0.0)) for side in sides]
    if np.min(distance, initial=np.inf) > _DOUBT * max(*sizes, 1.0, scale or 0.0):
        return gap
    size = np.nan_to_num(np.maximum(abs(left * 1.0), abs(right * 1.0)), posinf=0.0)
    against_zero = (left == 0) | (right == 0)
    if scale is None:  # zero has no size of its own, so the other values must lend it one
        unit = max(1.0, float(np.max(size, initial=0.0)))
        tie, doubt = RESOLUTION * size, np.where(against_zero, _DOUBT / 10 * unit, _DOUBT * size)
    else:  # a small threshold is meant, and is no zero
        widest = np.where(against_zero, np.inf, 1e-6 * size)
        tie = doubt = np.maximum(RESOLUTION * size, np.minimum(ROUNDING * scale, widest))
    gap = np.where((distance <= tie) | (left == right), 0.0, gap)
    is_open = (abs(gap) <= doubt) & (gap != 0)
    if not (is_open.any() or np.isnan(gap).any()):
        return gap
    ends = np.where(is_open, np.minimum(gap, 0), gap), np.where(is_open, np.maximum(gap, 0), gap)
    return Enclosure(np.where(np.isnan(gap), -np.inf, ends[0]), np.where(np.isnan(gap), np.inf, ends[1]))


def floored(value: Any, scale: float | None = None) -> Any:
    if isinstance(value, Enclosure):
        low, high = (ends_of(floored(end, scale))[index] for index, end in enumerate(ends_of(value)))
        return Enclosure(low, high)
    nearest = np.rint(value * 1.0)
    return nearest - 1.0 * compared(np.less, value * 1.0, nearest, scale)


def jumps(scale: float | None) -> dict[str, Callable[..., Any]]:
    """The other functions that jump, with ties treated as in a comparison."""

    def rounded(x: Any, digits: float = 0) -> Any:
        """At a half, it is open which way is meant."""
        shifted = x * 10.0**digits
        ends = ends_of(-floored(0.5 - shifted, scale))[0], ends_of(floored(shifted + 0.5, scale))[1]
        return (ends[0] if np.array_equal(*ends) else Enclosure(*ends)) / 10.0**digits

    return {
        "floor": lambda x: floored(x, scale),
        "ceil": lambda x: -floored(-1.0 * x, scale),
        "sign": lambda x: 1.0 * compared(np.greater, x, 0.0, scale) - 1.0 * compared(np.less, x, 0.0, scale),
        "round": rounded,
    }
