"""How many replicates to simulate at a time. It follows from the cell alone, and never from the clock."""

import sys
import threading
import tracemalloc
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from types import FrameType
from typing import Any, NamedTuple

import numpy as np

from simkit.engine.planning.jobs import Job
from simkit.inference.intervals import FIRST_LOOK
from simkit.models.streams.stream import Stream
from simkit.models.streams.tapes import Again, Tape

LARGEST_BATCH = 2**18
_SHARING_BATCH, _PYTHON_BATCH, _COMPILED_BATCH, _LOOP_BATCH = 64, 256, 2**12, 2**13
_LOAD = 2**21  # of a batch, in the stream's measure: about this many values are in memory at once
_LARGEST_DRAW = 2**24  # values, even where a model has said that more replicates would fit
_MEMORY = 3.1e8  # bytes of a batch. No array's size is near a power of two of it, so that noise tips nothing
_CACHE = 3.1e6  # bytes, past which a batch in few calls only gets slower
_LOOP_LINES, _MOST_LINES, _MOST_CALLS = 1500, 20_000, 256
_ENGINE_LINES = 200  # what a batch's stream and tallies cost
_MEASURING = threading.Lock()


class Batching(NamedTuple):
    """Batches end at 64, 256, 1024, each later power of two, and each multiple of the cap."""

    cap: int  # a power of two
    is_loop: bool = False  # over time, so that a call is dear however few its replicates: none is made for 64 or 256
    holds_gil: bool = False

    def end(self, start: int) -> int:
        rung = max(FIRST_LOOK, 1 << start.bit_length())
        rung = rung if self.is_loop or start >= 256 else 64 if start < 64 else 256
        return min(rung, (start // self.cap + 1) * self.cap)

    def is_boundary(self, index: int) -> bool:
        return index == 0 or self.end(index - 1) == index

    def number(self, start: int) -> int:
        """Counted from 0."""
        number, position = 0, 0
        while position < min(start, self.cap):
            number, position = number + 1, self.end(position)
        return number + (start - position) // self.cap

    def start(self, number: int) -> int:
        position = 0
        while number and position < self.cap:
            number, position = number - 1, self.end(position)
        return position + number * self.cap


def _at_most(most: float, **kind: bool) -> Batching:
    return Batching(1 << int(min(LARGEST_BATCH, max(1, most))).bit_length() - 1, **kind)


def batching_of(job: Job) -> Batching:
    """A user's own simulation is measured, which must not happen while another is running."""
    if job.draw:
        return _at_most(job.draw.cap or _by_draws(job), holds_gil=job.simulation.is_single)
    if "batching" not in job.memos:
        simulation, declared = job.simulation, job.declared_batch()
        with np.errstate(all="ignore"):
            if declared or simulation.is_single:
                most = declared or (_COMPILED_BATCH if simulation.is_compiled else _PYTHON_BATCH)
                found = _at_most(
                    most,
                    holds_gil=simulation.is_users
                    and "replicates" not in simulation.formula.names
                    and not simulation.is_compiled,
                )
                job.memos["batching"] = _with_paths(job, found)
            else:
                job.memos["batching"] = _by_measure(job) if simulation.is_users else _at_most(_by_draws(job))
    batching: Batching = job.memos["batching"]
    return batching


def batch_cap(job: Job) -> int:
    return batching_of(job).cap


def _with_paths(job: Job, batching: Batching) -> Batching:
    """One replicate at a time holds only its results, but those may be long."""
    if not job.simulation.is_single or not (job.simulation.paths or job.simulation.along):
        return batching
    size = sum(low.size for low, _ in job.simulate(job.stream("size"), 1).values())
    return batching._replace(cap=min(batching.cap, _at_most(_LOAD / max(1, size)).cap))


def _tried(job: Job, replicates: int) -> Stream:
    job.simulate(stream := job.stream("size"), replicates)
    return stream


def _by_share(stream: Stream, replicates: int) -> float:
    return replicates * min(1.000001 / stream.share, _LARGEST_DRAW / max(1, stream.largest_draw))


def _by_draws(job: Job) -> float:
    stream = _tried(job, 2)
    return _by_share(stream, 2) if stream.share else 2 * _LOAD / max(1, stream.load)


class _SeenEnough(BaseException):
    pass


class _Meter(Tape):
    """Counts a call's lines and draws. It ends a long loop early, unless that is piling up memory."""

    is_metered = True

    def __init__(self, seed: str) -> None:
        super().__init__(seed)
        self.lines = self.calls = self.peak = self._held = 0
        self.sizes: list[int] = []  # of its continuous draws

    def _count(self) -> None:
        self.calls += 1
        if self.calls == _MOST_CALLS // 2:
            self._held = tracemalloc.get_traced_memory()[0]
        if self.calls == _MOST_CALLS and tracemalloc.get_traced_memory()[0] < self._held + 40 * _MOST_CALLS:
            raise _SeenEnough

    def drawn(self, values: Any, again: Again | None) -> Any:
        self._count()
        if again:
            self.sizes.append(np.size(values))
        return values

    def _trace(self, frame: FrameType, event: str, argument: Any) -> Any:
        self.lines += 1
        if self.lines >= _MOST_LINES:
            sys.settrace(None)
        return self._trace

    @contextmanager
    def metering(self) -> Iterator[None]:
        tracer, was_tracing = sys.gettrace(), tracemalloc.is_tracing()
        tracemalloc.start()
        tracemalloc.reset_peak()
        before = tracemalloc.get_traced_memory()[0]
        sys.settrace(self._trace)
        try:
            yield
        except _SeenEnough:
            pass
        finally:
            sys.settrace(tracer)
            self.peak = tracemalloc.get_traced_memory()[1] - before
            if not was_tracing:
                tracemalloc.stop()


class _Warming(_Meter):
    """For a first call, which may import, compile and fill caches, and so is no guide to the others."""

    def _count(self) -> None:
        self.calls += 1
        if self.calls == _MOST_CALLS:
            raise _SeenEnough


def _metered(job: Job, replicates: int) -> _Meter:
    with _MEASURING, (meter := _Meter(job.stream_seed("size"))).metering():
        job.simulate(meter, replicates)
    return meter


def _by_measure(job: Job) -> Batching:
    first = _Warming(job.stream_seed("size"))
    with suppress(_SeenEnough):
        job.simulate(first, 2)
    if first.share:
        return _at_most(_by_share(first, 2))
    few = _metered(job, 2)
    if few.peak > _MEMORY / 4:
        return _at_most(2 * _MEMORY / few.peak)
    more = _metered(job, 4)
    # Temporaries as small as Python's own objects can hide behind those, but not behind the draws.
    size = max((more.peak - few.peak) / 2 if more.peak > few.peak + 2048 else 0, 4 * more.largest_draw, 16)
    is_by_replicate = more.load < 1.2 * few.load or more.calls > 1.4 * few.calls or more.lines > 1.2 * few.lines
    if is_by_replicate:
        return _at_most(min(_PYTHON_BATCH, _MEMORY / size), holds_gil=True)
    if few.calls == more.calls and any(a == b for a, b in zip(few.sizes, more.sizes, strict=False)):
        # The whole batch shares a draw. A dependence that is too weak to be found does no harm in a small batch.
        return _at_most(min(_SHARING_BATCH, _MEMORY / size))
    # A line costs a microsecond or so, and a value a nanosecond. The call should be a tenth of its batch at the most.
    wanted = 1.1e4 * (few.lines + _ENGINE_LINES) / max(more.load / 4, size / 8, few.lines / 2)
    is_loop = few.lines > _LOOP_LINES
    wanted = wanted if is_loop else min(wanted, max(_CACHE / size, wanted / 3))
    if few.calls >= _MOST_CALLS or few.lines >= _MOST_LINES:
        wanted = max(wanted, FIRST_LOOK)
    return _at_most(
        min(wanted, _MEMORY / size, _LOOP_BATCH if is_loop else LARGEST_BATCH),
        is_loop=is_loop,
        holds_gil=is_loop,
    )
