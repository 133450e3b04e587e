"""Lemmas as users write them, each of which could mislead a careless judge."""

import numpy as np
import pytest

import simkit
from simkit import Always, Bracket, InputError
from tests.helpers import check, verdicts


def uniform(stream, replicates):
    return {"x": stream.random(replicates)}


@pytest.mark.parametrize("claim", ["E(x) <= -10", "E(x) == 3", "E(x) >= 0.6"])
def test_a_wide_range_does_not_make_a_false_claim_tight(claim):
    assert verdicts(uniform, claim, quantities={"x": (-1e6, 1e6)}) == {"inconclusive"}


def test_a_listed_chance_near_one_is_judged_by_its_complement():
    def simulate(stream, replicates, law):
        return {"x": law.sample(stream, replicates)}

    assert verdicts(simulate, "P(x == 0) >= 1 - 1e-9", grid={"law": "bernoulli(5e-9)"}) == {"violated"}


def test_a_right_side_that_turns_inside_a_bracket_is_refused_unless_it_is_a_line():
    def simulate(stream, replicates):
        return {"q": 0.5 + stream.random(replicates) / 9, "b": Bracket(-np.ones(replicates), np.ones(replicates))}

    with pytest.raises(InputError, match="not monotone"):
        check(simulate, Always("q", lower_bound=lambda b: b**2))
    assert verdicts(simulate, "q >= b**2") == {"inconclusive"}


def test_threads_take_turns_with_a_scratch_array():
    scratch = np.zeros((2**18, 8))

    def simulate(stream, replicates):
        scratch[:replicates] = stream.random((replicates, 8))
        return {"most": np.sort(scratch[:replicates])[:, -1], "first": scratch[:replicates, 0]}

    assert verdicts(simulate, "first <= most", workers=4, replicates=10**6) == {"plausible"}


def test_a_weak_shared_draw_is_kept_to_small_batches():
    sizes = []

    def simulate(stream, replicates):
        sizes.append(replicates)
        return {"z": stream.standard_normal(replicates) + 0.02 * stream.standard_normal()}

    assert verdicts(simulate, "P(z > 0) == 0.5") == {"tight"}
    assert max(sizes) == 64


@pytest.mark.parametrize(("ends", "guarantee"), [((0, 1), "finite-sample"), ((0, np.inf), "asymptotic")])
def test_a_best_constant_says_what_it_rests_on(ends, guarantee):
    result = check(uniform, "E(x) <= C", quantities={"x": ends}, best={"C": [0.1, 0.9]})
    assert result.best.guarantee.item() == guarantee
    assert ("(asymptotic)" in repr(result)) == (guarantee == "asymptotic")


def test_a_search_that_finds_nothing_keeps_the_last_counterexample(write):
    write("lemma.py", "from simkit import *\ntheorem = Theorem(simulate=lambda a: {'x': a}, claims={'c': 'x <= 3'})")
    for high in (4.0, 2.0):
        simkit.falsify(write("s.toml", f'theorem = "lemma.py"\nsearch.a = [0.0, {high}]'))
    assert simkit.run("results/s/earlier-counterexample.toml", plot=False).estimates.verdict.item() == "violated"


def test_a_dear_result_that_no_claim_reads_is_never_worked_out():
    def simulate(stream, replicates):
        record = simkit.sgd(simkit.constant_steps(0.1)).run(objective, 20, stream, replicates)
        records.append(record)
        return record

    records, objective = [], simkit.logistic_regression(simkit.cosine_data(), ridge=0.1)
    assert verdicts(simulate, "gap >= 0", replicates=200, workers=1) == {"plausible"}
    assert "mean_gap" in records[-1].deferred
