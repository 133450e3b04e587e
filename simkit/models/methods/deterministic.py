"""Methods that use whole gradients."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from simkit.errors import require
from simkit.kernels.compile import Floats
from simkit.kernels.methods.whole_steps import LossSum, descend, reweigh
from simkit.models.methods.method import Oracle, RuleMethod
from simkit.models.methods.runs import Average, RuleRuns, Runs, StackRuns, Update
from simkit.models.methods.steps import Sizes, Steps, given_or
from simkit.models.model import constructor
from simkit.models.objectives import Objective
from simkit.models.objectives.composite import OnSimplex
from simkit.models.streams.stream import Stream
from simkit.parameters import Positive

Shares = Callable[[Any], Any]  # of the last move that is carried on in step s, or in an array of steps
_ONE_OVER_L = Steps("1 / L", lambda objective, t: 1 / objective.smooth_part.L)


class _CompiledRuns(StackRuns):
    def __init__(self, objective: Objective, terms: LossSum, sizes: Sizes, shares: Shares, looks_ahead: bool) -> None:
        self._ends = np.array([objective.start] * 2)
        super().__init__(objective, self._ends[0])
        self._terms, self._sizes, self._shares, self._looks_ahead = terms, sizes, shares, looks_ahead
        self.longest = min(self.longest, 1 + 2**28 // terms.features.size)  # so that an interrupt is soon heard
        self.best_gaps = np.array(np.inf)

    def _visit(self, numbers: Floats, visited: Floats) -> None:
        shares = np.zeros(numbers.size) + self._shares(numbers)
        descend(self._terms, self._sizes(numbers), shares, self._looks_ahead, self._ends, visited)


class Projected(RuleMethod):
    def start(self, objective: Objective, sizes: Sizes, stream: Stream, replicates: int) -> Runs:
        if (terms := objective.as_loss_sum()) and not terms.penalty:
            return _CompiledRuns(objective, terms, sizes, _always(0.0), looks_ahead=True)
        return super().start(objective, sizes, stream, replicates)

    def rule(self, objective: Objective, sizes: Sizes, oracle: Oracle) -> Update:
        return lambda x, s: objective.project(x - sizes(s) * oracle(x))


class Momentum(RuleMethod):
    """Carry on by a share of the last move, step along the smooth part's gradient, and take the proximal map.

    The gradient is taken where the momentum leads, or for the heavy ball at the iterate itself.
    """

    def __init__(self, steps: Steps, shares: Callable[[Objective], Shares], *, looks_ahead: bool = True) -> None:
        super().__init__(steps)
        self._shares, self._looks_ahead = shares, looks_ahead

    def start(self, objective: Objective, sizes: Sizes, stream: Stream, replicates: int) -> Runs:
        if terms := objective.as_loss_sum():
            return _CompiledRuns(objective, terms, sizes, self._shares(objective), self._looks_ahead)
        return RuleRuns(objective, self.rule(objective, sizes, objective.smooth_part.gradient), None)

    def rule(self, objective: Objective, sizes: Sizes, oracle: Oracle) -> Update:
        previous, shares = objective.start, self._shares(objective)

        def update(x: Floats, s: int) -> Floats:
            nonlocal previous
            share, step = shares(s), sizes(s)
            ahead, previous = x + share * (x - previous) if share else x, x
            return objective.proximal(ahead - step * oracle(ahead if self._looks_ahead else x), step)

        return update


class Exponentiated(RuleMethod):
    def rule(self, objective: Objective, sizes: Sizes, oracle: Oracle) -> Update:
        logarithms = np.log(objective.start)  # kept apart from x, so that a weight can come back from underflow
        return lambda x, s: reweigh(logarithms, sizes(s), oracle(x))


def _always(share: float) -> Shares:
    return lambda s: share


def _root_ratio(objective: Objective) -> float:
    smooth = objective.smooth_part
    require(smooth.kappa < math.inf, "this momentum needs an objective that is smooth and strongly convex")
    return (math.sqrt(smooth.kappa) - 1) / (math.sqrt(smooth.kappa) + 1)


@constructor
def gradient_descent(*, gamma: Positive | None = None) -> RuleMethod:
    """Gradient descent with a constant step, by default 1 / L."""
    return Momentum(given_or(gamma, _ONE_OVER_L), lambda objective: _always(0.0))


@constructor
def nesterov(*, gamma: Positive | None = None) -> RuleMethod:
    """Nesterov's method for convex objectives: the momentum after step s is (s - 1) / (s + 2)."""
    return Momentum(given_or(gamma, _ONE_OVER_L), lambda objective: lambda s: (s - 2) / (s + 1))


@constructor
def nesterov_strongly_convex() -> RuleMethod:
    """Nesterov's method with step 1 / L and momentum (√κ - 1) / (√κ + 1)."""
    return Momentum(_ONE_OVER_L, lambda objective: _always(_root_ratio(objective)))


@constructor
def heavy_ball() -> RuleMethod:
    """Polyak's heavy ball, with the step and momentum that are best for quadratics."""
    steps = Steps("4 / (√L + √μ)²", lambda f, t: 4 / (math.sqrt(f.L) + math.sqrt(f.mu)) ** 2)
    return Momentum(steps, lambda objective: _always(_root_ratio(objective) ** 2), looks_ahead=False)


@constructor
def proximal_gradient(*, gamma: Positive | None = None) -> RuleMethod:
    """Gradient descent on the smooth part, with the proximal map of the rest after each step."""
    return gradient_descent(gamma=gamma)


@constructor
def fista(*, gamma: Positive | None = None) -> RuleMethod:
    """The proximal gradient method with Nesterov's momentum."""
    return nesterov(gamma=gamma)


@constructor
def subgradient_method(steps: Steps, average: Average = "uniform") -> RuleMethod:
    """The projected subgradient method."""
    return Projected(steps, average)


@constructor
def mirror_descent() -> RuleMethod:
    """Exponentiated gradient on the simplex, with the best constant step for the horizon."""

    def size(objective: Objective, t: int) -> float:
        return math.sqrt(2 * math.log(objective.d) / t) / objective.steepest if isinstance(objective, OnSimplex) else 0

    return Exponentiated(Steps("√(2 log(d) / t) / B, for the simplex,", size, uses_horizon=True))
