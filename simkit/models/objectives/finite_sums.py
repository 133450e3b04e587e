"""The mean loss of a linear model over a data set. The oracle differentiates the loss of one random row."""

import math
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from simkit.errors import require
from simkit.kernels.compile import Floats, Integers, aligned
from simkit.kernels.losses import margin_sums
from simkit.kernels.methods.row_steps import NARROW, Terms
from simkit.kernels.methods.whole_steps import LossSum
from simkit.kernels.simd.fusion import fused
from simkit.kernels.simd.vector_sums import WIDTH
from simkit.models.arrays import dot
from simkit.models.linear.datasets import Dataset
from simkit.models.linear.risks import LinearRisk
from simkit.models.losses.loss import CompiledLoss, Loss, hinge_loss, logistic_loss, square_loss
from simkit.models.model import constructor
from simkit.models.objectives.objective import Objective, gap_scale, squared_norm, vector
from simkit.models.objectives.solvers import minimise_hinge, minimise_logistic, minimise_smooth, weighted_gram
from simkit.models.streams.stream import Stream
from simkit.parameters import NonNegative, Positive

MOST_FEATURES, MOST_ROWS, MOST_VALUES = 2000, 4_000_000, 10**8
_FEW_VALUES = 2**12  # of a data set whose Hessians are worked out many at a time


def padded(rows: Floats, unit: int = WIDTH) -> Floats:
    """An aligned copy of a matrix, with zeros to make each row a multiple of `unit` long."""
    width = -(-rows.shape[1] // unit) * unit
    out = aligned(len(rows) * width).reshape(-1, width)
    out[:, : rows.shape[1]], out[:, rows.shape[1] :] = rows, 0.0
    return out


@fused("each")
def _term_gradient(slope: float, feature: float, ridge: float, x: float) -> float:
    return slope * feature + ridge * x


class FiniteSum(Objective):
    """The mean over rows of loss(features_i . x, targets_i), plus ridge |x|²/2."""

    def __init__(self, data: Dataset, loss: Loss, ridge: float, start: ArrayLike) -> None:
        require(
            data.d <= MOST_FEATURES and data.n <= MOST_ROWS and data.n * data.d <= MOST_VALUES,
            f"an objective takes at most {MOST_ROWS:,} rows, {MOST_FEATURES:,} features and {MOST_VALUES:,} values, "
            f"but {data} has {data.n:,} rows of {data.d:,}",
        )
        self.risk = LinearRisk(data, loss)
        self.features, self.targets, self.n = data.features, self.risk.targets, data.n
        self.loss, self.ridge, self.mu = loss, ridge, ridge
        self.covariance = self.features.T @ self.features / self.n
        require(0 < self.covariance.trace() < math.inf, f"the features of {data} are all zero, or too large to square")
        self.spectrum = np.linalg.eigvalsh(self.covariance)
        longest = math.sqrt(squared_norm(self.features).max())
        self.L = float(loss.smoothness * self.spectrum[-1] + ridge)
        self.R = math.sqrt(loss.smoothness * longest**2 + ridge)
        self.B = self.sigma = loss.lipschitz * longest
        self.has_hessian = type(self).hessian is not Objective.hessian
        first = vector("the start", start, data.d)
        minimiser, self._optimal_slopes, self.certificate = self._solve(first)
        super().__init__(first, minimiser)
        self.minimum = float(self.value(minimiser))
        self.M = self.B + (max(self.B, ridge * float(np.linalg.norm(first))) if ridge else 0.0)
        spread = self._optimal_slopes**2 @ squared_norm(self.features) / self.n - ridge**2 * minimiser @ minimiser
        self.sigma_at_minimum = math.sqrt(max(0.0, spread))
        require(
            self.certificate <= 1e-9 * (gap_scale(self) - 1e12 * self.certificate),
            f"the minimum on {data} could only be found to within {self.certificate:.1g}; rescale its features",
        )

    def _solve(self, start: Floats) -> tuple[Floats, Floats, float]:
        """A minimiser, slopes of the losses there that make the gradient vanish, and the certificate."""
        require(
            self.loss.convex and self.ridge and math.inf > self.L,
            f"{self.loss} must be convex and smooth, with a ridge",
        )
        self.loss.check()
        self.d = start.size
        minimiser = minimise_smooth(self.value, self.gradient, start)
        return minimiser, self.slopes(minimiser), float(squared_norm(self.gradient(minimiser))) / (2 * self.ridge)

    @property
    def has_own_oracle(self) -> bool:
        return super().has_own_oracle or not isinstance(self.loss, CompiledLoss)

    def as_loss_sum(self) -> LossSum | None:
        if self.has_own_oracle:
            return None
        features, targets = (np.require(each, np.float64, ["C", "W"]) for each in (self.features, self.targets))
        return LossSum(features, targets, self.loss.code, self.loss.scale / self.n, float(self.ridge))

    def slopes(self, x: Floats) -> Floats:
        """Of every row's loss, on a last axis of length n."""
        return self.risk.slopes(x)

    def value(self, x: Floats) -> Floats:
        risks = self.risk.values(self._stack(x)).reshape(np.shape(x)[:-1])
        return np.asarray(risks + self.ridge / 2 * squared_norm(x)) if self.ridge else risks

    def gradient(self, x: Floats) -> Floats:
        gradients = self.risk.gradients(self._stack(x)).reshape(np.shape(x))
        return gradients + self.ridge * x if self.ridge else gradients

    def row_gradient(self, x: Floats, rows: Integers) -> Floats:
        """The gradient of the given terms. The leading axes of x broadcast against `rows`."""
        features = self.features.take(rows, axis=0)
        slopes = self.loss.slope(dot(features, x), self.targets.take(rows))
        return _term_gradient(slopes[..., None], features, self.ridge, x)

    def sample_gradient(self, stream: Stream, x: Floats) -> Floats:
        return self.row_gradient(x, stream.integers(self.n, size=np.shape(x)[:-1]))

    def gap_within(self, distance: float) -> float:
        """It bounds the gap as measured on any one row, too."""
        return distance * min(2 * self.B + self.ridge * distance / 2, self.R**2 * distance / 2) if distance else 0.0

    @cached_property
    def terms(self) -> Terms:
        """The data as the stepping kernels read them."""
        predictions = self.features @ self.minimiser
        intercepts = self.loss(predictions, self.targets) - self._optimal_slopes * predictions
        tangents = np.column_stack([self._optimal_slopes, intercepts])
        if self.d <= NARROW:
            rows = padded(self.features, NARROW + 1)
            rows[:, NARROW] = self.targets
        else:
            rows = padded(self.features)
        loss, minimiser, slopes = self.loss, padded(self.minimiser[None])[0], self.slopes(self.start)
        return Terms(rows, self.targets, loss.code, loss.scale, float(self.ridge), minimiser, tangents, slopes)

    @cached_property
    def first_drift(self) -> Floats:
        """The gradient at the start, leaving out the ridge term."""
        return self.terms.first_slopes @ self.features / self.n


class LeastSquares(FiniteSum):
    is_quadratic = True

    def __init__(self, data: Dataset, ridge: float = 0.0, start: ArrayLike = 0.0) -> None:
        super().__init__(data, square_loss(scale=0.5), ridge, start)
        self.mu += float(self.spectrum[0]) if self.spectrum[0] > 1e-13 * self.spectrum[-1] else 0.0

    def _solve(self, start: Floats) -> tuple[Floats, Floats, float]:
        """Of several minimisers, the one nearest the start."""
        rows = np.column_stack([self.features, self.targets]) / math.sqrt(self.n)
        if self.ridge:
            rows = np.vstack([rows, math.sqrt(self.ridge) * np.eye(start.size, start.size + 1)])
        reduced = np.asarray(np.linalg.qr(rows, mode="r"))
        self.root, self.fit = reduced[:, :-1].copy(), reduced[:, -1].copy()  # F is |root x - fit|²/2
        minimiser = np.linalg.lstsq(self.root, self.fit)[0]
        if np.linalg.matrix_rank(self.root) < start.size:
            minimiser += start - np.linalg.lstsq(self.root, self.root @ start)[0]
        return minimiser, self.slopes(minimiser), 0.0

    def gradient(self, x: Floats) -> Floats:
        return (np.asarray(x).dot(self.root.T) - self.fit).dot(self.root)  # type: ignore[no-any-return]

    def as_loss_sum(self) -> LossSum | None:
        terms = LossSum(self.root, self.fit, self.loss.code, self.loss.scale, is_triangular=True)
        return None if self.has_own_oracle else terms

    def gap(self, x: Floats) -> Floats:
        """From x - x*, which keeps its digits however small it is."""
        return squared_norm((x - self.minimiser) @ self.root.T) / 2

    def hessian(self, x: Floats) -> Floats:
        return np.broadcast_to(self.covariance + self.ridge * np.eye(self.d), (*np.shape(x), self.d))


class Logistic(FiniteSum):
    def _solve(self, start: Floats) -> tuple[Floats, Floats, float]:
        minimiser, certificate = minimise_logistic(self.risk.signed, self.ridge)
        return minimiser, self.slopes(minimiser), certificate

    def hessian(self, x: Floats) -> Floats:
        hessians = []
        for block in self.risk.blocks(self._stack(x)):
            errors = abs(self.slopes(block))
            weights = errors * (1 - errors)
            if self.features.size <= _FEW_VALUES:
                hessians.append(self.features.T * weights[:, None] @ self.features / self.n)
            else:
                hessians.append(np.array([weighted_gram(self.features, row, 0.0) for row in weights]))
        return np.asarray(np.concatenate(hessians).reshape(*np.shape(x), self.d) + self.ridge * np.eye(self.d))

    def curvatures_along(self, x: Floats, moves: Floats, shares: Floats) -> Floats:
        here, found = self.risk.signed @ x, []
        for block in self.risk.blocks(moves):
            changes = block @ self.risk.signed.T
            found.append(np.empty((shares.size, len(block))))
            margin_sums.sum_curvatures(here, changes, shares, found[-1])
        return np.asarray(np.hstack(found) / self.n + self.ridge * squared_norm(moves))


class Hinge(FiniteSum):
    def _solve(self, start: Floats) -> tuple[Floats, Floats, float]:
        signed = self.risk.signed
        minimiser, weights, certificate = minimise_hinge(signed, self.ridge)
        if not self.ridge and (signed @ minimiser).max() > 100:
            # The minimisers may stretch to infinity, as on separable data. A small ridge picks the shortest.
            shortest = minimise_hinge(signed, 1e-9 * self.covariance.trace())[0]
            losses = [self.loss(signed @ x).mean() for x in (shortest, minimiser)]
            if losses[0] <= losses[1] + 1e-13:
                minimiser, certificate = shortest, certificate + max(0.0, losses[0] - losses[1])
        return minimiser, -weights * self.targets, certificate


@constructor
def least_squares(data: Dataset, *, ridge: NonNegative = 0.0, start: ArrayLike = 0.0) -> LeastSquares:
    """Half the mean squared error of a linear model, plus ridge |x|²/2."""
    return LeastSquares(data, ridge, start)


@constructor
def logistic_regression(data: Dataset, *, ridge: NonNegative = 0.0, start: ArrayLike = 0.0) -> FiniteSum:
    """The mean logistic loss of a linear model, plus ridge |x|²/2."""
    return Logistic(data, logistic_loss(), ridge, start)


@constructor
def svm(data: Dataset, *, ridge: NonNegative = 0.0, start: ArrayLike = 0.0) -> FiniteSum:
    """The mean hinge loss of a linear model, plus ridge |x|²/2."""
    return Hinge(data, hinge_loss(), ridge, start)


@constructor
def empirical_risk(data: Dataset, loss: Loss, *, ridge: Positive, start: ArrayLike = 0.0) -> FiniteSum:
    """The mean of any smooth convex loss of a linear model, plus ridge |x|²/2."""
    return FiniteSum(data, loss, ridge, start)
