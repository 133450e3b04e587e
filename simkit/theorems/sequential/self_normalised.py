"""The self-normalised bound, which gives linear bandits their confidence ellipsoids.

The action x_t in R^d may depend on the past, and the noise ε_t is then 1-sub-Gaussian with mean 0. Let S_t = Σ ε_s x_s
and V_t = λI + Σ x_s x_s'. With probability at least 1 - δ, S_t' V_t⁻¹ S_t < log det(V_t/λ) + 2 log(1/δ) at all times.

Here the rewards of n rounds are pure noise, fair signs, and the learner chases it: each action is the unit vector along
the ridge estimate V⁻¹S plus a small perturbation. The bound is Ville's for a martingale that tends to 0, so it is near
the truth when 1 ≪ λ ≪ n.
"""

import numpy as np

from simkit import Count, Crossing, Positive, Quantities, Stream, Theorem


def simulate(stream: Stream, replicates: int, n: Count, d: Count, lam: Positive) -> Quantities:
    inverse = np.tile(np.eye(d) / lam, (replicates, 1, 1))
    total, estimate = np.zeros((2, replicates, d))
    norm, growth = np.empty((2, replicates, n))
    for t in range(n):
        x = estimate + stream.normal(0, 0.1, (replicates, d))
        x /= np.linalg.norm(x, axis=1, keepdims=True)
        image = np.einsum("rij,rj->ri", inverse, x)
        growth[:, t] = 1 + np.einsum("ri,ri->r", x, image)  # det V_t / det V_{t-1}
        inverse -= np.einsum("ri,rj->rij", image, image / growth[:, t, None])
        total += stream.signs((replicates, 1)) * x
        estimate = np.einsum("rij,rj->ri", inverse, total)
        norm[:, t] = np.einsum("ri,ri->r", total, estimate)
    return {"norm": norm, "log_det": np.log(growth).cumsum(axis=1)}


theorem = Theorem(
    title="The self-normalised bound",
    simulate=simulate,
    assumes=["0 < delta < 1"],
    source="Abbasi-Yadkori, Pál and Szepesvári (2011), Theorem 1",
    symbols={"norm": r"S_t^\top V_t^{-1} S_t"},
    claims={
        "self-normalised": Crossing(
            "norm",
            boundary="log_det + 2 * log(1 / delta)",
            bound="delta",
            statement=r"P(\exists t: S_t^\top V_t^{-1} S_t \geq \log\det(V_t/\lambda) + 2 \log(1/\delta)) \leq \delta",
        ),
    },
)
