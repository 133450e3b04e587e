"""SGD with any steps meets the subgradient method's bound in the mean: noise costs nothing in the worst case.

Step s projects x_(s-1) - γ_s g_s, where g_s is an unbiased gradient no longer than B. The weights w are in proportion
to the steps, and D = |x_0 - x*|. On an absolute value whose oracle answers ±B, all that is lost is the mean of the last
squared distance.
"""

from simkit import Count, Mean, Quantities, Stream, Theorem, Vector, sgd
from simkit.models.methods import Steps, errors, useful_range
from simkit.models.objectives import LIPSCHITZ, Objective

GAP = r"\mathbb{E} \sum w_s F(x_s) - F^*"


def simulate(stream: Stream, replicates: int, objective: Objective, steps: Steps, t: Vector) -> Quantities:
    return sgd(steps, "step").run(objective, t, stream, replicates, only="estimated_mean_gap")


def bound(objective: Objective, steps: Steps, t: Count) -> float:
    return (objective.D**2 + objective.B**2 * steps.total(objective, t, 2)) / (2 * steps.total(objective, t))


def gap_range(objective: Objective, steps: Steps, t: int) -> tuple[float, float]:
    return useful_range(sgd(steps).ceiling(objective, t), bound(objective, steps, t))


theorem = Theorem(
    title="SGD with any steps",
    simulate=simulate,
    along="t",
    quantities=errors(estimated_mean_gap=gap_range),
    assumes=LIPSCHITZ,
    source="Nemirovski, Juditsky, Lan and Shapiro (2009)",
    claims={
        "sgd-general": Mean(
            "estimated_mean_gap", bound=bound, statement=GAP + r" \leq (D^2 + B^2 \sum \gamma_s^2) / (2 \sum \gamma_s)"
        ),
    },
)
