"""Rounding never decides: not in any unit, from any origin, or however a claim is phrased."""

import numpy as np
import pytest
from hypothesis import given, strategies as st
from scipy import stats

from simkit import Quantity
from simkit.tables.summary import AGAINST, IN_FAVOUR
from tests.helpers import judged, row_of, run, verdicts

UNITS = [1e-15, 1e-6, 1, 1e7, 1e15]
VARIANCE = "(y**2).mean(axis=1) - y.mean(axis=1) ** 2 - y.var(axis=1)"
HAT = "np.einsum('rii->r', y @ np.linalg.solve(y.mT @ y, y.mT))"
RESIDUES = {
    "variance": f"y = stream.normal(170, 10, (replicates, 5)); q = {VARIANCE}",
    "variance far out": f"y = 1e6 + stream.standard_normal((replicates, 5)); q = {VARIANCE}",
    "numpy's own law": f"y = stream.gamma(500, size=(replicates, 5)); q = {VARIANCE}",
    "hat trace": f"y = stream.standard_normal((replicates, 5, 5)); q = {HAT} - 5",
    "absorbed": "x = stream.random(replicates) ** 10; q = (1 + x) - 1 - x",
    "absorbed everywhere": "x = 1e-10 * stream.random(replicates); q = (1 + x) - 1 - x",
    "rare": "x = stream.random(replicates); q = np.where(x < 1e-3, np.sqrt(x) ** 2 - x, 0)",
}
ABOUT_ZERO = ["Always('q', equals=0)", "Mean('q', equals=0)", "Tail('q', above=0, bound=1e-4)"]


def verdict(write, body, claim, unit=1, **options):
    body = f"{body}; return {{'q': unit * q}}"
    return judged(write, body, claim, parameters="unit", grid={"unit": unit}, **options).verdict.item()


@pytest.mark.parametrize("claim", ABOUT_ZERO)
@pytest.mark.parametrize("unit", [1e-15, 1, 1e15])
@pytest.mark.parametrize("name", RESIDUES)
def test_a_true_identity_is_never_opposed(write, name, unit, claim):
    assert verdict(write, RESIDUES[name], claim, unit) not in (*AGAINST, "error")


@pytest.mark.parametrize("claim", ABOUT_ZERO)
@pytest.mark.parametrize(
    "draws", ["stream.signs(size)", "(stream.random(size) < 0.3)", "stream.integers(9, size=size)"]
)
def test_nor_is_one_on_draws_that_cannot_be_nudged(write, draws, claim):
    assert verdict(write, f"size = replicates, 7; y = 170.1 + 10.3 * {draws}; q = {VARIANCE}", claim) not in AGAINST


@pytest.mark.parametrize("batch", [1, 64])
def test_rounding_leaves_an_identity_plausible_in_batches_of_any_size(write, batch):
    assert verdict(write, RESIDUES["variance"], ABOUT_ZERO[0], replicates=300, options=f"batch={batch}") == "plausible"


@pytest.mark.parametrize("unit", UNITS)
@pytest.mark.parametrize(
    ("body", "claim"),
    [
        ("q = stream.standard_normal(replicates)", "Always('q', lower_bound=0)"),
        ("q = stream.standard_normal(replicates)", "Always('q', bound=lambda unit: 3 * unit)"),
        ("q = np.maximum(stream.laplace(size=replicates) - 6, 0)", "Always('q', equals=0)"),
        ("q = stream.normal(0.2, 1, replicates)", "Tail('q', above=0, bound=0.5)"),
        ("q = stream.exponential(1, replicates)", "Mean('q', bound=lambda unit: 0.9 * unit, range=(0, np.inf))"),
    ],
)
def test_a_real_breach_is_violated_in_any_unit(write, body, claim, unit):
    assert verdict(write, body, claim, unit) == "violated"


def test_a_real_breach_is_found_beneath_larger_rounding(write):
    assert verdict(write, RESIDUES["hat trace"] + " + 1e-9", ABOUT_ZERO[0]) == "violated"


def test_a_breach_on_a_lattice_needs_no_nudge(write):
    body = "q = (stream.random((replicates, 3000)) < 0.5).sum(axis=1)"
    assert verdict(write, body, "Always('q', bound=1570)", replicates=2000) == "violated"


def test_a_chaotic_breach_is_not_passed_off_as_rounding(write):
    body = "q = np.sin(2.0**60 * stream.random(replicates))"
    assert verdict(write, body, "Always('q', bound=0.9)") == "inconclusive"
    assert verdict(write, body, "Tail('q', above=0.5, bound=0.2)") == "violated"


@pytest.mark.parametrize("origin", [0, 1e6, -1e9, 1e12])
@pytest.mark.usefixtures("sampled")
def test_verdicts_do_not_move_with_the_origin(write, origin):
    def row(claim, draws="stream.standard_normal(replicates)"):
        return judged(write, f"return {{'q': {origin} + {draws}}}", claim, replicates=100_000).iloc[0]

    tail = row(f"Tail('q', at_least={origin + 2}, bound=np.exp(-2))")
    assert (tail.verdict, tail.estimate) == ("holds", pytest.approx(stats.norm.sf(2), abs=0.002))
    assert row(f"Always('q', bound={origin + 3})").verdict == "violated"
    assert row(f"Mean('q', bound={origin - 0.1})").verdict == "suspect"
    assert row(f"Mean('q', equals={origin})").verdict == "tight"
    tie = row(f"Tail('q', at_least={origin + 3}, equals=0.4)", "stream.integers(5, size=replicates)")
    assert tie.verdict == "tight"


@pytest.mark.parametrize("unit", UNITS)
@pytest.mark.parametrize(("event", "truth"), [("at_least", 386 / 1024), ("above", 176 / 1024)])
def test_a_lattice_keeps_its_ties_in_any_unit(write, unit, event, truth):
    body = f"return {{'q': {unit} * (stream.integers(2, size=(replicates, 10)).mean(axis=1) - 0.5)}}"
    (row,) = judged(write, body, f"Tail('q', {event}={unit * 0.1}, bound=1)").itertuples()
    assert row.upper - 0.05 < row.lower < truth < row.upper


@pytest.mark.parametrize("threshold", [1e-9, 1e-15])
def test_a_threshold_just_above_zero_is_meant(write, threshold):
    body = "return {'q': stream.integers(4, size=replicates) / 10}"
    assert judged(write, body, f"Tail('q', at_least={threshold}, bound=0.8)").verdict.item() == "holds"


@pytest.mark.parametrize(
    ("draws", "event", "truth"),
    [
        ("(1e6 + stream.integers(2, size=(replicates, 10))).mean(axis=1) - (1e6 + 0.5)", "at_least=0.1", 386 / 1024),
        ("stream.beta(2, 0.05, replicates)", "at_least=1", 0),
        ("stream.gamma(0.002, size=replicates)", "above=0", 1),
        ("1e15 + stream.standard_normal(replicates)", "at_least=1e15 + 1", stats.norm.sf(1)),
        ("(0.1 * (stream.random((replicates, 30)) < 2)).cumsum(axis=1)[:, -1]", "above=3", 0),
    ],
)
def test_ties_that_nothing_settles_are_counted_both_ways(write, draws, event, truth):
    (row,) = judged(write, f"return {{'q': {draws}}}", f"Tail('q', {event}, bound=1)").itertuples()
    assert row.lower <= truth <= row.upper


def test_a_lattice_finer_than_its_scale_refutes_nothing():
    grid = {"n": 1e15, "law": "bernoulli(4 / n)", "t": "2.5 / n"}
    spec = {"theorem": "hoeffding", "claims": "hoeffding", "grid": grid}
    row = run(spec | {"bounds": {"chebyshev": {"formula": "law.variance / (n * t**2)"}}}).estimates.iloc[0]
    assert (row.verdict, row.exact) == ("inconclusive", pytest.approx(stats.poisson.sf(6, 4)))
    far = row_of("hoeffding", "hoeffding", n=1e13, law="bernoulli(4 / n)", t="12.5 / n")
    assert far.lower < stats.poisson.sf(16, 4) < far.upper


def test_the_smallest_gap_between_gaussians(write):
    body = "return {'q': np.diff(np.sort(stream.standard_normal((replicates, 1000)))).min(axis=1)}"
    (row,) = judged(write, body, "Tail('q', at_most=1e-9, bound=1)", replicates=20_000).itertuples()
    assert row.lower < 499_500e-9 / np.sqrt(np.pi) < row.upper < 2e-3


LAWS = {
    "stream.standard_normal(replicates)": stats.norm(),
    "stream.pareto(1.5, replicates)": stats.lomax(1.5),
    "stream.binomial(10, 0.3, replicates)": stats.binom(10, 0.3),
}


@given(
    draws=st.sampled_from(list(LAWS)),
    level=st.sampled_from([0.003, 0.1, 0.5, 0.97]),
    factor=st.floats(0.8, 1.25),
    relation=st.sampled_from(["bound", "lower_bound", "equals"]),
    power=st.floats(-15, 15),
)
def test_no_unit_or_phrasing_turns_support_into_refutation(write, draws, level, factor, relation, power):
    threshold, unit = float(LAWS[draws].isf(level)), 10**power
    bound = float(min(0.999, factor * LAWS[draws].sf(threshold)))
    body = f"q = {draws}; hit = 1.0 * (q > {threshold}); return dict(q=q, r={unit} * q, hit=hit, big={unit} * hit)"
    claims = [
        f"Tail('q', above={threshold}, {relation}={bound})",
        f"Tail('r', above={unit * threshold}, {relation}={bound})",
        f"Mean('hit', {relation}={bound}, range=(0, 1))",
        f"Mean('big', {relation}={unit * bound}, range=(0, {unit}))",
    ]
    listed = ", ".join([claims[0], *(f"'c{index}': {claim}" for index, claim in enumerate(claims[1:]))])
    verdicts = set(judged(write, body, listed).verdict)
    assert verdicts.isdisjoint(IN_FAVOUR) or verdicts.isdisjoint(AGAINST)
    assert len(verdicts - {"inconclusive"}) <= 1


@pytest.mark.parametrize("scale", [None, 0])
def test_values_that_are_tiny_against_their_range_do_not_pass_for_rounding(scale):
    quantities = {"p": Quantity(range=(0, 1), scale=scale)}
    found = verdicts(lambda n: {"p": 2.0**-n}, "p <= 3.0**-n", quantities=quantities, grid={"n": 50})
    assert found == {"inconclusive" if scale is None else "violated"}


@pytest.mark.parametrize("claim", ["y == x", "y <= x"])
@pytest.mark.parametrize("coarse", [lambda x: (1e9 + x) - 1e9, lambda x: (1e6 + x) - 1e6, np.float32])
def test_rounding_too_coarse_to_feel_a_slight_nudge_refutes_nothing(coarse, claim):
    def simulate(stream, replicates):
        x = stream.random(replicates)
        return {"x": x, "y": np.float64(coarse(x))}

    assert verdicts(simulate, claim, replicates=2000) <= {"inconclusive", "plausible"}


@pytest.mark.parametrize("error", [1e-4, 1e-7])
def test_a_small_steady_breach_is_still_found(error):
    def simulate(stream, replicates):
        x = stream.random(replicates)
        return {"x": x, "y": x * (1 + error * np.sin(9 * x))}

    assert verdicts(simulate, "y <= x", replicates=2000) == {"violated"}


@pytest.mark.parametrize(
    ("formula", "claim"),
    [
        (lambda x: (1 - np.cos(x)) / x**2, "s <= 1 / 2"),
        (lambda x: (np.exp(x) - 1 - x) / x**2, "s >= 1 / 2"),
        (lambda x: (np.sqrt(1 + x * x) - 1) / x**2, "s <= 1 / 2"),
    ],
)
def test_cancellation_refutes_no_deterministic_claim(formula, claim):
    grid = {"x": np.geomspace(1e-7, 0.1, 100).tolist()}
    assert verdicts(lambda x: {"s": formula(x)}, claim, grid=grid) == {"holds", "inconclusive"}


def test_a_small_deterministic_breach_is_still_found():
    grid = {"x": np.geomspace(0.01, 0.9, 30).tolist()}
    assert verdicts(lambda x: {"s": np.sin(x) / x}, "s <= 1 - x**2 / 5", grid=grid) == {"violated"}
