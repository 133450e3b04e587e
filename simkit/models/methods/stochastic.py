"""Methods that use one answer of the oracle for each step."""

import math
from abc import abstractmethod
from collections.abc import Callable
from functools import partial
from typing import TypeGuard

import numpy as np
from numpy.typing import ArrayLike

from simkit.errors import InputError, require
from simkit.kernels.compile import Floats
from simkit.models.methods.deterministic import Projected
from simkit.models.methods.lanes import EpochRuns, RowRuns, SeparableRuns, TableRuns, table_size
from simkit.models.methods.method import Method, useful_range
from simkit.models.methods.runs import Average, Names, RuleRuns, Runs, checkpoints
from simkit.models.methods.steps import MOST_STEPS, Sizes, Steps, given_or
from simkit.models.model import constructor
from simkit.models.objectives import FiniteSum, Objective, Separable
from simkit.models.streams.stream import Stream
from simkit.parameters import Count, Positive

_TABLE_FOR_A_BATCH, _LARGEST_TABLE = 2**20, 2**28  # slopes
_WIDEST_IN_LANES = 2**13  # coordinates: a full set of lanes of wider points would not fit in a batch


class SGD(Projected):
    is_random = True

    def steps_by_rows(self, objective: Objective) -> TypeGuard[FiniteSum]:
        return isinstance(objective, FiniteSum) and not objective.has_own_oracle

    def start(self, objective: Objective, sizes: Sizes, stream: Stream, replicates: int) -> Runs:
        if self.steps_by_rows(objective):
            return RowRuns(objective, sizes, stream, replicates)
        if isinstance(objective, Separable) and not objective.has_own_oracle and objective.d <= _WIDEST_IN_LANES:
            return SeparableRuns(objective, sizes, stream, replicates)
        update = self.rule(objective, sizes, partial(objective.sample_gradient, stream))
        return RuleRuns(objective, update, replicates)

    def steps_within(self, objective: Objective, evaluations: ArrayLike) -> Floats:
        return np.asarray(evaluations)

    def ceiling(self, objective: Objective, t: int) -> float:
        """A number that none of the gaps of a run of t steps can exceed."""
        if not objective.ridge:
            return objective.gap_within(objective.D + objective.B * self.steps.total(objective, t))
        if self.steps.sizes(objective, t)(1) * objective.ridge > 1 + 1e-12:
            return math.inf
        radius = max(float(np.linalg.norm(objective.start)), objective.B / objective.ridge)
        return objective.gap_within(radius + float(np.linalg.norm(objective.minimiser)))

    def range_under(self, bound: Callable[[Objective, int], float]) -> Callable[[Objective, int], tuple[float, float]]:
        """The `range` of a claim that one of the gaps is below `bound` in the mean."""
        return lambda objective, t: useful_range(self.ceiling(objective, t), bound(objective, t))


class _Tabled(Method):
    is_random = True

    @abstractmethod
    def _places(self, objective: Objective, t: int) -> int:
        """How many slopes a run keeps."""

    def _table_runs(
        self, objective: Objective, sizes: Sizes, stream: Stream, replicates: int, learns: bool
    ) -> TableRuns:
        if not isinstance(objective, FiniteSum) or objective.has_own_oracle:
            raise InputError(
                f"{self} needs a data set under one of simkit's losses, such as least_squares(...), not {objective}"
            )
        places = self._places(objective, sizes.horizon)
        require(
            replicates * places <= _LARGEST_TABLE,
            f"{self} keeps a slope for each row of each replicate, and at most {_LARGEST_TABLE:,}; run fewer at a time",
        )
        return TableRuns(objective, sizes, stream, replicates, places, learns=learns)

    def batch(self, objective: Objective, t: ArrayLike, *, only: Names = None) -> int:
        places = self._places(objective, int(checkpoints(t)[-1]))
        return min(
            super().batch(objective, t, only=only),
            max(_TABLE_FOR_A_BATCH // places, min(32, 4 * _TABLE_FOR_A_BATCH // places), 1),
        )


class SAGA(_Tabled):
    def steps_by_rows(self, objective: Objective) -> bool:
        return True

    def _places(self, objective: Objective, t: int) -> int:
        return table_size(objective, t)

    def start(self, objective: Objective, sizes: Sizes, stream: Stream, replicates: int) -> Runs:
        return self._table_runs(objective, sizes, stream, replicates, learns=True)

    def steps_within(self, objective: Objective, evaluations: ArrayLike) -> Floats:
        return np.asarray(np.maximum(np.subtract(evaluations, objective.n), 0))

    def reach(self, objective: Objective, t: int) -> float:
        """How far t steps can possibly end from the minimiser."""
        step = self.steps.sizes(objective, t)(1) * objective.R**2
        exponent = t * math.log(max(1, step - 1) + 2 * step)
        return objective.D * math.exp(exponent) if exponent < 300 else math.inf


class SVRG(_Tabled):
    def __init__(self, steps: Steps, inner: int | None) -> None:
        super().__init__(steps)
        self._inner = inner

    def _places(self, objective: Objective, t: int) -> int:
        return objective.n

    def inner_steps(self, objective: Objective) -> int:
        count = self._inner or (20 * objective.R**2 / objective.mu if objective.mu > 0 else math.inf)
        require(count <= MOST_STEPS, f"{self} would take over {MOST_STEPS:,} steps an epoch on {objective}")
        return math.ceil(count)

    def start(self, objective: Objective, sizes: Sizes, stream: Stream, replicates: int) -> Runs:
        inner = self._table_runs(objective, sizes, stream, replicates, learns=False)
        return EpochRuns(objective, inner, self.inner_steps(objective))

    def steps_within(self, objective: Objective, evaluations: ArrayLike) -> Floats:
        return np.asarray(np.floor_divide(evaluations, objective.n + self.inner_steps(objective)))

    def batch(self, objective: Objective, t: ArrayLike, *, only: Names = None) -> int:
        return super().batch(objective, np.minimum(np.multiply(t, self.inner_steps(objective)), MOST_STEPS), only=only)


def _share_of_smoothness(divisor: int) -> Steps:
    return Steps(f"1 / ({divisor} R²)", lambda objective, t: 1 / (divisor * objective.R**2))


@constructor
def sgd(steps: Steps, average: Average = "uniform") -> SGD:
    """Projected stochastic gradient descent."""
    return SGD(steps, average)


@constructor
def lms(*, gamma: Positive | None = None) -> SGD:
    """Averaged least mean squares: SGD with a constant step, by default 1 / (4R²), and the uniform average."""
    return SGD(given_or(gamma, _share_of_smoothness(4)))


@constructor
def saga(*, gamma: Positive | None = None) -> SAGA:
    """SAGA with a constant step, by default 1 / (4R²). Its average is that of x_1, ..., x_t."""
    return SAGA(given_or(gamma, _share_of_smoothness(4)), "after")


@constructor
def svrg(*, gamma: Positive | None = None, inner: Count | None = None) -> SVRG:
    """SVRG, for t epochs of `inner` steps. By default they are 20R²/μ steps of size 1 / (10R²)."""
    return SVRG(given_or(gamma, _share_of_smoothness(10)), inner)
