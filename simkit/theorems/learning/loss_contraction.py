"""A G-Lipschitz loss multiplies the Rademacher complexity of the predictors by at most G.

The hinge loss attains this on a ball so small that no margin reaches 1. The factor G cannot be left out of the bound
on the uniform deviation: it is the losses that are symmetrised, not the predictors. For a loss that is not Lipschitz
on the whole line, G is its steepest slope on the ball. Suprema over the ball are bracketed.
"""

from simkit import Count, Inequality, Quantities, Quantity, Stream, Theorem
from simkit.models.classes import (
    OPTIMISM,
    NormBall,
)


def simulate(stream: Stream, replicates: int, hypotheses: NormBall, n: Count) -> Quantities:
    samples = hypotheses.sample(stream, replicates, n)
    losses, predictors = samples.complexities(stream)
    return {"losses": losses, "predictors": predictors, "optimism": samples.optimism()}


def predictions(hypotheses: NormBall) -> tuple[float, float]:
    return 0, float(hypotheses.reaches.max())


theorem = Theorem(
    title="Contraction by a Lipschitz loss",
    simulate=simulate,
    source="Ledoux and Talagrand (1991); Shalev-Shwartz and Ben-David (2014), Lemmas 26.2 and 26.9",
    symbols={"radius": "D", "hypotheses": "H", "hypotheses.lipschitz": "G"},
    quantities={
        "optimism": OPTIMISM,
        "losses": Quantity(lambda hypotheses: (0, hypotheses.swing), tex=r"\sup_h \hat{\mathbb{E}}\, \varepsilon h"),
        "predictors": Quantity(range=predictions, tex=r"\sup_f \hat{\mathbb{E}}\, \varepsilon f"),
    },
    claims={
        "loss-contraction": "E(losses) <= hypotheses.lipschitz * E(predictors)",
        "loss-contraction.deviation": "E(optimism) <= 2 * hypotheses.lipschitz * E(predictors)",
        "wrong-predictor-complexity": Inequality(
            "E(optimism) <= 2 * E(predictors)", expect="violated", corrected_by="loss-contraction.deviation"
        ),
    },
)
