"""When one of m hypotheses never errs, a bad one survives n examples with a chance that falls exponentially.

The error then falls like log(m)/n instead of its square root. The bound is nearly reached when the others err
independently at a rate just above t, and ties are broken badly.
"""

import numpy as np

from simkit import Count, Inequality, Quantities, Quantity, Stream, Theorem
from simkit.models.classes import (
    FiniteFamily,
    IndependentCoins,
    distances,
)


def simulate(stream: Stream, replicates: int, hypotheses: FiniteFamily, n: Count) -> Quantities:
    return {"error": hypotheses.sample(stream, replicates, n).erm().estimation_error}


def some_bad_one_fits(hypotheses: FiniteFamily, n: int, t: float) -> float | None:
    if not isinstance(hypotheses, IndependentCoins):
        return None
    bad = hypotheses.risks[hypotheses.risks > t + 1e-12]
    return float(-np.expm1(np.log1p(-((1 - bad) ** n)).sum()))


theorem = Theorem(
    title="A finite class with a perfect member",
    simulate=simulate,
    source="Shalev-Shwartz and Ben-David (2014), proof of Corollary 2.3",
    assumes={
        "the losses lie in [0, 1]": "hypotheses.low >= 0 and hypotheses.high <= 1",
        "some hypothesis has no risk": "hypotheses.best_risk == 0",
        "0 ≤ t ≤ 1": "0 <= t <= 1",
    },
    symbols={"hypotheses": "H", "hypotheses.size": "|H|"},
    quantities={"error": Quantity(range=distances, scale=1, tex=r"R(\hat f)")},
    claims={
        "realizable-finite-class": Inequality("P(error > t) <= hypotheses.size * (1 - t)**n", exact=some_bad_one_fits),
    },
)
