"""The accumulator that keeps the worst replicates of a pointwise claim."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from simkit.inference.accumulators import Batch, Extent, SingleAccumulator
from simkit.inference.rounding import RESOLUTION, ROUNDING
from simkit.kernels.compile import Floats
from simkit.kernels.tallies.breaches import worst_case


class Witness(NamedTuple):
    """One replicate. With an excess of minus infinity, there is none."""

    excess: float
    value: float
    bound: float
    start: int  # of its batch


class Worst(NamedTuple):
    extent: Extent
    first: Witness  # the largest breach in the first batch that has one
    largest: Witness
    possible: Witness  # the largest that a bracket allows
    nearest: Witness


def _worse(first: Witness, second: Witness) -> Witness:
    return second if second.excess > first.excess else first


@dataclass(frozen=True, kw_only=True)
class Extremes(SingleAccumulator):
    record = Worst
    bound: float | None  # unless the side is random
    direction: int
    scale: float | None = None

    @property
    def _share(self) -> float:
        return RESOLUTION if self.scale is None else ROUNDING

    def floor(self, sizes: Floats) -> Floats:
        """What an excess between sides of these sizes must pass, to count as a breach."""
        return self._share * np.clip(sizes, self.scale or 0.0, 1e300)

    def reduce(self, batch: Batch) -> Worst:
        low, high = batch.read(self.quantity, self.column)
        extent = Extent.of((low, high), batch.start)
        if low is high and not self.side:  # against a constant, only the two ends can be worst
            low = high = np.array([extent.least, extent.most])
        under, over = self.side.read(batch, self.column) if self.side else (np.full(low.size, self.bound),) * 2
        extent = extent.with_faults_of(Extent.of((under, over), batch.start))

        def worst(values: Floats, bounds: Floats) -> list[Witness]:
            found = worst_case(values, bounds, self.direction, self._share, self.scale or 0.0, bool(self.side))
            return [Witness._make([*case, batch.start]) for case in found.reshape(2, 3).tolist()]

        if low is high and under is over:
            sure = possible = worst(low, under)
        else:
            sure = worst(*self._surest(low, high, under, over))
            corners = [(high, under)] * (self.direction >= 0) + [(low, over)] * (self.direction <= 0)
            possible = max(worst(*corner) for corner in corners)
        return Worst(extent, sure[0], sure[0], possible[0], sure[1])

    def sides(self, batch: Batch) -> tuple[Floats, Floats]:
        """Each replicate's value and bound, at the ends of any brackets that are kindest to the claim."""
        low, high = batch.read(self.quantity, self.column)
        under, over = self.side.read(batch, self.column) if self.side else (np.full(low.size, self.bound),) * 2
        return self._surest(low, high, under, over)

    def _surest(self, low: Floats, high: Floats, under: Floats, over: Floats) -> tuple[Floats, Floats]:
        if self.direction:
            return (low, over) if self.direction > 0 else (high, under)
        nearest = np.clip(under, low, high)
        return nearest, np.clip(nearest, under, over)

    def merge(self, first: Worst, n_first: int, second: Worst, n_second: int) -> Worst:
        return Worst(
            first.extent.merged(second.extent),
            first.first if first.first.excess > 0 else second.first,
            _worse(first.largest, second.largest),
            _worse(first.possible, second.possible),
            _worse(first.nearest, second.nearest),
        )
