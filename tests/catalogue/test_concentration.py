"""The concentration inequalities against outside values, at their cases of equality, and outside their hypotheses."""

import math

import numpy as np
import pytest
from scipy import stats

import simkit
from tests.helpers import ROOT, forecast, references, row_of, run


def each_reference(*claims, quantity=""):
    rows = [row for row in references("learning", *claims) if row.quantity.startswith(quantity)]
    return pytest.mark.parametrize("reference", rows, ids=lambda row: f"{row.claim} {list(row.parameters.values())}")


def assert_finds(row, value):
    assert row.exact == pytest.approx(value, rel=1e-9, abs=0)
    assert row.lower <= value * (1 + 1e-12)
    assert value * (1 - 1e-12) <= row.upper
    assert row.verdict in ("holds", "tight", "inconclusive", "vacuous")


@each_reference("markov")
@pytest.mark.usefixtures("sampled")
def test_markov(reference):
    a, p = reference.parameters["a"], reference.parameters.get("p")
    law = f"discrete([0, {a}], [1 - {p}, {p}])" if p else "exponential(1)"
    row = row_of("markov", "markov", 10**6, law=law, t=a)
    assert_finds(row, reference.value)
    assert (row.bound, row.verdict) == ((pytest.approx(reference.value), "tight") if p else (1 / a, "holds"))


@each_reference("chebyshev")
@pytest.mark.usefixtures("sampled")
def test_chebyshev_is_attained_on_three_points(reference):
    row = row_of("markov", "chebyshev", 10**6, law="discrete([-3, 0, 3], [1/18, 8/9, 1/18])", t=3)
    assert_finds(row, reference.value)
    assert (row.bound, row.verdict) == (pytest.approx(reference.value), "tight")


@each_reference("chebyshev-mean")
def test_chebyshev_for_a_mean_of_rare_spikes(reference):
    n, p, t = reference.parameters.values()
    row = row_of("chebyshev-mean", "chebyshev-mean.tail", law=f"spikes({p})", n=n, t=t)
    assert_finds(row, reference.value)
    assert row.bound == pytest.approx(n * p)


@each_reference("union-bound")
def test_union_bound(reference):
    m, p = reference.parameters.values()
    row = row_of("union-bound", "union-bound", m=m, rho=0, t=stats.norm.isf(p))
    assert_finds(row, reference.value)
    assert row.bound == pytest.approx(m * p)


@each_reference("chernoff")
@pytest.mark.usefixtures("sampled")
def test_chernoff_is_judged_on_plain_draws(reference):
    if reference.instance == "gaussian":
        row, bound = row_of("chernoff", "chernoff", 10**7, law="normal(0, 1)", t=5), math.exp(-12.5)
    else:
        row, bound = row_of("chernoff", "chernoff", 10**7, law="bernoulli(0.3)", n=10, t=0.7), reference.value
    assert_finds(row, reference.value)
    assert (row.bound, row.sampler) == (pytest.approx(bound), "plain")


@each_reference("jensen")
def test_jensen(reference):
    row = row_of("jensen", "jensen", f="exp", s=reference.parameters["sd"])
    assert_finds(row, reference.value)
    assert (row.bound, row.verdict) == (1, "holds")


@each_reference("hoeffding-lemma")
def test_hoeffding_lemma(reference):
    s, p = reference.parameters["s"], reference.parameters.get("p")
    row = row_of("hoeffding-lemma", "hoeffding-lemma", law=f"bernoulli({p})" if p else "uniform(0, 1)", s=s)
    assert_finds(row, math.exp(reference.value))
    assert math.log(row.exact) == pytest.approx(reference.value, rel=1e-9)
    assert math.log(row.bound) == pytest.approx(s**2 / 8)


@pytest.mark.usefixtures("sampled")
def test_a_tilt_that_makes_a_coin_fair_attains_the_largest_variance():
    grid = {"law": "discrete([1, 4], [0.95, 0.05])", "s": math.log(19) / 3}
    for claim in ("tilted-variance.identity", "tilted-variance.bound"):
        row = row_of("hoeffding-lemma", claim, **grid)
        assert (row.bound, row.verdict) == (pytest.approx(9 / 4, rel=1e-8), "tight")


def test_rounding_in_the_curvature_does_not_refute_a_steep_tilt():
    grid = {"law": "bernoulli(0.3)", "s": "linspace(-300, -30, 28)"}
    run({"theorem": "hoeffding-lemma", "claims": ["tilted-variance"], "replicates": 1000, "grid": grid}).check()


@each_reference("bernstein", "bennett", "chernoff-kl")
def test_bounds_that_use_the_variance(reference):
    n, p, k, t = reference.parameters.values()
    row = row_of("bernstein", reference.claim, 10_000, law=f"bernoulli({p})", n=n, t=t)
    assert row.bound == pytest.approx(reference.value, rel=1e-9, abs=0)
    assert_finds(row, stats.binom.sf(k - 1, n, p))
    assert row.verdict == "holds"


def test_bernstein_and_bennett_do_not_depend_on_the_units():
    for claim in ("bernstein", "bennett"):
        unit = row_of("bernstein", claim, 1000, law="bernoulli(0.1)", n=50, t=0.2)
        scaled = row_of("bernstein", claim, 1000, law="discrete([-3, 7], [0.9, 0.1])", n=50, t=2)
        assert scaled.bound == pytest.approx(unit.bound)


@pytest.mark.usefixtures("sampled")
def test_five_bounds_lie_over_one_tail_in_their_known_order():
    rows = run(ROOT / "experiments" / "tail-bounds.toml", quick=True).estimates
    assert (rows.groupby(["law", "t"]).estimate.nunique() == 1).all()
    bounds = rows.pivot(index=["law", "t"], columns="claim", values="bound")
    assert (bounds["chernoff-kl"] <= bounds["hoeffding"]).all()
    assert (bounds["bennett"] <= bounds["bernstein"]).all()
    winners = bounds.drop(columns="normal-approximation").idxmin(axis=1)
    assert set(winners["bernoulli(0.5)"]) == set(winners["bernoulli(0.02)"]) == {"chernoff-kl"}
    assert set(winners["uniform(0, 1)"]) == {"bennett"}
    assert (bounds.loc["bernoulli(0.3)"].drop(columns="normal-approximation").min() < 2 * 0.3).all()


@each_reference("mcdiarmid", quantity="P(")
def test_mcdiarmid_for_empty_bins(reference):
    n, bins, t = reference.parameters.values()
    row = row_of("mcdiarmid", "mcdiarmid.two-sided", f=f"empty_bins({n}, {bins})", t=t)
    assert_finds(row, reference.value)
    assert row.bound == pytest.approx(2 * math.exp(-2 * t**2 / n))


@each_reference("mcdiarmid", quantity="mean")
def test_the_mean_number_of_empty_bins(reference):
    assert simkit.empty_bins(**reference.parameters).mean == pytest.approx(reference.value, rel=1e-13)


@each_reference("mcdiarmid", quantity="variance")
def test_the_squares_of_doobs_increments_add_up_to_the_variance(reference):
    f = simkit.empty_bins(**reference.parameters)
    forecasts = forecast(f, np.arange(f.inputs + 1)[:, None], f.sample_counts(simkit.Stream(1), 10_000))
    squares = (np.diff(forecasts, axis=0) ** 2).sum(axis=0)
    assert abs(squares.mean() - reference.value) < 5 * squares.std() / 100


def test_an_unknown_centre_covers_the_tail_from_the_exact_one():
    row = row_of("mcdiarmid", "mcdiarmid.unknown-centre", f="weighted_coins(100, 0)", t=10)
    assert_finds(row, stats.binom.sf(59, 100, 0.5))
    assert row.guarantee == "finite-sample"


@each_reference("azuma")
def test_azuma(reference):
    row = row_of("azuma", "azuma", **reference.parameters)
    assert_finds(row, reference.value)
    assert row.bound == pytest.approx(math.exp(-(reference.parameters["t"] ** 2) / 200))


def test_empirical_bernstein_against_samples_drawn_by_numpy():
    samples, level = 5 * np.random.default_rng(1).binomial(1, 0.4, (20_000, 400)), math.log(2 / 0.9)
    radii = np.sqrt(2 * samples.var(axis=1, ddof=1) * level / 400) + 7 * 5 * level / (3 * 399)
    row = row_of("empirical-bernstein", "empirical-bernstein", law="discrete([0, 5], [0.6, 0.4])", n=400, delta=0.9)
    assert row.exact == pytest.approx((2 - samples.mean(axis=1) > radii).mean(), abs=0.009)
    assert row.lower <= row.exact <= row.upper


def test_matrix_bernstein_in_one_dimension_is_bernstein():
    matrix = row_of("matrix-bernstein", "matrix-bernstein", matrix="diagonal_matrix(bernoulli(0.1), 1)", n=100, t=10)
    assert_finds(matrix, stats.binom.sf(19, 100, 0.1))
    assert matrix.bound == pytest.approx(row_of("bernstein", "bernstein", law="bernoulli(0.1)", n=100, t=0.1).bound)


@pytest.mark.parametrize("k", [1, 4, 7])
@pytest.mark.usefixtures("sampled")
def test_median_of_means_against_numpys_median(k):
    means = np.random.default_rng(1).binomial(2, 0.07, (200_000, k)) / 2
    missed = (abs(np.median(means, axis=1) - 0.07) > 2 * math.sqrt(0.07 * 0.93 / 2)).mean()
    row = row_of("median-of-means", "median-of-means", law="bernoulli(0.07)", k=k, m=2)
    assert row.estimate == pytest.approx(missed, abs=6 * row.stderr)
    assert (row.bound, row.verdict) == (pytest.approx(math.exp(-k / 8)), "holds")


@pytest.mark.parametrize(
    ("theorem", "claim", "grid"),
    [
        *[("holder", "holder", {"d": d, "p": p, "alignment": 1}) for d in (1, 300) for p in (1, 1.01, 3, "inf")],
        ("holder", "cauchy-schwarz", {"d": 7, "p": 2, "alignment": 1}),
        ("holder", "dual-norm.bound", {"d": 7, "p": 3, "alignment": 1}),
        ("suprema", "sup-subadditive", {"m": 300, "alignment": 1}),
        ("suprema", "sup-difference", {"m": 300, "alignment": 1}),
        ("jensen", "convexity.chord", {"f": "affine", "s": 1e6}),
        ("jensen", "convexity.tangent", {"f": "affine", "s": 1e6}),
        ("doob-decomposition", "doob-decomposition.range", {"f": "weighted_coins(37, 2)", "i": 5}),
        ("doob-decomposition", "doob-decomposition.range", {"f": "empty_bins(37, 20)", "i": 37}),
        ("bernstein", "chernoff-kl", {"law": "bernoulli(0.3)", "n": 500, "t": 0.7}),
    ],
    ids=str,
)
def test_cases_of_equality_hold_with_a_ratio_of_one(theorem, claim, grid):
    row = row_of(theorem, claim, 1000, **grid)
    assert (row.verdict, row.ratio) == ("holds" if row.sampler == "exact" else "plausible", pytest.approx(1))


@pytest.mark.parametrize(
    ("theorem", "claim", "grid"),
    [
        ("markov", "markov", {"law": "normal(1, 1)", "t": 2}),
        ("markov", "chebyshev", {"law": "student_t(2)", "t": 2}),
        ("chebyshev-mean", "variance-of-mean", {"law": "pareto(2)", "n": 3}),
        ("union-bound", "union-bound", {"m": 3, "rho": -0.6, "t": 2}),
        ("chernoff", "chernoff", {"law": "pareto(3)", "t": 2}),
        ("hoeffding-lemma", "hoeffding-lemma", {"law": "normal(0, 1)", "s": 2}),
        ("jensen", "jensen", {"f": "sine", "s": 2}),
        ("jensen", "jensen", {"f": "exp", "s": 1, "law": "pareto(1.5)"}),
        ("jensen", "jensen", {"f": "exp", "s": 2, "law": "exponential(1)"}),
        ("jensen", "jensen", {"f": "square", "s": 1, "law": "student_t(2)"}),
        ("mcdiarmid", "mcdiarmid.one-sided", {"f": "common_subsequence(9)", "t": 2}),
        ("bernstein", "bennett", {"law": "exponential(1)", "n": 3, "t": 2}),
        ("bernstein", "chernoff-kl", {"law": "rademacher()", "n": 3, "t": 0.5}),
        ("azuma", "azuma", {"law": "normal(0, 1)", "n": 3, "t": 2}),
        ("empirical-bernstein", "empirical-bernstein", {"law": "uniform(0, 1)", "n": 1, "delta": 0.1}),
        ("matrix-bernstein", "matrix-bernstein", {"matrix": "diagonal_matrix(normal(0, 1), 2)", "n": 3, "t": 2}),
        ("median-of-means", "median-of-means", {"law": "pareto(1.5)", "k": 3, "m": 2}),
    ],
    ids=str,
)
def test_a_case_outside_the_hypotheses_is_not_judged(theorem, claim, grid):
    with pytest.raises(simkit.InputError, match="breaks an assumption"):
        row_of(theorem, claim, **grid)


def test_a_coin_whose_mean_rounds_to_one_side_keeps_its_probability():
    law = "discrete([64.7, 65.4], [0.9999999999999999, 1e-16])"
    row = row_of("empirical-bernstein", "empirical-bernstein", law=law, n=10, delta=0.1)
    assert row.estimate == 0
    assert row.verdict != "error"
