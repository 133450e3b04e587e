"""Classes of finitely many hypotheses, all of whose risks can be listed."""

import functools
import hashlib
import math
from abc import abstractmethod
from functools import cached_property
from typing import cast

import numpy as np
from numpy.typing import ArrayLike

from simkit.errors import require
from simkit.kernels.classes.resampling import weighted_losses
from simkit.kernels.compile import Floats
from simkit.kernels.simd.fusion import fused
from simkit.models.arrays import maxima, minima
from simkit.models.classes.draws import Draws, Population
from simkit.models.classes.function_class import Deviations, Fit, FunctionClass, Samples
from simkit.models.classes.matrices import Matrix
from simkit.models.classes.sign_walk import mean_distances
from simkit.models.laws.finite import binomials
from simkit.models.model import constructor
from simkit.models.streams.stream import Stream
from simkit.parameters import Count, Probability, Vector

_MOST_MADE_UP = 10**8  # entries of a matrix that a constructor builds
_FEW_EXAMPLES = 64  # a product with so many rows costs less than picking some out


@fused("max", "max")
def _extreme_gaps(first: float, second: float, unit: float) -> tuple[float, float]:
    return (first - second) * unit, (second - first) * unit


@fused("max", "sum")
def _largest_and_total(value: float, unit: float, share: float) -> tuple[float, float]:
    return value * unit, value * share


@fused("max")
def _worst_regret(empirical: float, least: float, regret: float) -> float:
    return regret if empirical == least else 0.0


class FiniteSamples(Samples):
    """`empirical_risks` has a row for each data set and a column for each hypothesis."""

    risks: Floats
    empirical_risks: Floats

    @abstractmethod
    def neighbours(self, stream: Stream) -> Floats:
        """The empirical risks after one example of each data set is drawn again."""

    @abstractmethod
    def signed_sums(self, stream: Stream, positive: Floats | None = None) -> Floats:
        """Σ ε_i h(z_i) for each hypothesis and fresh signs: fair ones, or so many `positive` ones in each data set."""

    def deviations(self) -> Deviations:
        return Deviations(*_extreme_gaps(self.risks, self.empirical_risks, 1.0))

    def rademacher(self, stream: Stream) -> Floats:
        largest, mean = _largest_and_total(self.signed_sums(stream), 1 / self.n, 1 / (self.n * self.risks.size))
        return largest - mean

    def signed_suprema(self, stream: Stream) -> tuple[Floats, Floats]:
        return _extreme_gaps(self.signed_sums(stream), 0.0, 1 / self.n)

    def erm(self) -> Fit:
        least, best = minima(self.empirical_risks), self.risks.argmin()
        regret = _worst_regret(self.empirical_risks, least[:, None], self.risks - self.risks[best])
        return Fit(regret, least - self.empirical_risks[:, best])


class FiniteFamily(FunctionClass):
    """Any finite class: `risks` lists the population risks."""

    def __init__(self, risks: Floats) -> None:
        self.risks, self.size, self.best_risk = risks, risks.size, float(risks.min())

    @abstractmethod
    def _sample(self, stream: Stream, replicates: int, n: int) -> FiniteSamples: ...

    def sample(self, stream: Stream, replicates: int, n: int) -> FiniteSamples:
        return cast(FiniteSamples, super().sample(stream, replicates, n))

    def ghost_suprema(self, stream: Stream, replicates: int, n: int) -> tuple[Floats, Floats]:
        """Examples are exchangeable, so a data set and its ghost need share only the number of positive signs."""
        real, ghosts = self.sample(stream, replicates, n), self.sample(stream, replicates, n)
        positive = binomials(stream, replicates, n, 0.5)
        signed, _ = _extreme_gaps(ghosts.signed_sums(stream, positive), real.signed_sums(stream, positive), 1 / n)
        return _extreme_gaps(ghosts.empirical_risks, real.empirical_risks, 1.0)[0], signed

    @property
    def reach(self) -> float:
        return self.width

    def complexity(self, n: int) -> float | None:
        return 0.0 if self.size == 1 else None


class FiniteClass(FiniteFamily):
    """The losses of a population, with a row for each example and a column for each hypothesis.

    Data sets are rows drawn with replacement, equally likely unless `probabilities` are given. A matrix of booleans,
    bytes or floats is read where it lies, so it must not change afterwards.
    """

    def __init__(self, losses: ArrayLike, probabilities: ArrayLike | None = None) -> None:
        self.matrix = matrix = Matrix(losses)
        self.examples = matrix.n
        self.low = matrix.low
        self.high = matrix.high if matrix.high > matrix.low else matrix.low + max(1.0, matrix.magnitude)
        weights = np.ones(matrix.n) if probabilities is None else _checked(probabilities, matrix.n)
        self.population = Population(matrix.n, None if probabilities is None else weights)
        totals, digest = np.zeros(matrix.m), hashlib.sha256(weights.tobytes() + matrix.values.dtype.char.encode())
        for rows, block in matrix.row_blocks():
            totals += weights[rows] @ (block.astype(np.float64) - self.low)
            digest.update(np.ascontiguousarray(block).data)
        super().__init__((self.low + totals / weights.sum()).clip(matrix.low, matrix.high))
        self.content = digest.hexdigest()
        self.label = f"FiniteClass({matrix.n} by {matrix.m}, {self.content[:8]})"

    def _sample(self, stream: Stream, replicates: int, n: int) -> FiniteSamples:
        return _DrawnRows(self, stream, replicates, n)

    def cost(self, n: int) -> int:
        rows = self.examples if self.is_dense(n) else n
        return self.population.cost(n) + rows + self.matrix.m + rows * self.matrix.m // 64

    def is_dense(self, n: int) -> bool:
        """Whether sums over n examples are best taken as a product with every row."""
        return self.examples <= max(n, min(_FEW_EXAMPLES, 8 * n))


def _checked(probabilities: ArrayLike, rows: int) -> Floats:
    weights = np.array(probabilities, np.float64)
    require(weights.shape == (rows,), f"give one probability for each of the {rows:,} rows, not {weights.size:,}")
    require((weights >= 0).all(), "a probability cannot be negative or NaN")
    require(abs(weights.sum() - 1) < 1e-6, f"the probabilities must sum to 1, not {weights.sum():.10g}")
    return weights


class _DrawnRows(FiniteSamples):
    def __init__(self, table: FiniteClass, stream: Stream, replicates: int, n: int) -> None:
        super().__init__(replicates, n)
        self.risks, self._table, self._draws = table.risks, table, Draws(table.population, stream, replicates, n)
        self._is_dense = table.is_dense(n)

    @cached_property
    def empirical_risks(self) -> Floats:  # type: ignore[override]
        """From whole weights, so that ties stay ties."""
        sums = self._product(self._draws.counts) if self._is_dense else self._sums(np.ones((self.replicates, self.n)))
        sums /= self.n
        return sums

    def supremum(self, weights: Floats) -> Floats:
        return maxima(self._sums(np.ascontiguousarray(weights)))

    def signed_sums(self, stream: Stream, positive: Floats | None = None) -> Floats:
        if self._is_dense:
            return self._product(self._draws.signed_counts(stream, positive))
        return self._sums(self._draws.signs(stream, positive))

    def neighbours(self, stream: Stream) -> Floats:
        swapped = np.hstack([self._draws.any_example(stream), self._table.population.draw(stream, self.replicates, 1)])
        weights = np.tile([-1.0, 1.0], (self.replicates, 1))
        return self.empirical_risks + weighted_losses(self._table.matrix.values, swapped, weights) / self.n

    def _sums(self, weights: Floats) -> Floats:
        if self._is_dense:
            return self._product(self._draws.totals(weights))
        return weighted_losses(self._table.matrix.values, self._draws.examples, weights)

    def _product(self, totals: Floats) -> Floats:
        """With the losses, laid out with its longer axis contiguous."""
        products = (
            (block.T @ totals[:, rows].T).T if self.risks.size < self.replicates else totals[:, rows] @ block
            for rows, block in self._table.matrix.row_blocks()
        )
        return np.asarray(functools.reduce(np.add, products))


class _OppositeCoins(FiniteClass):
    def complexity(self, n: int) -> float:
        return float(mean_distances(n)[n] / (2 * n))


@constructor
def finite_class(losses: Vector, *, probabilities: Vector | None = None) -> FiniteClass:
    """A loss matrix written out, with a row for each example and a column for each hypothesis."""
    return FiniteClass(losses, probabilities)


@constructor
def opposite_coins(p: Probability) -> FiniteClass:
    """Two hypotheses with losses z and 1 - z, where z is 1 with probability p."""
    return _OppositeCoins([[0, 1], [1, 0]], [1 - p, p])


@constructor
def threshold_grid(m: Count, noise: Probability = 0.1, truth: Probability = 0.5) -> FiniteClass:
    """m evenly spaced thresholds on [0, 1] under the 0-1 loss, with each label flipped with probability `noise`."""
    require(2 * m * m <= _MOST_MADE_UP, f"threshold_grid: m cannot be above {math.isqrt(_MOST_MADE_UP // 2):,}")
    thresholds = (np.arange(m) + 0.5) / m
    edges = np.unique([0, *thresholds, truth, 1])
    wrong = (edges[:-1, None] >= thresholds) != (edges[:-1, None] >= truth)
    return FiniteClass(np.vstack([wrong, ~wrong]), np.outer([1 - noise, noise], np.diff(edges)).ravel())


@constructor
def random_signs(n: Count, m: Count) -> FiniteClass:
    """A fixed matrix of independent fair signs: n examples and m hypotheses."""
    require(n * m <= _MOST_MADE_UP, f"random_signs: n * m cannot be above {_MOST_MADE_UP:,}")
    bits = np.unpackbits(Stream("random signs").words(math.ceil(n * m / 64)).view(np.uint8), count=n * m)
    return FiniteClass((2 * bits.view(np.int8) - 1).reshape(n, m))
