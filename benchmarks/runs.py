"""Whole runs, through the command line and through Python, on all cores."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

import simkit
from simkit.cores import available_cores


def command(*arguments, **environment):
    """Seconds and peak megabytes."""
    began = time.perf_counter()
    words = [sys.executable, "-m", "simkit", *map(str, arguments)]
    process = subprocess.Popen(words, stdout=subprocess.DEVNULL, env=os.environ | environment)
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0, words
    return time.perf_counter() - began, usage.ru_maxrss / 1024


def means(law, n, replicates, t=0.01):
    grid = {"law": law, "n": n, "t": t}
    return {"theorem": "hoeffding", "claims": "hoeffding", "sampler": "plain", "replicates": replicates, "grid": grid}


def seconds_in_python(spec, repeats=3, **options):
    def once():
        with tempfile.TemporaryDirectory() as folder:
            began = time.perf_counter()
            simkit.run(spec, out=folder, plot=False, **options)
            return time.perf_counter() - began

    return min(once() for _ in range(repeats))


def show(what, figure):
    print(f"| {what} | {figure} |", flush=True)


def command_line(folder):
    show("`simkit --help`", f"{min(command('--help')[0] for _ in range(3)):.2f} s")
    for name, out in (("with a cold compile", "cold"), ("warm", "warm"), ("again, with nothing to do", "warm")):
        seconds, megabytes = command("run", "hoeffding", "--out", folder / out, NUMBA_CACHE_DIR=str(folder / "cache"))
        show(f"`simkit run hoeffding` with figures, {name}", f"{seconds:.1f} s, {megabytes:.0f} MB")
    for law, n, replicates in (("bernoulli(0.5)", 100, 1e6), ("bernoulli(0.5)", 100, 1e10), ("uniform(0, 1)", 1e9, 1)):
        spec = folder / "s.toml"
        spec.write_text(
            f'theorem = "hoeffding"\nclaims = "hoeffding"\nsampler = "plain"\n[grid]\nlaw = "{law}"\nn = {n}\nt = 1e-5'
        )
        seconds, megabytes = command("run", spec, "--replicates", replicates, "--out", folder, "--no-plot")
        show(f"{replicates:,.0f} replicates of the mean of {n:,.0f} from {law}", f"{seconds:.1f} s, {megabytes:.0f} MB")


def in_python(folder):
    heavy, cores = means("uniform(0, 1)", 1000, 4e7), available_cores()
    one, many = (seconds_in_python(heavy, workers=workers) for workers in (1, cores))
    show("4e7 means of 1,000 uniforms, on one worker", f"{one:.2f} s, or {one / 40:.3f} ns a draw")
    show(f"the same on {cores} workers", f"{one / many:.2f}x")
    for cells in (10_000, 100_000):
        laws = [f"uniform(0, {width})" for width in range(1, cells // 100 + 1)]
        seconds = seconds_in_python(means(laws, range(1, 101), 1000), 1)
        show(f"{cells:,} cells of 1,000 replicates", f"{1e3 * seconds / cells:.2f} ms a cell")
    far = means("bernoulli(0.5)", 1000, 10**6, 0.323) | {"sampler": "auto"}
    (row,) = simkit.run(far, out=folder, plot=False).estimates.itertuples()
    show(
        f"a binomial tail of {row.estimate:.0e} to {row.stderr / row.estimate:.2%}, on one worker",
        f"{seconds_in_python(far, workers=1):.3f} s",
    )
    np.savetxt(
        folder / "big.csv", np.random.default_rng(0).random((10**6, 5)), "%.9g", ",", header="a,b,c,d,y", comments=""
    )
    began = time.perf_counter()
    simkit.dataset(str(folder / "big.csv"), target="y")
    show("reading a CSV file of a million rows and five columns", f"{time.perf_counter() - began:.1f} s")


def on_dask():
    from distributed import Client, LocalCluster

    spec = means("uniform(0, 1)", 1000, 6e8)
    with (
        LocalCluster(n_workers=available_cores(), threads_per_worker=1, dashboard_address=None) as cluster,
        Client(cluster) as client,
    ):
        seconds_in_python(spec | {"replicates": 2e7}, 1, client=client)
        remote = seconds_in_python(spec, 1, client=client)
    show(
        f"Dask's throughput beside the threads', on a run of {remote:.0f} s",
        f"{seconds_in_python(spec, 1) / remote:.0%}",
    )


def main():
    print("| run | measured |\n|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        command_line(Path(folder))
        in_python(Path(folder))
    on_dask()
