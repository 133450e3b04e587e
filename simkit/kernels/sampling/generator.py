"""64 lanes of Chris Doty-Humphrey's SFC64 generator, in loops that LLVM turns into SIMD code.

The state is one array: the lanes' a, b and c words, their common counter, and scratch space. With one array and fixed
offsets the compiler can see that nothing overlaps.
"""

import numpy as np

from simkit.kernels.compile import Scalar, Words, borrowing_kernel, inline, kernel

LANES = 64
BLOCK = 1024  # words drawn at a time: they stay in the first-level cache
UNROLL = 4  # steps of a lane while its state is in registers
COUNTER = 3 * LANES
SCRATCH = COUNTER + 8
STATE_SIZE = SCRATCH + BLOCK


@inline
def step(a: Scalar, b: Scalar, c: Scalar, counter: Scalar) -> tuple[Scalar, Scalar, Scalar, Scalar]:
    """One word of output, and the next a, b and c."""
    word = a + b + counter
    rotated = (c << np.uint64(24)) | (c >> np.uint64(40))
    return word, b ^ (b >> np.uint64(11)), c + (c << np.uint64(3)), rotated + word


@inline
def next_word(state: Words, lane: int, counter: Scalar) -> Scalar:
    word, state[lane], state[LANES + lane], state[2 * LANES + lane] = step(
        state[lane], state[LANES + lane], state[2 * LANES + lane], counter
    )
    return word


@inline
def advance(state: Words, rounds: int) -> Scalar:
    """Book `rounds` words from each lane, and return the counter of the first."""
    counter = state[COUNTER]
    state[COUNTER] = counter + np.uint64(rounds)
    return counter


@borrowing_kernel
def draw_block(state: Words, count: int) -> None:
    """Put at least `count` fresh words, at most BLOCK, in `state[SCRATCH:]`."""
    rounds = (count + LANES - 1) // LANES
    for group in range(rounds // UNROLL):
        # The remainder changes nothing, but shows LLVM that the words cannot land on the lanes' state.
        counter, first = advance(state, UNROLL), SCRATCH + group % (BLOCK // (UNROLL * LANES)) * UNROLL * LANES
        for lane in range(LANES):
            a, b, c = state[lane], state[LANES + lane], state[2 * LANES + lane]
            for turn in range(UNROLL):
                state[np.uint64(first + turn * LANES + lane)], a, b, c = step(a, b, c, counter + np.uint64(turn))
            state[lane], state[LANES + lane], state[2 * LANES + lane] = a, b, c
    for turn in range(rounds - rounds % UNROLL, rounds):
        counter = advance(state, 1)
        for lane in range(LANES):
            state[np.uint64(SCRATCH + turn * LANES + lane)] = next_word(state, lane, counter)


@kernel
def seed(state: Words, entropy: Words) -> None:
    """Start each lane from three words of entropy, and discard twelve outputs as the generator's author does."""
    for index in range(COUNTER):
        state[index] = entropy[index]
    state[COUNTER] = 1
    draw_block(state, 12 * LANES)
