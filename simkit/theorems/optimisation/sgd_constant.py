"""SGD with the constant step D/(B√t) has a mean gap of at most DB/√t.

A step projects x_(s-1) - γg onto a set of diameter W, where g is an unbiased gradient no longer than B, and
D = |x_0 - x*|. Take the data set as the population, and each row drawn is a fresh example: so one pass over t examples
has an excess risk of at most GRD/√t, for a G-Lipschitz loss and rows no longer than R.

On an absolute value whose oracle answers ±B, the mean gap all but attains the bound. The radius that holds with high
probability adds Azuma's inequality to it, and is loose, because it takes every iterate to be W from the minimiser. It
is passed only where δ is near 1, and then less than half of the time, so the spec also sets it beside the quantile.
"""

import math

from simkit import (
    Count,
    Coverage,
    Mean,
    Quantities,
    Rate,
    Stream,
    Theorem,
    Vector,
    horizon_steps,
    sgd,
)
from simkit.models.methods import errors
from simkit.models.objectives import LIPSCHITZ, Objective

METHOD = sgd(horizon_steps())
BOUNDED = {"the constraint set is bounded": "objective.diameter < inf", "0 < δ < 1": "0 < delta < 1"}
GAP, MEAN_GAP = r"\mathbb{E} F(\bar x_t) - F^*", r"\frac{1}{t} \sum_{s < t} F(x_s) - F^*"
RADIUS = r"(DB + BW \sqrt{2 \log(1 / \delta)}) / \sqrt{t}"
AZUMA = "After Cesa-Bianchi, Conconi and Gentile (2004)"


def simulate(stream: Stream, replicates: int, objective: Objective, t: Vector) -> Quantities:
    for_tails = ["mean_gap"] if objective.diameter < math.inf else []
    return METHOD.run(objective, t, stream, replicates, only=["average_gap", "estimated_mean_gap", *for_tails])


def bound(objective: Objective, t: Count) -> float:
    return objective.D * objective.B / math.sqrt(t)


def radius(objective: Objective, t: Count, delta: float) -> float:
    return bound(objective, t) + objective.B * objective.diameter * math.sqrt(2 * math.log(1 / delta) / t)


RANGE = METHOD.range_under(bound)


theorem = Theorem(
    title="SGD with a constant step",
    simulate=simulate,
    along="t",
    quantities=errors(mean_gap=RANGE, estimated_mean_gap=RANGE, average_gap=RANGE),
    symbols={"mean_gap": MEAN_GAP, "estimated_mean_gap": MEAN_GAP},
    assumes=LIPSCHITZ,
    source="Shalev-Shwartz and Ben-David (2014), Theorem 14.8",
    claims={
        "sgd-constant": Mean(
            "estimated_mean_gap", bound=bound, statement=rf"\mathbb{{E}} {MEAN_GAP} \leq DB / \sqrt{{t}}"
        ),
        "sgd-constant.rate": Rate(
            "average_gap", over="t", order=bound, window=(30, math.inf), statement=GAP + r" = O(1 / \sqrt{t})"
        ),
        "sgd-single-pass": Mean("average_gap", bound=bound, statement=GAP + r" \leq GRD / \sqrt{t}"),
        "sgd-high-probability": Coverage(
            "mean_gap", radius=radius, assumes=BOUNDED, statement=rf"P({MEAN_GAP} > {RADIUS}) \leq \delta", source=AZUMA
        ),
    },
)
