"""Gaussians by Box and Muller's transform, and the gamma and beta laws that are built on them."""

import math

import numpy as np

from simkit.kernels.compile import Floats, Scalar, Words, aligned, inline, kernel
from simkit.kernels.draws import standard_exponential, unit
from simkit.kernels.elementary import circle_32, exp, log, log_32
from simkit.kernels.generator import BLOCK, LANES, SCRATCH, advance, draw_block, next_word

FAR = 2**15  # of the 2^31 radii, those below this are too coarse, and are drawn again from 64 fresh bits


@inline
def radius_32(bits: Scalar) -> Scalar:
    uniform = (np.float32(np.int32(bits >> np.uint32(1))) + np.float32(0.5)) * np.float32(2.0**-31)
    squared = np.float32(-2) * log_32(uniform)
    return np.sqrt(max(squared, np.float32(2.0**-25)))  # a uniform that rounds to 1 must not give an exact zero


@inline
def far_radius(word: Scalar) -> Scalar:
    return np.sqrt(2 * (standard_exponential(word) + math.log(2**31 / FAR)))


@kernel
def gaussians(state: Words, out: Floats, mean: float, sd: float) -> None:
    """Two draws from each word, worked out in float32. The tail is cut at probability 2^-80."""
    halves = state[SCRATCH:].view(np.uint32)
    for start in range(0, out.size, BLOCK):
        count = min(BLOCK, out.size - start)
        pairs = (count + 1) // 2
        second = start + count - pairs  # with an odd count the halves overlap by one, and one draw is overwritten
        draw_block(state, pairs)
        least = np.uint32(2**32 - 1)
        for index in range(pairs):
            radius = radius_32(halves[index])
            x, y = circle_32(halves[pairs + index])
            least = min(least, halves[index])
            halves[BLOCK + index] = np.float32(radius * x).view(np.uint32)
            halves[BLOCK + BLOCK // 2 + index] = np.float32(radius * y).view(np.uint32)
        if least < 2 * FAR:
            _redraw_far_tail(state, halves, pairs)
        for index in range(pairs):
            out[np.uint64(start + index)] = mean + sd * np.uint32(halves[BLOCK + index]).view(np.float32)
        for index in range(pairs):
            out[np.uint64(second + index)] = mean + sd * np.uint32(halves[BLOCK + BLOCK // 2 + index]).view(np.float32)


@inline
def _redraw_far_tail(state: Words, halves: Scalar, pairs: int) -> None:
    for index in range(pairs):
        if halves[index] < 2 * FAR:
            counter = advance(state, 1)
            word = np.uint64(0)
            for lane in range(LANES):  # the lanes share a counter, so all of them step
                word = next_word(state, lane, counter)
            x, y = circle_32(halves[pairs + index])
            halves[BLOCK + index] = np.float32(far_radius(word) * x).view(np.uint32)
            halves[BLOCK + BLOCK // 2 + index] = np.float32(far_radius(word) * y).view(np.uint32)


@kernel
def gammas(state: Words, out: Floats, shape: float, shift: float, gain: float) -> None:
    """Marsaglia and Tsang's rejection method, for a shape of at least 1: propose a block, then keep the accepted."""
    centre = shape - 1 / 3
    spread = 1 / np.sqrt(9 * centre)
    proposals = aligned(BLOCK)
    filled = 0
    while filled < out.size:
        count = min(BLOCK, out.size - filled)
        gaussians(state, proposals[:count], 0.0, 1.0)
        draw_block(state, count)
        for index in range(count):
            z = proposals[index]
            cube = (1 + spread * z) ** 3
            margin = z * z / 2 + centre * (1 - cube + log(cube)) - log(unit(state[SCRATCH + index]))
            proposals[index] = centre * cube if (cube > 0) & (margin > 0) else -1.0
        for index in range(count):
            out[np.uint64(filled)] = shift + gain * proposals[index]
            filled += proposals[index] > 0


@kernel
def betas(state: Words, out: Floats, a: float, b: float) -> None:
    others, log_odds = aligned(BLOCK), aligned(BLOCK)
    for start in range(0, out.size, BLOCK):
        part = out[start : start + BLOCK]
        gammas(state, part, a + (a < 1), 0.0, 1.0)
        gammas(state, others[: part.size], b + (b < 1), 0.0, 1.0)
        if min(a, b) < 1:
            # Gamma(a) is Gamma(a + 1) * U^(1/a). Only the ratio is formed, since both factors may underflow.
            log_odds[:] = 0.0
            for weight in ((a < 1) / a, -1.0 * (b < 1) / b):
                draw_block(state, part.size)
                for index in range(part.size):
                    log_odds[index] += weight * standard_exponential(state[SCRATCH + index])
            for index in range(part.size):
                others[index] *= exp(log_odds[index])
        for index in range(part.size):
            part[index] /= part[index] + others[index]
