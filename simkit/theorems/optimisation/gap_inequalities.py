"""The gap F(x) - F* is tied to the distance from the minimiser and to the gradient.

Points are taken at a given distance from the minimiser. On a quadratic the two bounds that use strong convexity are
attained along the flattest direction, and the descent lemma along the steepest. The bound by the tangent is attained by
the absolute value, and is loose by a factor of 2 on every quadratic.
"""

from simkit.claims import Always, Positive, Quantities, Theorem
from simkit.models.arrays import dot
from simkit.models.objectives import (
    CONVEX,
    SMOOTH,
    STRONGLY_CONVEX,
    UNCONSTRAINED,
    Objective,
    point_batch,
    squared_norm,
    value_scale,
)
from simkit.models.stream import Stream


def simulate(stream: Stream, replicates: int, objective: Objective, distance: Positive) -> Quantities:
    move = objective.sample_moves(stream, replicates, distance)
    x = objective.minimiser + move
    gap, gradient = objective.gap(x), objective.gradient(x)
    return {
        "gap": gap,
        "tangent": dot(gradient, move),
        "squared_gradient": squared_norm(gradient),
        "descent": gap - objective.gap(x - gradient / objective.L),
    }


theorem = Theorem(
    title="The gap, the gradient and the minimiser",
    simulate=simulate,
    batch=point_batch,
    symbols={
        "gap": r"F(x) - F^*",
        "tangent": r"F'(x) \cdot (x - x^*)",
        "squared_gradient": r"\|F'(x)\|^2",
        "descent": r"F(x) - F(x - F'(x) / L)",
        "distance": r"\|x - x^*\|",
    },
    claims={
        "unique-minimiser": Always(
            "gap",
            lower_bound=lambda objective, distance: objective.mu / 2 * distance**2,
            scale=value_scale,
            assumes=STRONGLY_CONVEX | UNCONSTRAINED,
            statement=r"F(x) - F^* \geq \frac{\mu}{2} \|x - x^*\|^2",
        ),
        "lojasiewicz": Always(
            "gap",
            bound=lambda objective, squared_gradient: squared_gradient / (2 * objective.mu),
            scale=value_scale,
            assumes=STRONGLY_CONVEX,
            statement=r"F(x) - F^* \leq \|F'(x)\|^2 / (2 \mu)",
        ),
        "convex-gap": Always(
            "gap",
            bound="tangent",
            scale=value_scale,
            assumes=CONVEX,
            statement=r"F(x) - F^* \leq F'(x) \cdot (x - x^*)",
        ),
        "descent-lemma": Always(
            "descent",
            lower_bound=lambda objective, squared_gradient: squared_gradient / (2 * objective.L),
            scale=value_scale,
            assumes=SMOOTH,
            statement=r"F(x) - F(x - F'(x) / L) \geq \|F'(x)\|^2 / (2L)",
        ),
    },
)
