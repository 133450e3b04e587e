"""Without strong convexity, SAGA's average has a gap of order n/t, where SGD's is of order 1/√t.

A step moves against f_i'(x) - z_i + mean(z) for a random one of n rows, where z_i is the last gradient seen of row i.
Its size is 1/(3R²), where R² bounds each row's curvature. The average is that of x_1, ..., x_t, and D = |x_0 - x*|. The
exponent shows on a spectrum that spreads over many scales. Whether the constants can be attained is not known here:
the best instance, a rounded absolute value, reaches 0.18 of the bound.
"""

import math

from simkit import Count, Mean, Quantities, Rate, Stream, Theorem, Vector, saga
from simkit.models.methods import SAGA, errors, useful_range
from simkit.models.objectives import FINITE_SUM, FiniteSum

GAP = r"\mathbb{E} F(\bar x_t) - F^*"


def method(objective: FiniteSum) -> SAGA:
    return saga(gamma=1 / (3 * objective.R**2))


def simulate(stream: Stream, replicates: int, objective: FiniteSum, t: Vector) -> Quantities:
    return method(objective).run(objective, t, stream, replicates, only="average_gap")


def bound(objective: FiniteSum, t: Count) -> float:
    return (8 * objective.R**2 * objective.D**2 + 4 * objective.n * objective.initial_gap) / t


def gap_range(objective: FiniteSum, t: int) -> tuple[float, float]:
    return useful_range(objective.gap_within(method(objective).reach(objective, t)), bound(objective, t))


theorem = Theorem(
    title="SAGA, convex case",
    simulate=simulate,
    along="t",
    quantities=errors(average_gap=gap_range),
    assumes=FINITE_SUM,
    source="Defazio, Bach and Lacoste-Julien (2014)",
    claims={
        "saga-convex": Mean("average_gap", bound=bound, statement=GAP + r" \leq (8 R^2 D^2 + 4n (F(x_0) - F^*)) / t"),
        "saga-convex.rate": Rate(
            "average_gap", over="t", order=bound, window=(100, math.inf), statement=GAP + " = O(1 / t)"
        ),
    },
)
