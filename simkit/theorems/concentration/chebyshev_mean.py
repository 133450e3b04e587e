"""Chebyshev's inequality for a sample mean, whose variance is that of one draw divided by n.

It needs only a finite variance, and pays with a sample size that grows like 1/δ. That price is real: when the draws
are rare spikes, one spike is enough to spoil the mean, and the bound is all but attained.
"""

import numpy as np

from simkit import Count, Coverage, Inequality, Law, Quantities, Quantity, Stream, Tail, Theorem


def simulate(stream: Stream, replicates: int, law: Law, n: Count) -> Quantities:
    return {"distance": abs(law.sample_deviations(stream, replicates, n))}


def radius(law: Law, n: int, delta: float) -> float:
    return float(np.sqrt(law.variance / (n * delta)))


theorem = Theorem(
    title="Chebyshev's inequality for a mean",
    simulate=simulate,
    quantities={"distance": Quantity(scale=lambda law: law.magnitude, tex=r"|\bar Z - \mathbb{E} Z|")},
    symbols={"law": "Z", "law.sd": r"\sigma"},
    assumes="0 < law.variance < inf",
    source="Elementary",
    claims={
        "chebyshev-mean.tail": Tail(
            "distance",
            at_least="t",
            bound=lambda law, n, t: law.variance / (n * t**2),
            mean_of=("law", "n"),
            two_sided=True,
            exact=lambda law, n, t: law.two_sided_mean_tail(n, t),
            assumes="t > 0",
            statement=r"P(|\bar Z - \mathbb{E} Z| \geq t) \leq \mathrm{Var}(Z) / (n t^2)",
        ),
        "chebyshev-mean.interval": Coverage(
            "distance",
            radius=radius,
            exact=lambda law, n, delta: law.two_sided_mean_tail(n, radius(law, n, delta), strict=True),
            assumes="0 < delta < 1",
            statement=r"P\left(|\bar Z - \mathbb{E} Z| > \sqrt{\mathrm{Var}(Z) / (n \delta)}\right) \leq \delta",
        ),
        "variance-of-mean": Inequality(
            "E(distance**2) == law.sd**2 / n", range=lambda law: (0, law.width**2), scale=lambda law: law.magnitude**2
        ),
    },
)
