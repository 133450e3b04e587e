"""A convex surrogate is calibrated exactly when it has a negative derivative at zero.

At a point where P(y = 1) = η, calibrated means that every score of the wrong sign has a conditional risk C(u) clear of
the least. The surrogate is Φ(u) = loss(u + shift): a shift of 1 turns the hinge loss into max(-u, 0), which is not
calibrated. Calibration promises nothing within a restricted class. With a `lever` other than 1, the label is always 1,
x is 1 with probability η and otherwise -lever, and the scores are θx: every surrogate then picks the wrong sign of θ.
"""

from typing import Any

from simkit import (
    Always,
    Finite,
    Inequality,
    Loss,
    Positive,
    Probability,
    Quantities,
    Quantity,
    Theorem,
    zero_one_loss,
)
from simkit.models.losses import FARTHEST, best_score, conditional_risk

STEP = 1e-13  # to each side of zero, for the two one-sided derivatives
POINTWISE: dict[str, Any] = {
    "scores are unrestricted: the lever is 1": "lever == 1",
    "η is at least 0.001 from 1/2, so that the gap is clear of rounding": "abs(eta - 0.5) >= 1e-3",
    "the shift is at most 10 in size": "abs(shift) <= 10",
    "Φ'(0) is zero or clear of rounding": lambda loss, shift: not 0 < abs(loss.slope(shift)) < 1e-6 * loss.scale,
}


def simulate(loss: Loss, eta: Probability, shift: Finite = 0.0, lever: Positive = 1.0) -> Quantities:
    best = best_score(loss, eta, shift=shift, lever=lever)
    wrong_side = (-FARTHEST, 0) if eta > 0.5 else (0, FARTHEST)
    least, least_wrong = (
        conditional_risk(loss, eta, shift + u, shift - lever * u)
        for u in (best, best_score(loss, eta, *wrong_side, shift=shift, lever=lever))
    )
    least_wrong = min(least_wrong, loss(shift))  # bisection stops just short of a score of zero
    return {
        "separated": least_wrong - least > 1e-12 * least + 1e-14 * abs(loss.slope(shift)),
        "mistakes": conditional_risk(zero_one_loss(), eta, best, -lever * best),
    }


def falls_at_zero(loss: Loss, shift: float) -> bool:
    left, right = loss.slope([shift - STEP, shift + STEP])
    return bool(right < 0 and right - left < abs(right) / 2)


FALLING = {"Φ'(0) exists and is negative": falls_at_zero}

theorem = Theorem(
    title="Calibration of convex surrogates",
    simulate=simulate,
    source="Bartlett, Jordan and McAuliffe (2006)",
    assumes={"the loss is convex": "loss.convex"},
    quantities={
        "mistakes": Quantity(scale=1, tex=r"R_{0-1}(\arg\min R_\Phi)"),
        "separated": Quantity(tex=r"1\{\inf_{\mathrm{wrong}} C > \inf C\}"),
    },
    symbols={"lever": r"\text{size of the rare negative } x"},
    claims={
        "calibration": Always(
            "separated",
            equals=falls_at_zero,
            assumes=POINTWISE,
            statement=r"\inf_{u(2\eta - 1) \leq 0} C(u) > \inf_u C(u) \ \Leftrightarrow\ \Phi'(0) < 0",
        ),
        "calibration.bayes": Inequality("mistakes == min(eta, 1 - eta)", assumes=POINTWISE | FALLING),
        "wrong-restricted-calibration": Inequality(
            "mistakes <= min(eta, 1 - eta)", assumes=FALLING, expect="violated", corrected_by="calibration.bayes"
        ),
    },
)
