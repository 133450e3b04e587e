"""The projected subgradient method on a strongly convex function: with weights 1, ..., t, the gap is of order 1/t.

Step s projects x_(s-1) - 2g_s/(μ(s + 1)), for a subgradient g_s. M bounds the subgradients on the set that is projected
on, which must be bounded. On the absolute value with a ridge, the mean of the gaps nearly attains the bound. The gap at
the average reaches half of it on a quadratic at t = 1, where strong convexity allows no more; no instance here does
better at a later t. The bound is false for the last iterate, which on a staircase after Harvey, Liaw, Plan and
Randhawa (2019) is worse by a factor that grows like log t.
"""

import math

from simkit import Always, Count, Quantities, Rate, Theorem, Vector, shifted_inverse_steps, subgradient_method
from simkit.models.methods import SYMBOLS, errors
from simkit.models.objectives import BOUNDED_ORACLE, Objective

MEAN, AVERAGE, LAST = SYMBOLS["mean_gap"], SYMBOLS["average_gap"], SYMBOLS["gap"]
BOUND = r" \leq 2 M^2 / (\mu (t + 1))"


def simulate(objective: Objective, t: Vector) -> Quantities:
    return subgradient_method(shifted_inverse_steps(), "index").run(objective, t)


def bound(objective: Objective, t: Count) -> float:
    return 2 * objective.M**2 / (objective.mu * (t + 1))


theorem = Theorem(
    title="The subgradient method, strongly convex case",
    simulate=simulate,
    along="t",
    quantities=errors(),
    assumes=BOUNDED_ORACLE,
    source="Lacoste-Julien, Schmidt and Bach (2012)",
    claims={
        "subgradient-strongly-convex": Always("mean_gap", bound=bound, statement=MEAN + BOUND),
        "subgradient-strongly-convex.average": Always("average_gap", bound=bound, statement=AVERAGE + BOUND),
        "subgradient-strongly-convex.rate": Rate(
            "average_gap", over="t", order=lambda t: 1 / t, window=(30, math.inf), statement=AVERAGE + " = O(1 / t)"
        ),
        "wrong-last-iterate": Always(
            "gap", bound=bound, statement=LAST + BOUND, expect="violated", corrected_by="subgradient-strongly-convex"
        ),
    },
)
