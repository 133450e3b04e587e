"""Runs that the SIMD kernels take."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from simkit.kernels.compile import Floats, Integers, Words, aligned
from simkit.kernels.methods import row_steps, separable
from simkit.kernels.methods.row_steps import BUNDLE, DRIFT, NARROW, POINT, SUM
from simkit.kernels.sampling.draws import integers
from simkit.kernels.sampling.generator import LANES
from simkit.kernels.simd.vector_sums import WIDTH
from simkit.models.methods.runs import ESTIMATE, STRETCH, Runs, StackRuns
from simkit.models.methods.steps import Sizes
from simkit.models.objectives import FiniteSum, Objective, Separable
from simkit.models.objectives.finite_sums import padded
from simkit.models.streams.stream import Stream

_WIDEST_UNROLLED = 32
_NUMBERS_IN_A_CALL = 2**30
_CACHED_SLOPES = 2**16
_ROWS_DRAWN_AHEAD = 2**20
_CACHED_COORDINATES = 1000  # of all lanes: their points, sums and rows then stay in the first-level cache


def _rounded_up(count: int, unit: int) -> int:
    return -(-count // unit) * unit


def _stretch(numbers_in_a_step: int, most: int) -> int:
    """As many steps as keep a kernel's call short enough to interrupt."""
    return max(16, min(most, _NUMBERS_IN_A_CALL // numbers_in_a_step))


class SeparableRuns(Runs):
    """SGD on a separable objective. Each coordinate of a group of runs has three layers: points, sums and gaps."""

    def __init__(self, objective: Separable, sizes: Sizes, stream: Stream, replicates: int) -> None:
        self._objective, self._sizes, self._stream, self._replicates = objective, sizes, stream, replicates
        self._runs = aligned(3 * _rounded_up(replicates, LANES) * objective.d).reshape(-1, objective.d, 3, LANES)
        self._runs[:, :, 0], self._runs[:, :, 1:] = objective.start[:, None], 0.0
        self.longest = _stretch(self._runs.size, 2**12)

    def _read(self, layer: int) -> Floats:
        return np.reshape(self._runs[:, :, layer].mT, (-1, self._objective.d))[: self._replicates]

    def points(self) -> Floats:
        return self._read(0)

    def point_sums(self) -> Floats:
        return self._read(1)

    def gap_sums(self) -> Floats:
        return np.ravel(self._runs[:, :, 2].sum(axis=1))[: self._replicates]

    def advance(self, numbers: Floats, weights: Floats) -> None:
        f, runs = self._objective, self._runs.reshape(len(self._runs), -1, 3 * LANES)
        problem = f.bend, f.curvatures, f.noise, f.radius
        separable.sgd_steps(self._stream.state, problem, runs, self._sizes(numbers), weights, self.keeps_gaps)


class RowRuns(Runs):
    """SGD on a finite sum. A true gap reads every row, so none is kept unless asked for; an estimate reads one."""

    keeps_gaps = keeps_estimates = False
    _depth, _table, _keys = 2, np.empty((0, 0)), np.empty((0, 0), np.int32)

    def __init__(self, objective: FiniteSum, sizes: Sizes, stream: Stream, replicates: int) -> None:
        self._objective, self._sizes, self._stream, self._replicates = objective, sizes, stream, replicates
        d, is_narrow = objective.d, objective.d <= NARROW
        unit, cached = WIDTH if is_narrow else BUNDLE, min(64, max(4, 2 ** int(math.log2(_CACHED_COORDINATES / d))))
        lanes = self._lanes = min(_rounded_up(replicates, unit), cached)
        self._runs, self._width = _rounded_up(replicates, lanes), d if is_narrow else _rounded_up(d, WIDTH)
        self._state: Floats = aligned(self._runs * self._width * self._depth)
        self._state[:] = 0.0
        if is_narrow:  # either way, a layer lists its numbers run by run
            self._layers = self._state.reshape(-1, d, self._depth, WIDTH).transpose(2, 0, 3, 1)
        else:
            self._layers = self._state.reshape(self._runs, -1, self._depth, WIDTH).transpose(2, 0, 1, 3)
        self._write(POINT, objective.start)
        scratch = padded(np.zeros((6, NARROW * lanes)))
        self._work = *scratch[:5, :lanes], scratch[5]
        self._fixed = (0,) * self._width if d <= _WIDEST_UNROLLED else ()
        self._gap_sums, self._estimates = np.zeros(replicates), np.zeros(self._runs)
        self.longest = _stretch(self._state.size, STRETCH // lanes)

    def _read(self, layer: int) -> Floats:
        return np.reshape(self._layers[layer], (self._runs, -1))[: self._replicates, : self._objective.d]

    def _write(self, layer: int, points: Floats) -> None:
        """One point for all the runs, or one for each."""
        rows = np.zeros((self._runs if points.ndim > 1 else 1, self._width))
        rows[: self._replicates, : self._objective.d] = points
        shape = self._layers.shape
        self._layers[layer] = rows.reshape(shape[1:] if points.ndim > 1 else (-1, shape[-1]))

    def points(self) -> Floats:
        return self._read(POINT)

    def point_sums(self) -> Floats:
        return self._read(SUM)

    def gap_sums(self) -> Floats:
        return self._gap_sums

    def estimated_gap_sums(self) -> Floats:
        return self._estimates[: self._replicates]

    def keep(self, names: Sequence[str]) -> None:
        self.keeps_gaps, self.keeps_estimates = "mean_gap" in names, ESTIMATE in names

    def _draws(self, steps: int) -> tuple[Words, Integers]:
        return self._stream.state, aligned(steps * self._lanes, np.int64)

    def advance(self, numbers: Floats, weights: Floats) -> None:
        terms, sizes = tuple(self._objective.terms), self._sizes(numbers)
        if not self.keeps_gaps:
            runs, draws = self._between(0, self._runs), self._draws(numbers.size)
            self._step(terms, runs, draws, self._work, (sizes, weights), self._fixed)
            return
        count = self._lanes * max(1, _ROWS_DRAWN_AHEAD // (self._lanes * numbers.size))
        for first in range(0, self._runs, count):
            self._advance_with_gaps(first, min(first + count, self._runs), sizes, weights)

    def _between(self, first: int, last: int) -> tuple[Any, ...]:
        """These runs, as the kernels take them."""
        each, estimates = self._width * self._depth, self._estimates[first : last if self.keeps_estimates else 0]
        return self._state[first * each : last * each], estimates, self._table[first:last], self._keys[first:last]

    def _advance_with_gaps(self, first: int, last: int, sizes: Floats, weights: Floats) -> None:
        """One step at a time, to see each point. The rows are those that the kernel would have drawn for itself."""
        f, lanes, count = self._objective, self._lanes, last - first
        rows = np.empty((sizes.size, count), np.int64)
        for group in range(0, count, lanes):
            generator, drawn = self._draws(sizes.size)
            integers(generator, drawn, 0, f.n)
            rows[:, group : group + lanes] = drawn.reshape(-1, lanes)
        terms, runs, no_generator = tuple(f.terms), self._between(first, last), np.empty(0, np.uint64)
        together = self._runs // self._layers.shape[1]
        points, gap_sums = self._layers[POINT, first // together : last // together], self._gap_sums[first:last]
        visited = np.empty((max(1, STRETCH // points.size), *points.shape))
        for begin in range(0, sizes.size, len(visited)):
            end = min(begin + len(visited), sizes.size)
            for s in range(begin, end):
                visited[s - begin], schedule = points, (sizes[s : s + 1], weights[s : s + 1])
                self._step(terms, runs, (no_generator, rows[s]), self._work, schedule, self._fixed)
            stack = visited[: end - begin].reshape(end - begin, count, -1)[:, : gap_sums.size, : f.d]
            gap_sums += weights[begin:end] @ f.gap(stack)

    def _step(self, *arguments: Any) -> None:
        row_steps.sgd_steps(*arguments)


def table_size(objective: Objective, t: int) -> int:
    """The slopes that a run of t steps keeps. A run that can meet few of the rows keeps only those, in a hash table."""
    places = 2 << t.bit_length()
    return places if 8 * places <= objective.n else objective.n


class TableRuns(RowRuns):
    """Steps corrected by a table of slopes, which starts as those at the start. SAGA's table learns from each step."""

    _depth = 3

    def __init__(
        self, objective: FiniteSum, sizes: Sizes, stream: Stream, replicates: int, places: int, *, learns: bool
    ) -> None:
        super().__init__(objective, sizes, stream, replicates)
        self._table, self._learns = np.empty((self._runs, places)), learns
        if places < objective.n:
            self._keys = np.full(self._table.shape, -1, np.int32)
        else:
            self._table[:] = objective.terms.first_slopes
        self._write(DRIFT, objective.first_drift)

    def restart_from(self, points: Floats) -> None:
        f, drift = self._objective, np.zeros(points.shape)
        step = max(WIDTH * f.d, _CACHED_SLOPES // len(points))
        for rows in (slice(first, first + step) for first in range(0, f.n, step)):
            self._table[: len(points), rows] = slopes = f.risk.slopes(points, rows)
            drift += slopes @ f.features[rows]
        self._write(POINT, points)
        self._write(DRIFT, drift / f.n)
        self._layers[SUM] = 0.0

    def advance(self, numbers: Floats, weights: Floats) -> None:
        assert not self._keys.size or numbers[-1] < self._keys.shape[1], "a sparse table must never fill up"
        super().advance(numbers, weights)

    def _step(self, *arguments: Any) -> None:
        step: Any = row_steps.corrected_steps
        step(*arguments, self._learns)


class EpochRuns(StackRuns):
    """SVRG. One step of this runs is an epoch, and its points are the snapshots."""

    def __init__(self, objective: Objective, inner: TableRuns, length: int) -> None:
        super().__init__(objective, inner.points().copy())
        self._inner, self._length = inner, length

    def _visit(self, numbers: Floats, visited: Floats) -> None:
        for index, number in enumerate(numbers.astype(int).tolist()):
            visited[index] = self._points
            self._points = self._epoch(number)

    def _epoch(self, number: int) -> Floats:
        inner = self._inner
        if number > 1:
            inner.restart_from(self._points)
        for first in range(0, self._length, inner.longest):
            ones = np.ones(min(inner.longest, self._length - first))
            inner.advance(ones, ones)
        return inner.point_sums() / self._length
