"""A smooth function with a penalty or a constraint."""

import math

import numpy as np
from numpy.typing import ArrayLike

from simkit.errors import require
from simkit.kernels.compile import Floats
from simkit.kernels.methods.whole_steps import LossSum
from simkit.models.arrays import dot
from simkit.models.linear.datasets import Dataset
from simkit.models.model import constructor
from simkit.models.objectives.finite_sums import LeastSquares
from simkit.models.objectives.objective import Objective, squared_norm, vector
from simkit.models.objectives.solvers import minimise_lasso
from simkit.models.streams.stream import Stream
from simkit.parameters import NonNegative, Positive, Vector


class Lasso(Objective):
    def __init__(self, squares: LeastSquares, penalty: float) -> None:
        minimiser, self.certificate = minimise_lasso(squares.root, squares.fit, penalty)
        super().__init__(squares.start, minimiser)
        self._squares, self.penalty, self.mu, self.n, self.sigma = squares, penalty, squares.mu, squares.n, math.inf
        self.minimum = float(self.value(minimiser))
        require(
            self.certificate <= 1e-9 * (self.minimum + self.initial_gap),
            f"the lasso's minimum could only be found to within {self.certificate:.1g}; rescale its features",
        )

    @property
    def smooth_part(self) -> Objective:
        return self._squares

    def value(self, x: Floats) -> Floats:
        return np.asarray(self._squares.minimum + self._squares.gap(x) + self.penalty * abs(x).sum(axis=-1))

    def gradient(self, x: Floats) -> Floats:
        return np.asarray(self._squares.gradient(x) + self.penalty * np.sign(x))

    def sample_gradient(self, stream: Stream, x: Floats) -> Floats:
        return np.asarray(self._squares.sample_gradient(stream, x) + self.penalty * np.sign(x))

    def as_loss_sum(self) -> LossSum | None:
        squares = None if self.has_own_oracle else self._squares.as_loss_sum()
        return squares and squares._replace(penalty=float(self.penalty))

    def proximal(self, x: Floats, step: float) -> Floats:
        return np.asarray(x - np.minimum(np.maximum(x, -step * self.penalty), step * self.penalty))


class OnSimplex(Objective):
    """`steepest` bounds each coordinate of the gradient."""

    def __init__(self, costs: Floats, curvature: float) -> None:
        self.costs, self.mu = vector("the costs", costs, costs.size), curvature
        best = self.project(-costs / curvature) if curvature else 1.0 * (np.arange(costs.size) == costs.argmin())
        super().__init__(np.full(costs.size, 1 / costs.size), best)
        self.minimum, self.diameter = float(self.value(best)), math.sqrt(2)
        self.steepest = float(max(-costs.min(), costs.max() + curvature))
        self.B = self.M = float(np.linalg.norm(costs)) + curvature

    def value(self, x: Floats) -> Floats:
        return dot(x, self.costs) + self.mu / 2 * squared_norm(x)

    def gradient(self, x: Floats) -> Floats:
        return self.costs + self.mu * x

    def project(self, x: Floats) -> Floats:
        levels = (np.cumsum(-np.sort(-x), axis=-1) - 1) / np.arange(1, self.costs.size + 1)
        return np.asarray(np.maximum(x - levels.max(axis=-1, keepdims=True), 0))


@constructor
def lasso(data: Dataset, penalty: Positive, *, start: ArrayLike = 0.0) -> Lasso:
    """Half the mean squared error of a linear model, plus penalty |x|_1."""
    return Lasso(LeastSquares(data, 0.0, start), penalty)


@constructor
def on_simplex(costs: Vector, *, curvature: NonNegative = 0.0) -> OnSimplex:
    """costs . x + curvature |x|²/2 over probability vectors, from the uniform one."""
    return OnSimplex(costs, curvature)


@constructor
def one_cheap_corner(d: int) -> OnSimplex:
    """The linear function with costs (-1, 1, ..., 1) on the simplex: a hard case for mirror descent."""
    costs = vector("the costs", 1.0, d)
    costs[0] = -1.0
    return OnSimplex(costs, 0.0)
