"""The empirical Bernstein bound: an interval for a mean that uses the sample's own variance V.

Its first term is the central limit theorem's with a larger constant, so it is nearest to tight for large n. The second
guards against a sample whose variance is small by luck, as when a rare event has not yet been seen. The level is
known to be loose: with δ near 1 the interval misses only 12% of the time for large n, and 19% of the time for a coin
whose mean is just above the second term.
"""

from typing import Any

import numpy as np

from simkit import Count, Inequality, Law, Quantities, Quantity, Stream, Theorem
from simkit.models.concentration import enumerate_deviations_and_variances, sample_deviations_and_variances


def simulate(stream: Stream, replicates: int, law: Law, n: Count) -> Quantities:
    deviation, variance = sample_deviations_and_variances(law, stream, replicates, n)
    return {"shortfall": -deviation, "V": variance}


def radius(law: Law, n: int, delta: float, variance: Any) -> Any:
    level = np.log(2 / delta)
    return np.sqrt(2 * level / n * variance) + 7 * law.width * level / (3 * (n - 1))


def exact(law: Law, n: int, delta: float) -> float | None:
    if (outcomes := enumerate_deviations_and_variances(law, n)) is None:
        return None
    deviation, variance, probability = outcomes
    return float(probability @ (-deviation > radius(law, n, delta, variance)))


theorem = Theorem(
    title="The empirical Bernstein bound",
    simulate=simulate,
    quantities={"shortfall": Quantity(scale=lambda law: law.magnitude, tex=r"\mathbb{E} Z - \bar Z")},
    symbols={"law": "Z", "law.width": "(b - a)"},
    assumes=["law.width < inf", "n >= 2", "0 < delta < 1"],
    source="Maurer and Pontil (2009), Theorem 4",
    claims={
        "empirical-bernstein": Inequality(
            "P(shortfall > sqrt(2 * V * log(2 / delta) / n) + 7 * law.width * log(2 / delta) / (3 * (n - 1))) <= delta",
            exact=exact,
            range=lambda law: (law.mean - law.high, law.mean - law.low),
        )
    },
)
