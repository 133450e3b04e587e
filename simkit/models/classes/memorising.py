"""Classes rich enough to learn a sample by heart, on which the Rademacher bounds are tight."""

from functools import cached_property

import numpy as np
from scipy import special

from simkit.errors import require
from simkit.kernels.classes.resampling import merge_repeats
from simkit.kernels.compile import Floats
from simkit.kernels.simd.fusion import fused
from simkit.models.arrays import totals
from simkit.models.classes.counts import signed_counts
from simkit.models.classes.draws import Draws, Population
from simkit.models.classes.function_class import Deviations, Fit, FunctionClass, Samples
from simkit.models.classes.sign_walk import mean_distances
from simkit.models.laws.finite import binomials
from simkit.models.model import constructor
from simkit.models.streams.stream import Stream
from simkit.parameters import Count, Finite, Probability

MOST_POINTS = 10**7


class AllSubsets(FunctionClass):
    """Every loss with the values `low` and `low + 1` on some equally likely points."""

    def __init__(self, points: int, low: float) -> None:
        self.points = self.vc_dimension = points
        self.low, self.high, self.best_risk = low, low + 1, low
        self.population = Population(points)
        self.size = 2.0**points if points < 1024 else np.inf

    def _sample(self, stream: Stream, replicates: int, n: int) -> Samples:
        return _Visits(self, stream, replicates, n)

    def cost(self, n: int) -> int:
        return self.population.cost(n)

    def complexity(self, n: int) -> float:
        return float(self.points * (mean_distances(n) @ self._visit_law(n)) / (2 * n))

    def mean_optimism(self, n: int) -> float:
        return float(np.maximum(1 - np.arange(n + 1) * self.points / n, 0) @ self._visit_law(n))

    def _visit_law(self, n: int) -> Floats:
        """Of the number of visits to one point."""
        k, p = np.arange(n + 1), 1 / self.points
        masses = np.exp(special.xlogy(k, p) + special.xlog1py(n - k, -p) - special.betaln(k + 1, n - k + 1))
        return np.asarray(masses / masses.sum())


@fused("sum")
def _surplus(visits: float, expected: float, weight: float) -> float:
    return weight * max(visits - expected, 0.0)


@fused("sum", "sum")
def _best_choices(total: float, centre: float, weight: float) -> tuple[float, float]:
    """A point's largest term, for losses that are half a unit either side of `centre`, and the same for -total."""
    return weight * (abs(total) / 2 + centre * total), weight * (abs(total) / 2 - centre * total)


class _Visits(Samples):
    def __init__(self, subsets: AllSubsets, stream: Stream, replicates: int, n: int) -> None:
        super().__init__(replicates, n)
        self._points, self._low = subsets.points, subsets.low
        self._draws = Draws(subsets.population, stream, replicates, n)

    @cached_property
    def _visits(self) -> Floats:
        """To each point that was seen, padded with zeros."""
        if self._points <= self.n:
            return self._draws.counts
        return merge_repeats(self._draws.examples, np.ones((self.replicates, self.n)), self._points)

    def deviations(self) -> Deviations:
        total_variation = _surplus(self._visits, self.n / self._points, 1 / self.n)
        return Deviations(total_variation, total_variation)

    def erm(self) -> Fit:
        """The worst minimiser errs on every point that it has not seen."""
        return Fit(1 - (self._visits > 0).sum(axis=1) / self._points, np.zeros(self.replicates))

    def supremum(self, weights: Floats) -> Floats:
        merged = merge_repeats(self._draws.examples, np.ascontiguousarray(weights), self._points)
        return _best_choices(merged, self._low + 0.5, 1.0)[0]

    def rademacher(self, stream: Stream) -> Floats:
        return self.signed_suprema(stream)[0]

    def signed_suprema(self, stream: Stream) -> tuple[Floats, Floats]:
        return _best_choices(signed_counts(stream, self._visits), self._low + 0.5, 1 / self.n)

    def empirical_complexity(self) -> Floats:
        return np.asarray(totals(mean_distances(self.n)[self._visits.astype(np.int64)]) / (2 * self.n))


class Memoriser(FunctionClass):
    """The losses 1{z is not in S} for every finite S, with z uniform on [0, 1], and one constant loss."""

    def __init__(self, constant: float) -> None:
        self.best_risk = constant

    def _sample(self, stream: Stream, replicates: int, n: int) -> Samples:
        return _DistinctPoints(replicates, n, self.best_risk)

    def cost(self, n: int) -> int:
        return 1

    def complexity(self, n: int) -> float:
        return 0.5

    def mean_optimism(self, n: int) -> float:
        return 1.0


class _DistinctPoints(Samples):
    """The points differ almost surely, and nothing else about them matters. With S the sample, R̂ = 0 and R = 1."""

    def __init__(self, replicates: int, n: int, constant: float) -> None:
        super().__init__(replicates, n)
        self._constant = constant

    def deviations(self) -> Deviations:
        return Deviations(np.ones(self.replicates), np.zeros(self.replicates))

    def erm(self) -> Fit:
        return Fit(np.full(self.replicates, 1 - self._constant), np.full(self.replicates, -self._constant))

    def supremum(self, weights: Floats) -> Floats:
        return np.asarray(np.maximum(weights, 0).sum(axis=1))

    def rademacher(self, stream: Stream) -> Floats:
        return binomials(stream, self.replicates, self.n, 0.5) / self.n

    def signed_suprema(self, stream: Stream) -> tuple[Floats, Floats]:
        positive = self.rademacher(stream)
        return positive, 1 - positive

    def empirical_complexity(self) -> Floats:
        return np.full(self.replicates, 0.5)


@constructor
def all_subsets(points: Count, *, low: Finite = 0.0) -> AllSubsets:
    """Every loss with the values 0 and 1, or `low` and `low` + 1, on that many equally likely points."""
    require(points <= MOST_POINTS, f"all_subsets: there cannot be more than {MOST_POINTS:,} points")
    return AllSubsets(points, low)


@constructor
def memoriser(constant: Probability = 0.01) -> Memoriser:
    """A constant loss, and rivals that are right on any finite set of points and wrong everywhere else."""
    return Memoriser(constant)
