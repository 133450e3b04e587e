"""What tests in several folders share."""

import csv
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import simkit

ROOT = Path(__file__).parents[1]
ENVIRONMENT = os.environ | {"PYTHONPATH": str(ROOT)}


class Reference(NamedTuple):
    claim: str
    instance: str
    parameters: dict
    quantity: str
    value: float


def references(area, *claims):
    """Values computed outside simkit, with mpmath, scipy or PEPit. The files give each one's method."""
    with (ROOT / "tests" / "reference" / f"{area}.csv").open(encoding="utf-8") as file:
        rows = [row for row in csv.DictReader(file) if row["claim"] in claims]
    assert {row["claim"] for row in rows} == set(claims)
    return [
        Reference(row["claim"], row["instance"], json.loads(row["parameters"]), row["quantity"], float(row["value"]))
        for row in rows
    ]


def run(spec, **options):
    """Run a spec in a folder that is then thrown away."""
    with tempfile.TemporaryDirectory() as folder:
        return simkit.run(spec, out=folder, plot=False, **options)


def row_of(theorem, claim, replicates=100_000, **grid):
    """The one row of a claim at one point."""
    estimates = run({"theorem": theorem, "claims": [claim], "replicates": replicates, "grid": grid}).estimates
    (row,) = estimates[estimates.claim == claim].itertuples()
    return row


def lemma(body, claim, *, parameters="", head="", options=""):
    """The text of a theorem file whose `simulate` has this body, on its fourth line, and whose one claim is "c"."""
    return (
        f"import numpy as np; from simkit import *; {head}\n\n"
        f"def simulate(stream, replicates, {parameters}):\n    {body}\n\n"
        f"theorem = Theorem(simulate=simulate, claims={{'c': {claim}}}, {options})\n"
    )


def judged(write, body, claim, *, replicates=10_000, grid=None, **parts):
    """The estimates for such a theorem."""
    write("lemma.py", lemma(body, claim, **parts))
    return run({"theorem": "lemma.py", "replicates": replicates, "grid": grid or {}}).estimates


def start(*arguments, **options):
    """The command line in a process of its own."""
    command = [sys.executable, "-m", "simkit", *map(str, arguments)]
    return subprocess.Popen(
        command, env=ENVIRONMENT, text=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, **options
    )


def forecast(f, i, counts):
    """E[f | the first i inputs], as the model's own lines have it."""
    slopes, intercepts = f._lines
    return slopes[i] * counts + intercepts[i]


def python(code, **environment):
    done = subprocess.run([sys.executable, "-c", code], env=ENVIRONMENT | environment, text=True, capture_output=True)
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


def wait_until(condition, seconds=120):
    """The limit only keeps a broken test from hanging."""
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def check(simulate, claim, *, quantities=None, along=None, **keywords):
    """The result of one claim, called "c", on a theorem in memory."""
    ranges = {
        name: q if isinstance(q, simkit.Quantity) else simkit.Quantity(q) for name, q in (quantities or {}).items()
    }
    return simkit.run(
        simkit.Theorem(simulate=simulate, claims={"c": claim}, quantities=ranges, along=along), **keywords
    )


def verdicts(*arguments, **keywords):
    return set(check(*arguments, **keywords).estimates.verdict)
