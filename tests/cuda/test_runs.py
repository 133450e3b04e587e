"""Whole runs with `device="cuda"`."""

import math

import numpy as np
import pytest
from pandas.testing import assert_frame_equal
from scipy import stats

import simkit
from tests.helpers import ROOT, check, check_shipped, run

SAMPLED_THERE = "hoeffding", "chernoff", "massart-finite-class", "sgd-weighted"


@pytest.mark.parametrize("path", sorted((ROOT / "experiments").glob("*.toml")), ids=lambda path: path.stem)
def test_shipped_specs_meet_their_exact_values(path):
    result = run(path, quick=True, device="cuda")
    check_shipped(result)
    assert path.stem not in SAMPLED_THERE or result.metadata["device"] != "cpu", result.notes


def on_gpu(simulate, claim, *, compile=False, **keywords):
    result = simkit.run(
        simkit.Theorem(simulate=simulate, claims={"c": claim}, compile=compile), device="cuda", **keywords
    )
    assert "on the CPU" not in " ".join(result.notes), result.notes
    return result.estimates.iloc[0]


def test_a_users_numpy_runs_unchanged():
    def simulate(stream, replicates):
        return {"top": np.maximum(stream.standard_normal((replicates, 10)).max(axis=1), np.zeros(replicates))}

    row = on_gpu(simulate, "P(top >= 2) <= 0.3", replicates=10**6)
    assert row.lower < 1 - stats.norm.cdf(2) ** 10 < row.upper < row.lower + 0.005


def decayed(x, share):
    return share * x


def autoregression(stream, law, steps):
    x, heads = 0.0, 0
    for _ in range(steps):
        x = decayed(x, 0.5) + stream.normal(scale=2.0) + law.sample(stream) - law.mean
        heads += stream.integers(4) == 0
    return {"x": np.sqrt(x * x), "heads": heads, "wait": math.exp(-stream.exponential(2.0))}


@pytest.mark.parametrize(
    ("left", "value"),
    [("E(x**2)", (4 + 2 / 3) * 4 / 3), ("P(heads >= 12)", stats.binom.sf(11, 40, 0.25)), ("E(wait)", 1 / 3)],
)
def test_a_compiled_loop(left, value):
    grid = {"law": "discrete([0, 1, 2], [1/3, 1/3, 1/3])", "steps": 40}
    row = on_gpu(autoregression, f"{left} <= 0.9", compile=True, grid=grid, replicates=300_000)
    assert row.lower < value < row.upper < 1.05 * row.lower


def in_numpy(stream, replicates, error):
    y = 1e6 + stream.standard_normal(replicates)
    return {"q": (y + 1) ** 2 - y * y - 2 * y + error * y}


def in_a_loop(stream, error):
    y = 1e6 + stream.standard_normal()
    return {"q": (y + 1) ** 2 - y * y - 2 * y + error * y}


@pytest.mark.parametrize("simulate", [in_numpy, in_a_loop])
@pytest.mark.parametrize(("error", "verdict"), [(0.0, "plausible"), (1e-6, "violated")])
def test_rounding_is_told_from_a_breach(simulate, error, verdict):
    row = on_gpu(simulate, "q == 1", compile=simulate is in_a_loop, grid={"error": error}, replicates=3000)
    assert row.verdict == verdict


@pytest.mark.parametrize(
    ("simulate", "reason"),
    [
        (lambda stream, replicates: {"x": stream.poisson(1, replicates)}, "draws in a way"),
        (lambda stream: {"x": stream.random()}, "loops in Python"),
        (
            lambda stream, replicates: {"x": np.linspace(0, 1, 9999)[stream.integers(9999, size=replicates)]},
            "runs only there",
        ),
        (lambda stream, replicates: {"x": np.median(stream.random((replicates, 3)), axis=1)}, "numpy.median"),
        (lambda stream, replicates: {"x": stream.random(replicates) + 0 * stream.random()}, "share a draw"),
    ],
)
def test_what_has_no_path_runs_on_the_cpu_and_says_so(simulate, reason):
    found, expected = (check(simulate, "E(x) <= 2", replicates=2000, device=device) for device in ("cuda", "cpu"))
    assert reason in " ".join(found.notes)
    assert found.metadata["device"] == "cpu"
    assert_frame_equal(found.estimates, expected.estimates)


def test_saved_progress_belongs_to_its_device_and_extends_to_the_same_table(write):
    spec = {"theorem": "hoeffding", "claims": ["hoeffding"], "grid": {"law": "uniform(0, 1)", "n": 10, "t": 0.1}}
    simkit.run(spec, plot=False, replicates=5000)
    first, longer = (simkit.run(spec, plot=False, replicates=count, device="cuda") for count in (5000, 50_000))
    assert "reused" not in " ".join(first.notes)
    assert "reused 4,096" in " ".join(longer.notes)
    assert longer.metadata["device"].startswith("NVIDIA")
    assert_frame_equal(longer.estimates, run(spec, replicates=50_000, device="cuda", workers=1).estimates)
