"""The GPU's kernels, against numpy, scipy and the CPU's."""

import numpy as np
import pytest
from scipy import special, stats

import simkit as sk
from simkit.inference.accumulators import Batch, Derived
from simkit.inference.counts import Events, Signs
from simkit.inference.extremes import Extremes
from simkit.inference.moments import Average, Covariance, Weights
from simkit.kernels.sampling import generator
from simkit.models.classes.matrices import Matrix, largest_mask_sums

SIZE = 2**20


def split_mix(key, index):
    bits = (int(key) + (index + 1) * 0x9E3779B97F4A7C15) % 2**64
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        bits = (bits ^ bits >> shift) * factor % 2**64
    return bits ^ bits >> 31


def words_of_lane(key, index, count):
    """By numpy's own SFC64."""
    reference = np.random.SFC64()
    state = np.array([*(split_mix(part, index) for part in key), 1], np.uint64)
    reference.state = reference.state | {"state": {"state": state}}
    return reference.random_raw(12 + count)[12:]


def test_the_generators_bits_are_the_cpus_and_numpys(cuda):
    key, each, on_cpu = sk.Stream(5).words(3), cuda.streams.EACH, sk.Stream()
    found = cuda.arrays.fetched(cuda.streams.DeviceStream(5).words((each, 64)))
    entropy = np.array([split_mix(part, lane) for part in key for lane in range(64)], np.uint64)
    generator.seed(on_cpu.state, entropy)
    np.testing.assert_array_equal(found, on_cpu.words((each, 64)))
    np.testing.assert_array_equal(found[:, 63], words_of_lane(key, 63, each))


@pytest.mark.parametrize(
    ("draw", "reference"),
    [
        (lambda s: s.uniform(-1, 3, SIZE), stats.uniform(-1, 4)),
        (lambda s: s.normal(1, 2, SIZE), stats.norm(1, 2)),
        (lambda s: s.exponential(3.0, SIZE), stats.expon(0, 3)),
        (lambda s: sk.student_t(2.5).sample(s, SIZE), stats.t(2.5)),
        (lambda s: sk.pareto(3).sample(s, SIZE), stats.lomax(3)),
        (lambda s: sk.exponential(2).sample_sums(s, SIZE, 7), stats.gamma(7, 0, 2)),
        (lambda s: sk.uniform(0, 1).sample_sums(s, SIZE // 64, 11), stats.irwinhall(11)),
        (lambda s: sk.uniform(0, 1).sample_sums(s, 2000, 10_007), stats.norm(10_007 / 2, (10_007 / 12) ** 0.5)),
        (lambda s: 0.5 - sk.uniform(0, 1).sample_tilted_sums(s, SIZE, 1, 3.0), stats.truncexpon(3, 0, 1 / 3)),
        (lambda s: 14.5 - sk.uniform(0, 1).sample_tilted_sums(s, SIZE, 29, 18.0), stats.gamma(29, 0, 1 / 18)),
    ],
)
def test_continuous_laws(cuda, draw, reference):
    assert stats.kstest(cuda.arrays.fetched(draw(cuda.streams.DeviceStream(1))), reference.cdf).pvalue > 1e-6


@pytest.mark.parametrize(
    ("draw", "reference"),
    [
        (lambda s: s.integers(2, 9, SIZE), stats.randint(2, 9)),
        (lambda s: (s.signs(SIZE) + 1) / 2, stats.bernoulli(0.5)),
        (lambda s: sk.bernoulli(0.1).sample(s, SIZE), stats.bernoulli(0.1)),
        (lambda s: sk.bernoulli(0.3).sample_sums(s, SIZE, 6), stats.binom(6, 0.3)),
    ],
)
def test_discrete_laws(cuda, draw, reference):
    values, counts = np.unique(cuda.arrays.fetched(draw(cuda.streams.DeviceStream(1))), return_counts=True)
    assert stats.chisquare(counts, SIZE * reference.pmf(values)).pvalue > 1e-6


def test_gaussians_have_their_far_tail(cuda):
    hits = float((abs(cuda.streams.DeviceStream(2).standard_normal(2**25)) > 4.2).sum())
    assert stats.binomtest(int(hits), 2**25, 2 * stats.norm.sf(4.2)).pvalue > 1e-6


@pytest.mark.parametrize(
    ("n", "m", "draws"), [(1, 1, 1), (65, 9, 70), (256, 32, 64), (1000, 1001, 333), (3000, 33, 129)]
)
def test_suprema_over_two_values_are_the_cpus_on_the_same_signs(cuda, n, m, draws):
    masks = Matrix(np.random.default_rng(n).random((n, m)) < 0.3)._masks
    signs = cuda.streams.DeviceStream(3).words((-(-n // 64), draws))
    found = cuda.arrays.fetched(largest_mask_sums(masks, signs))
    np.testing.assert_array_equal(found, largest_mask_sums(masks, cuda.arrays.fetched(signs)))


@pytest.mark.parametrize("order", [1, 2, np.inf, "largest"])
def test_real_suprema_are_numpys_on_the_same_signs(cuda, order):
    matrix, stream = Matrix(np.random.default_rng(0).normal(size=(70, 11))), cuda.streams.DeviceStream(3)
    words = cuda.arrays.fetched(stream.replica().words((2, 50)))
    signs = 2.0 * np.unpackbits(words.T.copy().view(np.uint8), axis=1, count=70, bitorder="little") - 1
    if order == "largest":
        found, expected = matrix.largest_sums(stream, 50), (signs @ (matrix.values - matrix.centres[:, None])).max(1)
    else:
        found, expected = matrix.sum_norms(stream, 50, order), np.linalg.norm(signs @ matrix.values, order, 1)
    np.testing.assert_allclose(cuda.arrays.fetched(found), expected, rtol=1e-10)


@pytest.mark.parametrize("d", [2, 19, 301])
def test_sgd_takes_the_steps_of_a_plain_loop(cuda, d):
    f, t = sk.logistic_regression(sk.cosine_data(400, d), ridge=0.1, start=0.2), 30
    names = ["gap", "average_gap", "squared_distance", "estimated_mean_gap"]
    found = sk.sgd(sk.power_steps(0.5, 0.5)).run(f, t, cuda.streams.DeviceStream(4), 130, only=names)
    for run in (0, 129):
        x, points, heights = f.start, [], []
        for s, word in enumerate(words_of_lane(sk.Stream(4).words(3), run, t).tolist(), 1):
            row = f.risk.signed[word * f.n >> 64]
            margin, best = row @ x, row @ f.minimiser
            height = np.logaddexp(0, -margin) - np.logaddexp(0, -best) + special.expit(-best) * (margin - best)
            heights.append(height + 0.05 * np.sum((x - f.minimiser) ** 2))
            points.append(x)
            x = x - 0.5 / s**0.5 * (0.1 * x - special.expit(-margin) * row)
        expected = f.gap(x), f.gap(np.mean(points, 0)), np.sum((x - f.minimiser) ** 2), np.mean(heights)
        np.testing.assert_allclose([float(found[name][run]) for name in names], expected, rtol=1e-8)


SIDE = Derived("y", ("y",), lambda ends: ends["y"])


def numbers_in(tally):
    return np.concatenate(list(map(numbers_in, tally))) if isinstance(tally, tuple) else np.ravel(tally)


@pytest.mark.parametrize("size", [100, 70_001])
@pytest.mark.parametrize(
    "family",
    [
        [Events("x", sign=1, threshold=t, scale=1.0) for t in (-0.5, 0.1, 0.3, 9.0)],
        [Events("x", sign=-1, threshold=0.2, centre=(-0.1, 0.1), absolute=True)],
        [Signs("x", sign=-1)],
        [Average("y", open_ends=(True, True))],
        [Average("x", side=SIDE, open_ends=(False, True))],
        [Extremes("x", bound=1.0, direction=1)],
        [Extremes("x", side=SIDE, bound=None, direction=-1)],
        [Weights("y", tilt=2.0, threshold=t) for t in (0.0, 1.0)],
        [Covariance("path")],
    ],
)
def test_tallies_are_the_cpus_on_the_same_values(cuda, family, size):
    x, y = np.random.default_rng(1).normal(size=(2, size))
    values, reducer = {"x": x.round(1), "y": y, "path": np.array([x, x + y])}, family[0].reducer(family)
    there = cuda.arrays.wrapped(cuda.arrays.raw(values))
    found, expected = (reducer.reduce(Batch(0, {k: (v, v) for k, v in each.items()})) for each in (there, values))
    np.testing.assert_allclose(numbers_in(cuda.arrays.fetched(found)), numbers_in(expected), rtol=1e-10, atol=1e-12)
