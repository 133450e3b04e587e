"""`python -m benchmarks [NAME ...]`: run the modules of this folder, each in a process of its own.

A module with `comparisons()` is held to one core. One with `main()` measures whole runs, on all cores.
"""

import importlib
import itertools
import os
import subprocess
import sys
from pathlib import Path

from benchmarks.timing import hold_to_one_core, report

ONE_THREAD = {
    **dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1"),
    "XLA_FLAGS": "--xla_cpu_multi_thread_eigen=false",
    "JAX_PLATFORMS": "cpu",
}


def run_here(name: str) -> None:
    module = importlib.import_module(f"benchmarks.{name}")
    if hasattr(module, "main"):
        module.main()
        return
    hold_to_one_core()
    print("| work | size | simkit | against numpy | against the fastest | peers, in ns |\n|---|---|---|---|---|---|")
    for _, group in itertools.groupby(module.comparisons(), lambda comparison: comparison.group):
        report(list(group))


if __name__ == "__main__":
    if sys.argv[1:2] == ["--here"]:
        run_here(sys.argv[2])
    else:
        everything = sorted(
            path.stem for path in Path(__file__).parent.glob("[!_]*.py") if path.stem not in ("engine", "timing")
        )
        for name in sys.argv[1:] or everything:
            print(f"\n## {name}\n", flush=True)
            subprocess.run(
                [sys.executable, "-m", "benchmarks", "--here", name], env=os.environ | ONE_THREAD, check=True
            )
