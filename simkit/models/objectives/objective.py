"""What every objective offers."""

import math
from abc import ABC, abstractmethod
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from simkit.errors import InputError, require
from simkit.kernels.compile import Floats
from simkit.kernels.methods.whole_steps import LossSum
from simkit.kernels.simd.fusion import fused
from simkit.models.arrays import affine, dot
from simkit.models.model import Model
from simkit.models.streams.stream import Stream

MOST_COORDINATES = 100_000


def squared_norm(x: Floats) -> Floats:
    return dot(x, x)


@fused("each")
def _stretch(length: float, square: float) -> float:
    return length / math.sqrt(square)


def vector(name: str, given: ArrayLike, d: int) -> Floats:
    """A vector of length d, from d numbers or from one for all coordinates."""
    require(1 <= d <= MOST_COORDINATES, f"the dimension must be between 1 and {MOST_COORDINATES:,}, not {d:,}")
    numbers = np.asarray(given)
    is_shaped = numbers.dtype.kind in "iuf" and numbers.shape in ((), (d,))
    require(is_shaped and np.isfinite(numbers).all(), f"{name} must be a finite number, or a list of {d} of them")
    return np.full(d, numbers, np.float64)


class Objective(Model, ABC):
    """A function F with a starting point. Its methods take one point, or a stack with coordinates on the last axis.

    A constant that the objective lacks is infinite, or 0 for `mu`.
    """

    mu = 0.0  # F'' >= mu
    L = math.inf  # |F''| <= L
    ridge = 0.0  # the coefficient of an explicit term |x|²/2 in F
    B = math.inf  # the most that the oracle's answer can measure, leaving out the ridge term
    M = math.inf  # bounds the root mean square of the whole answer, along any run with steps of at most 1 / mu
    R = math.inf  # each function that the oracle may differentiate is convex and R²-smooth
    sigma = 0.0  # bounds the standard deviation of the oracle
    sigma_at_minimum = 0.0  # that deviation at the minimiser
    n = 1  # what one full gradient costs, in answers of the oracle
    diameter = math.inf  # of the set that F is minimised over
    minimum = 0.0
    certificate = 0.0  # how far below `minimum` the true minimum may lie
    is_quadratic = False
    has_hessian = False

    def __init__(self, start: Floats, minimiser: Floats) -> None:
        self.start, self.minimiser, self.d = start, minimiser, start.size
        self.D = float(np.linalg.norm(start - minimiser))

    @abstractmethod
    def value(self, x: Floats) -> Floats: ...

    @abstractmethod
    def gradient(self, x: Floats) -> Floats:
        """At a kink, one fixed subgradient."""

    def _stack(self, x: Floats) -> Floats:
        """The points as the rows of a matrix."""
        require(np.shape(x)[-1:] == (self.d,), "a point's last axis must hold the objective's coordinates")
        return np.ascontiguousarray(x, np.float64).reshape(-1, self.d)

    def hessian(self, x: Floats) -> Floats:
        raise InputError(f"{self} is not twice differentiable")

    def spectra(self, points: Floats) -> Floats:
        """The Hessian's eigenvalues at each row, in ascending order. Only a few Hessians are held at a time."""
        blocks = np.array_split(points, min(len(points), 1 + points.size * self.d // 2**19))
        return np.concatenate([np.linalg.eigvalsh(self.hessian(block)) for block in blocks])

    def curvatures_along(self, x: Floats, moves: Floats, shares: Floats) -> Floats:
        """The second derivative of s -> F(x + s move), for each s of `shares` and each row of `moves`."""
        return np.array([dot(moves, dot(self.hessian(x + s * moves), moves[:, None])) for s in shares])

    def gap(self, x: Floats) -> Floats:
        return self.value(x) - self.minimum

    def sample_gradient(self, stream: Stream, x: Floats) -> Floats:
        """The oracle: an unbiased draw of the gradient, independent for each point."""
        return self.gradient(x)

    @property
    def has_own_oracle(self) -> bool:
        """Whether a user's subclass has changed what a step does, which compiled steps would not follow."""
        names = {"gradient", "sample_gradient", "row_gradient", "project", "proximal", "smooth_part"}
        return any(
            names & vars(base).keys() for base in type(self).__mro__ if not base.__module__.startswith("simkit.")
        )

    def as_loss_sum(self) -> LossSum | None:
        """F up to a constant, if compiled steps can follow it."""
        return None

    def project(self, x: Floats) -> Floats:
        """The nearest point of the set that F is minimised over."""
        return x

    @property
    def smooth_part(self) -> "Objective":
        """F without the term that `proximal` deals with."""
        return self

    def proximal(self, x: Floats, step: float) -> Floats:
        return self.project(x)

    def sample_moves(self, stream: Stream, count: int, length: float | Floats) -> Floats:
        """Vectors of the given length, in uniformly random directions."""
        return self._scattered(stream, count, length, 0.0)

    def sample_around_minimiser(self, stream: Stream, count: int, distance: float | Floats) -> Floats:
        return self._scattered(stream, count, distance, self.minimiser)

    def _scattered(self, stream: Stream, count: int, length: float | Floats, centre: float | Floats) -> Floats:
        stream.fits(count, min(max(32, 2**27 / (self.n * (self.d + 16))), 2**14, 2**19 / self.d))
        moves = stream.standard_normal((count, self.d))
        return affine(_stretch(length, squared_norm(moves))[:, None], moves, centre)

    def sample_points(self, stream: Stream, count: int) -> Floats:
        """Test points around the minimiser, at every distance from a hundredth of D to twice D."""
        return self.sample_around_minimiser(stream, count, (self.D or 1.0) * 10 ** stream.uniform(-2, 0.3, count))

    def gap_within(self, distance: float) -> float:
        """The most that the gap can be at this distance from the minimiser."""
        distance = min(distance, self.diameter)
        slope = self.B + self.ridge * (distance / 2 + float(np.linalg.norm(self.minimiser)))
        return min(slope * distance, self.L / 2 * distance * distance) if distance else 0.0

    @property
    def kappa(self) -> float:
        return self.L / self.mu if self.mu > 0 else math.inf

    @cached_property
    def initial_gap(self) -> float:
        return float(self.gap(self.start))


def gap_scale(objective: Objective) -> float:
    """The size of the numbers that a gap is computed from."""
    return abs(objective.minimum) + abs(objective.initial_gap) + 1e12 * objective.certificate or 1.0


def value_scale(objective: Objective, distance: float) -> float:
    """The same for values at `distance` from a test point."""
    reach = 2 * (objective.D or 1.0) + distance
    farthest = objective.gap_within(reach)
    return gap_scale(objective) + (farthest if farthest < math.inf else float(objective.gap(objective.start + reach)))
