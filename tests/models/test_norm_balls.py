"""Minima and suprema over norm balls, against scipy, scikit-learn and plain search on a grid."""

import itertools

import numpy as np
import pytest
from scipy import optimize
from sklearn.linear_model import LogisticRegression

import simkit
from simkit.kernels.linear import ball_barrier
from simkit.models.classes import ball_solver
from simkit.models.classes.penalised import penalised
from simkit.models.linear.ball_geometry import dual_norm, farthest_points, project

BALLS = [simkit.l1_ball, simkit.l2_ball, simkit.linf_ball]
PLAIN_LOSSES = {
    "hinge": lambda u, y: np.maximum(0, 1 - y * u),
    "logistic": lambda u, y: np.logaddexp(0, -y * u),
    "absolute": lambda u, y: abs(u - y),
    "square": lambda u, y: (u - y) ** 2,
    "squared_hinge": lambda u, y: np.maximum(0, 1 - y * u) ** 2,
    "exponential": lambda u, y: np.exp(-y * u),
}
each_ball = pytest.mark.parametrize("ball", BALLS, ids=lambda ball: ball.__name__)


def losses_on_a_grid(hypotheses, name):
    """A row for each of 160,000 points of a plane ball, its boundary included."""
    side = np.linspace(-1, 1, 401)
    points = np.stack(np.meshgrid(side, side), axis=-1).reshape(-1, 2)
    points *= hypotheses.radius / np.maximum(1, np.linalg.norm(points, hypotheses.order, axis=1))[:, None]
    return hypotheses.loss.scale * PLAIN_LOSSES[name](points @ hypotheses.features.T, hypotheses.targets)


@each_ball
@pytest.mark.parametrize("name", PLAIN_LOSSES)
def test_brackets_agree_with_a_fine_grid(ball, name):
    hypotheses = ball(simkit.cosine_data(12, 2), getattr(simkit, f"{name}_loss")(scale=3), 2.5)
    samples, losses = hypotheses.sample(simkit.Stream(), 20, 15), losses_on_a_grid(hypotheses, name)
    assert hypotheses.low - 1e-12 <= losses.min() <= losses.max() <= hypotheses.high + 1e-12

    points, values = samples.minima
    least = (losses @ samples.shares.T).min(axis=0)
    assert (np.linalg.norm(points, hypotheses.order, axis=1) <= 2.5 + 1e-12).all()
    assert hypotheses.risk(points, samples.shares) == pytest.approx(values.high, abs=1e-12)
    assert (values.high - values.low < 1e-6).all()
    assert (values.low <= least + 1e-12).all()
    assert values.low == pytest.approx(least, abs=0.02)

    differences = losses @ (hypotheses.chances - samples.shares).T
    for bracket, found in zip(samples.deviations(), (differences.max(axis=0), -differences.min(axis=0)), strict=True):
        assert (found <= bracket.high + 1e-12).all()
        assert (bracket.low <= found + 0.01).all()
        assert (bracket.high - bracket.low).mean() < 0.02 * found.mean()


@pytest.mark.parametrize("ball", [simkit.l1_ball, simkit.linf_ball])
@pytest.mark.parametrize(
    ("rows", "d", "radius"),
    [(3, 1, 2), (37, 7, 3), (30, 60, 5), (37, 300, 2), (20, 300, 40), (3, 5000, 0.7), (1500, 5, 1000)],
)
def test_hinge_minima_agree_with_linear_programming(ball, rows, d, radius):
    hypotheses = ball(simkit.cosine_data(rows, d), simkit.hinge_loss(), radius)
    signed = hypotheses.features * hypotheses.targets[:, None]
    matrix, limits = np.hstack([-signed, signed, -np.eye(rows)]), -np.ones(rows)
    if hypotheses.order == 1:
        matrix, limits = np.vstack([matrix, np.arange(2 * d + rows) < 2 * d]), np.append(limits, radius)
    bounds = [(0, radius)] * 2 * d + [(0, None)] * rows
    least = optimize.linprog(np.append(np.zeros(2 * d), hypotheses.chances), matrix, limits, bounds=bounds).fun
    assert (hypotheses.best.values.low, hypotheses.best_risk) == pytest.approx((least, least), abs=1e-7)


@pytest.mark.parametrize(("rows", "d"), [(50, 4), (20, 300)])
def test_penalised_logistic_regression_agrees_with_scikit_learn(rows, d):
    data = simkit.cosine_data(rows, d)
    problem = penalised(data, simkit.logistic_loss(scale=2), 0.02)
    (point,), (drift,) = problem.fit(problem.ball.chances[None])
    theirs = LogisticRegression(alpha=rows / 100, fit_intercept=False, tol=1e-12, solver="newton-cholesky")
    assert point == pytest.approx(theirs.fit(data.features, data.targets).coef_[0], abs=1e-5)
    assert drift < 1e-2


@each_ball
def test_the_hinge_loss_is_exact_in_any_dimension_while_it_is_affine(ball):
    data = simkit.cosine_data(50, 40)
    hypotheses = ball(data, simkit.hinge_loss(), 0.2)
    samples = hypotheses.sample(simkit.Stream(), 10, 37)
    signed, dual = hypotheses.features * hypotheses.targets[:, None], {1: np.inf, 2: 2, np.inf: 1}[hypotheses.order]
    expected = 0.2 * np.linalg.norm((samples.shares - hypotheses.chances) @ signed, dual, axis=1)
    for bracket in samples.deviations():
        assert np.array([bracket.low, bracket.high]) == pytest.approx(np.array([expected, expected]), abs=1e-13)
    least = 1 - 0.2 * np.linalg.norm(samples.shares @ signed, dual, axis=1)
    assert samples.minima.values.low == pytest.approx(least, abs=1e-8)


def test_one_hot_features_on_a_cube_are_searched_coordinate_by_coordinate():
    data = simkit.examples(np.vstack([np.eye(30), 2 * np.eye(30)]), np.repeat([1, -0.5], 30))
    hypotheses = simkit.linf_ball(data, simkit.absolute_loss(), 2)
    weights = np.random.default_rng(0).normal(size=(5, 60))
    corners = np.array([-2, -0.25, 1, 2])[:, None, None]
    terms = abs(corners * hypotheses.features.sum(axis=1) - hypotheses.targets) * weights
    exact, bracket = (terms @ (hypotheses.features != 0)).max(axis=0).sum(axis=1), hypotheses.suprema(weights)
    assert (bracket.low - 1e-12 <= exact).all()
    assert (exact <= bracket.high + 1e-12).all()
    assert bracket.low == pytest.approx(bracket.high, rel=0.02)


@each_ball
def test_a_wide_bracket_in_many_dimensions_still_holds_every_point(ball):
    hypotheses, generator = ball(simkit.cosine_data(30, 7), simkit.logistic_loss(), 4), np.random.default_rng(0)
    weights, points = generator.normal(size=(20, 30)), project(generator.normal(0, 3, (5000, 7)), hypotheses.order, 4)
    found = (PLAIN_LOSSES["logistic"](points @ hypotheses.features.T, hypotheses.targets) @ weights.T).max(axis=0)
    assert (found <= hypotheses.suprema(weights).high).all()


@each_ball
def test_weights_on_examples_reach_their_atoms(ball):
    hypotheses = ball(simkit.examples([[1], [1], [1]], [2, 2, 2]), simkit.absolute_loss(), 1)
    weights = np.random.default_rng(0).normal(size=(6, 5))
    totals, bracket = weights.sum(axis=1), hypotheses.sample(simkit.Stream(), 6, 5).supremum(weights)
    assert bracket.low == pytest.approx(np.maximum(totals, 3 * totals))


@each_ball
@pytest.mark.parametrize("size", [0, 1e-6, 1e4, 1e6])
def test_degenerate_and_badly_scaled_features_are_still_certified(ball, size):
    features = size * np.array([[1, 1, 0], [2, 2, 0], [-1, -1, 0], [3, 3, 0]])
    for loss in (simkit.hinge_loss(), simkit.logistic_loss()):
        values = ball(simkit.examples(features, [1, 0, 0, 1]), loss, 1).sample(simkit.Stream(), 50, 3).minima.values
        assert (values.high - values.low < 1e-6).all()


@pytest.mark.parametrize("units", [[1, 1, 1], [1e5, 1, 1e-3]])
def test_the_unconstrained_minimiser_is_blind_to_units(units):
    data = simkit.cosine_data(40, 3)
    theirs = LogisticRegression(alpha=0, fit_intercept=False, tol=1e-12).fit(data.features, data.targets).coef_[0]
    hypotheses = simkit.l1_ball(simkit.examples(data.features * units, data.targets), simkit.logistic_loss())
    assert hypotheses.unconstrained * units == pytest.approx(theirs, rel=1e-5)


@each_ball
def test_subgradient_descent_approaches_the_certified_minimum(ball):
    samples = ball(simkit.cosine_data(12, 3), simkit.hinge_loss(), 2).sample(simkit.Stream(), 5, 20)
    early, late = (samples.ball.risk(points, samples.shares) for points in samples.descend(np.array([2, 2000])))
    assert (samples.minima.values.low <= late).all()
    assert (late < np.minimum(early, samples.minima.values.high + 0.02)).all()


@pytest.mark.parametrize("order", [1, 2, np.inf])
def test_projections_and_farthest_points(order):
    generator = np.random.default_rng(0)
    vectors = generator.normal(size=(200, 4))
    nearest = project(vectors, order, 1.5)
    assert np.linalg.norm(nearest, order, axis=1) == pytest.approx(np.linalg.norm(vectors, order, axis=1).clip(max=1.5))
    residuals = vectors - nearest  # a projection is the farthest point in the direction of its residual
    assert np.vecdot(residuals, nearest) == pytest.approx(1.5 * dual_norm(residuals, order), abs=1e-12)
    rivals = {1: np.vstack([np.eye(4), -np.eye(4)]), np.inf: np.array(list(itertools.product([-1, 1], repeat=4)))}
    rivals[2] = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
    assert np.vecdot(farthest_points(vectors, order), vectors) == pytest.approx((rivals[order] @ vectors.T).max(axis=0))


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda: simkit.l2_ball(simkit.cosine_data(), simkit.zero_one_loss()), "needs a convex loss"),
        (lambda: simkit.l2_ball(simkit.examples([[1]], [3]), simkit.hinge_loss()), "needs labels"),
        (lambda: simkit.l1_ball(simkit.cosine_data(), simkit.hinge_loss(), 0), "radius must be positive"),
        (lambda: simkit.l2_ball(simkit.cosine_data(), simkit.exponential_loss(), 1e4), "shrink the radius"),
        (lambda: penalised(simkit.cosine_data(), simkit.square_loss(), 1), "not Lipschitz"),
    ],
)
def test_bad_input_is_named(build, message):
    with pytest.raises(simkit.InputError, match=message):
        build()


def test_too_large_a_newton_system_is_refused(monkeypatch):
    monkeypatch.setattr(ball_solver, "MOST_UNKNOWNS", 20)
    with pytest.raises(simkit.InputError, match="30 unknowns"):
        simkit.l1_ball(simkit.cosine_data(40, 30), simkit.hinge_loss(), 9).least_risk()


@each_ball
@pytest.mark.parametrize("name", PLAIN_LOSSES)
@pytest.mark.parametrize(("rows", "d", "n"), [(150, 7, 200), (150, 120, 9)])
def test_gradient_steps_and_the_barrier_certify_each_other(ball, name, rows, d, n):
    hypotheses = ball(simkit.cosine_data(rows, d), getattr(simkit, f"{name}_loss")(), 2.5)
    samples = hypotheses.sample(simkit.Stream(), 11, n)
    points, values = samples.minima
    lows, highs = ball_barrier.minimise(*hypotheses.solver.problem(samples.shares), 0.0, 1e-8)[1]
    plain = np.vecdot(PLAIN_LOSSES[name](points @ hypotheses.features.T, hypotheses.targets), samples.shares)
    assert plain == pytest.approx(values.high, abs=1e-12)
    assert (np.linalg.norm(points, hypotheses.order, axis=1) <= 2.5 + 1e-12).all()
    assert (np.maximum(lows, values.low) <= np.minimum(highs, values.high) + 1e-13).all()
    assert (np.maximum(highs - lows, values.high - values.low) < 1e-7).all()


@each_ball
def test_a_data_set_is_solved_alike_in_any_company(ball):
    hypotheses = ball(simkit.cosine_data(90, 3), simkit.square_loss(), 2)
    shares = hypotheses.sample(simkit.Stream(), 19, 2).shares  # with two examples, minimisers tie
    together = hypotheses.minimise(shares).points, hypotheses.suprema(shares - hypotheses.chances).high
    for row, point, supremum in zip(shares[:, None], *together, strict=True):
        assert hypotheses.minimise(row).points[0] == pytest.approx(point, abs=1e-6)
        assert hypotheses.suprema(row - hypotheses.chances).high[0] == pytest.approx(supremum, abs=1e-12)


@each_ball
def test_averaged_steps_match_plain_numpy(ball):
    hypotheses = ball(simkit.cosine_data(70, 5), simkit.logistic_loss(scale=3), 0.4)
    samples, points, iterates = hypotheses.sample(simkit.Stream(), 9, 50), np.zeros((9, 5)), []
    signed = hypotheses.features * hypotheses.targets[:, None]
    for step in range(1, 31):
        gradients = -samples.shares / (1 + np.exp(points @ signed.T)) @ signed
        points = project(points - 0.4 / hypotheses.rms_norm / np.sqrt(step) * gradients, hypotheses.order, 0.4)
        iterates.append(points)
    assert samples.descend(np.array([1, 30])) == pytest.approx(np.array([iterates[0], np.mean(iterates, axis=0)]))


def test_weights_fall_on_examples_in_random_order():
    hypotheses = simkit.l2_ball(simkit.examples([[0], [0]], [1, 5]), simkit.absolute_loss())
    first_losses = hypotheses.sample(simkit.Stream(), 4000, 9).supremum(np.tile(np.eye(9)[0], (4000, 1))).high
    assert first_losses.mean() == pytest.approx(3, abs=0.15)


@each_ball
@pytest.mark.parametrize("name", ["logistic", "square", "squared_hinge", "exponential"])
@pytest.mark.parametrize("radius", [0.3, 30])
def test_features_in_mixed_units_need_no_barrier_and_agree_with_it(ball, name, radius, monkeypatch):
    data = simkit.cosine_data(200, 6)
    data = simkit.examples(data.features * [1, 0.1, 10, 1e-3, 0, 1] / radius**0.5, data.targets)
    hypotheses = ball(data, getattr(simkit, f"{name}_loss")(), radius)
    shares = hypotheses.sample(simkit.Stream(), 30, 500).shares
    _, (low, high) = ball_barrier.minimise(*hypotheses.solver.problem(shares), 0.0, 1e-9)
    monkeypatch.setattr(ball_solver, "by_barrier", None)
    points, values = hypotheses.minimise(shares)
    assert (np.linalg.norm(points, hypotheses.order, axis=1) <= radius * (1 + 1e-12)).all()
    assert (values.low <= high + 1e-13).all()
    assert (low <= values.high + 1e-13).all()
    assert (values.high - values.low < 1e-7).all()


@each_ball
def test_a_data_set_that_comes_again_gets_the_answers_that_it_gets_alone(ball):
    hypotheses = ball(simkit.cosine_data(5, 2), simkit.logistic_loss(), 2)
    shares = hypotheses.sample(simkit.Stream(), 100, 3).shares
    together = hypotheses.minimise(shares).points, hypotheses.suprema(shares - hypotheses.chances).high
    for row, point, supremum in zip(shares[:, None], *together, strict=True):
        assert hypotheses.minimise(row).points[0] == pytest.approx(point, abs=1e-7)
        assert hypotheses.suprema(row - hypotheses.chances).high[0] == pytest.approx(supremum, abs=1e-12)
