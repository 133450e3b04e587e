"""The excess surrogate risk x, over all measurable scores, controls the excess 0-1 risk.

The bound is x for the hinge and absolute losses, √x for the square and squared hinge, and √(2x) for the logistic and
exponential. Each replicate is a fresh problem on `atoms` equally likely points, with P(y = 1) within spread/2 of 1/2
and scores uniform on ±size, and both risks are exact. The bound is nearly attained by small scores of the wrong sign
where P(y = 1) is close to 1/2.
"""

from functools import partial

import numpy as np

from simkit import (
    Always,
    Count,
    Loss,
    Positive,
    Probability,
    Quantities,
    Quantity,
    Stream,
    Theorem,
    zero_one_loss,
)
from simkit.models.arrays import by_replicate
from simkit.models.losses import calibration_bound, mean_excess


def simulate(
    stream: Stream, replicates: int, loss: Loss, spread: Probability, size: Positive, atoms: Count = 1
) -> Quantities:
    eta = by_replicate(partial(stream.uniform, 0.5 - spread / 2, 0.5 + spread / 2), replicates, atoms)
    scores = by_replicate(partial(stream.uniform, -size, size), replicates, atoms)
    return {"excess": mean_excess(zero_one_loss(), eta, scores), "surrogate_excess": mean_excess(loss, eta, scores)}


def bound(loss: Loss, surrogate_excess: np.ndarray) -> np.ndarray:
    """A square root magnifies the rounding in a difference of risks, so that is allowed for inside it."""
    return calibration_bound(loss, surrogate_excess, 1e-14 * loss.scale)


theorem = Theorem(
    title="Calibration functions",
    simulate=simulate,
    source="Zhang (2004); Bartlett, Jordan and McAuliffe (2006)",
    assumes={"the loss is convex": "loss.convex"},
    symbols={"surrogate_excess": r"R_\Phi(g) - R_\Phi^*", "size": r"\max |g|", "spread": r"\max |2\eta - 1|"},
    quantities={"excess": Quantity(scale=1, tex=r"R_{0-1}(g) - R_{0-1}^*")},
    claims={
        "calibration-function": Always(
            "excess", bound=bound, statement=r"R_{0-1}(g) - R_{0-1}^* \leq \psi^{-1}(R_\Phi(g) - R_\Phi^*)"
        ),
    },
)
