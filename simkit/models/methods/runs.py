"""Take runs forward in stretches of bounded length, and read their gaps at checkpoints."""

from abc import ABC, abstractmethod
from collections import UserDict
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from simkit.errors import InputError, require
from simkit.kernels.compile import Floats, Integers
from simkit.models.methods.steps import MOST_STEPS, Sizes
from simkit.models.objectives import Objective, squared_norm

STRETCH = 2**16  # values drawn or kept at a time

# Weights on x_0, ..., x_(t-1): equal, by the step taken from each, or 1, ..., t. "after" is equal on x_1, ..., x_t.
Average = Literal["uniform", "step", "index", "after"]
Update = Callable[[Floats, int], Floats]  # from x_(s-1) and s to x_s
Record = dict[str, Floats]
Names = str | Sequence[str] | None
_ERRORS = ("gap", "average_gap", "squared_distance", "mean_gap", "best_gap")
ESTIMATE = "estimated_mean_gap"  # reported only if it is asked for

SYMBOLS = {
    "gap": r"F(x_t) - F^*",
    "average_gap": r"F(\bar x_t) - F^*",
    "mean_gap": r"\sum w_s F(x_s) - F^*",
    ESTIMATE: r"\sum w_s F(x_s) - F^*",
    "best_gap": r"\min_{s < t} F(x_s) - F^*",
    "squared_distance": r"\|x_t - x^*\|^2",
    "gamma": r"\gamma",
    "kappa": r"\kappa",
}


class Report(UserDict[str, Any]):
    """Errors by name. One that is given as a function is worked out when it is first read."""

    def __getitem__(self, name: str) -> Floats:
        if callable(self.data[name]):
            self.data[name] = self.data[name]()
        return self.data[name]  # type: ignore[no-any-return]

    @property
    def deferred(self) -> set[str]:
        return {name for name, values in self.data.items() if callable(values)}

    def __repr__(self) -> str:
        return repr(self.data | dict.fromkeys(self.deferred, ...))

    def __reduce__(self) -> tuple[Any, ...]:
        return dict, (dict(self),)


class Runs(ABC):
    """Runs in progress: their points, and weighted sums of the points left behind and, if kept, of their gaps."""

    keeps_gaps = True
    best_gaps: Floats | None = None
    longest: int  # steps in one stretch

    @abstractmethod
    def points(self) -> Floats: ...

    @abstractmethod
    def point_sums(self) -> Floats: ...

    @abstractmethod
    def gap_sums(self) -> Floats: ...

    def estimated_gap_sums(self) -> Floats:
        """Right in the mean, and perhaps cheaper."""
        return self.gap_sums()

    def keep(self, names: Sequence[str]) -> None:
        """From now on, keep what these errors need."""
        self.keeps_gaps = not {"mean_gap", ESTIMATE, "best_gap"}.isdisjoint(names)

    @abstractmethod
    def advance(self, numbers: Floats, weights: Floats) -> None:
        """Take the steps of these numbers."""


class StackRuns(Runs):
    """Runs that move one point, or a stack of them, a step at a time."""

    def __init__(self, objective: Objective, points: Floats) -> None:
        self._objective, self._points, self.longest = objective, points, max(1, STRETCH // points.size)
        self._point_sums, self._gap_sums = np.zeros_like(points), np.zeros(points.shape[:-1])

    @abstractmethod
    def _visit(self, numbers: Floats, visited: Floats) -> None:
        """Take the steps of these numbers, and note the points that each starts from."""

    def points(self) -> Floats:
        return self._points

    def point_sums(self) -> Floats:
        return self._point_sums

    def gap_sums(self) -> Floats:
        return self._gap_sums

    def advance(self, numbers: Floats, weights: Floats) -> None:
        visited = np.empty((numbers.size, *self._points.shape))
        self._visit(numbers, visited)
        self._point_sums += np.tensordot(weights, visited, 1)
        if self.keeps_gaps:
            gaps = self._objective.gap(visited)
            self._gap_sums += weights @ gaps
            if self.best_gaps is not None:
                self.best_gaps = np.minimum(self.best_gaps, gaps.min(axis=0))


class RuleRuns(StackRuns):
    def __init__(self, objective: Objective, update: Update, replicates: int | None) -> None:
        super().__init__(objective, np.tile(objective.start, 1 if replicates is None else (replicates, 1)))
        self._update, self.best_gaps = update, np.full(self._gap_sums.shape, np.inf)

    def _visit(self, numbers: Floats, visited: Floats) -> None:
        points, update, shape = self._points, self._update, self._point_sums.shape
        for index, number in enumerate(numbers.astype(int).tolist()):
            visited[index] = points
            points = update(points, number)
            if getattr(points, "shape", None) != shape:
                raise InputError("an update must return an array shaped like x")
        self._points = points


def checkpoints(t: ArrayLike) -> Integers:
    counts = np.atleast_1d(np.asarray(t, np.float64))
    is_whole = counts.ndim == 1 and counts.size and (abs(counts - counts.round()) <= 1e-12 * counts).all()
    require(is_whole, "t must be a whole number of steps that is not negative, or a list of them; round(...) helps")
    require(counts.max() <= MOST_STEPS, f"t cannot be above {MOST_STEPS:,}")
    require((np.diff(counts) >= 0).all(), "the values of t must be in increasing order")
    return counts.round().astype(np.int64)


def _errors_now(objective: Objective, runs: Runs, weight: float, average: Average, names: Sequence[str]) -> Record:
    points, after = runs.points(), average == "after"
    gap, distance = cache(lambda: objective.gap(points)), squared_norm(points - objective.minimiser)

    def read(name: str) -> Any:
        if name == "squared_distance":
            return distance
        if name == "gap" or not weight:
            return gap()
        if name == "average_gap":
            sums = runs.point_sums()
            return objective.gap((sums + points - objective.start if after else sums) / weight)
        if name in ("mean_gap", ESTIMATE):
            sums = runs.estimated_gap_sums() if name == ESTIMATE else runs.gap_sums()
            return (sums + (gap() - objective.initial_gap if after else 0)) / weight
        return runs.best_gaps

    errors = {name: np.array(read(name)) for name in names}
    last = errors.get("gap", distance)
    if np.isfinite(last).all():
        return errors
    # A run that has overflowed must not be excused by its earlier gaps.
    return {name: np.where(np.isfinite(last), values, last) for name, values in errors.items()}


def stops(runs: Runs, t: Integers, average: Average, sizes: Sizes) -> Iterator[float]:
    """Pause at each checkpoint, with the sum of the weights so far."""
    done, weight = 0, 0.0
    for stop in t.tolist():
        for first in range(done, stop, runs.longest):
            numbers = np.arange(first + 1.0, min(first + runs.longest, stop) + 1)
            weights = sizes(numbers) if average == "step" else numbers if average == "index" else np.ones(numbers.size)
            runs.advance(numbers, weights)
            weight += weights.sum()
        done = stop
        yield weight


def listed(only: str | Sequence[str]) -> Sequence[str]:
    return [only] if isinstance(only, str) else only


def errors_at(
    objective: Objective, runs: Runs, t: Integers, average: Average, sizes: Sizes, only: Names = None
) -> list[Record]:
    offered = [name for name in _ERRORS if name != "best_gap" or runs.best_gaps is not None]
    names = offered if only is None else listed(only)
    require(names and set(names) <= {*offered, ESTIMATE}, f"only must name some of {', '.join(offered)}, {ESTIMATE}")
    runs.keep(names)
    with np.errstate(over="ignore", invalid="ignore"):  # divergence shows as an infinite or NaN gap
        return [_errors_now(objective, runs, weight, average, names) for weight in stops(runs, t, average, sizes)]


def stacked(found: list[Record], t: ArrayLike) -> Record:
    """With a last axis for the checkpoints, unless t is one number."""
    return {name: np.stack([each[name] for each in found], axis=-1) for name in found[0]} if np.ndim(t) else found[0]


def follow(
    objective: Objective,
    update: Update,
    t: ArrayLike,
    replicates: int | None = None,
    average: Literal["uniform", "index", "after"] = "uniform",
) -> Record:
    """Run x = update(x, s) for s = 1, 2, ..., and report as `Method.run` does. x has a row for each replicate."""
    require(average in ("uniform", "index", "after"), 'average must be "uniform", "index" or "after"')
    runs, counts = RuleRuns(objective, update, replicates), checkpoints(t)
    return stacked(errors_at(objective, runs, counts, average, Sizes(1.0, int(counts[-1]))), t)
