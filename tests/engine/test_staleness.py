"""After any change of input, a rerun equals a run in a fresh folder."""

import os
import shutil
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

import simkit
from tests.helpers import ROOT, lemma, python, run

COIN, CLAIM = "return {{'q': stream.random(replicates) < {}}}", "Mean('q', bound=1, range=(0, 1))"
SPEC = {"theorem": "lemma.py", "replicates": 20_000}


def parquet(p, name="p.parquet"):
    Path(name).parent.mkdir(exist_ok=True)
    pd.DataFrame({"p": [p]}).to_parquet(name)


def database(p):
    with closing(sqlite3.connect("p.db")) as connection, connection:
        connection.executescript(f"DROP TABLE IF EXISTS t; CREATE TABLE t AS SELECT {p} AS p")


def module(p):
    Path("dynamic.py").write_text(f"P = {p}")


LOADED = "importlib.machinery.SourceFileLoader('d', 'dyn' + 'amic.py')"
INPUTS = {
    "parquet": (parquet, "pd.read_parquet('p' + '.parquet').p[0]"),
    "parquet folder": (lambda p: parquet(p, "parts/0.parquet"), "pd.read_parquet('par' + 'ts').p[0]"),
    "memmap": (lambda p: np.array([p]).tofile("p.bin"), "float(np.memmap('p' + '.bin', float)[0])"),
    "sqlite": (database, "sqlite3.connect('p' + '.db').execute('SELECT p FROM t').fetchone()[0]"),
    "runpy": (module, "runpy.run_path('dyn' + 'amic.py')['P']"),
    "importlib": (module, f"(lambda names: exec({LOADED}.get_source('d'), names) or names['P'])({{}})"),
    "environment": (lambda p: os.environ.update(SIMKIT_TEST_P=str(p)), "float(os.environ['SIMKIT_TEST_P'])"),
}


@pytest.mark.parametrize("when", ["on import", "in simulate", "in a right side"])
@pytest.mark.parametrize("name", INPUTS)
def test_a_changed_input_is_never_served_old_tallies(write, monkeypatch, name, when):
    (change, read), head = INPUTS[name], "import importlib.machinery, os, runpy, sqlite3, pandas as pd"
    monkeypatch.setenv("SIMKIT_TEST_P", "")
    if when == "in a right side":
        text = lemma("return {'q': stream.random(replicates)}", f"Mean('q', bound=lambda q: {read} * q)", head=head)
    else:
        head += f"; P = {read}" * (when == "on import")
        text = lemma(COIN.format("P" if when == "on import" else read), CLAIM, head=head)
    write("lemma.py", text)
    change(0.3)
    simkit.run(SPEC, plot=False, replicates=10_000)
    change(0.6)
    again = simkit.run(SPEC, plot=False)
    assert_frame_equal(again.estimates, run(SPEC).estimates, check_exact=True)
    assert again.notes[0].startswith("started afresh: ")
    assert simkit.run(SPEC, plot=False).notes == ["reused 20,000 of 20,000 replicates from saved progress"]


def test_one_changed_value_among_a_million_is_seen_if_it_was_loaded_on_import(write):
    write("lemma.py", lemma("return {'q': stream.choice(X, replicates)}", CLAIM, head="X = np.load('x' + '.npy')"))
    for last in (0, 1):
        np.save("x.npy", np.r_[np.zeros(10**6), last])
        notes = simkit.run(SPEC, plot=False).notes
    assert notes == ["started afresh: what lemma.py holds changed"]


RUN = "import simkit; print(simkit.run({'theorem': 'work/lemma.py'}, plot=False).estimates.estimate[0])"
CONSTANT = "return {{'q': {} + 0 * stream.random(replicates)}}"


@pytest.mark.skipif(not shutil.which("cc"), reason="there is no C compiler")
def test_a_rebuilt_c_library(write):
    head = "import ctypes; library = ctypes.CDLL('./lib' + 'k.so')"
    write("work/lemma.py", lemma(CONSTANT.format("library.k() / 8"), CLAIM, head=head))
    for value in (1, 2):
        subprocess.run(
            ["cc", "-shared", "-o", "libk.so", write("k.c", f"int k(void) {{ return {value}; }}")], check=True
        )
        assert float(python(RUN)) == value / 8


def test_a_package_reinstalled_at_the_same_version(write, tmp_path):
    """Its change is too rare for any probe to see."""
    write("work/lemma.py", lemma(CONSTANT.format("mine.k(replicates)"), CLAIM, head="import mine"))
    write("site-packages/mine-1.dist-info/METADATA", "Name: mine\nVersion: 1\n")
    found = []
    for value in ("0", "1.0"):
        write("site-packages/mine/__init__.py", f"def k(size): return {value} * (size == 16384)")
        write("site-packages/mine-1.dist-info/RECORD", f"mine/__init__.py,sha256={value},1\n")
        found.append(float(python(RUN, PYTHONPATH=f"{ROOT}{os.pathsep}{tmp_path / 'site-packages'}")))
    assert found[0] == 0 < found[1]


def test_a_notebook_that_edits_a_module_it_has_imported_does_not_mislead_later_runs(write):
    write("mine.py", "def k(size): return 0.0")
    write("work/lemma.py", lemma(CONSTANT.format("mine.k(replicates)"), CLAIM, head="import mine"))
    edit = "import mine; open('mine.py', 'w').write('def k(size): return 1.0 * (size == 16384)')"
    assert float(python(f"{edit}; {RUN}")) == 0 < float(python(RUN))


def test_a_deterministic_theorem_follows_its_input(write, monkeypatch):
    write("lemma.py", """
        import os, simkit
        def simulate(x): return {"q": x * float(os.environ["SIMKIT_TEST_P"])}
        theorem = simkit.Theorem(simulate=simulate, claims={"c": simkit.Always("q", bound=9)})""")  # fmt: skip
    for p in (1, 2):
        monkeypatch.setenv("SIMKIT_TEST_P", str(p))
        table = simkit.run({"theorem": "lemma.py", "grid": {"x": [0, 1]}}, plot=False).estimates
        assert table.estimate.tolist() == [0, p]


def test_a_run_says_what_it_reused_and_fresh_reuses_nothing(write, command, drawn):
    write("lemma.py", lemma(COIN.format(0.5), CLAIM))

    def said(*options):
        drawn.clear()
        return command("run", write("s.toml", 'theorem = "lemma.py"\nreplicates = 4096'), "--no-plot", *options)[1]

    assert not any(word in said() for word in ("reused", "afresh"))
    assert "reused 4,096 of 8,192 replicates" in said("--replicates", 8192)
    assert "started afresh: as asked" in said("--fresh")
    assert drawn[0] == ("", 0)
    assert "started afresh: nothing saved fits" in said("--seed", 1)
    write("lemma.py", lemma(COIN.format(0.25), CLAIM))
    assert "started afresh: lemma.py changed\n" in said()


def test_a_rerun_draws_under_a_fiftieth_of_the_run(write, capsys):
    write("lemma.py", lemma(f"print(replicates, ''); time.sleep(0.003); {COIN.format(0.5)}", CLAIM, head="import time"))
    simkit.run(SPEC, plot=False)
    capsys.readouterr()
    simkit.run(SPEC, plot=False)
    assert 0 < sum(map(int, capsys.readouterr().out.split())) < 20_000 / 50


def test_a_copy_of_a_shipped_theorem_runs_beside_the_package_itself(write):
    shutil.copy(ROOT / "simkit" / "theorems" / "concentration" / "hoeffding.py", "hoeffding.py")
    Path("simkit").symlink_to(ROOT / "simkit")
    spec = {"theorem": "hoeffding.py", "claims": "hoeffding", "grid": {"law": "bernoulli(0.5)", "n": 10, "t": 0.1}}
    assert run(spec).estimates.verdict.item() == "holds"


def test_a_theorem_may_share_its_name_with_a_library(write):
    write("random.py", lemma(CONSTANT.format("random.Random(1).random()"), CLAIM, head="import random"))
    assert run({"theorem": "random.py", "replicates": 9}).estimates.estimate.item() == pytest.approx(0.13436424)


@pytest.mark.parametrize(
    ("head", "values"),
    [
        ("", "np.load('x.npy', mmap_mode='r')"),
        ("import scipy.sparse; X = scipy.sparse.csr_array(np.load('x' + '.np' + 'y'.lower())[None])", "X.data"),
        ("import types; X = types.SimpleNamespace(x=np.load('x' + '.np' + 'y'.lower()))", "X.x"),
    ],
)
def test_an_edit_that_few_replicates_meet_is_noticed(write, head, values):
    write("lemma.py", lemma(f"return {{'q': {values}[stream.integers(10**6, size=replicates)]}}", CLAIM, head=head))
    np.save("x.npy", np.full(10**6, 0.5))
    simkit.run(SPEC, plot=False)
    np.save("x.npy", np.where(np.arange(10**6) == 7, 1, 0.5))
    assert "what lemma.py holds changed" in repr(simkit.run(SPEC, plot=False))
