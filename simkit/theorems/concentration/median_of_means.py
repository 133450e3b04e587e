"""The median of k means of m draws each: an exponential tail from nothing but a finite variance σ².

Each block misses by more than 2σ/√m with probability at most 1/4, and the median misses only if half of them do. The
bound is known to be loose: for one block it is 0.88 where the worst case is 1/4, and for many a coin with heads just
under one time in five comes nearest to it. The mean of all the draws is sure only of Chebyshev's 1/(4k), and rare
spikes or a heavy tail keep it far above the median's bound.
"""

from typing import Annotated

import numpy as np

from simkit import Count, Inequality, Law, Must, Quantities, Quantity, Stream, Theorem
from simkit.models.arrays import by_replicate
from simkit.models.concentration import medians
from simkit.models.laws import binomial_tail

Blocks = Annotated[int, Must("between 1 and 1,000,000", lambda k: 1 <= k <= 10**6)]


def simulate(stream: Stream, replicates: int, law: Law, k: Blocks, m: Count) -> Quantities:
    errors = by_replicate(lambda shape: law.sample_deviations(stream, replicates * k, m).reshape(shape), replicates, k)
    return {"mean_error": abs(errors.mean(axis=1)), "median_error": abs(medians(errors))}


def radius(law: Law, m: int) -> float:
    return float(2 * law.sd / np.sqrt(m))


def exact(law: Law, k: int, m: int) -> float | None:
    """With k odd, the median misses on one side if most blocks do."""
    above, below = (law.mean_tail(m, radius(law, m), sign, strict=True) for sign in (1, -1))
    if k % 2 == 0 or above is None or below is None:
        return None
    return float(binomial_tail(k // 2 + 1, k, above) + binomial_tail(k // 2 + 1, k, below))


def exact_for_mean(law: Law, k: int, m: int) -> float | None:
    return law.two_sided_mean_tail(k * m, radius(law, m), strict=True)


theorem = Theorem(
    title="The median of means",
    simulate=simulate,
    quantities={
        "median_error": Quantity(scale=lambda law: law.magnitude, tex=r"|\hat\mu - \mathbb{E} Z|"),
        "mean_error": Quantity(scale=lambda law: law.magnitude, tex=r"|\bar Z - \mathbb{E} Z|"),
    },
    symbols={"law": "Z", "law.sd": r"\sigma"},
    assumes="0 < law.variance < inf",
    source="Nemirovsky and Yudin (1983); Lugosi and Mendelson (2019)",
    claims={
        "median-of-means": Inequality("P(median_error > 2 * law.sd / sqrt(m)) <= exp(-k / 8)", exact=exact),
        "median-of-means.sample-mean": Inequality(
            "P(mean_error > 2 * law.sd / sqrt(m)) <= 1 / (4 * k)", exact=exact_for_mean, source="Elementary"
        ),
    },
)
