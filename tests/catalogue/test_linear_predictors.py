"""Theorems on norm balls: outside values, tight instances, and users' own data."""

import itertools

import numpy as np
import pytest

import simkit
from simkit.models.linear.complexity import rademacher_average
from simkit.theorems.learning import memorising_predictors
from tests.helpers import references, row_of, run

BALL_CLAIMS = "rademacher-l2-ball", "rademacher-dual-norm", "unscaled-features"
DATA = ["cosine_data(37, 1)", "cosine_data(30, 7)", "examples([[1, 0], [1, 0], [0, 2], [-1, 3]], [0, 1, 1, 0])"]
DATA += ["examples([[0, 0], [0, 0]], [0, 1])", "examples([[1], [-2]], [1, -1])"]


@pytest.mark.parametrize("reference", references("learning", *BALL_CLAIMS), ids=str)
def test_complexities_of_balls(reference):
    given = reference.parameters
    features = "discrete([1], [1])" if "constant" in reference.instance else f"normal(0, {given.get('sd', 1)})"
    grid = {"features": features, "n": given["n"], "d": given.get("d", 1), "radius": given["D"]}
    if reference.claim == "rademacher-dual-norm":
        order = "inf" if "linf" in reference.instance else 1
        row = row_of("rademacher-balls", "rademacher-dual-norm.gaussian", 2000, order=order, **grid)
        assert row.bound == pytest.approx(reference.value, rel=1e-9)
    else:
        row = row_of("rademacher-balls", "rademacher-l2-ball", 2000, **grid)
        assert row.exact == pytest.approx(reference.value, rel=1e-9)
    assert row.lower <= reference.value <= row.upper


def test_the_l2_bound_is_nearly_attained_in_many_dimensions():
    row = row_of("rademacher-balls", "rademacher-l2-ball", 100_000, features="normal(0, 1)", n=3, d=100)
    assert row.ratio == pytest.approx(0.9975, abs=0.001)
    assert row.verdict == "plausible"


@pytest.mark.parametrize("reference", references("learning", "wrong-l2-equality"), ids=str)
def test_the_l2_bound_is_no_identity(reference):
    grid = {"features": "discrete([1], [1])", "n": reference.parameters["n"], "d": 1}
    row = row_of("rademacher-balls", reference.claim, **grid)
    assert row.lower <= reference.value * row.bound <= row.upper
    assert row.verdict == "violated"


def test_orthonormal_features_attain_the_empirical_bound():
    (reference,) = references("learning", "empirical-rademacher-l2")
    row = row_of(reference.claim, reference.claim, 1000, data="orthogonal_data(100, 100)", radius=1 / 10)
    assert (row.estimate, row.bound) == pytest.approx((reference.value,) * 2)


def test_contraction_is_an_identity_for_reflections_and_for_an_affine_loss():
    assert row_of("contraction", "contraction", 100, shape="reflection", n=7, m=3).ratio == pytest.approx(1)
    ball = "l1_ball(cosine_data(20, 30), hinge_loss(scale=0.25), 1)"
    assert row_of("loss-contraction", "loss-contraction", 100, hypotheses=ball, n=37).ratio == pytest.approx(1)


@pytest.mark.parametrize(("n", "m", "replicates"), [(1, 1, 1), (2, 3, 8), (7, 5, 19)])
def test_averages_over_all_signs_match_numpy(n, m, replicates):
    offsets, *vectors = np.random.default_rng(0).normal(size=(n + 1, m, replicates))
    sums = offsets + np.tensordot(list(itertools.product([-1, 1], repeat=n)), vectors, 1)
    assert rademacher_average(offsets, np.array(vectors)) == pytest.approx(sums.max(axis=1).mean(axis=0), abs=1e-13)


def test_listing_too_many_signs_is_refused():
    with pytest.raises(simkit.InputError, match="cannot pass 20"):
        row_of("contraction", "contraction", shape="abs", n=1000, m=2)


def test_the_predictors_complexity_does_not_bound_the_deviation():
    deviation, doubled = (reference.value for reference in references("learning", "wrong-predictor-complexity"))
    ball = "l2_ball(examples([[1], [1]], [-3, 3]), square_loss(), 1)"
    row = row_of("loss-contraction", "wrong-predictor-complexity", 40_000, hypotheses=ball, n=100)
    assert (row.estimate, row.bound) == pytest.approx((deviation, doubled), rel=0.02)
    assert row.verdict == "violated"


def test_one_example_attains_the_approximation_bound():
    (reference,) = references("learning", "approximation-error-l2")
    row = row_of("approximation-error", reference.claim, hypotheses="l2_ball(examples([[1]], [3]), absolute_loss(), 1)")
    assert (row.estimate, row.bound) == pytest.approx((reference.value,) * 2)
    assert row.verdict == "holds"


@pytest.mark.parametrize("reference", references("learning", "linear-estimation-error", "wrong-any-norm-ball"), ids=str)
def test_memorising_predictors(reference):
    is_control = reference.claim.startswith("wrong")
    claim, ball = (reference.claim, "linf") if is_control else (f"{reference.claim}.memorising", "l2")
    row = row_of("memorising-predictors", claim, 10_000, ball=ball, n=100, d=10_000)
    assert row.estimate == pytest.approx(reference.value, rel=1e-5)
    assert (row.exact, row.bound) == pytest.approx((reference.value, 0.4))
    assert row.verdict == ("violated" if is_control else "holds")


def test_the_memoriser_on_a_cube_is_what_the_solver_finds():
    hypotheses = simkit.linf_ball(simkit.examples(np.eye(12), np.ones(12)), simkit.absolute_loss())
    errors = hypotheses.sample(simkit.Stream(), 2000, 9).erm().estimation_error.high
    assert errors.mean() == pytest.approx(memorising_predictors.exact("linf", 9, 12), abs=0.008)


def test_the_affine_hinge_minimiser_points_along_the_mean():
    data, generator = simkit.cosine_data(40, 3), np.random.default_rng(0)
    signed = data.features * data.targets[:, None]
    means, mean = signed[generator.integers(40, size=(40_000, 20))].mean(axis=1), signed.mean(axis=0)
    plain = 0.8 * np.mean(np.linalg.norm(mean) - means @ mean / np.linalg.norm(means, axis=1))
    ball = "l2_ball(cosine_data(40, 3), hinge_loss(), 0.8)"
    row = row_of("linear-erm", "linear-estimation-error", 10_000, hypotheses=ball, n=20)
    assert row.estimate == pytest.approx(plain, abs=5 * row.stderr)


def test_a_sample_without_the_rare_example_errs_by_the_width_of_the_ball():
    ball = "l2_ball(examples([[1], [-0.02], [-0.02], [-0.02], [-0.02]], [1, 1, 1, 1, 1]), hinge_loss(), 1)"
    row = row_of("linear-erm", "linear-estimation-error", 10_000, hypotheses=ball, n=2)
    slope, missed = 0.2 - 0.8 * 0.02, 0.8**2
    assert row.estimate == pytest.approx(2 * slope * missed, abs=5 * row.stderr)


def test_stability_reaches_half_its_bound():
    grid = {"data": "examples([[1], [1]], [-1, 1])", "loss": "hinge_loss()", "penalty": 2, "n": 3}
    row = row_of("regularised-erm-stability", "regularised-erm-stability.gap", 10_000, **grid)
    assert row.ratio == pytest.approx(0.5, abs=0.03)


def test_the_chain_rises_link_by_link():
    grid = {"hypotheses": "l2_ball(cosine_data(16, 2), hinge_loss(), 2)", "n": [32, 128, 512]}
    result = run({"theorem": "linear-chain", "grid": grid, "replicates": 1500})
    assert (result.estimates.estimate < result.estimates.bound).all()
    assert result.rates.slope[0] == pytest.approx(-0.5, abs=0.05)


@pytest.mark.parametrize("loss", ["hinge_loss()", "logistic_loss()", "exponential_loss(scale=0.1)"])
@pytest.mark.parametrize(
    ("theorem", "extra"),
    [
        ("linear-erm", {"n": [1, 37]}),
        ("linear-chain", {"n": [1, 37]}),
        ("ghost-sample", {"n": 1}),
        ("estimation-decomposition", {"n": [1, 20]}),
        ("loss-contraction", {"n": [1, 3]}),
        ("inexact-erm", {"n": 37, "t": [1, 20]}),
        ("approximation-error", {}),
    ],
)
def test_any_data_set_is_accepted(theorem, extra, loss):
    balls = [f"l2_ball({data}, {loss}, 3)" for data in [*DATA, "cosine_data(12, 300)"]]
    balls += [f"{kind}_ball({data}, {loss}, 3)" for kind in ("l1", "linf") for data in DATA]
    if theorem == "approximation-error" and "exponential" in loss:
        balls = [ball.replace(loss, "absolute_loss()") for ball in balls]
    result = run({"theorem": theorem, "grid": {"hypotheses": balls, **extra}, "replicates": 64})
    result.check()
    judged = result.estimates[result.estimates.verdict != "outside"]
    assert judged.hypotheses.nunique() >= 4
    assert np.isfinite(judged.estimate).all()


def test_regularised_minimisation_accepts_any_data_set():
    grid = {"data": [*DATA, "cosine_data(12, 300)"], "loss": ["hinge_loss()", "absolute_loss()"], "n": 7}
    result = run({"theorem": "regularised-erm-stability", "grid": {**grid, "penalty": [1e-3, 10]}, "replicates": 64})
    result.check()
    assert np.isfinite(result.estimates.estimate).all()
