"""Accumulators that keep means and sums of squares."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from simkit.errors import InputError
from simkit.inference.accumulators import Accumulator, Batch, Extent, Reducer, SingleAccumulator
from simkit.kernels.compile import Floats
from simkit.kernels.tallies.extents import GROUPS, above, group_maxima
from simkit.kernels.tallies.moments import moments, tilted_moments

TAIL_VALUES = 128
_NONE = np.empty(0)


class Moments(NamedTuple):
    mean: Any
    squares: Any  # the sum of squared deviations from it

    def merged(self, n: int, other: "Moments", n_other: int) -> "Moments":
        step, share = other.mean - self.mean, n_other / (n + n_other)
        return Moments(self.mean + step * share, self.squares + other.squares + step * step * n * share)


class Averages(NamedTuple):
    """Of the difference between a quantity and its random right side, or of the quantity if it has none."""

    extent: Extent  # of the quantity
    side_extent: Extent
    side_mean: float
    low: Moments  # of the difference's low end
    high: Moments
    lowest: Floats  # the last values of the negated difference, in ascending order
    highest: Floats


def _largest(values: Floats, sign: float = 1.0) -> Floats:
    if values.size > 4 * GROUPS:
        values, sign = above(values, sign, np.sort(group_maxima(values, sign))[-TAIL_VALUES], TAIL_VALUES), 1.0
    return np.sort(sign * values)[-TAIL_VALUES:].copy()


def _largest_of_both(first: Floats, second: Floats) -> Floats:
    return _largest(np.concatenate([first, second])) if first.size else first


@dataclass(frozen=True, kw_only=True)
class Average(SingleAccumulator):
    """`open_ends` says whether the lowest and the highest values are kept, to show how heavy an unbounded tail is."""

    record = Averages
    open_ends: tuple[bool, bool] = False, False

    def reduce(self, batch: Batch) -> Averages:
        low, high = batch.read(self.quantity, self.column)
        under, over = self.side.read(batch, self.column) if self.side else (None, None)
        least, most, side_least, side_most, side_mean, *of_low = moments(low, over)
        found = Extent.between(least, most, batch.start, finite=True)
        of_side, of_high = Extent.between(side_least, side_most, batch.start, finite=True), of_low
        if low is not high or under is not over:
            *_, other_mean, mean, squares = moments(high, under)
            found, of_high = Extent.of((low, high), batch.start, finite=True), [mean, squares]
            if under is not None and over is not None:
                of_side, side_mean = Extent.of((under, over), batch.start, finite=True), (side_mean + other_mean) / 2
        tails = [
            _largest(values if side is None else values - side, sign) if is_open else _NONE
            for is_open, values, side, sign in zip(self.open_ends, (low, high), (over, under), (-1.0, 1.0), strict=True)
        ]
        return Averages(found, of_side, side_mean, Moments(*of_low), Moments(*of_high), *tails)

    def merge(self, first: Averages, n_first: int, second: Averages, n_second: int) -> Averages:
        return Averages(
            first.extent.merged(second.extent),
            first.side_extent.merged(second.side_extent),
            first.side_mean + (second.side_mean - first.side_mean) * (n_second / (n_first + n_second)),
            first.low.merged(n_first, second.low, n_second),
            first.high.merged(n_first, second.high, n_second),
            _largest_of_both(first.lowest, second.lowest),
            _largest_of_both(first.highest, second.highest),
        )


class Products(NamedTuple):
    means: Floats
    sums: Floats  # of the products of deviations, for each two checkpoints


@dataclass(frozen=True)
class Covariance(SingleAccumulator):
    """Of the checkpoints of one trajectory."""

    record = Products

    def reduce(self, batch: Batch) -> Products:
        low, high = batch.quantities[str(self.quantity)]
        if low.ndim == 1:
            raise InputError(f"a Rate along checkpoints needs a column of '{self.quantity}' for each of them")
        values = (low + high) / 2
        means = values.mean(axis=1)
        values -= means[:, None]
        return Products(means, values @ values.T)

    def merge(self, first: Products, n_first: int, second: Products, n_second: int) -> Products:
        with np.errstate(all="ignore"):  # a diverged checkpoint is reported by its own `Average`
            step, share = second.means - first.means, n_second / (n_first + n_second)
            return Products(
                first.means + step * share, first.sums + second.sums + np.outer(step, step) * n_first * share
            )


@dataclass(frozen=True, kw_only=True)
class Weights(Accumulator):
    """On tilted sums S: the moments of exp(-tilt * (S - threshold)) where S reaches the threshold, and 0 elsewhere."""

    record = Moments
    tilt: float
    threshold: float

    @property
    def family(self) -> Hashable:
        return self.quantity, self.tilt

    def reducer(self, family: Sequence["Weights"]) -> Reducer:
        return _AllWeights(family)


class _AllWeights(Reducer):
    def __init__(self, family: Sequence[Weights]) -> None:
        self.members, self._shared = family, family[0]
        self._thresholds = np.array([weights.threshold for weights in family])

    def reduce(self, batch: Batch) -> Moments:
        sums, _ = batch.read(self._shared.quantity, None)
        return Moments(*tilted_moments(sums, self._shared.tilt, self._thresholds))

    def merge(self, first: Moments, n_first: int, second: Moments, n_second: int) -> Moments:
        return first.merged(n_first, second, n_second)

    def split(self, tally: Moments) -> list[Moments]:
        return list(map(Moments, tally.mean.tolist(), tally.squares.tolist()))

    def join(self, tallies: list[Moments]) -> Moments:
        return Moments(*np.transpose(tallies))
