"""Linear predictors θ·φ with θ in a norm ball, under a convex loss, on a data set that is taken as the population.

Population risks are exact sums. Minima and suprema come as brackets that surely hold the true value. A minimum's
bracket is about 1e-8 wide in any dimension, and wider if predictions can pass a million. A supremum's closes to
rounding where no loss bends on the ball, and to about 1% in up to four dimensions or for one-hot features on an
l-infinity ball. Beyond that it is valid, but wide.
"""

import math
from functools import cached_property
from typing import NamedTuple

import numpy as np

from simkit.claims import Bracket
from simkit.claims.parameters import Positive
from simkit.errors import require
from simkit.kernels import ball_barrier, ball_descent, ball_suprema
from simkit.kernels.compile import Floats, Integers
from simkit.kernels.linear_predictions import Examples
from simkit.kernels.losses import ABSOLUTE, HINGE
from simkit.kernels.resampling import distinct_rows
from simkit.kernels.vector_sums import WIDTH
from simkit.models.ball_geometry import dual_norm
from simkit.models.classes.function_class import Deviations, Fit, FunctionClass, Samples
from simkit.models.classes.lazy import lazy
from simkit.models.counts import draw_counts, signed_counts
from simkit.models.datasets import Dataset
from simkit.models.layout import dots
from simkit.models.losses import Loss
from simkit.models.model import constructor
from simkit.models.objectives.solvers import minimise_hinge
from simkit.models.stream import Stream
from simkit.models.surrogates import steepest_slope

MOST_UNKNOWNS = 4000  # of a Newton system
_SAMPLE_ACCURACY, _POPULATION_ACCURACY, _SUPREMUM_ACCURACY = 1e-8, 1e-11, 0.01
_SEARCHABLE = 4  # dimensions, beyond which cutting a ball into boxes gains too little
_SEARCH_WORK = 2**22  # losses evaluated for one supremum, at most
_MOST_BOXES = 2**18
_FEW_ATOMS = 16
_MANY = 100  # dimensions, in which a Newton system costs more than the Python around it
_FEW = 32  # dimensions, in which a Newton system is cheap


class Minima(NamedTuple):
    """Points of the ball, and a bracket on each least value whose high end the point attains."""

    points: Floats
    values: Bracket


class NormBall(FunctionClass):
    """All θ with ‖θ‖ <= `radius`. Equal examples are merged into atoms, which have `features`, `targets` and `chances`.

    `lipschitz` is G, the loss's slope on the whole line or else on the ball. `rms_norm` is B, with B² = E‖φ‖₂².
    `reaches` holds the largest size of each atom's prediction, and `swing` bounds how far a loss moves from θ = 0.
    """

    def __init__(self, data: Dataset, loss: Loss, radius: float, order: float) -> None:
        require(loss.convex, f"a norm ball needs a convex loss, which {loss} is not")
        self.data, self.loss, self.radius, self.order, self.d = data, loss, radius, float(order), data.d
        examples = np.column_stack([data.features, data.targets_for(loss)])
        atoms, counts = np.unique(examples, axis=0, return_counts=True)
        self.features, self.targets, self.chances = atoms[:, :-1].copy(), atoms[:, -1].copy(), counts / data.n
        self.reaches = radius * dual_norm(self.features, order)
        self.rms_norm = math.sqrt(self.chances @ np.vecdot(self.features, self.features))
        self.lipschitz = steepest_slope(loss, self.reaches, self.targets)
        self.swing = self.lipschitz * float(self.reaches.max())
        extremes = [-self.reaches, self.reaches, self.targets.clip(-self.reaches, self.reaches)]
        losses = loss(extremes, self.targets)
        self._lows, self._highs = losses.min(axis=0), losses.max(axis=0)
        self.low, self.high = float(self._lows.min()), float(self._highs.max())
        require(self.high < 1e100, f"{loss} reaches {self.high:g} on this ball; shrink the radius or the features")

    def risk(self, points: Floats, weights: Floats | None = None) -> Floats:
        """Of each row θ: on the population, or with a row of weights on the atoms."""
        losses = self.loss(points @ self.features.T, self.targets)
        return losses @ self.chances if weights is None else dots(losses, weights)

    def minimise(self, weights: Floats, penalty: float = 0.0, accuracy: float = _SAMPLE_ACCURACY) -> Minima:
        """Σ w_k loss_k(θ) + penalty ‖θ‖₂²/2, for each row of weights on the atoms. The row alone settles any tie."""
        settings, (weights, copies) = (penalty * self.radius**2 / self.loss.scale, accuracy), _distinct(weights)
        seen = np.count_nonzero(weights, axis=1) if self.d > _FEW else np.zeros(len(weights))
        guides = self._budgets(seen), self._curvatures + settings[0]
        points, bounds = ball_descent.minimise(*self.problem(weights), *settings, guides)
        unsolved = np.flatnonzero(np.isnan(bounds[0]))
        if self.order == 2 and self.d > max(_FEW, 2 * seen[unsolved].max(initial=0)):
            for row in unsolved:
                points[row], bounds[:, row] = self._solve_in_span(weights[row], *settings)
        elif self.order == math.inf and self.loss.code == HINGE and not penalty:
            for row in unsolved[(_MANY < self.d <= MOST_UNKNOWNS) & (2 * seen[unsolved] > self.d)]:
                points[row], bounds[:, row] = self._solve_programme(weights[row], accuracy)
        if (unsolved := np.flatnonzero(np.isnan(bounds[0]))).size:
            points[unsolved], bounds[:, unsolved] = _solve(*self.problem(weights[unsolved]), *settings)
        return Minima((self.radius * points)[copies], Bracket(*(end[copies] for end in self.loss.scale * bounds)))

    def least_risk(self, penalty: float = 0.0) -> Minima:
        """One minimiser of the population risk, with a penalty as for `minimise`."""
        (point,), values = self.minimise(self.chances[None], penalty, _POPULATION_ACCURACY)
        return Minima(point, Bracket(float(values.low[0]), float(values.high[0])))

    @cached_property
    def best(self) -> Minima:
        return self.least_risk()

    @property
    def best_risk(self) -> float:  # type: ignore[override]
        return float(self.best.values.high)

    @cached_property
    def unconstrained(self) -> Floats:
        """θ*, which minimises the risk over all θ whose predictions are within 1,000 times the targets in mean square.

        That is a global minimiser wherever one of a sane size exists, in whatever units the features are.
        """
        _, sizes, axes = np.linalg.svd(np.sqrt(self.chances)[:, None] * self.features, full_matrices=False)
        kept = sizes > 1e-12 * sizes[0]
        basis = axes[kept] * (1e3 * (abs(self.targets).max() or 1.0) / sizes[kept, None])
        examples = self.features @ basis.T, self.targets, self.chances[None]
        points, _ = _solve(self.loss.code, 2.0, examples, 0.0, _POPULATION_ACCURACY)
        return np.asarray(points[0] @ basis)

    @property
    def shortfall(self) -> float:
        """(‖θ*‖ - radius)₊, in the ball's norm."""
        return max(0.0, float(np.linalg.norm(self.unconstrained, self.order)) - self.radius)

    def complexity_bound(self, n: int) -> float:
        """GBD/√n, which bounds the Rademacher complexity of the losses on an l1 or l2 ball."""
        return self.lipschitz * self.rms_norm * self.radius / math.sqrt(n)

    def estimation_errors(self, points: Floats) -> Bracket:
        """R(θ) - inf R for each row θ of the ball."""
        risks, least, most = self.risk(points), self.best.values, self.chances @ (self._highs - self._lows)
        return Bracket(np.clip(risks - least.high, 0, most), np.clip(risks - least.low, 0, most))

    def suprema(self, weights: Floats) -> Bracket:
        """sup_θ Σ w_k loss_k(θ), for each row of weights on the atoms. They may have either sign."""
        weights, copies = _distinct(weights)
        bounds = np.zeros((2, len(weights)))
        for features, atoms, sizes in self._independent_parts:
            boxes = min(_SEARCH_WORK // len(features), _MOST_BOXES) if features.shape[1] <= _SEARCHABLE else 1
            examples = features, self.targets[atoms], np.ascontiguousarray(weights[:, atoms])
            bounds += ball_suprema.suprema(self.loss.code, self.order, examples, sizes, _SUPREMUM_ACCURACY, boxes)
        termwise = np.maximum(weights, 0) @ self._highs + np.minimum(weights, 0) @ self._lows
        return Bracket(*(np.minimum(end, termwise)[copies] for end in self.loss.scale * bounds))

    def sample(self, stream: Stream, replicates: int, n: int) -> "BallSamples":
        return BallSamples(self, stream, replicates, n)

    def cost(self, n: int) -> int:
        atoms = self.targets.size
        work = (atoms + 16) * (16 + self.d) // (4 if self.d <= _SEARCHABLE else 32)
        return int(max(atoms + self.d, min(work, 2**19 // WIDTH)))

    def problem(self, weights: Floats) -> tuple[int, float, Examples]:
        """As the kernels take it: on the unit ball, and without the scale of the loss."""
        return self.loss.code, self.order, (self._stretched, self.targets, weights)

    @cached_property
    def _stretched(self) -> Floats:
        return self.radius * self.features

    @property
    def _has_kink(self) -> bool:
        return self.loss.code in (HINGE, ABSOLUTE)

    @cached_property
    def _curvatures(self) -> Floats:
        """Of the risk along each axis at 0. Steps that are scaled by them do not care what units the features have."""
        squares = self.chances @ self._stretched**2
        largest = max(squares.max(), 1e-100)
        if self._has_kink:
            return np.full(self.d, largest)
        return np.asarray(min(self.loss.smoothness / self.loss.scale, 2.0) * np.maximum(squares, 1e-24 * largest))

    def _budgets(self, seen: Floats | Integers) -> Floats:
        """Gradient steps to try before the barrier method: a share of its cost. At a kink, only the first few help."""
        return np.where(self._has_kink, 3.0, 100.0 + seen * np.minimum(seen, self.d) // 400)

    def _solve_in_span(self, weights: Floats, *settings: float) -> tuple[Floats, Floats]:
        """On an l2 ball, nothing is gained outside the span of the examples seen."""
        seen = weights != 0
        basis, columns = np.linalg.qr(self._stretched[seen].T)
        examples = columns.T.copy(), self.targets[seen], weights[seen][None]
        points, bounds = _solve(self.loss.code, 2.0, examples, *settings)
        return basis @ points[0], bounds[:, 0]

    def _solve_programme(self, weights: Floats, accuracy: float) -> tuple[Floats, Floats]:
        """The hinge on a large cube, in under half the barrier method's iterations. The lower end is NaN if it stalls."""
        seen = weights != 0
        signed, shares = self._stretched[seen] * self.targets[seen, None], weights[seen]
        enough = accuracy * min(shares.sum(), abs(shares @ signed).sum())
        point, _, gap = minimise_hinge(signed, 0.0, shares * shares.size, in_cube=True, enough=enough)
        high = shares @ np.maximum(1 - signed @ point, 0)
        return point, np.array([max(high - max(gap, 0.0), 0.0) if gap < enough else np.nan, high])

    @cached_property
    def _independent_parts(self) -> list[tuple[Floats, slice | Integers, tuple[Floats, Floats]]]:
        """Features, atoms and their sizes. With one feature to an example, a cube is a product of intervals."""
        pulls = self.chances @ abs(self._stretched)
        if self.order < math.inf or np.count_nonzero(self.features, axis=1).max() > 1:
            return [(self._stretched, slice(None), (self.reaches, pulls))]
        owners = abs(self.features).argmax(axis=1)
        parts = {j: np.flatnonzero(owners == j) for j in np.unique(owners)}
        return [
            (self._stretched[atoms, j][:, None], atoms, (self.reaches[atoms], pulls[[j]])) for j, atoms in parts.items()
        ]


def _distinct(weights: Floats) -> tuple[Floats, slice | Integers]:
    """The rows to solve, and how to spread their answers. From a few atoms, the same data sets come again and again."""
    weights = np.ascontiguousarray(weights, np.float64)
    if weights.shape[1] > _FEW_ATOMS:
        return weights, slice(None)
    firsts, places = distinct_rows(weights)
    return weights.take(firsts, axis=0), places


def _solve(loss: int, order: float, examples: Examples, *settings: float) -> tuple[Floats, Floats]:
    """By the barrier method, which is slow but sure, and settles a tie at an inner point."""
    features, _, weights = examples
    unknowns = min(features.shape[1], 2 * int(np.count_nonzero(weights, axis=1).max()))
    require(unknowns <= MOST_UNKNOWNS, f"this minimisation has {unknowns:,} unknowns; the limit is {MOST_UNKNOWNS:,}")
    return ball_barrier.minimise(loss, order, examples, *settings)


class BallSamples(Samples):
    """`shares` has a row for each data set, with its empirical law on the atoms."""

    def __init__(self, ball: NormBall, stream: Stream, replicates: int, n: int) -> None:
        super().__init__(replicates, n)
        self.ball, self._stream, self._counts = ball, stream, draw_counts(stream, replicates, n, ball.chances)
        self.shares = self._counts / n

    @lazy
    def minima(self) -> Minima:
        return self.ball.minimise(self.shares)

    @lazy
    def _slots(self) -> Integers:
        """Where each example is counted in the flat `shares`. Given the counts, every order is equally likely."""
        in_order = np.repeat(np.arange(self._counts.size), self._counts.ravel().astype(np.int64))
        return self._stream.generator.permuted(in_order.reshape(self.replicates, self.n), axis=1).ravel()

    @property
    def idle_optimism(self) -> Floats:
        """R - R̂ at θ = 0. Its mean is zero, and a deviation without it is within twice the ball's `swing`."""
        return np.asarray((self.ball.chances - self.shares) @ self.ball.loss(0, self.ball.targets))

    def optimism(self) -> Bracket:
        return self.ball.suprema(self.ball.chances - self.shares)

    def deviations(self) -> Deviations:
        return Deviations(self.optimism(), self.ball.suprema(self.shares - self.ball.chances))

    def erm(self) -> Fit:
        """The point is within a certified gap of the least empirical risk, which widens the low end of each bracket."""
        points, values = self.minima
        errors, rival = self.ball.estimation_errors(points), self.ball.risk(self.ball.best.points, self.shares)
        low = np.maximum(errors.low - (values.high - values.low), 0)
        return Fit(Bracket(low, errors.high), Bracket(values.low - rival, rival.clip(values.low, values.high) - rival))

    def supremum(self, weights: Floats) -> Bracket:
        totals = np.bincount(self._slots, np.ravel(weights), self.shares.size).astype(np.float64, copy=False)
        return self.ball.suprema(totals.reshape(self.shares.shape))

    def rademacher(self, stream: Stream) -> Bracket:
        return self.ball.suprema(signed_counts(stream, self._counts) / self.n)

    def complexities(self, stream: Stream) -> tuple[Bracket, Floats]:
        """The Rademacher suprema of the losses and of the predictors, from one draw of signs.

        The first leaves out the losses of θ = 0, whose signed sum has mean zero and would only add noise.
        """
        ball, weights = self.ball, signed_counts(stream, self._counts) / self.n
        losses, origin = ball.suprema(weights), weights @ ball.loss(0, ball.targets)
        centred = Bracket(np.maximum(losses.low - origin, 0), np.maximum(losses.high - origin, 0))
        if ball.loss.needs_signs:  # signs times labels are signs too, and these keep the two suprema in step
            weights *= ball.targets
        return centred, ball.radius * dual_norm(weights @ ball.features, ball.order)

    def descend(self, checkpoints: Integers) -> Floats:
        """The average of t projected subgradient steps on the empirical risk, from 0, at each checkpoint t."""
        ball = self.ball
        rate = ball.loss.scale / (ball.radius * ball.lipschitz * ball.rms_norm or 1.0)
        steps, (shares, copies) = np.array(checkpoints, np.int64), _distinct(self.shares)
        return (ball.radius * ball_descent.averaged_steps(*ball.problem(shares), rate, steps))[:, copies]


@constructor
def l1_ball(data: Dataset, loss: Loss, radius: Positive = 1.0) -> NormBall:
    """Linear predictors with Σ|θ_j| <= radius, under a convex loss, with `data` as the population."""
    return NormBall(data, loss, radius, 1)


@constructor
def l2_ball(data: Dataset, loss: Loss, radius: Positive = 1.0) -> NormBall:
    """Linear predictors with Euclidean norm at most `radius`, under a convex loss, with `data` as the population."""
    return NormBall(data, loss, radius, 2)


@constructor
def linf_ball(data: Dataset, loss: Loss, radius: Positive = 1.0) -> NormBall:
    """Linear predictors with every |θ_j| <= radius, under a convex loss, with `data` as the population."""
    return NormBall(data, loss, radius, math.inf)
