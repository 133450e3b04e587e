"""Objectives whose coordinates do not interact. Most bounds are attained by one of these, often in one dimension."""

import math

import numpy as np
from numpy.typing import ArrayLike

from simkit.errors import require
from simkit.kernels.compile import Floats
from simkit.kernels.methods import separable
from simkit.kernels.methods.separable import Bend
from simkit.models.model import constructor
from simkit.models.objectives.objective import Objective, vector
from simkit.models.streams.stream import Stream
from simkit.parameters import Count, Finite, NonNegative, Positive, Probability, Vector

_FLAT = Bend()


class Separable(Objective):
    """The sum of bend(x_j) + curvatures_j x_j²/2 on the box |x_j| <= radius. The oracle adds ±noise_j."""

    def __init__(
        self,
        curvatures: ArrayLike,
        start: ArrayLike,
        bend: Bend = _FLAT,
        noise: ArrayLike = 0,
        radius: float = math.inf,
    ) -> None:
        d = np.size(curvatures)
        super().__init__(vector("the start", start, d), np.zeros(d))
        require(radius > 0 and abs(self.start).max() <= radius, "the radius must be positive, and hold the start")
        self.curvatures, self.noise = vector("the curvatures", curvatures, d), abs(vector("the noise", noise, d))
        self.bend, self.radius, self.diameter = bend, radius, 2 * radius * math.sqrt(d)
        self.is_quadratic = self.has_hessian = bend == _FLAT
        self.mu = float(self.curvatures.min())
        self.L = float(abs(self.curvatures).max())
        if not self.is_quadratic:
            self.L += 1 / bend.softness if bend.softness else math.inf
        self.R = math.sqrt(self.L) if self.mu >= 0 else math.inf
        self.sigma = self.sigma_at_minimum = math.sqrt(self.noise @ self.noise + d * bend.coin**2)
        if self.mu >= 0 and np.ptp(self.curvatures) == 0:
            self.ridge, slope = self.mu, max(bend.left, bend.right, bend.coin)
            self.B = float(np.linalg.norm(slope + self.noise))
            pull = np.maximum(self.ridge * abs(self.start), slope + self.noise)  # of the ridge term, at its farthest
            pull = np.minimum(pull, self.ridge * radius if self.ridge else 0.0)
            self.M = math.hypot(np.linalg.norm(slope + pull), np.linalg.norm(self.noise))

    @property
    def is_pure_noise(self) -> bool:
        return self.is_quadratic and self.ridge > 0 and self.D == 0 and self.radius == math.inf

    def value(self, x: Floats) -> Floats:
        out = np.empty(np.shape(x)[:-1])
        separable.values(self.bend, self.curvatures, self._stack(x), out.reshape(-1))
        return out

    def gradient(self, x: Floats) -> Floats:
        bend = self.bend._replace(coin=0.0) if self.bend.coin else self.bend
        return self._answer(bend, np.zeros(self.d), x, np.zeros(np.shape(x)))

    def sample_gradient(self, stream: Stream, x: Floats) -> Floats:
        return self._answer(self.bend, self.noise, x, stream.random(np.shape(x)))

    def _answer(self, bend: Bend, noise: Floats, x: Floats, draws: Floats) -> Floats:
        separable.gradients(bend, self.curvatures, noise, self._stack(x), draws.reshape(-1, self.d))
        return draws

    def hessian(self, x: Floats) -> Floats:
        if not self.has_hessian:
            return super().hessian(x)
        return np.broadcast_to(np.diag(self.curvatures), (*np.shape(x), self.d))

    def project(self, x: Floats) -> Floats:
        return x if self.radius == math.inf else np.minimum(np.maximum(x, -self.radius), self.radius)


@constructor
def quadratic(curvatures: Vector, *, start: ArrayLike = 1.0, noise: ArrayLike = 0.0) -> Separable:
    """The sum of curvatures_j x_j²/2. The oracle adds ±noise to each coordinate of the gradient."""
    return Separable(curvatures, start, noise=noise)


@constructor
def log_spectrum(d: Count = 81) -> Separable:
    """A quadratic with curvatures 1, 1/√2, 1/2, ... and D = 1, on which smooth convex rates show their exponents."""
    require(d <= 1000, "log_spectrum: d cannot be above 1,000")
    return Separable(2 ** (-np.arange(d) / 2), d**-0.5)


@constructor
def huber(width: Positive, *, start: Finite = 1.0, noise: NonNegative = 0.0) -> Separable:
    """x²/2 within `width` of 0 and linear beyond: the worst smooth convex function for gradient methods."""
    return Separable(0, start, Bend(width, width, softness=1.0), noise)


@constructor
def absolute_value(
    *, ridge: NonNegative = 0.0, start: Finite = 1.0, radius: float = math.inf, at_kink: Probability = 1.0
) -> Separable:
    """|x| + ridge x²/2 on [-radius, radius], with the subgradient `at_kink` at 0."""
    return Separable(ridge, start, Bend(1.0, 1.0, at_kink=at_kink), radius=radius)


@constructor
def noisy_abs(slope: Probability, *, start: Finite = 1.0, radius: float = math.inf) -> Separable:
    """slope |x|, with an oracle that answers ±1: the worst convex function for SGD."""
    return Separable(0, start, Bend(slope, slope, tie=1e-13, coin=1.0), radius=radius)


@constructor
def pure_noise(noise: Positive = 1.0, *, ridge: Positive = 1.0, radius: float = math.inf) -> Separable:
    """ridge x²/2 on [-radius, radius], from a start at its minimiser, with an oracle that adds ±noise."""
    return Separable(ridge, 0, noise=noise, radius=radius)


@constructor
def reflected_kink(slope: Probability) -> Separable:
    """max(slope x, -x) + x²/2, with ±1 for the kink's gradient: here SGD's uniform average loses a logarithm."""
    return Separable(1, 0, Bend(1.0, slope, at_kink=-1.0, tie=1e-13, coin=1.0))
