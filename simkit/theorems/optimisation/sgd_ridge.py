"""With a ridge term and steps 1/(μs), SGD's iterate is minus the mean of the loss gradients so far, over μ.

So it never leaves the ball of radius B/μ, and the whole gradient stays below 2B. Pure noise attains both bounds.
"""

import numpy as np

from simkit.claims import Always, Count, Quantities, Theorem
from simkit.models.methods import inverse_steps, sgd, watch_sgd
from simkit.models.objectives import RIDGE, START_INSIDE, UNCONSTRAINED, Objective, squared_norm
from simkit.models.stream import Stream

ASSUMED = RIDGE | START_INSIDE | UNCONSTRAINED


def simulate(stream: Stream, replicates: int, objective: Objective, t: Count) -> Quantities:
    x, loss_gradients, largest = watch_sgd(objective, inverse_steps(), t, stream, replicates)
    residual = x + loss_gradients / (objective.mu * t)
    return {"residual": np.sqrt(squared_norm(residual)), "length": np.sqrt(squared_norm(x)), "largest": largest}


def radius(objective: Objective) -> float:
    return objective.B / objective.mu


theorem = Theorem(
    title="SGD with a ridge term stays bounded",
    simulate=simulate,
    batch=lambda objective, t: sgd(inverse_steps()).batch(objective, t, only="squared_distance"),
    symbols={
        "residual": r"\|x_t + (g_1 + \cdots + g_t) / (\mu t)\|",
        "length": r"\|x_t\|",
        "largest": r"\max_{s \leq t} \|g_s + \mu x_{s-1}\|^2",
    },
    claims={
        "sgd-ridge-bounded": Always("length", bound=radius, assumes=ASSUMED, statement=r"\|x_t\| \leq B / \mu"),
        "sgd-ridge-bounded.identity": Always(
            "residual", equals=0, scale=radius, assumes=ASSUMED, statement=r"x_t = -(g_1 + \cdots + g_t) / (\mu t)"
        ),
        "sgd-ridge-bounded.gradient": Always(
            "largest",
            bound=lambda objective: 4 * objective.B**2,
            assumes=ASSUMED,
            statement=r"\|g_s + \mu x_{s-1}\|^2 \leq 4 B^2",
        ),
    },
)
