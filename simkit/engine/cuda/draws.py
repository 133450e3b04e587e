"""A generator for each thread, and one draw from each law. A *lane* holds SFC64's a, b and c, and its counter."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from simkit.engine.cuda.arrays import NoDevicePath
from simkit.kernels.classes.labellings import GOLDEN
from simkit.kernels.compile import Scalar, Words, inline
from simkit.kernels.sampling import alias, draws, gamma, gaussian, sums
from simkit.kernels.sampling.alias import outcome_of
from simkit.kernels.sampling.draws import (
    coin_of,
    cut_exponential_of,
    exponential_of,
    integer_of,
    student_of,
    uniform_of,
)
from simkit.kernels.sampling.gamma import gamma_of
from simkit.kernels.sampling.gaussian import in_layer, propose
from simkit.kernels.sampling.generator import WARM_UP, step
from simkit.kernels.sampling.sums import halves, sum_of_halves, tilt_factor
from simkit.kernels.simd.elementary import expm1, log

_REST = np.uint64(gaussian.REST * 2.0**64)
_FACTORS = 24  # between logarithms: so many cannot underflow


@inline
def word(lane: Words) -> Scalar:
    out, lane[0], lane[1], lane[2] = step(lane[0], lane[1], lane[2], lane[3])
    lane[3] += np.uint64(1)
    return out


@inline
def split_mix(key: Scalar, index: Scalar) -> Scalar:
    """Output number `index` of SplitMix64, from the seed `key`."""
    bits = key + np.uint64(index + 1) * np.uint64(GOLDEN)
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return bits ^ (bits >> np.uint64(31))


@inline
def seed(lane: Words, key: Scalar, index: Scalar) -> None:
    """Lane number `index` of the launch that has this key of three words."""
    lane[0], lane[1], lane[2] = split_mix(key[0], index), split_mix(key[1], index), split_mix(key[2], index)
    lane[3] = 1
    for _ in range(WARM_UP):
        word(lane)


@inline
def _gaussian(lane: Words, p: Scalar) -> Scalar:
    if word(lane) >= _REST:
        return p[0] + p[1] * in_layer(word(lane))
    while True:
        choice = word(lane)
        size, is_kept = propose(choice, word(lane), word(lane))
        if is_kept:
            return p[0] + p[1] * (size if choice & np.uint64(1) else -size)


@inline
def _gamma(lane: Words, p: Scalar) -> Scalar:
    centre, spread, shift, gain = p
    while True:
        found = gamma_of(_gaussian(lane, (0.0, 1.0)), word(lane), centre, spread)
        if found > 0:
            return shift + gain * found


@inline
def _uniform_sum(lane: Words, p: Scalar) -> Scalar:
    n, rate, shift, gain = p
    if rate:
        return shift + gain * _tilted_sum(lane, n, rate)
    total = np.uint64(0)
    for _ in range(n // 8):
        for _ in range(4):
            high, low = halves(word(lane))
            total += high + low
    for _ in range(n % 8):
        total += halves(word(lane))[0]
    return shift + gain * sum_of_halves(total, n, word(lane))


@inline
def _tilted_sum(lane: Words, n: int, rate: float) -> Scalar:
    total, mass = 0.0, -math.expm1(-rate)
    for start in range(0, n, _FACTORS):
        count, product = min(_FACTORS, n - start), 1.0
        for _ in range(count // 2):
            high, low = halves(word(lane))
            product *= tilt_factor(high, mass) * tilt_factor(low, mass)
        total -= log(product * tilt_factor(halves(word(lane))[0], mass) if count % 2 else product)
    return total / rate


def _as_given(*parameters: Any) -> tuple[Any, ...]:
    return parameters


# By the CPU's kernel: a draw from a lane and four parameters, and those parameters from the kernel's own.
_DRAWS: dict[Any, tuple[Any, Callable[..., tuple[Any, ...]]]] = {
    draws.words: (inline(lambda lane, p: word(lane)), _as_given),
    draws.signs: (inline(lambda lane, p: 1.0 if word(lane) & np.uint64(1) else -1.0), _as_given),
    draws.uniforms: (inline(lambda lane, p: uniform_of(word(lane), p[:2])), _as_given),
    draws.integers: (inline(lambda lane, p: integer_of(word(lane), p[:2])), _as_given),
    draws.exponentials: (inline(lambda lane, p: exponential_of(word(lane), p[0])), _as_given),
    draws.students: (inline(lambda lane, p: student_of(word(lane), word(lane), p[0])), _as_given),
    draws.paretos: (inline(lambda lane, p: expm1(exponential_of(word(lane), 1 / p[0]))), _as_given),
    draws.coins: (
        inline(lambda lane, p: coin_of(word(lane), p[:3])),
        lambda chance, rare, common: (np.uint64(chance * 2.0**64), rare, common),
    ),
    draws.cut_exponentials: (
        inline(lambda lane, p: cut_exponential_of(word(lane), p[:3])),
        lambda rate, shift, gain: (-math.expm1(-rate), shift, gain / rate),
    ),
    alias.alias_draws: (
        inline(lambda lane, p: outcome_of(word(lane), p[0], p[1], p[2])),
        lambda cuts, outcomes: (np.uint64(cuts.size.bit_length() - 1), cuts, outcomes),
    ),
    gaussian.gaussians: (_gaussian, _as_given),
    gamma.gammas: (_gamma, lambda shape, shift, gain: (shape - 1 / 3, (9 * shape - 3) ** -0.5, shift, gain)),
    sums.uniform_sums: (_uniform_sum, _as_given),
}


def draw_for(kernel: Any, parameters: tuple[Any, ...]) -> tuple[Any, tuple[Any, ...]]:
    if kernel not in _DRAWS:
        raise NoDevicePath("its law has no version for the GPU")
    draw, arranged = _DRAWS[kernel]
    return draw, (*arranged(*parameters), 0.0, 0.0, 0.0, 0.0)[:4]
