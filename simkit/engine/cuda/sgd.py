"""SGD on a finite sum. A *team* of neighbouring threads shares a run, and keeps its coordinates in registers."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import cupy
import numpy as np
from numba import cuda

from simkit.engine.cuda.arrays import DeviceArray, NoDevicePath, raw, wrapped
from simkit.engine.cuda.compiling import BLOCK, Kernel
from simkit.engine.cuda.draws import seed, word
from simkit.engine.cuda.elementwise import applied
from simkit.engine.cuda.streams import DeviceStream
from simkit.kernels.compile import Floats, Scalar, inline
from simkit.kernels.losses.values import loss_slope, loss_value
from simkit.kernels.methods.row_steps import descended, term_gap
from simkit.kernels.sampling.draws import below
from simkit.kernels.twins import twin_of
from simkit.models.methods.runs import ESTIMATE, Runs
from simkit.models.methods.steps import Sizes
from simkit.models.methods.stochastic import row_runs
from simkit.models.objectives import FiniteSum

_LARGEST_TEAM, _IN_REGISTERS = 32, 8  # threads, and the coordinates that each would like
_NUMBERS_IN_A_CALL, _PREDICTIONS = 2**37, 2**25


@cache
def _stepping(loss: int, team: int, own: int, keeps_estimates: bool) -> Kernel:
    rounds = team.bit_length() - 1

    @inline
    def team_total(part: Scalar) -> Scalar:
        for turn in range(rounds):
            part += cuda.shfl_xor_sync(-1, part, 1 << turn)
        return part

    def steps(
        key: Scalar, terms: Floats, targets: Floats, scale: float, ridge: float, schedule: Floats, state: Floats
    ) -> None:
        """`terms` ends with the minimiser, and `targets` has each tangent too. `state` is [point or sum, run, j]."""
        thread = np.uint64(cuda.grid(1))
        run, member = thread // np.uint64(team), thread % np.uint64(team)
        lane, x, total = (
            cuda.local.array(4, np.uint64),
            cuda.local.array(own, np.float64),
            cuda.local.array(own, np.float64),
        )
        row, n, estimate = cuda.local.array(own, np.float64), len(targets), 0.0
        seed(lane, key, run)
        for k in range(own):
            x[k], total[k] = state[0, run, member + np.uint64(team * k)], 0.0
        for s in range(len(schedule)):
            size, weight = schedule[s, 0], schedule[s, 1]
            drawn, prediction, distance = np.uint64(below(word(lane), n)), 0.0, 0.0
            for k in range(own):
                row[k] = terms[drawn, member + np.uint64(team * k)]
                prediction += row[k] * x[k]
                if keeps_estimates:
                    distance += (x[k] - terms[n, member + np.uint64(team * k)]) ** 2
            prediction, target = team_total(prediction), targets[drawn, 0]
            if keeps_estimates:
                value, tangent = (
                    loss_value(loss, prediction, target),
                    targets[drawn, 1] * prediction + targets[drawn, 2],
                )
                estimate += weight * term_gap(scale * value, tangent, ridge, team_total(distance))
            pull = -size * scale * loss_slope(loss, prediction, target)
            for k in range(own):
                total[k] += weight * x[k]
                x[k] = descended(x[k], row[k], pull, 1 - size * ridge)
        for k in range(own):
            state[0, run, member + np.uint64(team * k)] = x[k]
            state[1, run, member + np.uint64(team * k)] += total[k]
        if keeps_estimates and member == 0:
            state[2, run, 0] += estimate

    return Kernel(steps)


@twin_of(row_runs)
class DeviceRuns(Runs):
    keeps_gaps = keeps_estimates = False

    def __init__(self, objective: FiniteSum, sizes: Sizes, stream: DeviceStream, replicates: int) -> None:
        self._objective, self._sizes, self._stream, self._replicates = objective, sizes, stream, replicates
        d, runs = objective.d, replicates + -replicates % BLOCK  # no thread may be missing from a team's sums
        self._team = min(_LARGEST_TEAM, 1 << ((d - 1) // _IN_REGISTERS).bit_length())
        width = d + -d % self._team
        self._terms, self._state = cupy.zeros((objective.n + 1, width)), cupy.zeros((3, runs, width))
        self._terms[:-1, :d], self._terms[-1, :d] = raw((objective.features, objective.minimiser))
        self._state[0, :, :d] = raw(objective.start)
        self._targets = raw(np.column_stack([objective.targets, objective.terms.tangents]))
        self.longest = max(16, min(2**16, _NUMBERS_IN_A_CALL // (runs * (width + 16))))

    def points(self) -> Any:
        return DeviceArray(self._state[0, : self._replicates, : self._objective.d])

    def point_sums(self) -> Any:
        return DeviceArray(self._state[1, : self._replicates, : self._objective.d])

    def gap_sums(self) -> Floats:
        raise NoDevicePath("it needs the gap after every step")

    def estimated_gap_sums(self) -> Any:
        return DeviceArray(self._state[2, : self._replicates, 0])

    def keep(self, names: Sequence[str]) -> None:
        self.keeps_estimates = ESTIMATE in names

    def advance(self, numbers: Floats, weights: Floats) -> None:
        f, (_, runs, width) = self._objective, self._state.shape
        kernel = _stepping(f.loss.code, self._team, width // self._team, self.keeps_estimates)
        problem = self._terms, self._targets, float(f.loss.scale), float(f.ridge)
        schedule = np.column_stack([self._sizes(numbers), weights])
        kernel(runs * self._team, self._stream.key(self._replicates), *problem, schedule, self._state)


@twin_of(FiniteSum.value)
def _value(f: FiniteSum, x: DeviceArray) -> Any:
    points, features, targets = raw((x.reshape(-1, f.d), f.features, f.targets))
    risks, count = cupy.empty(len(points)), max(1, _PREDICTIONS // f.n)
    for first in range(0, len(points), count):
        (losses,) = applied(loss_value, f.loss.code, points[first : first + count] @ features.T, targets)
        risks[first : first + count] = losses.mean(axis=1)
    return wrapped((f.loss.scale * risks + f.ridge / 2 * (points * points).sum(axis=1)).reshape(x.shape[:-1]))
