"""Hoeffding's lemma: a bounded variable has a moment generating function below a Gaussian's.

The second derivative of its logarithm ψ is the variance of the law tilted by exp(sz), and no law on [a, b] has a
variance above (b - a)²/4. That is attained when the tilt makes a coin fair; the lemma is tight for a fair coin and
small s.
"""

import numpy as np

from simkit import Finite, Inequality, Law, Mean, Quantities, Quantity, Stream, Theorem
from simkit.models.concentration import log_mgf, log_mgf_curvature, mgf, sample_tilted


def simulate(stream: Stream, replicates: int, law: Law, s: Finite) -> Quantities:
    first, second = sample_tilted(law, stream, 2 * replicates, s).reshape(2, replicates)
    # Half the squared gap of two tilted draws averages to their variance, with no need for the tilted mean.
    spread = (first - second) ** 2 / 2
    return {"exponential": np.exp(s * (law.sample(stream, replicates) - law.mean)), "tilted_spread": spread}


def exponential_range(law: Law, s: float) -> tuple[float, float]:
    ends = np.exp(s * (np.array([law.low, law.high]) - law.mean))
    return ends.min(), ends.max()


theorem = Theorem(
    title="Hoeffding's lemma",
    simulate=simulate,
    quantities={
        "exponential": Quantity(range=exponential_range, tex=r"e^{s(Z - \mathbb{E} Z)}"),
        "tilted_spread": Quantity(range=lambda law: (0, law.width**2 / 2), tex=r"(Z_s - Z_s')^2 / 2"),
    },
    symbols={"law": "Z", "law.width": "(b - a)"},
    assumes="0 < law.width < inf",
    source="Hoeffding (1963)",
    claims={
        "hoeffding-lemma": Inequality("E(exponential) <= exp(s**2 * law.width**2 / 8)", exact=mgf),
        "tilted-variance.identity": Mean(
            "tilted_spread",
            equals=log_mgf_curvature,
            scale=lambda law, s: 10 * law.magnitude**2 * (1 + abs(s) * law.width),  # differences of ψ lose digits
            assumes={"ψ is known": lambda law: log_mgf(law, 0.0) is not None},
            statement=r"\mathrm{Var}(Z_s) = \psi''(s), \quad \psi(s) = \log \mathbb{E} e^{sZ}",
        ),
        "tilted-variance.bound": Inequality("E(tilted_spread) <= law.width**2 / 4", scale=lambda law: law.magnitude**2),
    },
)
