"""Linear predictors θ·φ with θ in a norm ball, under a convex loss, on a data set that is taken as the population.

Population risks are exact sums. Minima and suprema come as brackets that surely hold the true value. A minimum's
bracket is about 1e-8 wide in any dimension, and wider if predictions can pass a million. A supremum's closes to
rounding where no loss bends on the ball, and to about 1% in up to four dimensions or for one-hot features on an
l-infinity ball. Beyond that it is valid, but wide.
"""

import math
from functools import cached_property
from typing import NamedTuple, cast

import numpy as np

from simkit.errors import require
from simkit.kernels.compile import Floats, Integers
from simkit.kernels.simd.vector_sums import WIDTH
from simkit.models.arrays import dot
from simkit.models.classes.ball_solver import SEARCHABLE, BallSolver, by_barrier
from simkit.models.classes.counts import draw_counts, signed_counts
from simkit.models.classes.function_class import Deviations, Fit, FunctionClass, Samples
from simkit.models.linear.ball_geometry import dual_norm
from simkit.models.linear.datasets import Dataset
from simkit.models.losses.loss import Loss
from simkit.models.losses.surrogates import steepest_slope
from simkit.models.model import constructor
from simkit.models.streams.stream import Stream
from simkit.parameters import Positive
from simkit.quantities import Bracket

_SAMPLE_ACCURACY, _POPULATION_ACCURACY = 1e-8, 1e-11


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
        self.solver = BallSolver(radius * self.features, self.targets, self.chances, loss, self.order)

    def risk(self, points: Floats, weights: Floats | None = None) -> Floats:
        """Of each row θ: on the population, or with a row of weights on the atoms."""
        losses = self.loss(points @ self.features.T, self.targets)
        return losses @ self.chances if weights is None else dot(losses, weights)

    def minimise(self, weights: Floats, penalty: float = 0.0, accuracy: float = _SAMPLE_ACCURACY) -> Minima:
        """Σ w_k loss_k(θ) + penalty ‖θ‖₂²/2, for each row of weights on the atoms. The row alone settles any tie."""
        points, bounds = self.solver.minimise(weights, penalty * self.radius**2 / self.loss.scale, accuracy)
        return Minima(self.radius * points, Bracket(*self.loss.scale * bounds))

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
        points, _ = by_barrier(self.loss.code, 2.0, examples, 0.0, _POPULATION_ACCURACY)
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
        termwise = np.maximum(weights, 0) @ self._highs + np.minimum(weights, 0) @ self._lows
        return Bracket(*np.minimum(self.loss.scale * self.solver.suprema(weights), termwise))

    def sample(self, stream: Stream, replicates: int, n: int) -> "BallSamples":
        return cast(BallSamples, super().sample(stream, replicates, n))

    def _sample(self, stream: Stream, replicates: int, n: int) -> "BallSamples":
        return BallSamples(self, stream, replicates, n)

    def cost(self, n: int) -> int:
        atoms = self.targets.size
        work = (atoms + 16) * (16 + self.d) // (4 if self.d <= SEARCHABLE else 32)
        return int(max(atoms + self.d, min(work, 2**19 // WIDTH)))


class BallSamples(Samples):
    """`shares` has a row for each data set, with its empirical law on the atoms."""

    def __init__(self, ball: NormBall, stream: Stream, replicates: int, n: int) -> None:
        super().__init__(replicates, n)
        self.ball, self._stream, self._counts = ball, stream, draw_counts(stream, replicates, n, ball.chances)
        self.shares = self._counts / n

    @cached_property
    def minima(self) -> Minima:
        return self.ball.minimise(self.shares)

    @cached_property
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
        return ball.radius * ball.solver.averaged_steps(self.shares, rate, np.array(checkpoints, np.int64))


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
