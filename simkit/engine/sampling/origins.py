"""A job with what it has drawn so far, as claims see it."""

import math
from collections.abc import Callable, Mapping
from functools import cached_property, lru_cache, partial
from typing import NamedTuple

import numpy as np

from simkit.engine.deadline import before
from simkit.engine.planning.jobs import Job
from simkit.engine.sampling.batches import drawn_to, first_of, simulate_batch, where
from simkit.engine.sampling.sizing import Batching
from simkit.inference.accumulators import Accumulator, Batch, Source, Tally
from simkit.inference.rounding import Sizes, size_of
from simkit.kernels.compile import Floats
from simkit.models.streams.tapes import NudgedStream


class Progress(NamedTuple):
    tallies: Mapping[str, Tally]  # by the key of each accumulator
    done: int
    batching: Batching | None
    error: str | None


class JobOrigin:
    def __init__(self, job: Job, progress: Progress, deadline: float = math.inf) -> None:
        self._deadline = deadline
        self.job, self.progress, self.is_deterministic = job, progress, job.simulation.deterministic
        self.is_exact = self.is_deterministic or bool(job.draw and job.draw.is_exact)

    @property
    def cell(self) -> str:
        return self.job.cell

    def tally(self, accumulator: Accumulator) -> Tally:
        return self.progress.tallies[self.job.keys.get(accumulator) or repr(accumulator)]

    @cached_property
    def _largest(self) -> dict[Source, float]:
        largest: dict[Source, float] = {}
        for accumulator, key in self.job.keys.items():
            if extent := getattr(self.progress.tallies.get(key), "extent", None):
                largest[accumulator.quantity] = size_of(largest.get(accumulator.quantity, 0), extent.least, extent.most)
        return largest

    def sizes(self, quantity: Source) -> Sizes:
        return self.job.sizes._replace(largest=self._largest.get(quantity, 0.0))

    def where(self, replicate: int) -> str:
        return where(self.job, replicate, self.progress.batching)

    def witness(self, start: int, excesses: Callable[[Batch], Floats]) -> str:
        if not (self.job.draw and self.is_exact):
            return ""
        batch = Batch(start, simulate_batch(self.job, start, self.progress.batching or Batching(1)))
        return self.job.draw.witness(start + int(excesses(batch).argmax()))

    def redrawn(self, start: int, nudge: float, number: int) -> Batch | None:
        if self.is_deterministic:
            return None
        return before(self._deadline, partial(_redrawn, self, start, nudge, number))

    def shrunk(self, share: float) -> Batch | None:
        return before(self._deadline, partial(_shrunk, self.job, share))


@lru_cache(maxsize=128)
def _shrunk(job: Job, share: float) -> Batch | None:
    changes = {name: value * (1 - share) for name, value in job.values.items() if type(value) is float and value % 1}
    try:
        with np.errstate(all="ignore"):
            return Batch(0, job.simulation(job.stream(0), 1, job.values | changes)) if changes else None
    except (Exception, SystemExit):
        return None


@lru_cache(maxsize=8)  # the rows of one cell ask for the same batches
def _redrawn(origin: JobOrigin, start: int, nudge: float, number: int) -> Batch | None:
    job, batching = origin.job, origin.progress.batching or Batching(1)
    end = drawn_to(job, start, batching)
    if job.draw:
        moved = job.draw.nudged(job.stream(start), start, end - start, nudge, number)
        return Batch(start, moved) if moved else None
    stream = NudgedStream(job.stream_seed(start), nudge, number)
    try:
        with np.errstate(all="ignore"):
            quantities = job.simulate(stream, end - start)
    except (Exception, SystemExit):  # a simulation may insist on something that a nudge breaks
        return None
    if not stream.has_continuous_draws:
        return None
    return Batch(start, first_of(quantities, job.needs, min(end, origin.progress.done) - start))
