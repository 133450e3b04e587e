"""Freedman's inequality: Bennett's and Bernstein's bounds hold for a martingale, until its variance passes v.

M_k is a martingale whose steps are at most 1, and V_k the sum of their conditional variances. The event is that
M_k ≥ t and V_k ≤ v for some k, so that M_*, the greatest M_k with V_k ≤ v, is at least t.

Here each of n rounds pays a coin less its bias. The bias is `p` while M is positive and `p_behind` otherwise, so V_k is
random. Rare coins make M a compensated Poisson process, for which Bennett's exponent is right. Like any Chernoff bound
it is then too large by a factor that grows as t/sqrt(v) does, and it is near the truth only for small t.
"""

import numpy as np

from simkit import Count, Positive, Probability, Quantities, Quantity, Stream, Theorem


def simulate(
    stream: Stream, replicates: int, n: Count, v: Positive, p: Probability, p_behind: Probability
) -> Quantities:
    martingale, variance, peak = np.zeros((3, replicates))
    for draws in stream.random((n, replicates)):
        bias = np.where(martingale > 1e-9, p, p_behind)  # a sum that should be 0 may be rounded up
        martingale += (draws < bias) - bias
        variance += bias * (1 - bias)
        peak = np.maximum(peak, martingale * (variance <= v))
    return {"peak": peak}


theorem = Theorem(
    title="Freedman's inequality",
    simulate=simulate,
    quantities={"peak": Quantity(range=lambda n: (0, n), scale="n", tex=r"M_*")},
    assumes=["t > 0"],
    source="Freedman (1975), On tail probabilities for martingales, Theorem 1.6",
    symbols={"p_behind": r"p_{\mathrm{behind}}"},
    claims={
        "freedman": "P(peak >= t) <= exp(-t**2 / (2 * (v + t / 3)))",
        "freedman-bennett": "P(peak >= t) <= (v / (v + t))**(v + t) * exp(t)",
    },
)
