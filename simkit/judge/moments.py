"""Gauges that keep means and sums of squares."""

import math
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from simkit.errors import InputError
from simkit.judge.gauges import NOWHERE, Batch, Gauge, Meter, Reading, Single, extent_from, extent_of, merge_extents
from simkit.kernels import tallies


class Moments(NamedTuple):
    """What `tallies.moments` returns. With no sides, the differences are the values."""

    least: float
    most: float
    least_side: float
    most_side: float
    side_mean: float
    side_squares: float
    mean: float
    squares: float

    @property
    def of_differences(self) -> tuple[float, float]:
        return self.mean, self.squares


def _merge_moments(first: Reading, n_first: int, second: Reading, n_second: int) -> Reading:
    """Pool (mean, sum of squared deviations) pairs, laid end to end."""
    share, pooled = n_second / (n_first + n_second), []
    for index in range(0, len(first), 2):
        step = second[index] - first[index]
        pooled += [first[index] + step * share, first[index + 1] + second[index + 1] + step * step * n_first * share]
    return pooled


@dataclass(frozen=True)
class Average(Single):
    """The mean of q less its random right side, if it has one.

    Reading: the extents of q and of the side; then the moments of the side, and of the difference's two ends.
    """

    def measure(self, batch: Batch) -> Reading:
        low, high = batch.read(self.quantity, self.column)
        under, over = self.side.read(batch, self.column) if self.side else (None, None)
        found = Moments(*tallies.moments(low, over))
        if low is high and under is over:
            extents = extent_from(found.least, found.most, batch.start)
            extents += extent_from(found.least_side, found.most_side, batch.start)
            return [*extents, found.side_mean, found.side_squares, *found.of_differences, *found.of_differences]
        reading = extent_of((low, high), batch.start, finite=True)
        if under is None or over is None:
            reading += [0.0, 0.0, NOWHERE, 0.0, 0.0]
        else:
            reading += extent_of((under, over), batch.start, finite=True)
            reading += Moments(*tallies.moments((under + over) / 2, None)).of_differences
        return [*reading, *found.of_differences, *Moments(*tallies.moments(high, under)).of_differences]

    def merge(self, first: Reading, n_first: int, second: Reading, n_second: int) -> Reading:
        extents = merge_extents(first, second) + merge_extents(first[3:], second[3:])
        return extents + _merge_moments(first[6:], n_first, second[6:], n_second)


@dataclass(frozen=True)
class Covariance(Single):
    """For checkpoints of one trajectory. Reading: the k means, then the k by k sums of products of deviations."""

    def measure(self, batch: Batch) -> Reading:
        low, high = batch.quantities[self.quantity]
        if low.ndim == 1:
            raise InputError(f"a Rate along checkpoints needs a column of '{self.quantity}' for each of them")
        values = (low + high) / 2
        means = values.mean(axis=1)
        values -= means[:, None]
        return [*means.tolist(), *(values @ values.T).ravel().tolist()]

    def merge(self, first: Reading, n_first: int, second: Reading, n_second: int) -> Reading:
        count, share = math.isqrt(len(first)), n_second / (n_first + n_second)
        a, b = np.array(first), np.array(second)
        with np.errstate(all="ignore"):  # a diverged checkpoint is reported by its own `Average`
            step = b[:count] - a[:count]
            products = a[count:] + b[count:] + np.outer(step, step).ravel() * n_first * share
            return [*(a[:count] + step * share).tolist(), *products.tolist()]


@dataclass(frozen=True)
class Weights(Gauge):
    """On tilted sums S: the moments of exp(-tilt * (S - threshold)) where S reaches the threshold, and 0 elsewhere."""

    tilt: float
    threshold: float

    @property
    def family(self) -> Hashable:
        return self.tilt

    @property
    def needs(self) -> tuple[str, ...]:
        return ("sum",)

    def meter(self, family: Sequence["Weights"]) -> Meter:
        return _WeightsMeter(family)


class _WeightsMeter(Meter):
    def __init__(self, family: Sequence[Weights]) -> None:
        self.gauges = family
        self.tilt, self.thresholds = family[0].tilt, np.array([gauge.threshold for gauge in family])

    def measure(self, batch: Batch) -> Reading:
        moments = np.empty((self.thresholds.size, 2))
        tallies.tilted_moments(batch.quantities["sum"][0], self.tilt, self.thresholds, moments)
        return list(moments.ravel().tolist())

    def merge(self, first: Reading, n_first: int, second: Reading, n_second: int) -> Reading:
        return _merge_moments(first, n_first, second, n_second)

    def split(self, tally: Reading) -> list[Reading]:
        return [tally[index : index + 2] for index in range(0, len(tally), 2)]

    def join(self, readings: list[Reading]) -> Reading:
        return [value for reading in readings for value in reading]
