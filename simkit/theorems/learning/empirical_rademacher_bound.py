"""A bound on every risk at once that can be computed from the sample alone.

It uses the empirical Rademacher complexity, which averages over the signs with the data held fixed. All subsets of far
more points than there are examples show that its factor 2 cannot be lowered.

The level is loose on every instance here, because the proof pays for two deviations at once, each at its worst. One
coin, which has no complexity to estimate, comes nearest, and fails about once in 2,000 samples with δ near 1.
"""

import numpy as np

from simkit import Count, Coverage, Inequality, Quantities, Quantity, Stream, Theorem
from simkit.models.classes import (
    CONFIDENCE,
    OPTIMISM,
    RADEMACHER,
    FunctionClass,
    empirical_complexity,
    gaps,
    magnitude,
    middle,
)

RAD = r"\widehat{\mathrm{Rad}}(H)"


def simulate(stream: Stream, replicates: int, hypotheses: FunctionClass, n: Count) -> Quantities:
    samples = hypotheses.sample(stream, replicates, n)
    # One hypothesis has no complexity, and a bracket about zero would hide its failures.
    empirical = np.zeros(replicates) if hypotheses.size == 1 else empirical_complexity(hypotheses, samples, stream)
    return {
        "optimism": samples.deviations().optimism,
        "empirical": empirical,
        "middle": middle(empirical),
        "rademacher": hypotheses.sample(stream, replicates, n).rademacher(stream),
    }


def radius(hypotheses: FunctionClass, n: int, delta: float, empirical: np.ndarray) -> np.ndarray:
    return np.asarray(2 * empirical + 3 * hypotheses.width * np.sqrt(np.log(2 / delta) / (2 * n)))


theorem = Theorem(
    title="The empirical Rademacher bound",
    simulate=simulate,
    source="Mohri, Rostamizadeh and Talwalkar (2018), Theorem 3.3",
    quantities={"optimism": OPTIMISM, "middle": Quantity(gaps, magnitude, RAD), "rademacher": RADEMACHER},
    claims={
        "empirical-rademacher-bound": Coverage(
            "optimism",
            radius=radius,
            assumes=CONFIDENCE,
            statement=rf"P\left({OPTIMISM.tex} > 2 \, {RAD} + 3L \sqrt{{\log(2/\delta)/(2n)}}\right) \leq \delta",
        ),
        "empirical-rademacher-bound.mean": Inequality(
            "E(middle) == E(rademacher)", exact=lambda hypotheses, n: hypotheses.complexity(n), source="Elementary"
        ),
    },
)
