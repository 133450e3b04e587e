"""Crashes, hangs, closed pipes and other machines."""

import errno
import os
import pickle
import signal
import subprocess
import sys
import threading
from dataclasses import replace
from pathlib import Path, PureWindowsPath

import pytest

import simkit
from simkit.engine import deadline
from simkit.engine.planning import grid
from simkit.engine.planning.plan import Plan, Recipe
from simkit.engine.specs.spec import read_spec
from simkit.render.figures import files
from tests.helpers import ENVIRONMENT, judged, lemma, python, run, start

UNIFORM, MEAN = "return {'q': stream.random(replicates)}", "Mean('q', bound=1)"


def experiment(write, name, body=UNIFORM, claim=MEAN, **parts):
    write(f"experiments/{name}.py", lemma(body, claim, **parts))
    return write(f"experiments/{name}.toml", f'theorem = "{name}.py"\nreplicates = 2000')


@pytest.mark.parametrize("when", ["True", "replicates == 768"])
def test_an_exit_in_simulate_is_an_error_row(write, command, when):
    experiment(write, "a", f"{when} and sys.exit(0); {UNIFORM}", head="import sys"), experiment(write, "b")
    status, output = command("sweep", "--no-plot")
    assert (status, "SystemExit" in output) == (3, True)
    assert [simkit.load(f"results/{name}").estimates.verdict.item() for name in "ab"] == ["error", "plausible"]


@pytest.mark.parametrize("when", ["True", "replicates == 768"])
def test_a_segfault_names_its_experiment_and_the_next_sweep_goes_on(write, command, when):
    experiment(write, "a"), experiment(write, "c")
    experiment(write, "b", f"{when} and ctypes.string_at(0); {UNIFORM}", head="import ctypes")
    process = start("sweep", "--no-plot")
    output = process.communicate()[0]
    assert (process.returncode, "error: b: it crashed Python (segmentation fault)" in output) == (-signal.SIGSEGV, True)
    status, output = command("sweep", "--no-plot")
    assert (status, "2 of 3 experiments ran" in output, "b.toml: last time it crashed" in output) == (3, True, True)
    experiment(write, "b")
    assert command("sweep", "--no-plot")[0] == 0


@pytest.mark.parametrize("place", ["bound", "simulate"])
def test_max_time_covers_planning_and_trials(write, command, monkeypatch, place):
    """The theorem waits until the command has returned."""
    monkeypatch.setattr(deadline, "_GRACE_SECONDS", 0.5)
    monkeypatch.setattr(sys, "gate", threading.Event(), raising=False)
    body = f"sys.gate.wait(60); {UNIFORM}" if place == "simulate" else UNIFORM
    spec = experiment(
        write, "a", body, f"Mean('q', bound=lambda: {place == 'simulate'} or sys.gate.wait(60))", head="import sys"
    )
    status, output = command("run", spec, "--no-plot", "--max-time", "0.5s")
    sys.gate.set()
    assert (status, "time ran out" in output) == (4, True)


def test_a_horizon_past_the_limit_is_refused():
    with pytest.raises(simkit.InputError, match="t cannot be above"):
        run({"theorem": "sgd-smooth", "grid": {"objective": "huber(0.1, noise=1)", "t": 1e12}})


@pytest.mark.parametrize("entries", [{"t": "linspace(0, 1, 900)"}, {"t": "linspace(0, 1, 900) / n"}])
def test_too_many_rows_are_refused_before_they_are_listed(monkeypatch, entries):
    made = []
    monkeypatch.setattr(grid, "Point", lambda *parts, make=grid.Point: made.append(1) or make(*parts))
    with pytest.raises(simkit.InputError, match="limit of 250,000 rows"):
        run({"theorem": "hoeffding", "grid": {"law": "bernoulli(0.5)", "n": "arange(1, 1001)"} | entries})
    assert len(made) < 2000


def test_a_killed_drawing_process_is_reported(write, command, monkeypatch):
    monkeypatch.setattr(files, "_FEWEST_FOR_PROCESSES", 1)
    monkeypatch.setattr(files, "_draw", lambda order: os.kill(os.getpid(), signal.SIGKILL))
    status, output = command("run", "dkw", "--replicates", 10, "--workers", 2)
    assert (status, "draws figures was killed" in output) == (2, True)


@pytest.mark.parametrize(("bound", "status"), [(1, 0), (0.1, 1)])
def test_a_closed_pipe_changes_neither_the_work_nor_the_status(write, bound, status):
    process = start("run", experiment(write, "a", claim=f"Mean('q', bound={bound})"), "--no-plot")
    process.stdout.close()
    assert (process.wait(), len(simkit.load("results/a").estimates)) == (status, 1)


def test_a_terminal_that_is_not_utf_8():
    command = [sys.executable, "-m", "simkit", "show", "hoeffding"]
    done = subprocess.run(command, env=ENVIRONMENT | {"PYTHONIOENCODING": "ascii"}, capture_output=True)
    assert (done.returncode, b"the law is bounded" in done.stdout) == (0, True)


def test_a_lock_that_cannot_be_taken_says_how_to_clear_it(write, command, monkeypatch):
    def held(*_):
        raise OSError(errno.EWOULDBLOCK, "held")

    monkeypatch.setattr("fcntl.flock", held)
    status, output = command("run", experiment(write, "a"))
    assert (status, f"delete {Path('results/a/.progress/lock')}" in output) == (2, True)


def test_worker_threads_hold_openmp_to_one_thread(write):
    threads = "max(each['num_threads'] for each in threadpool_info() if each['user_api'] == 'openmp')"
    head = "import sklearn.cluster; from threadpoolctl import threadpool_info"
    write(
        "lemma.py",
        lemma(f"return {{'q': {threads} * (replicates == 64) + 0 * stream.random(replicates)}}", MEAN, head=head),
    )
    code = "import simkit; print(simkit.run({'theorem': 'lemma.py'}, replicates=64, plot=False).estimates.estimate[0])"
    assert python(code, OMP_NUM_THREADS="5") == "1.0"


def test_the_default_number_of_workers_respects_a_containers_quota():
    code = """if True:
        import builtins, io, os
        exists, opener, quota = os.path.exists, open, "/sys/fs/cgroup/cpu.max"
        os.path.exists = lambda path: path == quota or exists(path)
        builtins.open = lambda path, *a, **k: io.StringIO("50000 100000") if path == quota else opener(path, *a, **k)
        from simkit.cores import available_cores
        print(available_cores())"""
    assert python(code) == "1"


def test_a_recipe_made_on_windows_plans_on_a_linux_worker(write):
    write("work/helper.py", "K = 2"), write("data/x.csv", "x\n1\n3\n")
    write("work/lemma.py", lemma(UNIFORM, "Mean('q', bound=lambda law: helper.K * law.mean)", head="import helper"))
    here = Plan(Recipe(read_spec({"theorem": "work\\lemma.py", "grid": {"law": r"empirical('data\x.csv')"}})))
    here.recipe.spec = replace(here.spec, folder=PureWindowsPath("D:/thesis"), path=PureWindowsPath("D:/thesis/s.toml"))
    sent = pickle.dumps(here.recipe)
    there = Plan(pickle.loads(sent))
    assert (b"WindowsPath" in sent, there.rows[0].bound) == (False, 4)
    assert there.fingerprint.portable == here.fingerprint.portable


def test_a_backslash_that_toml_took_for_an_escape_is_named(write, command):
    for path in (r"data\new.csv", r"data\losses.csv"):
        spec = f"""theorem = "markov"\ngrid.t = 1\ngrid.law = "empirical('{path}')\""""
        assert "forward slashes" in command("run", write("s.toml", spec))[1]


def test_a_lazy_annotation_may_name_what_is_not_defined(write):
    assert len(judged(write, UNIFORM, MEAN, parameters="n: Count, k: Unknown", grid={"n": 1, "k": 2})) == 1
