"""Choose for each job between the CPU and the GPU. Nothing here imports CUDA unless it has been asked for."""

import importlib
from collections import Counter
from collections.abc import Iterable
from functools import cache
from typing import Any

from simkit.engine.planning.jobs import Job
from simkit.errors import InputError, describe

DEVICES = "cpu", "cuda"


@cache
def gpu() -> Any:
    """The module `cuda.jobs`."""
    try:
        importlib.import_module("numba_cuda")
        jobs = importlib.import_module("simkit.engine.cuda.jobs")
    except ImportError as error:
        cause = str(error).strip().partition("\n")[0]
        raise InputError(
            f"--device cuda needs the extra 'cuda' ({cause}); in a clone, run pip install '.[cuda]'"
        ) from None
    try:
        jobs.card()
    except Exception as error:
        cause = str(error).strip().partition("\n")[0]
        raise InputError(f"--device cuda found no NVIDIA GPU with a driver for CUDA 13 ({cause})") from None
    return jobs


class Placement:
    def __init__(self, device: str) -> None:
        self._is_wanted = device == "cuda"
        self._obstacles: dict[Job, str] = {}  # empty for a job on the GPU

    def place(self, jobs: Iterable[Job]) -> None:
        for job in (job for job in jobs if self._is_wanted and job not in self._obstacles):
            self._obstacles[job] = self._obstacle(job)

    def _obstacle(self, job: Job) -> str:
        from simkit.engine.cuda.arrays import NoDevicePath

        if job.simulation.deterministic:
            return "it has nothing to draw"
        if job.draw and not job.draw.is_portable:
            return "its sampler works only there"
        try:
            job.device_cap = gpu().cap_of(job)
        except NoDevicePath as reason:
            return str(reason)
        except (Exception, SystemExit) as error:  # if it is no fault of the device, the run will report it
            return f"on the GPU it raised {describe(error).partition(chr(10))[0][:160]}"
        return ""

    @property
    def record(self) -> dict[str, Any]:
        """For the results: the card, and the cells that it sampled, wholly or in part."""
        cells = sorted({job.cell for job in self._obstacles if job.device_cap})
        return {"device": gpu().card() if cells else "cpu", "device_cells": cells}

    @property
    def account(self) -> str:
        reasons = Counter(self._obstacles.values())
        there, total = reasons.pop("", 0), len(self._obstacles)
        parts = [f"{there:,} of {total:,} jobs ran on the {gpu().card()}"] if there else []
        parts += [f"{count:,} of {total:,} jobs ran on the CPU, since {why}" for why, count in reasons.most_common(3)]
        return "; ".join(parts)
