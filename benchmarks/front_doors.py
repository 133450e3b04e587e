"""The cases of the theorem benchmarks as whole runs on one core, through `simkit.run` and through `simkit run`.

Each run samples for about SECONDS, and also builds its models, judges and writes its tables. The numpy script is
charged only for its replicates and, beside the command, for starting Python and importing numpy.
"""

import importlib
import os
import statistics
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import tomli_w

from benchmarks.runs import command, seconds_in_python
from benchmarks.timing import THEOREM_MODULES, best_times, hold_to_one_core
from simkit.models.model import Model

SECONDS = 0.5


def as_text(spec):
    """With each model as the expression that builds it."""
    grid = {name: str(v) if isinstance(v, Model) else np.array(v).tolist() for name, v in spec["grid"].items()}
    return spec | {"grid": grid}


def seconds_by_command(spec):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "case.toml")
        path.write_text(tomli_w.dumps(spec))
        return command("run", path, "--out", folder, "--no-plot", "--workers", 1)[0]


def seconds_to_import_numpy():
    began = time.perf_counter()
    os.spawnl(os.P_WAIT, sys.executable, sys.executable, "-c", "import numpy")
    return time.perf_counter() - began


def timed(comparison):
    """Seconds for the batches alone, in Python, by command, and for the script."""
    ours, script = best_times({"simkit": comparison.ours, **comparison.peers}, rounds=1).values()
    replicates = max(1, round(SECONDS / ours * comparison.work))
    spec = as_text(comparison.spec) | {"replicates": replicates}
    whole = seconds_in_python(spec, 1, workers=1), seconds_by_command(spec)
    return SECONDS, *whole, script / comparison.peer_work * replicates


def main():
    hold_to_one_core()
    start, rows = min(seconds_to_import_numpy() for _ in range(3)), []
    print("| case | batches | Python | command | Python's extra | the command's extra |\n|---|---|---|---|---|---|")

    def show(name, row):
        cells = [*(f"{ratio:.1f}x" for ratio in row[:3]), *(f"{seconds:.2f} s" for seconds in row[3:])]
        print(f"| {name} | {' | '.join(cells)} |", flush=True)

    for name in THEOREM_MODULES:
        for comparison in importlib.import_module(f"benchmarks.{name}").comparisons():
            batches, python, by_command, script = timed(comparison)
            ratios = script / batches, script / python, (start + script) / by_command
            rows.append((*ratios, python - batches, by_command - batches))
            show(comparison.size, rows[-1])
    columns = list(zip(*rows, strict=True))
    summary = [*map(statistics.geometric_mean, columns[:3]), *map(statistics.median, columns[3:])]
    show("**geometric means, and medians**", summary)
