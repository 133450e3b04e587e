"""What every method offers."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from simkit.errors import require
from simkit.kernels.compile import Floats
from simkit.models.methods.runs import (
    ESTIMATE,
    Average,
    Names,
    Record,
    Report,
    RuleRuns,
    Runs,
    Update,
    checkpoints,
    errors_at,
    listed,
    stacked,
    stops,
)
from simkit.models.methods.steps import Sizes, Steps
from simkit.models.model import Model
from simkit.models.objectives import Objective
from simkit.models.streams.stream import Stream

Oracle = Callable[[Floats], Floats]
_WIDEST_RANGE = 50


class Method(Model, ABC):
    is_random = False

    def __init__(self, steps: Steps, average: Average = "uniform") -> None:
        self.steps, self.average = steps, average

    @abstractmethod
    def start(self, objective: Objective, sizes: Sizes, stream: Stream, replicates: int) -> Runs: ...

    def run(
        self,
        objective: Objective,
        t: ArrayLike,
        stream: Stream | None = None,
        replicates: int | None = None,
        *,
        only: Names = None,
    ) -> Report:
        """Gaps after t steps, with an axis for the replicates if they are given, then one for t if it is a list.

        `gap` and `squared_distance` are those of the last iterate, and `average_gap` that of the average.
        `mean_gap` is the same average of the gaps, and `best_gap`, which random methods lack, the least of them.
        `only` names those that are wanted, which saves the time of the others. It may also name `estimated_mean_gap`,
        which has the mean of `mean_gap` but not its law: SGD and SAGA on data measure each gap on the row drawn.
        """
        require(stream is not None or not self.is_random, f"{self} is random, so it needs a stream")
        require(replicates is None or replicates >= 1, "replicates must be at least 1")
        stream = stream or Stream()
        stream.fits(replicates or 1, self.batch(objective, t, only=only))
        if only is not None or not self.steps_by_rows(objective):
            return Report(self._errors(objective, t, stream, replicates, only))
        # Each gap costs as much as n steps, so the same runs are taken again for them, if they are ever wanted.
        first_state, counts = stream.state.copy(), np.array(t)

        def mean_gap() -> Floats:
            again = Stream()
            again.state[:] = first_state
            return self._errors(objective, counts, again, replicates, "mean_gap")["mean_gap"]

        others = self._errors(objective, t, stream, replicates, ["gap", "average_gap", "squared_distance"])
        return Report(others, mean_gap=mean_gap)

    def steps_by_rows(self, objective: Objective) -> bool:
        """Whether a step is compiled, and reads one random row of data."""
        return False

    def _errors(
        self, objective: Objective, t: ArrayLike, stream: Stream, replicates: int | None, only: Names
    ) -> Record:
        counts, found = checkpoints(t), []
        for part in np.split(counts, counts.size if self.steps.uses_horizon else 1):
            sizes = self.steps.sizes(objective, int(part[-1]))
            runs = self.start(objective, sizes, stream, replicates or 1)
            found += errors_at(objective, runs, part, self.average, sizes, only)
        record = stacked(found, t)
        if self.is_random:
            return record if replicates else {name: values[0] for name, values in record.items()}
        return {name: np.repeat(v[None], replicates, 0) for name, v in record.items()} if replicates else record

    def iterates(self, objective: Objective, t: ArrayLike, stream: Stream | None = None, replicates: int = 1) -> Floats:
        """The points after t steps of one run that ends at the last t, indexed [t, replicate if random, coordinate]."""
        require(stream is not None or not self.is_random, f"{self} is random, so it needs a stream")
        counts = checkpoints(t)
        sizes = self.steps.sizes(objective, int(counts[-1]))
        runs = self.start(objective, sizes, stream or Stream(), replicates)
        runs.keeps_gaps = False
        return np.array([runs.points().copy() for _ in stops(runs, counts, self.average, sizes)])

    def steps_within(self, objective: Objective, evaluations: ArrayLike) -> Floats:
        """How many steps a budget of single-row gradients pays for."""
        return np.asarray(np.floor_divide(evaluations, objective.n))

    def batch(self, objective: Objective, t: ArrayLike, *, only: Names = None) -> int:
        """How many replicates to run at a time, for the errors that `only` names."""
        counts = checkpoints(t)
        steps = counts.sum() if self.steps.uses_horizon else counts[-1]
        rows = min(objective.n, objective.d) if objective.is_quadratic else objective.n  # that a gap is worked out from
        rows = 1 if only in ("squared_distance", ESTIMATE) else rows
        gaps = counts.size + (steps if self.steps_by_rows(objective) and "mean_gap" in listed(only or ()) else 0)
        work = steps * (objective.d + 16) + gaps * (rows * (objective.d + 16) / 4 + 64)
        least = 64 if rows == 1 or (objective.d <= 256 and rows <= 2**14) else 32 if rows * objective.d <= 2**22 else 4
        return int(np.clip(2**28 // (work + 1), least, min(2**14, max(4, 2**19 // (objective.d + counts.size)))))


class RuleMethod(Method):
    """A method whose update is written in numpy, for one point or a stack of them."""

    @abstractmethod
    def rule(self, objective: Objective, sizes: Sizes, oracle: Oracle) -> Update: ...

    def start(self, objective: Objective, sizes: Sizes, stream: Stream, replicates: int) -> Runs:
        return RuleRuns(objective, self.rule(objective, sizes, objective.gradient), None)


def useful_range(ceiling: float, bound: float) -> tuple[float, float]:
    """The range to declare for an error that is surely below `ceiling`, and in the mean below `bound`.

    A ceiling far above the bound would make the finite-sample interval too wide to decide anything, so it is left out.
    """
    return 0.0, ceiling if 0 < ceiling <= _WIDEST_RANGE * bound else math.inf
