"""A surrogate's risk bounds the 0-1 risk, and a G-Lipschitz loss moves the risk by at most G E|f - g|.

The predictor f has margins y f(x) drawn from `margins`; they are Gaussian for a linear predictor when each class is
Gaussian. It is compared with g = stretch × f. The Lipschitz bound is attained by the hinge loss while all margins stay
below 1. The square, squared hinge and exponential losses have a constant G only on a bounded range of margins.
"""

import numpy as np

from simkit import Finite, Inequality, Law, Loss, Mean, Quantities, Quantity, Stream, Theorem, zero_one_loss
from simkit.models.losses import best_score, steepest_slope

DOMINATING = {
    "it is at least 1 at a margin of 0, and not rising there": lambda loss: loss(0) >= 1 - 1e-15 and loss.slope(0) <= 0,
    "it is never negative": lambda loss: loss(best_score(loss, 1)) >= 0,
}
LIPSCHITZ = {"the loss is Lipschitz, or the margins are bounded": "min(loss.lipschitz, margins.width) < inf"}


def simulate(stream: Stream, replicates: int, loss: Loss, margins: Law, stretch: Finite = 2.0) -> Quantities:
    f = margins.sample(stream, replicates)
    g, surrogate = stretch * f, loss(f)
    return {
        "mistake": zero_one_loss()(f),
        "surrogate": surrogate,
        "change": surrogate - loss(g),
        "distance": abs(f - g),
    }


def reach(margins: Law, stretch: float) -> float:
    return max(-margins.low, margins.high) * max(1, abs(stretch))


def distances(margins: Law, stretch: float) -> tuple[float, float]:
    return 0.0, abs(1 - stretch) * max(-margins.low, margins.high) if stretch != 1 else 0.0


def changes(loss: Loss, margins: Law, stretch: float) -> tuple[float, float]:
    largest = steepest_slope(loss, reach(margins, stretch)) * distances(margins, stretch)[1]
    return -largest, largest


def bound(loss: Loss, margins: Law, stretch: float, distance: np.ndarray) -> np.ndarray:
    return np.asarray(steepest_slope(loss, reach(margins, stretch)) * distance)


theorem = Theorem(
    title="Risks under surrogate losses",
    simulate=simulate,
    source="Elementary",
    assumes={"the loss is convex": "loss.convex", "the margins have a finite mean": "abs(margins.mean) < inf"},
    symbols={"m": r"\mathbb{E}\, y f(x)", "surrogate": r"\Phi(y f(x))", "stretch": "g / f"},
    quantities={
        "mistake": Quantity(range=(0, 1), tex=r"1\{y f(x) \leq 0\}"),
        "change": Quantity(range=changes, tex=r"\Phi(y f(x)) - \Phi(y g(x))"),
        "distance": Quantity(range=distances, tex=r"|f(x) - g(x)|"),
    },
    claims={
        "surrogate-dominates.risk": Inequality("E(mistake) <= E(surrogate)", assumes=DOMINATING),
        "lipschitz-risk": Mean(
            "change", bound=bound, assumes=LIPSCHITZ, statement=r"R_\Phi(f) - R_\Phi(g) \leq G\, \mathbb{E} |f - g|"
        ),
        "wrong-square-lipschitz": Inequality(
            "E(change) <= E(distance)", assumes=LIPSCHITZ, expect="violated", corrected_by="lipschitz-risk"
        ),
    },
)
