"""Empirical risk minimisation over a Euclidean ball of radius D has a mean estimation error of at most 4GBD/√n.

Half of that is enough, and neither depends on the dimension. Adding the cost of the constraint bounds the excess over
the best linear predictor θ*, which is attained as n grows by the absolute loss on one example. The minimiser is
computed with a certified gap, and B² = E‖φ‖₂². The rate 1/√n is a worst case: on one problem the error falls faster.

So the constant 4 is loose by at least 2. Whether 2 is needed is not known here: a rare example that the sample may miss
reaches 0.8, and `memorising-predictors` nearly 1.
"""

from simkit import Count, Mean, Quantities, Quantity, Stream, Theorem
from simkit.models.classes import (
    EUCLIDEAN,
    LIPSCHITZ,
    NormBall,
    increasing,
)

ERROR = r"R(\hat\theta) - \inf_{\|\theta\|_2 \leq D} R"
MEAN = r"\mathbb{E} " + ERROR


def simulate(stream: Stream, replicates: int, hypotheses: NormBall, n: Count) -> Quantities:
    estimation = hypotheses.sample(stream, replicates, n).erm().estimation_error
    cost = hypotheses.best_risk - hypotheses.risk(hypotheses.unconstrained)
    return {"estimation": estimation, "excess": increasing(lambda error: error + cost, estimation)}


def bound(hypotheses: NormBall, n: int) -> float:
    return 4 * hypotheses.complexity_bound(n)


def halved(hypotheses: NormBall, n: int) -> float:
    return 2 * hypotheses.complexity_bound(n)


def generalization_bound(hypotheses: NormBall, n: int) -> float:
    return hypotheses.lipschitz * hypotheses.rms_norm * hypotheses.shortfall + bound(hypotheses, n)


def excesses(hypotheses: NormBall) -> tuple[float, float]:
    overall = float(hypotheses.risk(hypotheses.unconstrained))
    return hypotheses.best.values.low - overall, hypotheses.high - overall + hypotheses.width * 1e-6


theorem = Theorem(
    title="Empirical risk minimisation with linear predictors",
    simulate=simulate,
    source="Bach (2024); Shalev-Shwartz and Ben-David (2014), Theorem 26.3 with Lemmas 26.9 and 26.10",
    assumes=EUCLIDEAN,
    symbols={"radius": "D"},
    quantities={
        "estimation": Quantity(range=lambda hypotheses: (0, 2 * hypotheses.swing), tex=ERROR),
        "excess": Quantity(range=excesses, tex=r"R(\hat\theta) - R(\theta_*)"),
    },
    claims={
        "linear-estimation-error": Mean("estimation", bound=bound, statement=MEAN + r" \leq 4GBD/\sqrt{n}"),
        "linear-estimation-error.halved": Mean("estimation", bound=halved, statement=MEAN + r" \leq 2GBD/\sqrt{n}"),
        "linear-generalization": Mean(
            "excess",
            bound=generalization_bound,
            assumes=LIPSCHITZ,
            statement=r"\mathbb{E} R(\hat\theta) - R(\theta_*) \leq GB (\|\theta_*\|_2 - D)_+ + 4GBD/\sqrt{n}",
        ),
    },
)
