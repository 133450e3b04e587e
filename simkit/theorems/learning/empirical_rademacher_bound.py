"""A bound on every risk at once that can be computed from the sample alone.

It uses the empirical Rademacher complexity, which averages over the signs with the data held fixed. All subsets of far
more points than there are examples show that its factor 2 cannot be lowered. No instance here is tight for the 3.
"""

import numpy as np

from simkit.claims import Count, Coverage, Mean, Quantities, Theorem
from simkit.models.classes.brackets import empirical_complexity
from simkit.models.classes.conditions import CONFIDENCE, gaps, magnitude, signed_means
from simkit.models.classes.function_class import FunctionClass, batch, middle
from simkit.models.stream import Stream


def simulate(stream: Stream, replicates: int, hypotheses: FunctionClass, n: Count) -> Quantities:
    samples = hypotheses.sample(stream, replicates, n)
    empirical = empirical_complexity(hypotheses, samples, stream)
    return {
        "optimism": samples.deviations().optimism,
        "empirical": empirical,
        "middle": middle(empirical),
        "rademacher": hypotheses.sample(stream, replicates, n).rademacher(stream),
    }


theorem = Theorem(
    title="The empirical Rademacher bound",
    simulate=simulate,
    batch=batch,
    symbols={"optimism": r"\sup (R - \hat R)", "middle": r"\widehat{\mathrm{Rad}}(H)"},
    claims={
        "empirical-rademacher-bound": Coverage(
            "optimism",
            radius=lambda hypotheses, n, delta, empirical: (
                2 * empirical + 3 * hypotheses.width * np.sqrt(np.log(2 / delta) / (2 * n))
            ),
            scale=magnitude,
            assumes=CONFIDENCE,
            statement=r"P\left(\sup (R - \hat R) > 2 \, \widehat{\mathrm{Rad}}(H) "
            r"+ 3L \sqrt{\log(2/\delta)/(2n)}\right) \leq \delta",
        ),
        "empirical-rademacher-bound.mean": Mean(
            "middle",
            equals="rademacher",
            exact=lambda hypotheses, n: hypotheses.complexity(n),
            range=gaps,
            bound_range=lambda hypotheses: signed_means(hypotheses, 1),
            scale=magnitude,
            statement=r"\mathbb{E} \, \widehat{\mathrm{Rad}}(H) = \mathrm{Rad}(H)",
        ),
    },
)
