"""Gaussians in float64, from a ziggurat whose layers lie wholly under the bell (McFarland, 2016).

A point of a layer needs no test, so the bulk is one branch-free loop. The slivers beside the layers and the tail hold
0.2% of the law. The places that they take are found by geometric skips, and filled by rejection.
"""

import math

import numpy as np

from simkit.kernels.compile import Floats, Scalar, Words, inline, kernel
from simkit.kernels.sampling.draws import standard_exponential, unit
from simkit.kernels.sampling.generator import BLOCK, LANES, SCRATCH, draw_block
from simkit.kernels.simd.elementary import exp

LAYERS, _SPARE = 2048, 4  # the slivers and the tail have the area of this many more layers
_SKIP = -1 / math.log1p(-_SPARE / (LAYERS + _SPARE))


def _corners() -> tuple[Floats, Floats]:
    """Where each layer touches exp(-x²/2), from the ground up, and then the top of the bell."""
    area, x, floor, corners = math.sqrt(math.pi / 2) / (LAYERS + _SPARE), 4.0, 0.0, []
    for _ in range(LAYERS):
        step = 1.0
        while abs(step) > 1e-9:  # Newton's method, so the next step would be lost in rounding
            height = math.exp(-x * x / 2)
            step = (x * (height - floor) - area) / (height * (1 - x * x) - floor)
            x -= step
        floor = math.exp(-x * x / 2)
        corners.append(x)
    widths = np.array([*corners, 0.0])
    return widths, np.exp(-(widths**2) / 2)


WIDTHS, HEIGHTS = _corners()
# An envelope of what the layers leave: an exponential curve over the tail, then a box around each sliver.
_ENVELOPE = np.cumsum(np.append(HEIGHTS[0] / WIDTHS[0], -np.diff(WIDTHS) * np.diff(HEIGHTS)))
_ENVELOPE /= _ENVELOPE[-1]
_GUIDE = np.searchsorted(_ENVELOPE, np.arange(LAYERS) / LAYERS).astype(np.uint16)


@inline
def _propose(choice: Scalar, along: Scalar, up: Scalar) -> tuple[float, bool]:
    """The size of a point under the envelope, and whether it is under the bell too."""
    piece = np.int64(_GUIDE[choice >> np.uint64(53)])
    while _ENVELOPE[piece] < unit(choice):
        piece += 1
    if piece == 0:
        beyond = standard_exponential(along) / WIDTHS[0]
        return WIDTHS[0] + beyond, unit(up) < exp(-beyond * beyond / 2)
    x = WIDTHS[piece] + unit(along) * (WIDTHS[piece - 1] - WIDTHS[piece])
    return x, HEIGHTS[piece - 1] + unit(up) * (HEIGHTS[piece] - HEIGHTS[piece - 1]) < exp(-x * x / 2)


@inline
def _put_in_the_rest(state: Words, out: Floats, mean: float, sd: float) -> None:
    draw_block(state, LANES)
    place, word = np.int64(_SKIP * standard_exponential(state[SCRATCH])), SCRATCH + 4
    while place < out.size:
        if word == SCRATCH + LANES:
            draw_block(state, LANES)
            word = SCRATCH
        size, is_kept = _propose(state[word], state[word + 1], state[word + 2])
        if is_kept:
            out[place] = mean + sd * (size if state[word] & np.uint64(1) else -size)
            place += 1 + np.int64(_SKIP * standard_exponential(state[word + 3]))
        word += 4


@kernel
def gaussians(state: Words, out: Floats, mean: float, sd: float) -> None:
    """One word for each draw: its low bits choose a layer, and its top 52 a place in it."""
    for start in range(0, out.size, BLOCK):
        count = min(BLOCK, out.size - start)
        draw_block(state, count)
        for index in range(count):
            word = state[SCRATCH + index]
            across = np.uint64((word >> np.uint64(12)) | np.uint64(0x400 << 52)).view(np.float64) - 3.0
            out[np.uint64(start + index)] = mean + sd * (WIDTHS[word & np.uint64(LAYERS - 1)] * across)
    _put_in_the_rest(state, out, mean, sd)
