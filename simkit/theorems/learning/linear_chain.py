"""The proof of the bound for linear predictors, link by link, to show where the slack enters.

The estimation error is at most the uniform deviation, which is at most twice the Rademacher complexity of the losses,
which is at most 2G times that of the predictors, which is at most 2GBD/√n. The last four fall like n^(-1/2), a constant
factor apart. The first link loses most as n grows, since the error of a minimiser on one problem falls faster.

When the only example that matters is rare, the error comes near every link but the last. Whether it can come near the
closed form is not known here: it reaches about 0.4 of it, and in `memorising-predictors` nearly half.
"""

import numpy as np

from simkit import Count, Mean, Quantities, Quantity, Rate, Stream, Theorem
from simkit.models.classes import (
    EUCLIDEAN,
    NormBall,
    increasing,
)


def simulate(stream: Stream, replicates: int, hypotheses: NormBall, n: Count) -> Quantities:
    samples = hypotheses.sample(stream, replicates, n)
    losses, predictors = samples.complexities(stream)
    return {
        "estimation": samples.erm().estimation_error,
        "deviation": increasing(lambda value: np.maximum(value - samples.idle_optimism, 0), samples.optimism()),
        "symmetrised": increasing(lambda value: 2 * value, losses),
        "contracted": 2 * hypotheses.lipschitz * predictors,
    }


def closed_form(hypotheses: NormBall, n: int) -> float:
    return 2 * hypotheses.complexity_bound(n)


def extent(hypotheses: NormBall) -> tuple[float, float]:
    return 0, 2 * hypotheses.swing


theorem = Theorem(
    title="Linear predictors, link by link",
    simulate=simulate,
    source="Shalev-Shwartz and Ben-David (2014), Theorem 26.3 and Lemmas 26.2, 26.9 and 26.10",
    quantities={
        "estimation": Quantity(range=extent, tex=r"R(\hat\theta) - \inf R"),
        "deviation": Quantity(range=extent, tex=r"\sup (R - \hat R)"),
        "symmetrised": Quantity(range=extent, tex=r"2 \sup_h \hat{\mathbb{E}}\, \varepsilon h"),
        "contracted": Quantity(range=extent, tex=r"2G \sup_f \hat{\mathbb{E}}\, \varepsilon f"),
    },
    claims={
        "linear-estimation-error.deviation": "E(estimation) <= E(deviation)",
        "linear-estimation-error.symmetrization": "E(deviation) <= E(symmetrised)",
        "linear-estimation-error.contraction": "E(symmetrised) <= E(contracted)",
        "linear-estimation-error.closed-form": Mean(
            "contracted", bound=closed_form, assumes=EUCLIDEAN, statement=r"2G\, \mathrm{Rad}(F) \leq 2GBD/\sqrt{n}"
        ),
        "linear-estimation-error.rate": Rate(
            "deviation",
            over="n",
            order=closed_form,
            window=lambda hypotheses: (1 / hypotheses.chances.min(), np.inf),  # until then, some examples are rare
            assumes=EUCLIDEAN,
            statement=r"\mathbb{E} \sup (R - \hat R) = O(GBD/\sqrt{n})",
        ),
    },
)
