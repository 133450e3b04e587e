"""What all methods share: averages, checkpoints, divergence, memory and refusals."""

import pickle
import re
import tracemalloc

import numpy as np
import pytest

import simkit as sk
from simkit.errors import InputError
from simkit.models.methods import follow, steps_to_reach
from simkit.models.objectives import Objective
from tests.helpers import ROOT, row_of, run

DATA = sk.cosine_data()
LOGISTIC = sk.logistic_regression(DATA, ridge=0.01)


@pytest.mark.parametrize("average", ["uniform", "step", "index", "after"])
def test_each_average_has_its_weights(average):
    objective, method, t = sk.svm(DATA), sk.subgradient_method(sk.power_steps(2, 0.5), average), 9
    points, s = method.iterates(objective, np.arange(t + 1)), np.arange(1, t + 1)
    weights = {"step": s**-0.5, "index": s}.get(average, np.ones(t))
    averaged, weights = points[1:] if average == "after" else points[:-1], weights / weights.sum()
    found = method.run(objective, [0, 4, t])
    assert found["average_gap"][-1] == pytest.approx(objective.gap(weights @ averaged))
    assert found["mean_gap"][-1] == pytest.approx(weights @ objective.gap(averaged))
    assert found["best_gap"][-1] == pytest.approx(objective.gap(points[:-1]).min())
    assert found["gap"][0] == found["mean_gap"][0] == objective.initial_gap


def test_a_step_that_depends_on_the_horizon_makes_each_checkpoint_a_run():
    method, objective = sk.subgradient_method(sk.horizon_steps()), sk.svm(DATA)
    assert method.run(objective, [5, 50])["gap"].tolist() == [method.run(objective, t)["gap"] for t in (5, 50)]


@pytest.mark.parametrize("objective", [LOGISTIC, sk.svm(sk.cosine_data(40, 7)), sk.huber(0.3, noise=1)], ids=str)
def test_a_numpy_rule_agrees_with_the_kernels_in_law(objective):
    stream, t = sk.Stream(), [3, 40]
    ours = sk.sgd(sk.power_steps(1, 0.5)).run(objective, t, stream, 5000)
    theirs = follow(objective, lambda x, s: x - objective.sample_gradient(stream, x) / s**0.5, t, 5000)
    for name, values in ours.items():
        error = np.sqrt((values.var(axis=0) + theirs[name].var(axis=0)) / 5000)
        assert (abs(values.mean(axis=0) - theirs[name].mean(axis=0)) < 5 * error).all(), name


def test_sgd_runs_on_an_objective_without_a_kernel():
    objective = sk.lasso(DATA, 0.05)
    gaps = sk.sgd(sk.power_steps(1, 0.5)).run(objective, [10, 1000], sk.Stream(), 50)["average_gap"]
    assert len(set(gaps[:, 1])) == 50
    assert gaps[:, 1].mean() < gaps[:, 0].mean() / 10


def test_methods_run_on_a_users_own_objective():
    class Cosh(Objective):
        mu, L, minimum = 1.0, np.cosh(1), 1.0

        def value(self, x):
            return np.cosh(x).sum(axis=-1)

        def gradient(self, x):
            return np.sinh(x)

    gap = sk.gradient_descent().run(Cosh(np.ones(1), np.zeros(1)), 1)["gap"]
    assert gap == pytest.approx(np.cosh(1 - np.tanh(1)) - 1)


@pytest.mark.parametrize("objective", [sk.least_squares(DATA), sk.quadratic([1, 0.5], noise=1)], ids=str)
@pytest.mark.parametrize("method", [sk.gradient_descent(gamma=50), sk.sgd(sk.constant_steps(50))], ids=str)
def test_no_measure_of_a_run_that_diverges_is_finite(method, objective):
    for values in method.run(objective, 5000, sk.Stream(), 8).values():
        assert not np.isfinite(values).any()


def test_a_long_step_is_outside_and_its_divergence_is_reported():
    grid = {"objective": "least_squares(cosine_data())", "gamma": [0.1, 50], "t": 5000}
    spec = {"theorem": "sgd-floor", "replicates": 64, "grid": grid, "bounds": {"rival": {"formula": "1000"}}}
    rows = run(spec).estimates.set_index(["claim", "gamma"])
    assert rows.verdict["sgd-constant-floor"].tolist() == ["plausible", "outside"]
    assert rows.verdict["rival"].tolist() == ["plausible", "error"]
    assert "diverges" in rows.note["rival", 50]


def test_a_true_rate_is_not_called_slower_where_the_error_stalls():
    grid = {"objective": "huber(1e-6)", "gamma": 1, "t": [30, 100, 300]}
    result = run({"theorem": "gradient-descent", "claims": ["gd-convex"], "grid": grid})
    assert (set(result.estimates.verdict), set(result.rates.verdict)) == ({"holds"}, {"inconclusive"})


@pytest.mark.parametrize(
    ("method", "objective", "t"),
    [
        (sk.saga(), LOGISTIC, 5000),
        (sk.svrg(inner=5000), LOGISTIC, 1),
        (sk.sgd(sk.decaying_steps()), sk.noisy_abs(0.5), 5000),
        (sk.nesterov(), sk.log_spectrum(500), 300),
    ],
    ids=str,
)
def test_memory_does_not_grow_with_the_steps(method, objective, t):
    peaks = []
    for steps in (t, t, 10 * t):
        tracemalloc.start()
        method.run(objective, steps, sk.Stream(), 64)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[2] < 1.2 * peaks[1]


@pytest.mark.parametrize("name", ["gap", "average_gap", "squared_distance", "mean_gap"])
def test_one_reading_alone_is_the_same_and_shows_divergence(name):
    alone = sk.saga().run(LOGISTIC, [0, 3, 20], sk.Stream(), 9, only=name)
    assert list(alone) == [name]
    np.testing.assert_array_equal(alone[name], sk.saga().run(LOGISTIC, [0, 3, 20], sk.Stream(), 9)[name])
    diverged = sk.lms(gamma=1e3).run(sk.least_squares(DATA), 500, sk.Stream(), 9, only=name)
    assert not np.isfinite(diverged[name]).any()


@pytest.mark.parametrize("method", [sk.sgd(sk.power_steps(1, 0.5), "index"), sk.saga()], ids=str)
@pytest.mark.parametrize(("n", "d", "replicates"), [(40, 3, 1), (40, 3, 150), (40, 7, 70), (1100, 70, 11)])
def test_the_mean_gap_on_data_is_that_of_the_points_visited(method, n, d, replicates):
    objective, t = sk.logistic_regression(sk.cosine_data(n, d), ridge=0.01), np.arange(13)
    gaps = objective.gap(method.iterates(objective, t, sk.Stream(2), replicates))
    weights = np.r_[0, np.ones(12)] if method.average == "after" else np.r_[t[1:], 0]
    found = method.run(objective, t, sk.Stream(2), replicates)["mean_gap"]
    np.testing.assert_allclose(found[:, -1], weights @ gaps / weights.sum(), rtol=1e-10)


@pytest.mark.parametrize("method", [sk.lms(), sk.saga()], ids=str)
@pytest.mark.parametrize("d", [3, 7])
def test_asking_for_the_mean_gap_changes_no_run(method, d):
    objective, streams = sk.least_squares(sk.cosine_data(40, d)), (sk.Stream(), sk.Stream())
    asked = method.run(objective, [5, 1500], streams[0], 1100, only=["gap", "mean_gap", "estimated_mean_gap"])
    usual = method.run(objective, [5, 1500], streams[1], 1100)
    assert streams[0].random() == streams[1].random()
    assert list(usual) == ["gap", "average_gap", "squared_distance", "mean_gap"]
    assert usual.deferred == {"mean_gap"}
    np.testing.assert_array_equal(asked["gap"], usual["gap"])
    np.testing.assert_array_equal(asked["mean_gap"], pickle.loads(pickle.dumps(usual))["mean_gap"])
    errors = asked["estimated_mean_gap"] - asked["mean_gap"]
    assert (abs(errors.mean(axis=0)) < 5 * errors.std(axis=0) / 1100**0.5).all()


@pytest.mark.parametrize("method", [sk.lms(), sk.saga()], ids=str)
def test_jensens_inequality_is_not_refuted_on_data(method):
    def simulate(stream, replicates, t):
        return method.run(LOGISTIC, t, stream, replicates)

    theorem = sk.Theorem(simulate=simulate, claims={"jensen": "average_gap <= mean_gap"})
    sk.run(theorem, grid={"t": [2, 10]}, replicates=500, workers=1).check(support=True)


def test_steps_to_reach_inverts_a_power():
    found = steps_to_reach(sk.nesterov(), lambda t: np.array([1 / t**2, 4 / t**2, 0 * t]), 1e-4)
    assert found == pytest.approx([100, 200, 1])
    assert np.isnan(steps_to_reach(sk.nesterov(), lambda t: np.inf * t[None], 1)).all()
    with pytest.raises(InputError, match="limit"):
        steps_to_reach(sk.nesterov(), lambda t: t[None], 0.5)


def test_a_large_data_set_is_judged():
    objective = "logistic_regression(cosine_data(100000, 3), ridge=0.01)"
    row = row_of("sgd-weighted", "sgd-strongly-convex-weighted", 64, objective=objective, t=1000)
    assert row.verdict == "plausible"


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: sk.gradient_descent().run(sk.svm(DATA), 5), "the step 1 / L"),
        (lambda: sk.nesterov_strongly_convex().run(sk.huber(1), 5), "strongly convex"),
        (lambda: sk.mirror_descent().run(LOGISTIC, 5), "simplex"),
        (lambda: sk.saga().run(sk.huber(1), 5, sk.Stream()), "data set"),
        (lambda: sk.saga().run(LOGISTIC, 5, sk.Stream(), 10**8), "fewer at a time"),
        (lambda: sk.svrg().run(sk.logistic_regression(DATA), 1, sk.Stream()), "an epoch"),
        (lambda: sk.lms().run(LOGISTIC, 5), "needs a stream"),
        (lambda: sk.nesterov().run(LOGISTIC, 2.5), "whole number"),
        (lambda: sk.nesterov().run(LOGISTIC, -1), "whole number"),
        (lambda: sk.nesterov().run(LOGISTIC, [5, 2]), "increasing"),
        (lambda: sk.nesterov().run(LOGISTIC, 10**12), "1,000,000,000"),
        (lambda: sk.nesterov().run(LOGISTIC, 5, only="gaps"), "only must name"),
        (lambda: sk.saga().run(LOGISTIC, 5, sk.Stream(), only=["best_gap"]), "only must name"),
        (lambda: sk.sgd(sk.decaying_steps(), "polyak"), "average"),
        (lambda: follow(LOGISTIC, lambda x, s: x[0], 5, 4), "shaped like x"),
    ],
)
def test_bad_input_is_refused(call, message):
    with pytest.raises(InputError, match=message):
        call()


def test_the_manuals_example_runs_as_it_says(tmp_path):
    page = (ROOT / "docs" / "optimisation.md").read_text("utf-8")
    for language, name in (("python", "clipped.py"), ("toml", "clipped.toml")):
        (tmp_path / name).write_text(re.findall(rf"```{language}\n(.*?)```", page, re.S)[-1], "utf-8")
    result = run(tmp_path / "clipped.toml")
    assert dict(zip(result.summary.claim, result.summary.outcome, strict=True)) == {
        "plain": "plausible",
        "clipped": "refuted",
    }


@pytest.mark.parametrize(("n", "d"), [(40, 3), (200, 70), (30, 70)])
@pytest.mark.parametrize("kind", ["least_squares", "logistic_regression", "svm", "lasso"])
def test_compiled_whole_steps_follow_the_rule_in_numpy(kind, n, d, monkeypatch):
    data = sk.cosine_data(n, d)
    objective = sk.lasso(data, 0.01) if kind == "lasso" else getattr(sk, kind)(data, ridge=0.1, start=0.3)
    methods = [sk.subgradient_method(sk.power_steps(0.1, 0.5))]
    methods += [sk.gradient_descent(), sk.nesterov()] * (kind != "svm")
    methods += [sk.heavy_ball()] * (kind == "least_squares")
    assert objective.as_loss_sum()
    compiled = [method.run(objective, [1, 7, 30]) for method in methods]
    monkeypatch.setattr(objective, "as_loss_sum", lambda: None)
    for method, found in zip(methods, compiled, strict=True):
        for name, values in method.run(objective, [1, 7, 30]).items():
            np.testing.assert_allclose(found[name], values, rtol=1e-8, atol=1e-13)
