"""The PAC-Bayes bound of Seeger and Maurer, for all posteriors at once. It has no temperature to tune.

Losses are rescaled to [0, 1], and kl is the divergence between two coins. The supremum over posteriors is bracketed:
from below by each single hypothesis and by a tilt of the prior to each side, and from above, since kl is convex, by a
log moment under the prior. Exponentially rare samples carry that moment, so it is estimated only for small n.

Markov's inequality on that moment is loose: a fair coin fails with a chance of at most δ/√n, which at n = 8 is the best
instance here. The radius, which has only the logarithm of that factor, is nearly attained.
"""

import numpy as np

from simkit import Bracket, Count, Coverage, Inequality, NonNegative, Quantities, Quantity, Stream, Theorem
from simkit.models.classes import (
    CONFIDENCE,
    FiniteFamily,
    average,
    binary_divergence,
    divergence,
    power_prior,
    tilt,
)

VISIBLE = {"n ≤ 16, so that a sample can see the moment": "n <= 16"}
KL = r"\mathrm{kl}(\mathbb{E}_\rho \hat R \| \mathbb{E}_\rho R)"


def simulate(
    stream: Stream, replicates: int, hypotheses: FiniteFamily, n: Count, decay: NonNegative = 0.0
) -> Quantities:
    prior, samples = power_prior(hypotheses.size, decay), hypotheses.sample(stream, replicates, n)
    true, empirical = (
        (risks - hypotheses.low) / hypotheses.width for risks in (samples.risks, samples.empirical_risks)
    )
    scores = n * binary_divergence(empirical, true)
    _, log_moment = tilt(prior, scores)
    found = (scores + np.log(prior)).max(axis=1)
    signed = np.copysign(scores, true - empirical)
    for side in (signed, -signed):
        posterior, _ = tilt(prior, side)
        gap = binary_divergence(average(posterior, empirical), average(posterior, true))
        found = np.maximum(found, n * gap - divergence(posterior, prior))
    return {"worst_gap": Bracket(np.minimum(found, log_moment) / n, log_moment / n), "moment": np.exp(log_moment)}


def moments(hypotheses: FiniteFamily, n: int) -> tuple[float, float]:
    """The moment is largest on a sample whose losses all lie at one end."""
    risks = (hypotheses.risks - hypotheses.low) / hypotheses.width
    rarest = np.minimum(risks, 1 - risks)
    return 0.0, float(rarest[rarest > 0].min(initial=0.5).clip(1e-15) ** -n)


theorem = Theorem(
    title="PAC-Bayes with the binary divergence",
    simulate=simulate,
    source="Seeger (2002); Maurer (2004), Theorem 5 and its proof",
    assumes="n >= 8",
    quantities={
        "worst_gap": Quantity(scale=1, tex=rf"\sup_\rho [{KL} - \mathrm{{KL}}(\rho \| q)/n]"),
        "moment": Quantity(range=moments, tex=r"\mathbb{E}_q e^{n \, \mathrm{kl}(\hat R \| R)}"),
    },
    claims={
        "pac-bayes-kl": Coverage(
            "worst_gap",
            radius=lambda n, delta: np.log(2 * np.sqrt(n) / delta) / n,
            assumes=CONFIDENCE,
            statement=rf"P\left(\exists \rho: {KL} > "
            r"\frac{\mathrm{KL}(\rho \| q) + \log(2 \sqrt{n}/\delta)}{n}\right) \leq \delta",
        ),
        "pac-bayes-kl.moment": Inequality("E(moment) <= 2 * sqrt(n)", assumes=VISIBLE),
    },
)
