"""Users' own simulators through Python and the command, on one core, beside the same function called directly."""

import inspect
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import geometric_mean

import numba
import numpy as np

import simkit
from benchmarks import _simulators

LARGE = {"ucb": 10_000, "queue": 10_000, "metropolis": 30_000, "bootstrap": 30_000, "kernel_matrix": 30_000}
LARGE |= {
    "ridge_fit": 3000,
    "tree_fit": 1500,
    "covariance_norm": 50_000,
    "autoregression": 50_000,
    "brownian_peak": 50_000,
}
FUNCTIONS = {
    name: each for name, each in vars(_simulators).items() if getattr(each, "__module__", "") == _simulators.__name__
}
FILE = """from simkit import Theorem
from benchmarks._simulators import {0} as simulate
theorem = Theorem(simulate=simulate, claims={{"c": "E(x) <= 1e9"}}, compile={1})
"""


def seconds(function, *arguments, **keywords):
    began = time.perf_counter()
    function(*arguments, **keywords)
    return time.perf_counter() - began


def direct_pace(name, replicates):
    """Seconds for each replicate, at the best block size."""
    function, generator = FUNCTIONS[name], np.random.default_rng(0)
    if name.startswith("compiled"):
        one = numba.njit(function)
        loop = numba.njit(lambda generator, count: [one(generator)["x"] for _ in range(count)])
        loop(generator, 1)
        return min(seconds(loop, generator, 10_000) for _ in range(3)) / 10_000
    if "replicates" not in inspect.signature(function).parameters:
        count = min(replicates, LARGE.get(name, 50_000) // 10)
        return min(seconds(lambda: [function(generator) for _ in range(count)]) for _ in range(3)) / count
    paces = []
    for block in sorted(
        {min(replicates, 4**power) for power in range(1, 7)}, reverse=name in ("ucb", "queue", "metropolis")
    ):
        paces.append(min(seconds(function, generator, block) for _ in range(1 + 4 * (block < 500))) / block)
        if paces[-1] > 1.3 * min(paces):
            break
    return min(paces)


def main():
    print("| simulator | replicates | direct | Python | command, less its start |\n|---|---|---|---|---|")
    ratios = {}
    with tempfile.TemporaryDirectory() as folder:

        def command(*options):
            words = [
                sys.executable,
                "-m",
                "simkit",
                "run",
                f"{folder}/spec.toml",
                "--no-plot",
                "--workers",
                "1",
                "--fresh",
            ]
            return seconds(subprocess.run, [*words, "--out", folder, *options], check=True, capture_output=True)

        Path(folder, "spec.toml").write_text('theorem = "lemma.py"')
        Path(folder, "lemma.py").write_text(FILE.format("t_statistic", False))
        start = min(command("--replicates", "2") for _ in range(4))
        for name, function in FUNCTIONS.items():
            is_compiled = name.startswith("compiled")
            theorem = simkit.Theorem(simulate=function, claims={"c": "E(x) <= 1e9"}, compile=is_compiled)
            Path(folder, "lemma.py").write_text(FILE.format(name, is_compiled))
            simkit.run(theorem, replicates=2, workers=1)
            for replicates in (500, LARGE.get(name, 100_000)):
                direct = replicates * direct_pace(name, replicates)
                ours = min(seconds(simkit.run, theorem, replicates=replicates, workers=1) for _ in range(3))
                by_command = (
                    f"{direct / max(ours, min(command('--replicates', str(replicates)) for _ in 'ab') - start):.2f}x"
                    if direct > 0.2
                    else ""
                )
                ratios.setdefault(("compiled" if is_compiled else "plain", replicates == 500), []).append(direct / ours)
                print(f"| {name} | {replicates:,} | {direct:.3f} s | {direct / ours:.2f}x | {by_command} |", flush=True)
    for (kind, is_small), found in ratios.items():
        print(f"| {kind}, geometric mean | {'500' if is_small else 'large'} | | {geometric_mean(found):.2f}x | |")
    theorem = simkit.Theorem(simulate=_simulators.gamblers_ruin, claims={"c": "E(x) <= 1e9"})
    one, two = (seconds(simkit.run, theorem, replicates=1_200_000, workers=count) for count in (1, 2))
    print(
        f"\nPure Python: {one:.1f} s on one worker, {one / two:.2f}x as fast on two. A command starts in {start:.2f} s."
    )
