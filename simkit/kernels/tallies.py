"""Reduce one batch of a quantity to a few numbers. Nothing here may assume that values are finite."""

import numpy as np

from simkit.kernels.compile import Floats, Scalar, aligned, inline, kernel, summing_kernel
from simkit.kernels.elementary import exp

ROUNDING = 1e-12
_CHUNK = 2048
_GLANCE = 256
_NO_ENDS = np.int64(2**63 - 1), np.int64(-(2**63))
_FEW_THRESHOLDS = 96  # up to here a SIMD pass for each threshold beats a binary search for each value


@inline
def _ordered(bits: Scalar) -> Scalar:
    """Map a float's bits to an integer in the same order, or back. LLVM vectorises only an integer maximum."""
    return bits ^ ((bits >> 63) & (2**63 - 1))


@inline
def _widened(ends: Scalar, value: Scalar) -> Scalar:
    key = _ordered(np.float64(value).view(np.int64))
    return min(ends[0], key), max(ends[1], key)


@inline
def _floats(ends: Scalar) -> tuple[float, float]:
    return float(np.int64(_ordered(ends[0])).view(np.float64)), float(np.int64(_ordered(ends[1])).view(np.float64))


@kernel
def extent(values: Floats) -> tuple[float, float]:
    """The least and the greatest value. A NaN shows up as one of them."""
    ends = _NO_ENDS
    for index in range(values.size):
        ends = _widened(ends, values[index])
    return _floats(ends)


@kernel
def typical_size(values: Floats) -> float:
    """A middling size of the first few values, which a heavy tail cannot inflate."""
    count, size = min(values.size, 32), 0.0
    for index in range(count):
        larger = 0
        for other in range(count):
            larger += abs(values[other]) >= abs(values[index])
        if 2 * larger >= count and size < abs(values[index]) < np.inf:
            size = abs(values[index])
    return size


@inline
def _count_few(values: Floats, sign: float, cuts: Floats, counts: Floats) -> tuple[float, float]:
    ends = _NO_ENDS
    for start in range(0, values.size, _CHUNK):
        part, hits, cut, own = values[start : start + _CHUNK], 0, cuts[0], _NO_ENDS
        for index in range(part.size):  # while the values come from memory, there is time to find their extent
            own = _widened(own, part[index])
            hits += sign * part[index] >= cut
        ends = min(ends[0], own[0]), max(ends[1], own[1])
        counts[0] += hits
        for which in range(1, cuts.size):
            if hits == 0:
                break
            hits, cut = 0, cuts[which]
            for index in range(part.size):
                hits += sign * part[index] >= cut
            counts[which] += hits
    return _floats(ends)


@kernel
def count_reaching(values: Floats, sign: float, cuts: Floats, counts: Floats) -> tuple[float, float]:
    """For each of the ascending `cuts`, how many of sign * values are at least that. Returns the values' extent."""
    counts[:] = 0.0
    if cuts.size <= _FEW_THRESHOLDS:
        return _count_few(values, sign, cuts, counts)
    bases = aligned(_CHUNK, np.uint64)
    for start in range(0, values.size, _CHUNK):  # many binary searches in step, so that none waits for its last load
        part, span = values[start : start + _CHUNK], np.uint64(cuts.size)
        bases[:] = 0
        while span > 1:
            half = span >> np.uint64(1)
            for index in range(part.size):
                bases[index] += half * np.uint64(cuts[bases[index] + half] <= sign * part[index])
            span -= half
        for index in range(part.size):
            counts[bases[index]] += cuts[bases[index]] <= sign * part[index]
    for which in range(cuts.size - 2, -1, -1):
        counts[which] += counts[which + 1]
    return extent(values)


@kernel
def tie_slack(threshold: float, scale: float, is_declared: bool) -> float:
    """How near to a threshold a value must be to count as equal to it.

    The scale of the numbers behind the value widens this, but by no more than a millionth of a threshold other than
    zero; or, if it was declared and not guessed, than a few units in its last place.
    """
    size, floor = abs(threshold), ROUNDING * scale
    if size == 0 or size == np.inf:
        return floor if size == 0 else 0.0
    return max(ROUNDING * size, min(floor, max(1e-6 * size, 4e-15 * scale * is_declared)))


@kernel
def count_events(
    values: Floats, sign: float, strict: bool, thresholds: Floats, scale: float, is_declared: bool
) -> Floats:
    """The extent of the values; then for each threshold, how many pass it. sign * thresholds must ascend."""
    cuts, counts = np.empty(thresholds.size), np.empty(2 + thresholds.size)
    for which in range(thresholds.size):
        slack = tie_slack(thresholds[which], scale, is_declared)
        cut = sign * thresholds[which] + (slack if strict else -slack)
        cuts[which] = (np.nan if cut == np.inf else np.nextafter(cut, np.inf)) if strict else cut
    counts[0], counts[1] = count_reaching(values, sign, cuts, counts[2:])
    return counts


@kernel
def count_above(values: Floats, radii: Floats, scale: float, is_declared: bool) -> float:
    hits = 0
    for index in range(values.size):
        hits += values[index] > radii[index] + tie_slack(radii[index], scale, is_declared)
    return float(hits)


@inline
def _difference(value: Scalar, other: Scalar) -> Scalar:
    """A subtraction that a `summing_kernel` cannot reorder."""
    return value - other


@inline
def _pooled(shift: float, total: float, squares: float, count: int) -> tuple[float, float]:
    """From the sums of the deviations from `shift`, and of their squares."""
    return shift + total / count, (max(squares - total * (total / count), 0.0) if squares < np.inf else squares)


@summing_kernel
def moments(values: Floats, sides: Floats | None) -> tuple[float, ...]:
    """In one pass: the extent of the values and of the sides, and the moments of the sides and of the differences.

    Moments are a mean, and the sum of squared deviations from it. They are taken about the mean of the first few.
    """
    glance, shift, side_shift = min(values.size, _GLANCE), 0.0, 0.0
    for index in range(glance):
        side = 0.0 if sides is None else sides[index]
        shift, side_shift = shift + (values[index] - side), side_shift + side
    shift, side_shift = shift / glance, side_shift / glance
    ends = side_ends = _NO_ENDS
    total = squares = side_total = side_squares = 0.0
    for index in range(values.size):
        side = 0.0 if sides is None else sides[index]
        ends, side_ends = _widened(ends, values[index]), _widened(side_ends, side)
        deviation = _difference(_difference(values[index], side), shift)
        side_deviation = _difference(side, side_shift)
        total, squares = total + deviation, squares + deviation**2
        side_total, side_squares = side_total + side_deviation, side_squares + side_deviation**2
    of_sides = _pooled(side_shift, side_total, side_squares, values.size)
    return _floats(ends) + _floats(side_ends) + of_sides + _pooled(shift, total, squares, values.size)


@kernel
def tilted_moments(sums: Floats, tilt: float, thresholds: Floats, out: Floats) -> None:
    """For each threshold a, the moments of exp(-tilt * (sum - a)) on the event that the sum reaches a."""
    weights = np.empty(sums.size)
    for which in range(thresholds.size):
        threshold = thresholds[which]
        for index in range(sums.size):
            excess = sums[index] - threshold
            weight = exp(-tilt * excess)
            weights[index] = weight if excess >= 0 else 0.0
        out[which, 0], out[which, 1] = moments(weights, None)[-2:]


@inline
def _excess(value: float, bound: float, direction: int) -> tuple[float, float]:
    """By how much a value is on the wrong side of its bound, and the size that rounding is relative to."""
    gap = 0.0 if value == bound else value - bound
    return (abs(gap) if direction == 0 else direction * gap), min(max(abs(value), abs(bound)), 1e300)


@inline
def _nearness(excess: float, size: float, floor: float, is_random: bool) -> float:
    return (excess / size if size > floor else -2.0) if is_random else excess


@kernel
def worst_case(values: Floats, bounds: Floats, direction: int, floor: float, is_random: bool) -> Floats:
    """(excess, value, bound) of the largest breach beyond rounding; then the same for the nearest miss.

    `direction` is 1 for an upper bound, -1 for a lower bound and 0 for an identity. Against a random bound,
    nearness is relative, and pairs that are both below `floor` come last.
    """
    worst = np.full(6, -np.inf)
    worst[4], worst[5] = values[0], bounds[0]
    for start in range(0, values.size, _GLANCE):
        count, breach, nearest, records = min(_GLANCE, values.size - start), worst[0], worst[3], 0
        for step in range(count):  # records are rare, so look for one in SIMD first
            excess, size = _excess(values[np.uint64(start + step)], bounds[np.uint64(start + step)], direction)
            is_breach = (excess > ROUNDING * size) & (excess > breach)
            records += is_breach | (_nearness(excess, size, floor, is_random) > nearest)
        for index in range(start, start + count if records else start):
            value, bound = values[index], bounds[index]
            excess, size = _excess(value, bound, direction)
            if excess > ROUNDING * size and excess > worst[0]:
                worst[0], worst[1], worst[2] = excess, value, bound
            if _nearness(excess, size, floor, is_random) > worst[3]:
                worst[3], worst[4], worst[5] = _nearness(excess, size, floor, is_random), value, bound
    return worst
