"""Readings against plain numpy, in one pass and in any split."""

import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from simkit.judge.counts import Events, Exceedances, Scale, ZeroEvents
from simkit.judge.extremes import Extremes
from simkit.judge.gauges import Batch, RandomSide
from simkit.judge.moments import Average, Covariance, Weights
from simkit.kernels import tallies

SIDE = RandomSide("side", ("b",), lambda quantities: quantities["b"] / 2)
GUESSED = Scale(1.0, False)
RANDOM = np.random.default_rng(0)
A, B, PATHS = RANDOM.integers(-5, 6, 300) / 2, RANDOM.normal(size=300), RANDOM.normal(size=(3, 300))


def batch(start, stop):
    values = {"a": A[start:stop], "b": B[start:stop], "sum": B[start:stop], "paths": PATHS[:, start:stop].copy()}
    return Batch(start, {name: (array, array) for name, array in values.items()})


def events(thresholds, sign=1, strict=False):
    return [Events("a", None, sign, strict, GUESSED, None, False, float(t)) for t in thresholds]


def read(family, cuts=()):
    meter, edges = family[0].meter(family), [0, *sorted(cuts), 300]
    total = meter.measure(batch(0, edges[1]))
    for start, stop in itertools.pairwise(edges[1:]):
        total = meter.merge(total, start, meter.measure(batch(start, stop)), stop - start)
    assert meter.join(meter.split(total)) == total
    readings = dict(zip(meter.gauges, meter.split(total), strict=True))
    return np.array([readings[gauge] for gauge in family])


FAMILIES = [
    events([0, 1.5, -1]),
    [Exceedances("a", None, SIDE, GUESSED)],
    [Average("a", None, SIDE)],
    [Average("paths", 1, None)],
    [Extremes("a", None, SIDE, None, 1, None)],
    [Covariance("paths", None, None)],
    [Weights(2.0, 0.5), Weights(2.0, 1.0)],
    [ZeroEvents("a", None, None, 1, True, GUESSED)],
]


@given(st.sampled_from(FAMILIES), st.sets(st.integers(1, 299), max_size=8))
def test_merging_any_split_equals_one_pass(family, cuts):
    np.testing.assert_allclose(read(family, cuts), read(family), rtol=1e-11, atol=1e-12)


@pytest.mark.parametrize("count", [13, 601])
@pytest.mark.parametrize(
    ("sign", "strict", "test"),
    [(1, False, np.greater_equal), (1, True, np.greater), (-1, False, np.less_equal), (-1, True, np.less)],
)
def test_counts_are_numpys(count, sign, strict, test):
    thresholds = np.linspace(-3, 3, count).round(9)
    readings = read(events(thresholds, sign, strict))
    assert readings[:, 3].tolist() == test(A, thresholds[:, None]).sum(axis=1).tolist()
    assert readings[0, :2].tolist() == [A.min(), A.max()]


def test_the_other_readings_are_numpys():
    gap, weights = A - B / 2, np.exp(-2 * (B - 0.5)) * (B >= 0.5)
    assert read(FAMILIES[1])[0, 3] == (gap > 0).sum()
    assert read(FAMILIES[2])[0, [6, 8, 9]] == pytest.approx([B.mean() / 2, gap.mean(), 300 * gap.var()])
    assert read(FAMILIES[4])[0, 3:6].tolist() == [gap.max(), A[gap.argmax()], B[gap.argmax()] / 2]
    assert read(FAMILIES[5])[0, 3:] == pytest.approx(299 * np.cov(PATHS).ravel())
    assert read(FAMILIES[6])[0] == pytest.approx([weights.mean(), 300 * weights.var()])


@pytest.mark.parametrize("offset", [0, 1e9])
@pytest.mark.parametrize("lead", [0, 1e6])
def test_moments_in_one_pass_keep_their_digits(offset, lead):
    """Whether the mean is far from 0, or far from that of the first values."""
    values, sides = np.random.default_rng(1).normal(offset, 1, (2, 2**18))
    values[:300] += lead
    of_sides, differences = sides.astype(np.longdouble), values.astype(np.longdouble) - sides
    expected = [each for part in (of_sides, differences) for each in (part.mean(), part.var() * part.size)]
    found = tallies.moments(values, sides)
    assert found[:4] == (values.min(), values.max(), sides.min(), sides.max())
    assert found[4:] == pytest.approx(expected, rel=1e-10, abs=1e-12)


@pytest.mark.parametrize("strict", [False, True])
@pytest.mark.parametrize("count", [1, 5, 200])
def test_counts_and_extent_of_a_long_batch_with_exact_ties(count, strict):
    """A declared scale of 0 leaves a threshold of 0 no slack."""
    values, thresholds = np.random.default_rng(2).integers(-3, 4, 10_000) / 2, np.arange(count) / 2
    values[5], values[2100] = 70.0, -70.0
    found = tallies.count_events(values, 1.0, strict, thresholds, 0.0, True)
    passes = values[:, None] > thresholds if strict else values[:, None] >= thresholds
    assert found.tolist() == [-70, 70, *passes.sum(axis=0)]
