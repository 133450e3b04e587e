"""McDiarmid's inequality: a function of independent inputs, each of which moves it by at most cᵢ, concentrates.

‖c‖² is the sum of the cᵢ². The exponent is right for a weighted sum of fair coins. It is loose for empty bins and
for the longest common subsequence, where most inputs move the value by far less than they could. Where nobody knows
E f, a pilot sample brackets it, and the interval allows for any centre in the bracket.
"""

import numpy as np

from simkit import Inequality, Quantities, Quantity, Stream, Tail, Theorem
from simkit.models.concentration import BoundedDifferences

KNOWN_CENTRE = {"E f is known": lambda f: np.isfinite(f.mean)}


def simulate(stream: Stream, replicates: int, f: BoundedDifferences) -> Quantities:
    value = f.sample(stream, replicates)
    return {"value": value, "deviation": value - f.mean}


def both_tails(f: BoundedDifferences, t: float) -> float | None:
    return f.tail(t, two_sided=True)


theorem = Theorem(
    title="McDiarmid's inequality",
    simulate=simulate,
    quantities={
        "value": Quantity(range=lambda f: (0, f.high), scale=lambda f: f.high, tex="f"),
        "deviation": Quantity(lambda f: (-f.mean, f.high - f.mean), scale=lambda f: f.high, tex=r"f - \mathbb{E} f"),
    },
    assumes=["t >= 0", "f.squares > 0"],
    source="McDiarmid (1989)",
    symbols={"f.squares": r"\|c\|^2"},
    claims={
        "mcdiarmid.one-sided": Inequality(
            "P(deviation >= t) <= exp(-2 * t**2 / f.squares)", exact=lambda f, t: f.tail(t), assumes=KNOWN_CENTRE
        ),
        "mcdiarmid.two-sided": Inequality(
            "P(abs(deviation) >= t) <= 2 * exp(-2 * t**2 / f.squares)", exact=both_tails, assumes=KNOWN_CENTRE
        ),
        "mcdiarmid.unknown-centre": Tail(
            "value",
            at_least="t",
            bound=lambda f, t: np.exp(-2 * t**2 / f.squares),
            centred=True,
            exact=lambda f, t: f.tail(t),
            statement=r"P(f - \mathbb{E} f \geq t) \leq e^{-2t^2 / \|c\|^2}",
        ),
    },
)
