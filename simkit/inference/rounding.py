"""How large rounding may be, and the nudge that tells it from a real difference.

A nudge moves every continuous draw a little. A real difference barely changes, and rounding errors are drawn anew.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from simkit.kernels.compile import Floats, Integers

ROUNDING = 1e-12  # of a declared scale
RESOLUTION = 2.0**-44  # of the values themselves: nothing finer is told from rounding
FINE = 2.0**-48  # of a number that took only a few operations
SLIGHT, FIRM = (2.0**-40, 2.0**-24), 2.0**-12  # shares of the way to an independent draw
_STEADY = 1 / 64
_MOST_NUDGES = _FEWEST_REPLICATES = 16

# Of one batch, by the size of the nudge and its number: the two sides, or None where no draw can be nudged.
Nudged = Callable[[float, int], tuple[Floats, Floats] | None]
Floor = Callable[[Floats], Floats]  # what an excess between sides of these sizes must pass


def size_of(*values: float) -> float:
    return max((abs(value) for value in values if math.isfinite(value)), default=0.0)


class Sizes(NamedTuple):
    """What is known of the numbers that a quantity was computed from."""

    scale: float | None = None  # as declared
    range: float = 0.0  # the size of its finite ends
    laws: float = 0.0  # of the cell
    parameters: float = 0.0
    largest: float = 0.0  # of its values in the cell

    @property
    def unit(self) -> float:
        return self.range or max(1.0, self.laws) if self.scale is None else self.scale

    def could_explain(self, excess: float, *sides: float) -> bool:
        """A generous guess at whether rounding can be this large. It never decides a verdict alone."""
        if self.scale is not None:
            return excess <= 1e3 * ROUNDING * size_of(self.scale, *sides)
        is_all_residue = 0 in sides and 0 < self.largest <= 1e-6 * self.unit
        own = 100 * size_of(self.unit, self.largest, *sides)
        return is_all_residue or excess <= ROUNDING * max(own, 0.0 if self.range else self.parameters)


def _gaps(sides: tuple[Floats, Floats]) -> Floats:
    with np.errstate(all="ignore"):
        return np.where(sides[0] == sides[1], 0.0, sides[0] - sides[1])


def _changes(before: Floats, after: Floats) -> tuple[Floats, float]:
    """Each replicate's, and a typical large one."""
    with np.errstate(all="ignore"):
        changes = np.where(before == after, 0.0, np.nan_to_num(abs(after - before), nan=np.inf))
    return changes, float(np.quantile(changes, 0.9, method="lower"))


def _moved(before: tuple[Floats, Floats], after: tuple[Floats, Floats]) -> NDArray[np.bool_]:
    return np.asarray((before[0] != after[0]) | (before[1] != after[1]))


def _breaches(sides: tuple[Floats, Floats], direction: int, floor: Floor) -> tuple[Floats, Floats, Integers]:
    """The gaps, how far each lies on the wrong side, and which count."""
    gaps = _gaps(sides)
    excess = direction * gaps if direction else abs(gaps)
    return gaps, excess, np.flatnonzero(excess > floor(np.maximum(abs(sides[0]), abs(sides[1]))))


def survives(nudged: Nudged, direction: int, floor: Floor, *sizes: float) -> bool | None:
    """Whether a breach outlasts the first of these nudges that moves it at all. None if none does."""
    sides = nudged(0.0, 0)
    if sides is None:
        return None
    gaps, excess, broken = _breaches(sides, direction, floor)
    for size in sizes if broken.size else ():
        by_chance, moved = np.full(broken.size, float(broken.size)), 0.0
        for number in range(1, _MOST_NUDGES + 1):
            if (after := nudged(size, number)) is None:
                return None
            changes, usual = _changes(gaps, _gaps(after))
            noise = max(usual, float(np.quantile(changes[broken], 0.9, method="lower")))
            with np.errstate(all="ignore"):
                shares = np.maximum(changes[broken], noise) / excess[broken]
                by_chance = np.where((shares <= _STEADY) & (by_chance < np.inf), by_chance * shares, np.inf)
            moved = max(moved, float(_moved(sides, after)[broken].mean()))
            if by_chance.min() == np.inf:
                return False
            if number * gaps.size >= _FEWEST_REPLICATES and (moved < 0.25 or by_chance.min() < 1e-8):
                break
        if moved >= 0.25:
            return True
    return None


def is_redrawn(nudged: Nudged, direction: int, floor: Floor) -> bool:
    """Whether breaches are common, and a firm nudge changes them wholly but leaves them as small.

    So it is where one side is rounded too coarsely to feel a slight nudge, which makes its error look steady.
    """
    sides, after = nudged(0.0, 0), nudged(FIRM, 1)
    if sides is None or after is None:
        return False
    gaps, excess, broken = _breaches(sides, direction, floor)
    if broken.size < max(gaps.size / 32, min(3, gaps.size / 2)):
        return False
    changes = _changes(gaps, _gaps(after))[0][broken]
    return bool(np.median(changes / excess[broken]) > 1 / 16 and np.median(changes) <= 16 * excess[broken].max())


def is_noise(nudged: Nudged, *sizes: float) -> bool | None:
    """Whether a nudge changes the difference of the sides by a fair part of itself. None if none moves it."""
    answer, sides = None, nudged(0.0, 0)
    for size in sizes:
        if sides is None or (after := nudged(size, 1)) is None:
            break
        gaps, moved = _gaps(sides), _moved(sides, after)
        if moved.mean() >= 0.25:
            answer = bool((_changes(gaps, _gaps(after))[0] > abs(gaps) / 16)[moved].mean() > 0.5)
            if answer:
                break
    return answer


def roughness(values: Floats) -> float:
    """The size of the noise on a smooth function's values at even steps, or 0 if none shows.

    Differences of noise keep their size from one order to the next, where a smooth function's die away (Moré and Wild).
    """
    lower, higher = (float(np.median(abs(np.diff(values, k)))) / math.sqrt(math.comb(2 * k, k)) for k in (4, 6))
    return lower if higher >= lower / 4 else 0.0
