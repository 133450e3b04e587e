"""The PAC-Bayes bound, for all posteriors ρ at once, and the Gibbs posterior γ that makes it smallest.

The prior q and the temperature s are fixed before the data, and the losses lie in a range of width L. The supremum over
posteriors is a log moment under the prior, so it is computed exactly. Fair coins nearly attain the moment bound. Its
estimate is reliable only while sL/√n is below about 3. The prior on hypothesis j falls like 1/j^decay.
"""

import numpy as np

from simkit import (
    Count,
    Coverage,
    Inequality,
    NonNegative,
    Positive,
    Quantities,
    Quantity,
    Stream,
    Theorem,
)
from simkit.models.classes import (
    CONFIDENCE,
    FiniteFamily,
    IndependentCoins,
    average,
    divergence,
    magnitude,
    power_prior,
    rivals_of,
    tilt,
)

FAILS = r"\mathbb{E}_\rho (R - \hat R) > \frac{\mathrm{KL}(\rho \| q) + \log(1/\delta)}{s} + \frac{sL^2}{8n}"
VISIBLE = {"sL ≤ 3√n, so that a sample can see the moment": "s * hypotheses.width <= 3.000001 * sqrt(n)"}
OBJECTIVE = r"\mathbb{E}_\rho \hat R + \mathrm{KL}(\rho \| q)/s"


def simulate(
    stream: Stream, replicates: int, hypotheses: FiniteFamily, n: Count, s: Positive, decay: NonNegative = 0.0
) -> Quantities:
    prior, empirical = power_prior(hypotheses.size, decay), hypotheses.sample(stream, replicates, n).empirical_risks
    _, log_moment = tilt(prior, s * (hypotheses.risks - empirical))
    gibbs, log_partition = tilt(prior, -s * empirical)
    at_gibbs, at_rival = (
        average(posterior, empirical) + divergence(posterior, prior) / s
        for posterior in (gibbs, rivals_of(stream, gibbs))
    )
    return {
        "moment": np.exp(log_moment),
        "worst_gap": log_moment / s,
        "gibbs_gap": average(gibbs, hypotheses.risks) - at_gibbs,
        "at_gibbs": at_gibbs,
        "at_rival": at_rival,
        "free_energy": -log_partition / s,
    }


def radius(hypotheses: FiniteFamily, n: int, s: float, delta: float) -> float:
    return float(np.log(1 / delta) / s + s * hypotheses.width**2 / (8 * n))


def moment_of_coins(hypotheses: FiniteFamily, n: int, s: float, decay: float) -> float | None:
    if not isinstance(hypotheses, IndependentCoins):
        return None
    each = np.exp(s * hypotheses.risks + n * np.log1p(hypotheses.risks * np.expm1(-s / n)))
    return float(power_prior(hypotheses.size, decay) @ each)


def scale(hypotheses: FiniteFamily, s: float) -> float:
    return magnitude(hypotheses) + 1 / s


theorem = Theorem(
    title="PAC-Bayes",
    simulate=simulate,
    source="Catoni (2003); Alquier (2024), Theorem 2.1 with its proof, and Corollary 2.3",
    symbols={
        "hypotheses": "H",
        "at_rival": OBJECTIVE,
        "free_energy": r"-\frac{1}{s} \log \mathbb{E}_q e^{-s \hat R}",
        "hypotheses.width": "L",
    },
    quantities={
        "worst_gap": Quantity(scale=scale, tex=r"\sup_\rho [\mathbb{E}_\rho (R - \hat R) - \mathrm{KL}(\rho \| q)/s]"),
        "gibbs_gap": Quantity(scale=scale, tex=r"\mathbb{E}_\gamma (R - \hat R) - \mathrm{KL}(\gamma \| q)/s"),
        "at_gibbs": Quantity(scale=scale, tex=r"\mathbb{E}_\gamma \hat R + \mathrm{KL}(\gamma \| q)/s"),
        "moment": Quantity(range=(0, np.inf), tex=r"\mathbb{E}_q e^{s(R - \hat R)}"),
    },
    claims={
        "pac-bayes-moment": Inequality(
            "E(moment) <= exp((s * hypotheses.width)**2 / (8 * n))", exact=moment_of_coins, assumes=VISIBLE
        ),
        "pac-bayes": Coverage(
            "worst_gap", radius=radius, assumes=CONFIDENCE, statement=rf"P(\exists \rho: {FAILS}) \leq \delta"
        ),
        "gibbs-posterior": Coverage(
            "gibbs_gap", radius=radius, assumes=CONFIDENCE, statement=rf"P({FAILS}) \leq \delta, \ \rho = \gamma"
        ),
        "gibbs-posterior.minimises": "at_gibbs <= at_rival",
        "gibbs-posterior.value": "at_gibbs == free_energy",
    },
)
