"""The stepping kernels against plain numpy, on the same draws."""

import itertools

import numpy as np
import pytest

import simkit
from simkit.models.methods.runs import stops
from simkit.models.objectives import FiniteSum
from tests.helpers import references

RIDGE, STEP = 0.05, 0.3
SLOPES = {
    "least_squares": lambda u, y: u - y,
    "logistic_regression": lambda u, y: -y / (1 + np.exp(y * u)),
    "svm": lambda u, y: -y * (y * u < 1),
}


class Scripted:
    """Hands out given rows, indexed [run, step], in the order in which the kernels read them."""

    def __init__(self, rows):
        self.rows = rows

    def start(self, method, objective):
        sizes = method.steps.sizes(objective, self.rows.shape[1])
        walk = method.start(objective, sizes, None, len(self.rows))
        stepping = getattr(walk, "_inner", walk)
        self.lanes, self.done, stepping._draws = stepping._lanes, 0, self.draws
        return walk, sizes

    def draws(self, steps):
        block = np.zeros((-(-len(self.rows) // self.lanes) * self.lanes, steps), np.int64)
        block[: len(self.rows)] = self.rows[:, self.done : self.done + steps]
        self.done += steps
        return np.empty(0, np.uint64), block.reshape(-1, self.lanes, steps).mT.flatten()


def problem(name, d, n=13):
    generator = np.random.default_rng(d)
    data = simkit.examples(generator.normal(size=(n, d)) / d**0.5, generator.choice([-1.0, 1.0], n))
    return getattr(simkit, name)(data, ridge=RIDGE, start=generator.normal(size=d)), generator


def direction(name, objective, x, rows, table=None):
    features = objective.features[rows]
    slopes = SLOPES[name]((features * x).sum(axis=1), objective.targets[rows])
    if table is None:
        return slopes[:, None] * features + RIDGE * x, slopes
    change = slopes - table[np.arange(len(x)), rows]
    return change[:, None] * features + table @ objective.features / objective.n + RIDGE * x, slopes


@pytest.mark.parametrize("name", SLOPES)
@pytest.mark.parametrize(("d", "runs"), [(1, 3), (3, 70), (7, 5), (70, 11)])
def test_sgd_follows_its_twin(name, d, runs):
    objective, generator = problem(name, d)
    rows = generator.integers(objective.n, size=(runs, 12))
    walk, sizes = Scripted(rows).start(simkit.sgd(simkit.power_steps(STEP, 0.5)), objective)
    list(stops(walk, np.array([1, 4, 12]), "index", sizes))
    x, total = np.tile(objective.start, (runs, 1)), 0
    for s in range(1, 13):
        total = total + s * x
        x = x - STEP / s**0.5 * direction(name, objective, x, rows[:, s - 1])[0]
    np.testing.assert_allclose(walk.points(), x, atol=1e-12)
    np.testing.assert_allclose(walk.point_sums(), total, atol=1e-11)


@pytest.mark.parametrize("name", ["least_squares", "logistic_regression"])
@pytest.mark.parametrize(("d", "runs"), [(3, 70), (7, 5), (70, 11)])
@pytest.mark.parametrize("epochs", [0, 3])
def test_saga_and_svrg_follow_their_twins(name, d, runs, epochs):
    objective, generator = problem(name, d)
    rows = generator.integers(objective.n, size=(runs, 27))
    method = simkit.svrg(gamma=STEP, inner=9) if epochs else simkit.saga(gamma=STEP)
    walk, sizes = Scripted(rows).start(method, objective)
    list(stops(walk, np.array([1, epochs or 27]), "uniform", sizes))
    x = np.tile(objective.start, (runs, 1))
    for epoch in np.split(rows, epochs or 1, axis=1):
        table, visited = SLOPES[name](x @ objective.features.T, objective.targets), []
        for drawn in epoch.T:
            visited.append(x)
            move, slopes = direction(name, objective, x, drawn, table)
            x = x - STEP * move
            if not epochs:
                table[np.arange(runs), drawn] = slopes
        x = np.mean(visited, axis=0) if epochs else x
    np.testing.assert_allclose(walk.points(), x, atol=1e-12)


@pytest.mark.parametrize("d", [3, 70])
def test_each_group_draws_fresh_rows_from_the_stream(d):
    (objective, _), method, runs = problem("svm", d), simkit.lms(gamma=STEP), 128
    lanes = method.start(objective, method.steps.sizes(objective, 8), None, runs)._lanes
    rows = simkit.Stream(5).integers(objective.n, size=(runs // lanes, 8, lanes)).mT.reshape(runs, 8)
    walk, sizes = Scripted(rows).start(method, objective)
    list(stops(walk, np.array([8]), "uniform", sizes))
    np.testing.assert_array_equal(method.iterates(objective, 8, simkit.Stream(5), runs)[0], walk.points())


@pytest.mark.parametrize("d", [3, 70])
def test_saga_keeps_only_the_rows_that_it_meets(d):
    objective, generator = problem("logistic_regression", d, n=1100)
    rows = generator.choice([0, 1, 63, 64, 127, 128, 1023, 1099], size=(9, 27))  # they collide, wrap round and recur
    walk, sizes = Scripted(rows).start(simkit.saga(gamma=STEP), objective)
    assert walk._table.shape[1] == 64
    list(stops(walk, np.array([5, 27]), "uniform", sizes))
    x = np.tile(objective.start, (9, 1))
    table = SLOPES["logistic_regression"](x @ objective.features.T, objective.targets)
    for drawn in rows.T:
        move, table[np.arange(9), drawn] = direction("logistic_regression", objective, x, drawn, table)
        x = x - STEP * move
    np.testing.assert_allclose(walk.points(), x, atol=1e-12)


@pytest.mark.parametrize("name", SLOPES)
@pytest.mark.parametrize("d", [3, 7, 70])
def test_the_gap_measured_on_a_row_averages_to_the_gap(name, d):
    objective, _ = problem(name, d)
    walk, sizes = Scripted(np.arange(objective.n)[:, None]).start(simkit.lms(gamma=STEP), objective)
    walk.keep(["estimated_mean_gap"])
    list(stops(walk, np.array([1]), "uniform", sizes))
    assert walk.estimated_gap_sums().mean() == pytest.approx(objective.initial_gap, rel=1e-9)


def test_saga_over_all_paths_has_the_exact_second_moment():
    rows = [row for row in references("optimisation", "saga-strongly-convex") if row.parameters.get("t", 99) <= 5]
    assert len(rows) == 9
    for row in rows:
        a, t = np.array(row.parameters["a"]), row.parameters["t"]
        objective = simkit.least_squares(simkit.examples(a[:, None] ** 0.5, 0 * a), start=1)
        paths = np.array(list(itertools.product(range(a.size), repeat=t)))
        walk, sizes = Scripted(paths).start(simkit.saga(gamma=0.25), objective)
        list(stops(walk, np.array([t]), "uniform", sizes))
        assert (walk.points() ** 2).mean() == pytest.approx(row.value, rel=1e-9)


def coin(mean, u):
    return np.where(u < (1 + mean) / 2, 1.0, -1.0)


@pytest.mark.parametrize(
    ("objective", "value", "oracle", "radius"),
    [
        (
            simkit.noisy_abs(0.4, start=0.37, radius=0.5),
            lambda x: 0.4 * abs(x),
            lambda x, u: coin(0.4 * np.sign(x), u),
            0.5,
        ),
        (
            simkit.reflected_kink(0.2),
            lambda x: np.maximum(0.2 * x, -x) + x**2 / 2,
            lambda x, u: x + coin(np.where(x > 0, 0.2, -1), u),
            np.inf,
        ),
        (
            simkit.huber(0.2, noise=0.7),
            lambda x: np.where(abs(x) < 0.2, x**2 / 2, 0.2 * (abs(x) - 0.1)),
            lambda x, u: x.clip(-0.2, 0.2) + 0.7 * coin(0, u),
            np.inf,
        ),
        (
            simkit.quadratic([1, 0.1], start=[1, 2], noise=[0.2, 0.5]),
            lambda x: [1, 0.1] * x**2 / 2,
            lambda x, u: [1, 0.1] * x + [0.2, 0.5] * coin(0, u),
            np.inf,
        ),
    ],
    ids=["noisy_abs", "reflected_kink", "huber", "quadratic"],
)
def test_separable_sgd_follows_its_twin(objective, value, oracle, radius):
    found = simkit.sgd(simkit.power_steps(STEP, 0.5), "step").run(objective, 20, simkit.Stream(3), 73)
    x, steps = np.tile(objective.start, (73, 1)), STEP / np.arange(1, 21) ** 0.5
    visited = []
    uniforms = simkit.Stream(3).random((2, objective.d, 20, 64)).transpose(2, 0, 3, 1).reshape(20, 128, -1)
    for step, u in zip(steps, uniforms[:, :73], strict=True):
        visited.append(x)
        x = (x - step * oracle(x, u)).clip(-radius, radius)
    weights, visited = steps / steps.sum(), np.array(visited)
    np.testing.assert_allclose(found["gap"], value(x).sum(axis=-1), atol=1e-13)
    np.testing.assert_allclose(found["mean_gap"], weights @ value(visited).sum(axis=-1), atol=1e-13)
    np.testing.assert_allclose(found["average_gap"], value(np.tensordot(weights, visited, 1)).sum(axis=-1), atol=1e-13)


class Unsolved(FiniteSum):
    def _solve(self, start):
        return start + 1, self.slopes(start + 1), 0.0


@pytest.mark.parametrize(
    ("loss", "slope"),
    [
        (simkit.squared_hinge_loss(), lambda u, y: -2 * y * np.maximum(1 - y * u, 0)),
        (simkit.exponential_loss(), lambda u, y: -y * np.exp(-y * u)),
        (simkit.absolute_loss(), lambda u, y: np.sign(u - y)),
    ],
)
def test_every_loss_is_stepped_with_its_own_slope(loss, slope):
    objective, x = Unsolved(simkit.examples([[0.7, -0.2]], [-1]), loss, 0.0, 0.5), np.full(2, 0.5)
    for _ in range(3):
        x = x - 0.1 * slope(x @ [0.7, -0.2], -1) * np.array([0.7, -0.2])
    np.testing.assert_allclose(simkit.sgd(simkit.constant_steps(0.1)).iterates(objective, 3, simkit.Stream())[0, 0], x)


def test_a_subclass_is_stepped_with_its_own_oracle():
    class Still(type(simkit.least_squares(simkit.cosine_data()))):
        def sample_gradient(self, stream, x):
            return np.zeros_like(x)

    objective = Still(simkit.cosine_data(), start=2.0)
    assert (simkit.sgd(simkit.constant_steps(0.1)).iterates(objective, 5, simkit.Stream()) == 2).all()
    with pytest.raises(simkit.InputError, match="needs a data set"):
        simkit.saga().run(objective, 5, simkit.Stream())
