"""The empirical Bernstein bound: an interval for a mean that uses the sample's own variance V.

Its first term is the central limit theorem's with a larger constant, so it is nearest to tight for large n. The second
guards against a sample whose variance is small by luck, as when a rare event has not yet been seen.
"""

from typing import Any

import numpy as np

from simkit.claims import Count, Coverage, Quantities, Theorem, Vector
from simkit.models.laws import Law
from simkit.models.one_pass import one_pass
from simkit.models.sample_variance import enumerate_deviations_and_variances, sample_deviations_and_variances
from simkit.models.stream import Stream


def simulate(stream: Stream, replicates: int, law: Law, n: Count) -> Quantities:
    deviation, variance = sample_deviations_and_variances(law, stream, replicates, n)
    return {"shortfall": -deviation, "variance": variance}


@one_pass("each")
def root_plus(variance: Vector, factor: float, floor: float) -> Vector:
    return np.sqrt(factor * variance) + floor


def radius(law: Law, n: int, delta: float, variance: Any) -> Any:
    level = np.log(2 / delta)
    return root_plus(variance, 2 * level / n, 7 * law.width * level / (3 * (n - 1)))


def exact(law: Law, n: int, delta: float) -> float | None:
    if (outcomes := enumerate_deviations_and_variances(law, n)) is None:
        return None
    deviation, variance, probability = outcomes
    return float(probability @ (-deviation > radius(law, n, delta, variance)))


theorem = Theorem(
    title="The empirical Bernstein bound",
    simulate=simulate,
    symbols={"shortfall": r"\mathbb{E} Z - \bar Z", "variance": "V"},
    claims={
        "empirical-bernstein": Coverage(
            "shortfall",
            radius=radius,
            exact=exact,
            range=lambda law: (law.mean - law.high, law.mean - law.low),
            scale=lambda law: law.magnitude,
            assumes={
                "the law is bounded": lambda law: law.width < np.inf,
                "n ≥ 2": lambda n: n >= 2,
                "0 < δ < 1": lambda delta: 0 < delta < 1,
            },
            statement=r"P\left(\mathbb{E} Z - \bar Z > \sqrt{\frac{2V \log(2/\delta)}{n}} "
            r"+ \frac{7 (b-a) \log(2/\delta)}{3(n-1)}\right) \leq \delta",
            source="Maurer and Pontil (2009), Theorem 4",
        ),
    },
)
