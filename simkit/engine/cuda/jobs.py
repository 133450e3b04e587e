"""Find whether a job can run on the GPU and in what batches, and draw and tally those."""

import threading
from typing import Any

import cupy
import numpy as np

from simkit.engine.cuda.arrays import DeviceArray, NoDevicePath, fetched
from simkit.engine.cuda.streams import DeviceStream, NudgedDeviceStream
from simkit.engine.planning.jobs import Job
from simkit.engine.sampling.sizing import batching_of
from simkit.inference.accumulators import Batch, Ends, Tally

TURNS = threading.Semaphore(2)  # one batch's Python overlaps another's kernels, and more would only take memory
_LARGEST_BATCH, _TIMES_THE_CPUS, _TRIED = 2**24, 256, 64
_MEMORY = 2.3e9  # bytes of a batch, whatever the card, so that tables repeat


def card() -> str:
    name: str = cupy.cuda.runtime.getDeviceProperties(cupy.cuda.runtime.getDevice())["name"].decode()
    return name


def _tried(job: Job, replicates: int) -> tuple[list[int], int]:
    """The sizes of its launches, and the most memory that it held."""
    stream, pool = DeviceStream(job.stream_seed("size")), cupy.cuda.MemoryPool()
    with cupy.cuda.using_allocator(pool.malloc), np.errstate(all="ignore"):
        quantities = job.simulate(stream, replicates)
    if not any(isinstance(low, DeviceArray) for low, _ in quantities.values()):
        raise NoDevicePath("it has nothing to draw")
    return stream.sizes, pool.total_bytes()


def cap_of(job: Job) -> int:
    """Of its batches. It raises if the job has no path on the GPU."""
    batching = batching_of(job)  # which also gives the CPU's compiler the first word on a user's loop
    if batching.holds_gil:
        raise NoDevicePath("it loops in Python; with compile=True, a loop of one replicate can run on the GPU")
    if job.simulation.is_compiled and not job.draw:
        job.simulate(job.stream("size"), 1)
    few = min(_TRIED, max(2, batching.cap))
    with np.errstate(all="ignore"):  # first in CuPy's own pool: the tables that kernels keep would die with a trial's
        job.simulate(DeviceStream(job.stream_seed("size")), few)
    (sizes, memory), (more_sizes, more_memory) = _tried(job, few), _tried(job, 2 * few)
    if more_sizes != [2 * size for size in sizes]:
        raise NoDevicePath("its replicates share a draw")
    each = max(1.0, (more_memory - memory) / few)
    most = job.declared_batch() if job.simulation.batch and not job.draw else _TIMES_THE_CPUS * batching.cap
    return 1 << int(max(1, min(_LARGEST_BATCH, most or 1, _MEMORY / each))).bit_length() - 1


def simulated(job: Job, start: int, count: int) -> dict[str, Ends]:
    return job.simulate(DeviceStream(job.stream_seed(start)), count, start)


def nudged(job: Job, start: int, count: int, share: float, number: int) -> dict[str, Ends] | None:
    """In main memory, to be examined. None if it has no continuous draws."""
    with TURNS:
        quantities = job.simulate(stream := NudgedDeviceStream(job.stream_seed(start), share, number), count, start)
        return fetched({name: quantities[name] for name in job.needs}) if stream.has_continuous_draws else None


def tallied(job: Job, batch: Batch) -> list[Tally]:
    """A reducer that has no path on the GPU gets a copy of the quantities."""
    tallies: list[Any] = []
    copy: Batch | None = None
    for reducer in job.reducers:
        try:
            tallies.append(fetched(reducer.reduce(batch)))
        except Exception:  # if the fault is not the device's, it comes again
            copy = copy or Batch(batch.start, fetched({name: batch.quantities[name] for name in job.needs}))
            tallies.append(reducer.reduce(copy))
    return tallies
