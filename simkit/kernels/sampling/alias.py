"""Walker's alias method: any law on finitely many values, for one word a draw."""

import numpy as np

from simkit.kernels.compile import Floats, Words, kernel
from simkit.kernels.sampling.generator import BLOCK, SCRATCH, draw_block


@kernel
def alias_table(values: Floats, probabilities: Floats) -> tuple[Words, Floats]:
    """A power of two of slots. Slot i gives `outcomes[2i]` if the word's other bits are below `cuts[i]`."""
    slots = 2
    while slots < values.size:
        slots *= 2
    mass, outcomes = np.zeros(slots), np.empty(2 * slots)
    cuts = np.zeros(slots, np.uint64)
    total = probabilities.sum()
    for slot in range(slots):
        mass[slot] = probabilities[slot] / total * slots if slot < values.size else 0.0
        outcomes[2 * slot] = outcomes[2 * slot + 1] = values[min(slot, values.size - 1)]
    light = [slot for slot in range(slots) if mass[slot] < 1]
    heavy = [slot for slot in range(slots) if mass[slot] >= 1]
    while light and heavy:
        slot, donor = light.pop(), heavy[-1]
        cuts[slot] = np.uint64(mass[slot] * 2.0**64)
        outcomes[2 * slot + 1] = values[donor]
        mass[donor] -= 1 - mass[slot]
        if mass[donor] < 1:
            light.append(heavy.pop())
    return cuts, outcomes


@kernel
def alias_draws(state: Words, out: Floats, cuts: Words, outcomes: Floats) -> None:
    slot_bits = np.uint64(round(np.log2(cuts.size)))
    for start in range(0, out.size, BLOCK):
        count = min(BLOCK, out.size - start)
        draw_block(state, count)
        for index in range(count):
            word = state[SCRATCH + index]
            slot = word >> (np.uint64(64) - slot_bits)
            out[np.uint64(start + index)] = outcomes[slot + slot + np.uint64((word << slot_bits) >= cuts[slot])]


@kernel
def binomial_weights(n: int, p: float) -> tuple[Floats, Floats]:
    """The counts that hold all but 1e-25 of a binomial law with 0 < p < 1, and weights in proportion to its masses."""
    mode = min(n, int((n + 1) * p))
    reach = int(11 * np.sqrt(n * p * (1 - p))) + 45
    first, last = max(0, mode - reach), min(n, mode + reach)
    counts, weights = np.empty(last - first + 1), np.ones(last - first + 1)
    for k in range(first, last + 1):
        counts[k - first] = k
    for k in range(mode, last):
        weights[k + 1 - first] = weights[k - first] * (n - k) / (k + 1) * p / (1 - p)
    for k in range(mode, first, -1):
        weights[k - 1 - first] = weights[k - first] * k / (n - k + 1) * (1 - p) / p
    return counts, weights
