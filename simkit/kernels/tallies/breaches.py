"""The replicates that come off worst against a pointwise bound."""

import numpy as np

from simkit.kernels.compile import Floats, inline, kernel

_GLANCE = 256


@inline
def _excess(value: float, bound: float, direction: int) -> tuple[float, float]:
    """By how much a value is on the wrong side of its bound, and the size that rounding is relative to."""
    gap = 0.0 if value == bound else value - bound
    return (abs(gap) if direction == 0 else direction * gap), min(max(abs(value), abs(bound)), 1e300)


@inline
def _nearness(excess: float, size: float, floor: float, is_random: bool) -> float:
    return (excess / size if size > floor else -2.0) if is_random else excess


@kernel
def worst_case(values: Floats, bounds: Floats, direction: int, share: float, scale: float, is_random: bool) -> Floats:
    """(excess, value, bound) of the largest breach; then (nearness, value, bound) of the nearest miss.

    `direction` is 1 for an upper bound, -1 for a lower bound and 0 for an identity. A breach must pass this share of
    both sides and of the scale. Against a random bound nearness is relative, and pairs near rounding come last.
    """
    worst, floor = np.full(6, -np.inf), 1e3 * share * scale
    worst[4], worst[5] = values[0], bounds[0]
    for start in range(0, values.size, _GLANCE):
        count, breach, nearest, records = min(_GLANCE, values.size - start), max(worst[0], share * scale), worst[3], 0
        for step in range(count):  # records are rare, so look for one in SIMD first
            excess, size = _excess(values[np.uint64(start + step)], bounds[np.uint64(start + step)], direction)
            is_breach = (excess > share * size) & (excess > breach)
            records += is_breach | (_nearness(excess, size, floor, is_random) > nearest)
        for index in range(start, start + count if records else start):
            value, bound = values[index], bounds[index]
            excess, size = _excess(value, bound, direction)
            if excess > share * max(size, scale) and excess > worst[0]:
                worst[0], worst[1], worst[2] = excess, value, bound
            if _nearness(excess, size, floor, is_random) > worst[3]:
                worst[3], worst[4], worst[5] = _nearness(excess, size, floor, is_random), value, bound
    return worst
