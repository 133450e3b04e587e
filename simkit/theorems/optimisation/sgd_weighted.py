"""Steps 2/(μ(s + 1)) and weights 1, ..., t remove the logarithm from SGD on a strongly convex function.

Step s projects x_(s-1) - γ_s g_s, where g_s is an unbiased gradient with a mean square of at most M². The absolute
value with a ridge nearly attains the bound, even without noise.
"""

import math

from simkit import Count, Mean, Quantities, Rate, Stream, Theorem, Vector, sgd, shifted_inverse_steps
from simkit.models.methods import errors
from simkit.models.objectives import BOUNDED_ORACLE, Objective

METHOD = sgd(shifted_inverse_steps(), "index")
GAP = r"w_s \propto s + 1: \ \mathbb{E} \sum w_s F(x_s) - F^*"


def simulate(stream: Stream, replicates: int, objective: Objective, t: Vector) -> Quantities:
    return METHOD.run(objective, t, stream, replicates, only="estimated_mean_gap")


def bound(objective: Objective, t: Count) -> float:
    return 2 * objective.M**2 / (objective.mu * (t + 1))


theorem = Theorem(
    title="SGD with a weighted average",
    simulate=simulate,
    along="t",
    quantities=errors(estimated_mean_gap=METHOD.range_under(bound)),
    assumes=BOUNDED_ORACLE,
    source="Lacoste-Julien, Schmidt and Bach (2012)",
    claims={
        "sgd-strongly-convex-weighted": Mean(
            "estimated_mean_gap", bound=bound, statement=GAP + r" \leq 2 M^2 / (\mu (t + 1))"
        ),
        "sgd-strongly-convex-weighted.rate": Rate(
            "estimated_mean_gap", over="t", order=lambda t: 1 / t, window=(30, math.inf), statement=GAP + " = O(1 / t)"
        ),
    },
)
