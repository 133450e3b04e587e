"""McDiarmid's inequality: a function of independent inputs, each of which moves it by at most cᵢ, concentrates.

The exponent is right for a weighted sum of fair coins. It is loose for empty bins and for the longest common
subsequence, where most inputs move the value by far less than they could. Where nobody knows E f, a pilot sample
brackets it, and the interval allows for any centre in the bracket.
"""

import numpy as np

from simkit.claims import Quantities, Tail, Theorem, Vector
from simkit.models.bounded_differences import BoundedDifferences
from simkit.models.one_pass import one_pass
from simkit.models.stream import Stream

SOURCE = "McDiarmid (1989)"
NOT_NEGATIVE = {"t ≥ 0": lambda t: t >= 0}
KNOWN_CENTRE = {"E f is known": lambda f: np.isfinite(f.mean), **NOT_NEGATIVE}


@one_pass("each", "each")
def deviations(value: Vector, mean: float) -> tuple[Vector, ...]:
    return value - mean, abs(value - mean)


def simulate(stream: Stream, replicates: int, f: BoundedDifferences) -> Quantities:
    value = f.sample(stream, replicates)
    deviation, distance = deviations(value, f.mean)
    return {"value": value, "deviation": deviation, "distance": distance}


def bound(f: BoundedDifferences, t: float) -> float:
    return float(np.exp(-2 * t**2 / f.squares))


theorem = Theorem(
    title="McDiarmid's inequality",
    simulate=simulate,
    batch=lambda f: min(2**19, max(64 if f.steps < 2**22 else 4, 2**26 // f.steps)),
    symbols={"value": "f", "deviation": r"f - \mathbb{E} f", "distance": r"|f - \mathbb{E} f|"},
    claims={
        "mcdiarmid.one-sided": Tail(
            "deviation",
            at_least="t",
            bound=bound,
            exact=lambda f, t: f.tail(t),
            range=lambda f: (-f.mean, f.high - f.mean),
            scale=lambda f: f.high,
            assumes=KNOWN_CENTRE,
            statement=r"P(f - \mathbb{E} f \geq t) \leq e^{-2t^2 / \|c\|_2^2}",
            source=SOURCE,
        ),
        "mcdiarmid.two-sided": Tail(
            "distance",
            at_least="t",
            bound=lambda f, t: 2 * bound(f, t),
            exact=lambda f, t: f.tail(t, two_sided=True),
            range=lambda f: (0, max(f.mean, f.high - f.mean)),
            scale=lambda f: f.high,
            assumes=KNOWN_CENTRE,
            statement=r"P(|f - \mathbb{E} f| \geq t) \leq 2 e^{-2t^2 / \|c\|_2^2}",
            source=SOURCE,
        ),
        "mcdiarmid.unknown-centre": Tail(
            "value",
            at_least="t",
            bound=bound,
            centred=True,
            exact=lambda f, t: f.tail(t),
            range=lambda f: (0, f.high),
            scale=lambda f: f.high,
            assumes=NOT_NEGATIVE,
            statement=r"P(f - \mathbb{E} f \geq t) \leq e^{-2t^2 / \|c\|_2^2}",
            source=SOURCE,
        ),
    },
)
