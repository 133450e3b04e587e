"""Particles that climb a score by levels: chains of Gaussian tables, each kept above its level.

Every state of a level's chains counts towards the next (Dau and Chopin, 2022). With levels and steps that were fixed
beforehand, a run's product of shares is an unbiased estimate.
"""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from simkit.engine.samplers.tapes import Tape
from simkit.inference.accumulators import Batch, Derived
from simkit.kernels.compile import Floats
from simkit.kernels.sampling.tables import accept, propose, renew
from simkit.models.streams.stream import Stream
from simkit.models.streams.tables import GaussianStream

LENGTH = 12  # states of a chain, at each level
KEPT = 0.2  # the share of them that is meant to reach the next level
_ACCEPTED = 0.35
_FEWEST_RENEWED = 0.2  # below which even one draw is seldom replaced with success, and renewals are given up
REACHED, STALLED, UNRESOLVED, SPENT = range(4)  # why a pilot stopped


class Levels(NamedTuple):
    """The first is minus infinity."""

    heights: Floats
    steps: (
        Floats  # for each: the size of a small move, how many draws a renewal replaces, and one move in how many is one
    )
    log_chances: Floats  # by the pilot
    ending: int


class Climb:
    def __init__(self, tape: Tape[GaussianStream], score: Derived, column: int | None, stream: Stream) -> None:
        self._tape, self._score, self._column, self._stream = tape, score, column, stream
        self._is_resolved, self.best = True, np.empty(0)

    def _values(self, points: Floats, hits: Sequence[Derived]) -> Floats:
        """A row for each point: its score, and then both ends of each hit."""
        quantities, played = self._tape.play(points)
        self._is_resolved &= played.is_resolved
        batch = Batch(0, quantities)
        ends = [end for hit in hits for end in hit.read(batch, self._column)]
        return np.column_stack([self._score.read(batch, self._column)[1], *ends])

    def _states(
        self,
        points: Floats,
        scores: Floats | None,
        height: float,
        step: list[float],
        hits: Sequence[Derived],
        tunes: bool,
    ) -> Iterator[tuple[Floats, Floats]]:
        """The chains' points and values after each move. With no scores, they are drawn afresh each time."""
        proposed = np.empty_like(points)
        values = self._values(points, hits) if hits or scores is None else scores[:, None].copy()
        jumps, idle = [0.0, 0.0], 0.0  # by small moves and by renewals; and the share of small ones that change nothing
        for turn in range(LENGTH):
            renews = scores is not None and turn % (2 if tunes else step[2]) == 1 and step[1] >= _FEWEST_RENEWED
            if renews:
                shape = len(points), max(1, round(step[1]))
                places = self._stream.integers(points.shape[1], size=shape)
                renew(points, places, self._stream.standard_normal(shape), proposed)
            else:
                propose(self._stream.state, points, 1.0 if scores is None else step[0], proposed)
            new = self._values(proposed, hits)
            is_accepted = new[:, 0] >= height if scores is not None else np.ones(len(new), bool)
            if tunes:
                changes = np.nan_to_num(abs(new[:, 0] - values[:, 0]), posinf=0.0)[is_accepted]
                jumps[renews], idle = (
                    jumps[renews] + changes.sum(),
                    idle + (not renews) * (changes == 0).sum() / max(1, changes.size),
                )
                step[2] = 2 if idle > 0.05 * (turn + 1) or jumps[1] > jumps[0] else LENGTH
            accept(points, proposed, is_accepted)
            accept(values, new, is_accepted)
            if tunes:
                step[renews] = min(
                    points.shape[1] if renews else 1.0, step[renews] * math.exp(1.5 * (is_accepted.mean() - _ACCEPTED))
                )
            yield points, values

    def _chosen(self, count: int, chains: int) -> np.ndarray:
        """Systematic resampling."""
        return ((np.arange(chains) + self._stream.random()) * (count / chains)).astype(np.int64).clip(max=count - 1)

    def pilot(self, chains: int, goal: float, least_chance: float, most_levels: int) -> Levels:
        """Choose levels until a fair share of the states reach `goal`. `best` is left with the highest states."""
        points, scores = self._stream.standard_normal((chains, self._tape.layout.width)), None
        heights, steps, logs, step, ending, stalls = (
            [-math.inf],
            [[1.0, 0.0, 2]],
            [0.0],
            [0.7, points.shape[1] / 4 + 1, 2],
            SPENT,
            0,
        )
        for _ in range(most_levels):
            states = [(p.copy(), v[:, 0].copy()) for p, v in self._states(points, scores, heights[-1], step, (), True)]
            points, scores = (np.concatenate(each) for each in zip(*states, strict=True))
            scores = np.where(np.isfinite(scores), scores, -np.inf)
            steps[-1], self.best = step.copy(), points[np.argsort(-scores, kind="stable")[:64]]
            height = _next_height(scores)
            if (scores >= goal).mean() >= KEPT / 2 or logs[-1] < math.log(least_chance) or (height or -np.inf) >= goal:
                ending = REACHED
                break
            stalls = 0 if height is not None else stalls + 1
            if stalls > 1 or not self._is_resolved:
                ending = STALLED if self._is_resolved else UNRESOLVED
                break
            alive = np.flatnonzero(scores >= (heights[-1] if height is None else height))
            if height is not None:
                heights, steps, logs = (
                    [*heights, height],
                    [*steps, step.copy()],
                    [*logs, logs[-1] + math.log(alive.size / scores.size)],
                )
            chosen = alive[self._chosen(alive.size, chains)]
            points, scores = points[chosen], scores[chosen]
        return Levels(np.array(heights), np.array(steps), np.array(logs), ending)

    def runs(self, levels: Levels, runs: int, chains: int, hits: Sequence[Sequence[Derived]]) -> list[Floats]:
        """For each level, a row for each run: its chance, then both ends of the chance of each of its hits.

        All are in units of the pilot's chance of that level.
        """
        points, scores = self._stream.standard_normal((runs * chains, self._tape.layout.width)), None
        weights, found = np.ones(runs), []
        for level, own in enumerate(hits):
            is_last = level == len(hits) - 1
            totals, survivors = np.zeros((runs * chains, 2 * len(own))), []
            for moved, values in self._states(
                points, scores, levels.heights[level], levels.steps[level].tolist(), own, False
            ):
                totals += values[:, 1:]
                if not is_last:
                    alive = np.flatnonzero(values[:, 0] >= levels.heights[level + 1])
                    survivors.append((alive, moved[alive], values[alive, 0]))
            shares = totals.reshape(runs, chains, -1).mean(axis=1) / LENGTH
            found.append(weights[:, None] * np.column_stack([np.ones(runs), shares]))
            if is_last:
                break
            owners, pool, pool_scores = (np.concatenate(each) for each in zip(*survivors, strict=True))
            order, counts = np.argsort(owners, kind="stable"), np.bincount(owners // chains, minlength=runs)
            weights *= counts / (chains * LENGTH) / math.exp(levels.log_chances[level + 1] - levels.log_chances[level])
            if not owners.size:
                return found + [np.zeros((runs, 1 + 2 * len(rest))) for rest in hits[level + 1 :]]
            # A run that has died out has no weight, and borrows any state.
            firsts = counts.cumsum() - counts
            picks = [
                first + self._chosen(int(n), chains) if n else np.zeros(chains, np.int64)
                for first, n in zip(firsts, counts, strict=True)
            ]
            chosen = order[np.concatenate(picks)]
            points, scores = pool[chosen], pool_scores[chosen]
        return found


def _next_height(scores: Floats) -> float | None:
    """In a gap between two scores that is wider than rounding, with about the share `KEPT` above it."""
    ordered = np.sort(scores[scores > -np.inf])
    gaps = np.flatnonzero(np.diff(ordered) > 1e-11 * np.maximum(abs(ordered[1:]), abs(ordered[:-1])))
    shares = (ordered.size - 1 - gaps) / scores.size
    if not (shares < 0.9).any():
        return None
    gap = gaps[abs(np.log(shares / KEPT) + 9 * (shares >= 0.9)).argmin()]
    return float(ordered[gap] + (ordered[gap + 1] - ordered[gap]) / 2)
