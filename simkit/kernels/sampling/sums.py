"""Sums of draws. Uniforms are drawn and added in one loop, two 32-bit midpoints to a word."""

import numpy as np

from simkit.kernels.compile import Floats, Scalar, Words, aligned, borrowing_kernel, inline, kernel
from simkit.kernels.sampling.draws import unit
from simkit.kernels.sampling.generator import LANES, SCRATCH, UNROLL, advance, next_word
from simkit.kernels.simd.elementary import log

_FACTORS = 3  # unrolled passes between logarithms: 24 factors of at least 2^-33 cannot underflow


@inline
def _add_plain(state: Words, draws: int, totals: Floats) -> None:
    for lane in range(LANES):
        state[SCRATCH + lane] = 0
    for _ in range(draws // (2 * UNROLL)):
        counter = advance(state, UNROLL)
        for lane in range(LANES):
            total = state[SCRATCH + lane]
            for turn in range(UNROLL):
                word = next_word(state, lane, counter + np.uint64(turn))
                total += (word >> np.uint64(32)) + (word & np.uint64(2**32 - 1))
            state[SCRATCH + lane] = total
    for _ in range(draws % (2 * UNROLL)):
        counter = advance(state, 1)
        for lane in range(LANES):
            state[SCRATCH + lane] += next_word(state, lane, counter) >> np.uint64(32)
    counter = advance(state, 1)
    for lane in range(LANES):  # one term gets random low bits, or short sums would tie on a grid of 2^-32
        totals[lane] = (state[SCRATCH + lane] + ((draws - 1) / 2 + unit(next_word(state, lane, counter)))) * 2.0**-32


@inline
def _factor(half: Scalar, mass: float) -> Scalar:
    """1 - mass * u, for the midpoint u that 32 bits stand for."""
    one_plus_u = np.uint64((half << np.uint64(20)) | np.uint64((0x3FF << 52) + 2**19)).view(np.float64)
    return (1.0 + mass) - mass * one_plus_u


@inline
def _add_tilted(state: Words, draws: int, rate: float, mass: float, totals: Floats) -> None:
    """A draw is -log(1 - mass * u) / rate, so a sum needs one logarithm for many draws."""
    one = np.float64(1).view(np.uint64)
    for lane in range(LANES):
        totals[lane] = 0.0
    for start in range(0, draws, 2 * UNROLL * _FACTORS):
        count = min(2 * UNROLL * _FACTORS, draws - start)
        for lane in range(LANES):
            state[SCRATCH + lane] = one
        for _ in range(count // (2 * UNROLL)):
            counter = advance(state, UNROLL)
            for lane in range(LANES):
                product = np.uint64(state[SCRATCH + lane]).view(np.float64)
                for turn in range(UNROLL):
                    word = next_word(state, lane, counter + np.uint64(turn))
                    product *= _factor(word >> np.uint64(32), mass) * _factor(word & np.uint64(2**32 - 1), mass)
                state[SCRATCH + lane] = np.float64(product).view(np.uint64)
        for _ in range(count % (2 * UNROLL)):
            counter = advance(state, 1)
            for lane in range(LANES):
                factor = _factor(next_word(state, lane, counter) >> np.uint64(32), mass)
                product = np.uint64(state[SCRATCH + lane]).view(np.float64)
                state[SCRATCH + lane] = np.float64(product * factor).view(np.uint64)
        for lane in range(LANES):
            totals[lane] -= log(np.uint64(state[SCRATCH + lane]).view(np.float64)) * (1 / rate)


@borrowing_kernel
def _lane_sums(state: Words, draws: int, rate: float, mass: float, totals: Floats) -> None:
    if rate == 0:
        _add_plain(state, draws, totals)
    else:
        _add_tilted(state, draws, rate, mass, totals)


@kernel
def uniform_sums(state: Words, out: Floats, n: int, rate: float, shift: float, gain: float) -> None:
    """shift + gain * a sum of n draws, whose density on [0, 1] is in proportion to exp(-rate * x), or uniform."""
    totals, mass = aligned(LANES), -np.expm1(-rate)
    for start in range(0, out.size, LANES):
        count = min(LANES, out.size - start)
        if n < 4 * LANES or (count == LANES and n < 2**24):  # a lane for each sum
            _lane_sums(state, n, rate, mass, totals)
            for lane in range(count):
                out[np.uint64(start + lane)] = shift + gain * totals[lane]
        else:  # all lanes on one sum
            for row in range(start, start + count):
                _lane_sums(state, n // LANES, rate, mass, totals)
                total = totals.sum()
                _lane_sums(state, 1, rate, mass, totals)
                out[row] = shift + gain * (total + totals[: n % LANES].sum())


@kernel
def irwin_hall_cdf(n: int, x: float) -> float:
    """P(a sum of n uniforms <= x), by a recurrence with no subtraction, so that far tails keep their digits."""
    if x <= 0 or x >= n:
        return 1.0 if x > 0 else 0.0
    whole = int(x)
    old, new = np.ones(whole + 2), np.ones(whole + 2)  # entry j is the distribution function at x - j
    old[-1] = new[-1] = 0.0
    for terms in range(1, n + 1):
        first = max(0, whole - terms + 1)
        for shift in range(min(whole, n - terms) + 1 - first):
            j = np.uint64(first + shift)
            new[j] = ((x - j) * old[j] + (terms - (x - j)) * old[j + np.uint64(1)]) * (1 / terms)
        old, new = new, old
    return float(old[0])
