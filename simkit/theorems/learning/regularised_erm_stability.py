"""A penalty (λ/2)‖θ‖² makes empirical risk minimisation stable, which bounds its risk with no supremum at all.

For a convex G-Lipschitz loss and features of norm at most M, the risk exceeds the empirical risk by at most
2G²M²/(λn) on average. Under a heavy penalty the hinge loss on one feature with random labels reaches half of that.
The population is `data`, and each minimiser is within a certified distance of the exact one.

The constant 2 is known to be loose: it lets every replaced example move the minimiser as far as any can, and with one
feature the mean move is at most half of that. The bound on the excess also drops the penalty of the minimiser itself,
and the best instance here reaches an eighth of it.
"""

from simkit import Bracket, Count, Loss, Mean, Positive, Quantities, Quantity, Stream, Theorem
from simkit.models.classes import (
    penalised,
)
from simkit.models.linear import Dataset

EXCESS = r"R(\hat\theta) - \inf [R + \lambda \|\theta\|^2/2]"
GAP = r"R(\hat\theta) - \hat R(\hat\theta)"
BOUND = r"2G^2M^2/(\lambda n)"


def simulate(stream: Stream, replicates: int, data: Dataset, loss: Loss, n: Count, penalty: Positive) -> Quantities:
    problem = penalised(data, loss, penalty)
    samples = problem.ball.sample(stream, replicates, n)
    points, drift = problem.fit(samples.shares)
    risk = problem.ball.risk(points)
    gap = risk - problem.ball.risk(points, samples.shares) - samples.idle_optimism
    return {
        "excess": Bracket(risk - drift - problem.least.high, risk + drift - problem.least.low),
        "gap": Bracket(gap - 2 * drift, gap + 2 * drift),
    }


def bound(data: Dataset, loss: Loss, n: int, penalty: float) -> float:
    return 2 * penalised(data, loss, penalty).swing / n


def extent(data: Dataset, loss: Loss, penalty: float) -> tuple[float, float]:
    swing = penalised(data, loss, penalty).swing
    return -2.01 * swing, 2.01 * swing


theorem = Theorem(
    title="Stability of regularised empirical risk minimisation",
    simulate=simulate,
    source="Bousquet and Elisseeff (2002)",
    assumes={"the loss is convex and Lipschitz": "loss.convex and loss.lipschitz < inf"},
    symbols={"penalty": r"\lambda"},
    quantities={"excess": Quantity(range=extent, tex=EXCESS), "gap": Quantity(range=extent, tex=GAP)},
    claims={
        "regularised-erm-stability": Mean("excess", bound=bound, statement=rf"\mathbb{{E}} {EXCESS} \leq {BOUND}"),
        "regularised-erm-stability.gap": Mean("gap", bound=bound, statement=rf"\mathbb{{E}} [{GAP}] \leq {BOUND}"),
    },
)
