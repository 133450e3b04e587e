"""Fill an array with draws that each take one word of the generator."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from simkit.kernels.compile import Floats, Integers, Scalar, Words, inline, kernel, template
from simkit.kernels.sampling.generator import BLOCK, SCRATCH, draw_block
from simkit.kernels.simd.elementary import circle, expm1, log


@inline
def unit(word: Scalar) -> Scalar:
    """The midpoint of one of 2^52 equal parts of (0, 1)."""
    return np.uint64((word >> np.uint64(12)) | np.uint64(0x3FF << 52)).view(np.float64) - (1.0 - 2.0**-53)


@inline
def standard_exponential(word: Scalar) -> Scalar:
    """Uses all 64 bits, so the tail is cut only at probability 2^-64."""
    return 0.0 - log(np.float64(word | np.uint64(1)) * 2.0**-64)


@inline
def below(word: Scalar, span: Scalar) -> Scalar:
    """floor(word * span / 2^64), for a span under 2^32. No value is favoured by more than one part in 2^32."""
    span, half = np.uint64(np.uint32(span)), np.uint64(32)
    return np.int64(((word >> half) * span + ((np.uint64(np.uint32(word)) * span) >> half)) >> half)


@template
def _fill(state: Words, out: NDArray[Any], transform: Callable[[Scalar, Any], Scalar], parameters: Any) -> None:
    for start in range(0, out.size, BLOCK):
        count = min(BLOCK, out.size - start)
        draw_block(state, count)
        for index in range(count):
            out[np.uint64(start + index)] = transform(state[SCRATCH + index], parameters)


@inline
def _word(word: Scalar, _: int) -> Scalar:
    return word


@kernel
def words(state: Words, out: Words) -> None:
    _fill(state, out, _word, 0)


@inline
def _uniform(word: Scalar, interval: tuple[float, float]) -> Scalar:
    low, width = interval
    return low + width * unit(word)


@kernel
def uniforms(state: Words, out: Floats, low: float, width: float) -> None:
    _fill(state, out, _uniform, (low, width))


@inline
def _integer(word: Scalar, interval: tuple[int, int]) -> Scalar:
    low, span = interval
    return low + below(word, span)


@kernel
def integers(state: Words, out: Integers, low: int, span: int) -> None:
    _fill(state, out, _integer, (low, span))


@inline
def _exponential(word: Scalar, scale: float) -> Scalar:
    return scale * standard_exponential(word)


@kernel
def exponentials(state: Words, out: Floats, scale: float) -> None:
    _fill(state, out, _exponential, scale)


@inline
def _cut_exponential(word: Scalar, law: tuple[float, float, float]) -> Scalar:
    mass, shift, scale = law
    return shift - scale * log(1 - mass * unit(word))


@kernel
def cut_exponentials(state: Words, out: Floats, rate: float, shift: float, gain: float) -> None:
    """shift + gain * x, where the density of x on [0, 1] is in proportion to exp(-rate * x)."""
    _fill(state, out, _cut_exponential, (-np.expm1(-rate), shift, gain / rate))


@kernel
def paretos(state: Words, out: Floats, shape: float) -> None:
    for start in range(0, out.size, BLOCK):
        part = out[start : start + BLOCK]
        exponentials(state, part, 1 / shape)
        for index in range(part.size):  # a loop of its own: one chain through both polynomials would stall the CPU
            part[index] = expm1(part[index])


@inline
def _coin(word: Scalar, coin: tuple[Scalar, float, float]) -> Scalar:
    cut, rare, common = coin
    return rare if word < cut else common


@kernel
def coins(state: Words, out: Floats, chance: float, rare: float, common: float) -> None:
    """`rare` with a chance of at most 1/2, kept to 2^-64, and otherwise `common`."""
    _fill(state, out, _coin, (np.uint64(chance * 2.0**64), rare, common))


@kernel
def students(state: Words, out: Floats, df: float) -> None:
    """One coordinate of a spherical bivariate t, whose radius has a closed-form quantile (Bailey, 1994)."""
    for start in range(0, out.size, BLOCK // 2):
        count = min(BLOCK // 2, out.size - start)
        draw_block(state, 2 * count)
        for index in range(count):
            radius = np.sqrt(df * expm1(standard_exponential(state[SCRATCH + index]) * (2 / df)))
            out[np.uint64(start + index)] = radius * circle(state[SCRATCH + count + index])[0]


@kernel
def signs(state: Words, out: Floats) -> None:
    """±1, from one bit each."""
    for start in range(0, out.size, 64 * BLOCK):
        count = min(64 * BLOCK, out.size - start)
        draw_block(state, (count + 63) // 64)
        for first in range(0, count, 64):
            word = state[SCRATCH + first // 64]
            for bit in range(min(64, count - first)):
                out[np.uint64(start + first + bit)] = 1.0 if (word >> np.uint64(bit)) & np.uint64(1) else -1.0
