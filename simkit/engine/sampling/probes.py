"""A few replicates of a job, drawn again to see whether it still behaves as it did.

No list of files could cover all that a user's code may read, and this needs none.
"""

import hashlib
import time
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from simkit.engine.planning.jobs import Job
from simkit.inference.accumulators import Batch
from simkit.kernels.compile import Floats

_SHARE, _MOST = 250, 4096  # one replicate in so many is probed, up to a limit


class Probe(NamedTuple):
    sizes: list[int]  # of its batches
    digests: dict[str, str]  # of the quantities, and of each random right side

    def agrees_with(self, other: "Probe") -> bool:
        return all(other.digests.get(name, digest) == digest for name, digest in self.digests.items())


def wanted_size(job: Job) -> int:
    return min(max(2, job.replicates), _MOST, max(2, job.replicates // _SHARE))


def _values(job: Job, number: int, size: int) -> Iterator[tuple[str, Floats]]:
    sides = {(each.side, each.column) for each in job.keys if each.side}
    try:
        with np.errstate(all="ignore"):
            batch = Batch(0, job.simulation(job.stream(f"probe {number}"), size, job.values, job.needs))
            yield from (("", end) for name in sorted(batch.quantities) for end in batch.quantities[name])
            yield from ((f"{side.identity} {column}", side.read(batch, column)[0]) for side, column in sides)
    except (Exception, SystemExit):  # the run will report it
        yield "", np.empty(0)


def _probe(job: Job, sizes: Iterator[int]) -> Probe:
    used: list[int] = []
    digests: dict[str, str] = {}
    for number, size in enumerate(sizes):
        used.append(size)
        for name, values in _values(job, number, size):
            digests[name] = hashlib.sha256(digests.get(name, "").encode() + values.tobytes()).hexdigest()[:24]
    return Probe(used, digests)


def new_probe(job: Job, cap: int, spare_seconds: float) -> Probe:
    """Of the wanted size, or larger while that costs next to nothing: a few coin tosses would show little."""

    def sizes() -> Iterator[int]:
        began, size, total = time.perf_counter(), min(cap, wanted_size(job)), 0
        while total < wanted_size(job) or (
            total < min(job.replicates, _MOST) and time.perf_counter() - began < spare_seconds
        ):
            yield size
            total, size = total + size, max(2, min(cap, 4 * size, _MOST - total - size))

    return _probe(job, sizes())


def probe_again(job: Job, earlier: Probe) -> Probe:
    return _probe(job, iter(earlier.sizes))


def rough_probe(job: Job) -> list[float]:
    """For another machine, whose last digits may differ."""
    return [float(np.nan_to_num(values).sum()) for name, values in _values(job, 0, min(job.replicates, 4)) if not name]
