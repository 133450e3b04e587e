"""SVRG shrinks the mean gap by a tenth in each epoch, on a strongly convex finite sum.

An epoch starts at a point y, takes the full gradient there, and then steps against f_i'(x) - f_i'(y) + F'(y) for random
rows i. It takes 20R²/μ steps of size 1/(10R²), or `inner` of them, and ends at their average. R² bounds the curvature
of each row, and F is μ-strongly convex. Whether the factor 0.9 can be attained is not known here: the best instance,
the slowest direction of a quadratic, has a factor of 0.19. But an epoch must be long enough: one pass over the n rows
will not do.
"""

import math

from simkit import Count, Mean, Quantities, Stream, Theorem, Vector, svrg
from simkit.models.methods import errors
from simkit.models.objectives import FINITE_SUM, STRONGLY_CONVEX, FiniteSum

LONG = {
    "an epoch has at least 20R²/μ steps": lambda objective, inner: (
        inner is None or inner * objective.mu >= 20 * objective.R**2
    )
}
ONE_PASS = {"an epoch has n steps": lambda objective, inner: inner == objective.n}
STATEMENT = r"\mathbb{E} F(x_t) - F^* \leq 0.9^t (F(x_0) - F^*)"


def simulate(
    stream: Stream, replicates: int, objective: FiniteSum, t: Vector, inner: Count | None = None
) -> Quantities:
    return svrg(inner=inner).run(objective, t, stream, replicates, only="gap")


def bound(objective: FiniteSum, t: Count) -> float:
    return 0.9**t * objective.initial_gap


theorem = Theorem(
    title="SVRG",
    simulate=simulate,
    along="t",
    quantities=errors(gap=(0, math.inf)),
    symbols={"t": r"\mathrm{epochs} \ t", "inner": r"\text{steps an epoch}"},
    assumes=FINITE_SUM | STRONGLY_CONVEX,
    source="Johnson and Zhang (2013), as in Bubeck (2015), Theorem 6.5",
    claims={
        "svrg": Mean("gap", bound=bound, assumes=LONG, statement=STATEMENT),
        "epochs-of-one-pass": Mean(
            "gap", bound=bound, assumes=ONE_PASS, statement=STATEMENT, expect="violated", corrected_by="svrg"
        ),
    },
)
