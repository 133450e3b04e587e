"""Without noise, a threshold is learnt at the rate 1/n, much faster than the 1/√n of the general bounds.

The minimiser puts its threshold at the smallest positive example, or at 1 if there is none, so its error is one gap
between uniform points.
"""

from simkit import Count, Mean, Quantities, Quantity, Rate, Stream, Theorem
from simkit.models.classes import (
    NoisyThresholds,
)


def simulate(stream: Stream, replicates: int, hypotheses: NoisyThresholds, n: Count) -> Quantities:
    return {"estimation_error": hypotheses.sample(stream, replicates, n).erm().estimation_error}


def mean_error(hypotheses: NoisyThresholds, n: int) -> float:
    return (1 - hypotheses.truth ** (n + 1)) / (n + 1)


def late(hypotheses: NoisyThresholds) -> tuple[float, float]:
    """The error is flat until a sample is likely to hold a positive example."""
    return max(16, 4 / max(1 - hypotheses.truth, 1e-16)), float("inf")


theorem = Theorem(
    title="Learning a threshold without noise",
    simulate=simulate,
    source="Elementary",
    assumes={"the labels have no noise": "hypotheses.noise == 0"},
    quantities={"estimation_error": Quantity(lambda hypotheses: (0, 1 - hypotheses.truth), 1, r"R(\hat f)")},
    symbols={"truth": "t_*"},
    claims={
        "threshold-erm-rate": Mean(
            "estimation_error", equals=mean_error, statement=r"\mathbb{E} R(\hat f) = (1 - t_*^{n+1})/(n + 1)"
        ),
        "threshold-erm-rate.slope": Rate(
            "estimation_error", over="n", order=lambda n: 1 / n, window=late, statement=r"\mathbb{E} R(\hat f) = O(1/n)"
        ),
    },
)
