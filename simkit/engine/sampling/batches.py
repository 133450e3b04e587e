"""Draw and tally batches. A batch depends only on its job and on the index of its first replicate."""

import time
from typing import NamedTuple

import numpy as np

from simkit.engine.planning.jobs import Job
from simkit.engine.sampling.sizing import Batching, batching_of
from simkit.errors import InputError, describe
from simkit.inference.accumulators import WEIGHTS, Batch, Ends, Tally
from simkit.kernels.compile import Floats
from simkit.models.streams.layouts import CannotTape

OWN_GENERATOR = (
    "simulate repeats '{}', wholly or in part, whatever the stream{}, so it seeds a generator of its own; "
    "take all randomness from `stream` or `stream.generator`"
)


class Task(NamedTuple):
    """Draw the replicates from `start` to `stop`, or as many batches of them as fit in `seconds`."""

    start: int
    stop: int
    batching: Batching | None
    seconds: float | None = None


class Drawn(NamedTuple):
    start: int
    batching: Batching | None
    batches: list[tuple[int, list[Tally]]]  # each one's number of replicates, and a tally from each reducer
    seconds: float  # for each replicate of the last batch
    error: str | None


def is_constant(ends: Ends) -> bool:
    first = ends[0][..., :1]
    return bool(((ends[0] == first) | np.isnan(ends[0])).all())


def drawn_to(job: Job, start: int, batching: Batching) -> int:
    """The last batch is as a rule drawn whole and cut, so that a longer run repeats it."""
    is_spared = (job.spares_last_batch or batching.is_loop) and start < job.replicates
    return min(batching.end(start), job.replicates) if is_spared else batching.end(start)


def simulate_batch(job: Job, start: int, batching: Batching) -> dict[str, Ends]:
    stream = job.stream(start)
    quantities = job.simulate(stream, drawn_to(job, start, batching) - start, start)
    job.check_quantities(quantities)
    if stream.load == 0 and not job.draw:
        for name in (name for name in sorted(job.needs) if not is_constant(quantities[name])):
            raise InputError(OWN_GENERATOR.format(name, job.simulation.formula.place))
    return quantities


def first_of(quantities: dict[str, Ends], names: set[str], count: int) -> dict[str, Ends]:
    def cut(low: Floats, high: Floats) -> Ends:
        return (low[..., :count].copy(),) * 2 if low is high else (low[..., :count].copy(), high[..., :count].copy())

    return {name: cut(*quantities[name]) for name in names | {WEIGHTS} & quantities.keys()}


def draw(job: Job, task: Task) -> Drawn:
    position, batching, batches, pace = task.start, task.batching, [], 0.0
    began = time.perf_counter()
    try:
        with np.errstate(all="ignore"):  # a NaN is reported by the accumulators, with its place
            batching = batching or batching_of(job)
            while position < task.stop:
                clock, end = time.perf_counter(), batching.end(position)
                quantities, count = simulate_batch(job, position, batching), min(end, task.stop) - position
                if end > task.stop:
                    quantities = first_of(quantities, job.needs, count)
                batch = Batch(position, quantities)
                batches.append((count, [reducer.reduce(batch) for reducer in job.reducers]))
                now = time.perf_counter()
                position, pace = end, (now - clock) / count
                if task.seconds is not None and now - began > task.seconds:
                    break
    except InputError as error:
        raise InputError(f"at {job.cell or 'the only cell'}: {describe(error)}") from None
    except CannotTape as reason:
        return Drawn(task.start, batching, batches, pace, str(reason))
    except (Exception, SystemExit) as error:
        return Drawn(task.start, batching, batches, pace, f"{describe(error)}, in {where(job, position, batching)}")
    return Drawn(task.start, batching, batches, pace, None)


def where(job: Job, start: int, batching: Batching | None) -> str:
    return f"batch {batching.number(start) if batching else 0} of the cell {job.cell}".strip()
