"""The Lasso's slow rate: a prediction error of order ‖θ*‖₁ √(log d / n), however correlated the features are.

The Lasso minimises ‖y - Xθ‖²/2n + λ‖θ‖₁, and the noise is standard Gaussian. Features i and j have correlation
ρ^|i - j|, and θ* has one entry, `size`, that is not zero. The usual constant 4 is loose: the optimality conditions give
2, which is approached when δ is small and θ* is just small enough for the noise and the penalty to hide it.
"""

from typing import Annotated

import numpy as np

from simkit import Count, Inequality, Must, Positive, Quantities, Quantity, Stream, Theorem

Correlation = Annotated[float, Must("between 0 and 0.9", lambda rho: 0 <= rho <= 0.9)]


def simulate(
    stream: Stream, replicates: int, n: Count, d: Count, rho: Correlation, size: Positive, lam: Positive
) -> Quantities:
    gram, truth = rho ** abs(np.arange(d) - np.arange(d)[:, None]), size * np.eye(d)[0]
    # The data matter only through Xᵀy/n.
    target = gram @ truth + stream.standard_normal((replicates, d)) @ np.linalg.cholesky(gram).T / np.sqrt(n)
    least, most = np.linalg.eigvalsh(gram)[[0, -1]]
    step, theta = 2 / (least + most), np.zeros((replicates, d))
    # Each proximal step shrinks the distance to the Lasso by exp(-2 least / most), so only rounding is left.
    for _ in range(int(18 * most / least)):
        theta += step * (target - theta @ gram)
        theta -= theta.clip(-step * lam, step * lam)
    return {"error": ((theta - truth) @ gram * (theta - truth)).sum(axis=1)}


theorem = Theorem(
    title="The Lasso's slow rate",
    simulate=simulate,
    quantities={"error": Quantity(range=(0, np.inf), tex=r"\|X(\hat\theta - \theta^*)\|^2 / n")},
    symbols={"size": r"\|\theta^*\|_1"},
    assumes=["0 < delta < 1", "lam >= sqrt(2 * log(2 * d / delta) / n)"],
    source="Rigollet and Hütter, High-Dimensional Statistics (2023)",
    claims={
        "lasso-slow-rate": "Quantile(error, 1 - delta) <= 4 * lam * size",
        "lasso-slow-rate.sharp": Inequality("Quantile(error, 1 - delta) <= 2 * lam * size", source="Elementary"),
    },
)
