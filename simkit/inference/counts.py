"""Accumulators that count events, and the values that come near enough to the threshold to be ties."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from simkit.inference import ties
from simkit.inference.accumulators import Accumulator, Batch, Extent, Reducer, SingleAccumulator
from simkit.inference.rounding import Sizes, size_of
from simkit.inference.ties import Hits
from simkit.kernels.compile import Floats, Integers
from simkit.kernels.tallies.counts import count_magnitudes, count_reaching, relative_excesses


class Counts(NamedTuple):
    extent: Extent
    ends: Integers  # the last but one axis has the end of a bracket that hits less, then the other if there are two


def _merged(first: Counts, second: Counts) -> Counts:
    """A quantity may be a bracket in only some batches, so the ends broadcast."""
    return Counts(first.extent.merged(second.extent), first.ends + second.ends)


def _in_order(low: Floats, high: Floats, sign: int) -> list[Floats]:
    return [low] if low is high else [low, high][::sign]


@dataclass(frozen=True, kw_only=True)
class Events(Accumulator):
    """How often sign * (q - centre) passes sign * threshold."""

    record = Counts
    sign: int
    threshold: float
    scale: float | None = None
    centre: tuple[float, float] | None = None
    absolute: bool = False

    @property
    def family(self) -> Hashable:
        return self.quantity, self.column, self.sign, self.scale, self.centre, self.absolute

    def reducer(self, family: Sequence["Events"]) -> Reducer:
        return _Thresholds(family)

    def hits(self, tally: Counts, n: int, strict: bool, sizes: Sizes) -> Hits:
        is_constant = tally.extent.least == tally.extent.most
        return Hits.across(ties.near(end, n, strict, self.threshold, sizes, is_constant) for end in tally.ends.tolist())


class _Thresholds(Reducer):
    def __init__(self, family: Sequence[Events]) -> None:
        self.members = ordered = sorted(family, key=lambda events: events.sign * events.threshold)
        self._shared = shared = ordered[0]
        self._cuts = ties.cuts(np.array([shared.sign * events.threshold for events in ordered]), shared.scale or 0.0)

    def reduce(self, batch: Batch) -> Counts:
        shared = self._shared
        low, high = given = batch.read(shared.quantity, shared.column)
        if shared.centre:
            low, high = low - shared.centre[1], high - shared.centre[0]
        if shared.absolute:
            low, high = np.maximum(np.maximum(low, -high), 0), np.maximum(high, -low)
        ends = _in_order(low, high, shared.sign)
        counts = np.zeros((len(ends), *self._cuts.shape), np.int64)
        for values, out in zip(ends, counts, strict=True):
            least, most = count_reaching(values, float(shared.sign), self._cuts, out)
        is_counted = low is high is given[0]  # the very values, so that their extent is known
        found = Extent.between(least, most, batch.start) if is_counted else Extent.of(given, batch.start)
        return Counts(found, counts.swapaxes(0, 1))

    def merge(self, first: Counts, n_first: int, second: Counts, n_second: int) -> Counts:
        return _merged(first, second)

    def split(self, tally: Counts) -> list[Counts]:
        return [Counts(tally.extent, ends) for ends in tally.ends]

    def join(self, tallies: list[Counts]) -> Counts:
        return Counts(tallies[0].extent, np.array([tally.ends for tally in tallies]))


@dataclass(frozen=True, kw_only=True)
class Exceedances(SingleAccumulator):
    """How often q is above a random radius."""

    record = Counts
    scale: float | None = None

    def reduce(self, batch: Batch) -> Counts:
        assert self.side
        values, radii = batch.read(self.quantity, self.column), self.side.read(batch, self.column)
        found, of_radii = Extent.of(values, batch.start), Extent.of(radii, batch.start)
        size_of_zero = size_of(found.least, found.most, of_radii.least, of_radii.most) if self.scale is None else 0.0
        is_bracketed = values[0] is not values[1] or radii[0] is not radii[1]
        counts = np.zeros((1 + is_bracketed, *ties.UNIT_CUTS.shape), np.int64)
        for end, out in enumerate(counts):
            excesses = relative_excesses(values[end], radii[1 - end], self.scale or 0.0, size_of_zero)
            count_reaching(excesses, 1.0, ties.UNIT_CUTS, out)
        return Counts(found.with_faults_of(of_radii), counts[:, 0])

    def merge(self, first: Counts, n_first: int, second: Counts, n_second: int) -> Counts:
        return _merged(first, second)

    def hits(self, tally: Counts, n: int, strict: bool, sizes: Sizes) -> Hits:
        in_units = Sizes(None if self.scale is None else 1.0)
        return Hits.across(ties.near(end, n, strict, 0.0, in_units, True, base=1.0) for end in tally.ends.tolist())


@dataclass(frozen=True, kw_only=True)
class Signs(SingleAccumulator):
    """How often sign * q passes 0, where no scale says how small rounding is. It counts the values of every size."""

    record = Counts
    sign: int

    def reduce(self, batch: Batch) -> Counts:
        ends = batch.read(self.quantity, self.column)
        counts = [count_magnitudes(values, float(self.sign)).ravel() for values in _in_order(*ends, self.sign)]
        return Counts(Extent.of(ends, batch.start), np.array(counts))

    def merge(self, first: Counts, n_first: int, second: Counts, n_second: int) -> Counts:
        return _merged(first, second)

    def hits(self, tally: Counts, n: int, strict: bool, sizes: Sizes) -> Hits:
        return Hits.across(ties.near_zero(end.reshape(2, -1), n, strict, sizes) for end in tally.ends)
