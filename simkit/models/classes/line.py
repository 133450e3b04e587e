"""Classes on uniform points of [0, 1], whose suprema take one scan of the sorted sample."""

import math
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy import special

from simkit.errors import require
from simkit.kernels.classes.labellings import differences, half_line_labellings
from simkit.kernels.classes.resampling import shuffle_rows
from simkit.kernels.compile import Floats, Integers, Words
from simkit.kernels.concentration import random_walks as walks, unit_interval
from simkit.kernels.sampling.generator import LANES
from simkit.models.classes.draws import replayable
from simkit.models.classes.function_class import Deviations, Fit, FunctionClass, Samples
from simkit.models.classes.shattering import SetFamily
from simkit.models.classes.sign_walk import mean_height, mean_rise
from simkit.models.model import constructor
from simkit.models.streams.stream import Stream
from simkit.parameters import Probability


class _OnTheLine(FunctionClass):
    vc_dimension: float = 1
    lanes, best_risk = LANES, 0.0
    anywhere = False  # whether a set may start anywhere, or only at 0

    def _sample(self, stream: Stream, replicates: int, n: int) -> Samples:
        return _SortedPoints(self, stream, replicates, n)

    def cost(self, n: int) -> int:
        return 1 + n // 32  # no point is held

    def complexity(self, n: int) -> float:
        return (mean_rise(n) if self.anywhere else mean_height(n)) / n


class _SortedPoints(Samples):
    """The points, and the order in which they came, are replayed from a seed whenever they are needed."""

    def __init__(self, hypotheses: _OnTheLine, stream: Stream, replicates: int, n: int) -> None:
        super().__init__(replicates, n)
        self._hypotheses, self._replay = hypotheses, replayable(stream)

    @property
    def points(self) -> Floats:
        """An ascending row for each data set."""
        return unit_interval.sorted_points(self._replay("points").state, self.replicates, self.n)[:, :-1]

    def in_order_of_points(self, values: Floats) -> Floats:
        """Rows that follow the order of arrival, rearranged."""
        values = np.array(values, np.float64, order="C")
        shuffle_rows(self._replay("order").state, values)
        return values

    @cached_property
    def _scan(self) -> Floats:
        return unit_interval.set_scan(self._replay("points").state, self.replicates, self.n, self._hypotheses.anywhere)

    def deviations(self) -> Deviations:
        return Deviations(*self._scan[:2])

    def erm(self) -> Fit:
        return Fit(self._scan[2], np.zeros(self.replicates))

    def supremum(self, weights: Floats) -> Floats:
        return walks.largest_rises(self.in_order_of_points(weights), self._hypotheses.anywhere)

    def rademacher(self, stream: Stream) -> Floats:
        return self._sign_walks(stream, 1)[0]

    def signed_suprema(self, stream: Stream) -> tuple[Floats, Floats]:
        rise, fall = self._sign_walks(stream, 2)
        return rise, fall

    def empirical_complexity(self) -> Floats:
        return np.full(self.replicates, self._hypotheses.complexity(self.n))

    def _sign_walks(self, stream: Stream, rows: int) -> list[Floats]:
        """Signs in the order of the points are still fair."""
        anywhere = self._hypotheses.anywhere
        return [*walks.simple_walk_extremes(stream.state, self.replicates, self.n, 1 / self.n, anywhere, rows)]


class _LabelledPoints(_SortedPoints):
    """`rademacher` takes off the loss of the threshold 0, which leaves half-lines whose signs the labels flip."""

    _hypotheses: "NoisyThresholds"

    @cached_property
    def negative(self) -> NDArray[np.bool_]:
        """The labels of the `points`."""
        return unit_interval.negative_labels(*self._data())

    @cached_property
    def _scan(self) -> Floats:
        return unit_interval.threshold_scan(*self._data())

    def erm(self) -> Fit:
        if self._hypotheses.noise or "_scan" in vars(self):
            return Fit(*self._scan[2:])
        points, truth = self._replay("points").state, self._hypotheses.truth
        return Fit(unit_interval.gaps_above(points, self.replicates, self.n, truth), np.zeros(self.replicates))

    def supremum(self, weights: Floats) -> Floats:
        weights = self.in_order_of_points(weights)
        at_zero = weights * self.negative
        return np.asarray(at_zero.sum(axis=1) + walks.largest_rises(weights - 2 * at_zero, False))

    def signed_suprema(self, stream: Stream) -> tuple[Floats, Floats]:
        forward, backward = unit_interval.threshold_signs(stream.state, *self._data()) / self.n
        return forward, backward

    def _data(self) -> tuple[Words, Words, int, int, float, float]:
        points, labels, thresholds = self._replay("points"), self._replay("labels"), self._hypotheses
        return points.state, labels.state, self.replicates, self.n, thresholds.truth, thresholds.noise


class HalfLines(_OnTheLine, SetFamily):
    def mean_optimism(self, n: int) -> float:
        """Ramanujan's Q function over 2n. Its later terms are below rounding."""
        return float(np.cumprod(1 - np.arange(min(n, 10 * math.isqrt(n) + 10)) / n).sum() / (2 * n))

    def deviation_tail(self, n: int, t: float, *, two_sided: bool = False, strict: bool = False) -> float | None:
        return None if two_sided else float(special.smirnov(n, min(max(t, 0.0), 1.0)))

    def listing_cost(self, n: int) -> int:
        return 2 * n

    def _labellings(self, stream: Stream, replicates: int, n: int) -> Integers:
        return half_line_labellings(stream.random((replicates, n)))


class Intervals(_OnTheLine, SetFamily):
    vc_dimension, anywhere = 2, True

    def _labellings(self, stream: Stream, replicates: int, n: int) -> Integers:
        return differences(half_line_labellings(stream.random((replicates, n))))


class NoisyThresholds(_OnTheLine):
    """R(t) = noise + (1 - 2 noise) |t - truth|. ERM takes the largest threshold that minimises the empirical risk."""

    def __init__(self, noise: float, truth: float) -> None:
        self.noise, self.truth, self.best_risk = noise, truth, noise

    def _sample(self, stream: Stream, replicates: int, n: int) -> Samples:
        return _LabelledPoints(self, stream, replicates, n)


@constructor
def half_lines() -> HalfLines:
    """The losses 1{z <= t}, for z uniform on [0, 1]."""
    return HalfLines()


@constructor
def intervals() -> Intervals:
    """The losses 1{a <= z <= b}, and 0, for z uniform on [0, 1]."""
    return Intervals()


@constructor
def noisy_thresholds(noise: Probability = 0.1, truth: Probability = 0.5) -> NoisyThresholds:
    """The classifiers 1{x >= t} of a uniform x, whose label 1{x >= truth} is flipped with probability `noise`."""
    require(noise <= 0.5, f"noisy_thresholds: noise cannot be above 0.5, but it is {noise:g}")
    return NoisyThresholds(noise, truth)
