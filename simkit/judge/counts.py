"""Gauges that count events."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from simkit.judge.gauges import Batch, Gauge, Meter, RandomSide, Reading, Single, extent_from, extent_of, merge_extents
from simkit.judge.intervals import ROUNDING
from simkit.kernels import tallies
from simkit.kernels.compile import Floats

WIDE_ROUNDING = 1e-8


class Scale(NamedTuple):
    """The size of the numbers that a quantity was computed from. If it is not declared, the least that is guessed."""

    size: float
    is_declared: bool

    def in_batch(self, values: Floats) -> tuple[float, bool]:
        return self.size if self.is_declared else max(self.size, tallies.typical_size(values)), self.is_declared


@dataclass(frozen=True)
class Events(Gauge):
    """How often sign * (q - centre) passes sign * threshold. Reading: extent, sure hits, possible hits."""

    quantity: str
    column: int | None
    sign: int
    strict: bool
    scale: Scale
    centre: tuple[float, float] | None
    absolute: bool
    threshold: float

    @property
    def family(self) -> Hashable:
        return self.quantity, self.column, self.sign, self.strict, self.scale, self.centre, self.absolute

    @property
    def needs(self) -> tuple[str, ...]:
        return (self.quantity,)

    def meter(self, family: Sequence["Events"]) -> Meter:
        return _EventsMeter(family)


class _EventsMeter(Meter):
    def __init__(self, family: Sequence[Events]) -> None:
        self.gauges = ordered = sorted(family, key=lambda gauge: gauge.sign * gauge.threshold)
        self.first, self.thresholds = ordered[0], np.array([gauge.threshold for gauge in ordered], np.float64)

    def measure(self, batch: Batch) -> Reading:
        gauge = self.first
        low, high = ends = batch.read(gauge.quantity, gauge.column)
        scale = gauge.scale.in_batch(low)
        if gauge.centre:
            low, high = low - gauge.centre[1], high - gauge.centre[0]
        if gauge.absolute:
            low, high = np.maximum(np.maximum(low, -high), 0), np.maximum(high, -low)
        counts = [
            tallies.count_events(values, float(gauge.sign), gauge.strict, self.thresholds, *scale).tolist()
            for values in ([low] if low is high else [low, high][:: gauge.sign])
        ]
        least, most = counts[0][:2]
        is_counted = low is high is ends[0]  # the very values, so that their extent is known
        extent = extent_from(least, most, batch.start, finite=False) if is_counted else extent_of(ends, batch.start)
        return [*extent, *counts[0][2:], *counts[-1][2:]]

    def merge(self, first: Reading, n_first: int, second: Reading, n_second: int) -> Reading:
        return merge_extents(first, second) + list(map(float.__add__, first[3:], second[3:]))

    def split(self, tally: Reading) -> list[Reading]:
        count = len(self.gauges)
        return [[*tally[:3], tally[3 + index], tally[3 + count + index]] for index in range(count)]

    def join(self, readings: list[Reading]) -> Reading:
        return readings[0][:3] + [reading[3] for reading in readings] + [reading[4] for reading in readings]


@dataclass(frozen=True)
class Exceedances(Single):
    """How often q is above a random radius. Reading: as for `Events`."""

    side: RandomSide
    scale: Scale

    def measure(self, batch: Batch) -> Reading:
        values, radii = batch.read(self.quantity, self.column), self.side.read(batch, self.column)
        extent = extent_of(values, batch.start)
        extent[2] = min(extent[2], extent_of(radii, batch.start)[2])
        scale = self.scale.in_batch(values[0])
        sure = tallies.count_above(values[0], radii[1], *scale)
        is_bracketed = values[0] is not values[1] or radii[0] is not radii[1]
        return [*extent, sure, tallies.count_above(values[1], radii[0], *scale) if is_bracketed else sure]

    def merge(self, first: Reading, n_first: int, second: Reading, n_second: int) -> Reading:
        return [*merge_extents(first, second), first[3] + second[3], first[4] + second[4]]


@dataclass(frozen=True)
class ZeroEvents(Single):
    """How often sign * q passes 0, where no declared scale says whether 1e-17 is rounding or a real value.

    Reading: extent; the hits with no slack, with the usual one and with a wide one; the values that look like rounding;
    and those that show the quantity really coming near 0, by being just too large for rounding or far too small.
    """

    sign: int
    strict: bool
    scale: Scale

    def measure(self, batch: Batch) -> Reading:
        low, high = batch.read(self.quantity, self.column)
        scale, _ = self.scale.in_batch(low)
        least, usual, wide = 1e-40 * scale, ROUNDING * scale, WIDE_ROUNDING * scale
        ends = (self.sign * low,) * 2 if low is high else (self.sign * low, self.sign * high)[:: self.sign]
        # Slack takes hits from a strict event and adds them to another, so the ends swap roles.
        bare, slack = ends[::-1] if self.strict else ends
        tests = ((bare, 0.0), (slack, usual), (slack, wide))
        hits = [np.count_nonzero(values > width if self.strict else values >= -width) for values, width in tests]
        sizes = abs(low[(low != 0) & (abs(low) <= wide)])
        residues = np.count_nonzero((least < sizes) & (sizes <= usual)) if low is high else 0
        others = sizes.size - residues + (low is not high)
        return [*extent_of((low, high), batch.start), *map(float, (*hits, residues, others))]

    def merge(self, first: Reading, n_first: int, second: Reading, n_second: int) -> Reading:
        return merge_extents(first, second) + list(map(float.__add__, first[3:], second[3:]))

    @staticmethod
    def as_events(reading: Reading) -> Reading:
        """Sure and possible hits. Tiny values are ties only if they stand apart from all the others."""
        bare, usual, wide, residues, others = reading[3:]
        stand_apart = residues > 100 * others and max(-reading[0], reading[1]) > WIDE_ROUNDING
        return reading[:3] + ([usual, usual] if stand_apart else sorted([bare, wide]))
