"""The subgradient method on a Lipschitz function: the gap is of order DB/√t.

Step s projects x_(s-1) - γ_s g_s, where g_s is a subgradient no longer than B, and D = |x_0 - x*|. A constant step
chosen for the horizon attains exactly that order on the maximum of t coordinates. Steps that decay need no horizon, and
cost a logarithm.
"""

import math

from simkit import Always, Count, Quantities, Rate, Theorem, Vector, decaying_steps, horizon_steps, subgradient_method
from simkit.models.methods import SYMBOLS, errors
from simkit.models.objectives import LIPSCHITZ, Objective


def simulate(objective: Objective, t: Vector) -> Quantities:
    decaying = subgradient_method(decaying_steps(), "step").run(objective, t)
    constant = subgradient_method(horizon_steps()).run(objective, t)
    return dict(constant) | {f"decaying_{name}": gaps for name, gaps in decaying.items()}


def constant_bound(objective: Objective, t: Count) -> float:
    return objective.D * objective.B / math.sqrt(t)


def decaying_bound(objective: Objective, t: Count) -> float:
    return constant_bound(objective, t) * (2 + math.log(t)) / 2


def claim(quantity: str, *, decaying: bool) -> Always:
    step, right = ("s", r"DB (2 + \log t) / (2 \sqrt{t})") if decaying else ("t", r"DB / \sqrt{t}")
    return Always(
        f"decaying_{quantity}" if decaying else quantity,
        bound=decaying_bound if decaying else constant_bound,
        statement=rf"\gamma_s = D / (B \sqrt{{{step}}}): \ {SYMBOLS[quantity]} \leq {right}",
        source="Nesterov, Lectures on Convex Optimization (2018)" if decaying else "",
    )


theorem = Theorem(
    title="The subgradient method",
    simulate=simulate,
    along="t",
    quantities=errors() | {f"decaying_{name}": error for name, error in errors().items()},
    assumes=LIPSCHITZ,
    source="Bubeck (2015), Theorem 3.2",
    claims={
        "subgradient-decaying": claim("mean_gap", decaying=True),
        "subgradient-decaying.best": claim("best_gap", decaying=True),
        "subgradient-constant": claim("mean_gap", decaying=False),
        "subgradient-constant.best": claim("best_gap", decaying=False),
        "subgradient-constant.rate": Rate(
            "mean_gap", over="t", order=constant_bound, statement=SYMBOLS["mean_gap"] + r" = O(1 / \sqrt{t})"
        ),
    },
)
