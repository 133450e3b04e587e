"""The gamma and beta laws, which are built on Gaussians."""

import numpy as np

from simkit.kernels.compile import Floats, Words, aligned, kernel
from simkit.kernels.sampling.draws import standard_exponential, unit
from simkit.kernels.sampling.gaussian import gaussians
from simkit.kernels.sampling.generator import BLOCK, SCRATCH, draw_block
from simkit.kernels.simd.elementary import exp, log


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
