"""Hedge: exponential weights lose at most log(K)/η + ηn/8 more than the best of K experts, on any losses in [0, 1].

In each of n rounds the learner weights an expert by exp(-η × its loss so far), and suffers the weighted mean loss. The
regret R_n is its total less the best expert's. The step η = sqrt(8 log(K)/n) makes the bound sqrt(n log(K)/2).

Here the even and the odd experts lose in turn, which costs about η/8 a round. In the last `finish` rounds all but the
first expert lose, which costs about log(K)/η. Each loss is then flipped with probability `noise`: 0 nearly attains the
bound, and 1/2 gives fair coins.
"""

import numpy as np

from simkit import Count, Inequality, Positive, Probability, Quantities, Quantity, Stream, Theorem


def simulate(
    stream: Stream, replicates: int, n: Count, K: Count, eta: Positive, finish: int, noise: Probability
) -> Quantities:
    rounds, experts = np.ogrid[:n, :K]
    planned = np.where(rounds < n - finish, (rounds + experts) % 2 == 0, experts > 0)
    losses = planned ^ (stream.random((replicates, n, K)) < noise)
    past = losses.cumsum(axis=1) - losses
    weights = np.exp(-eta * (past - past.min(axis=2, keepdims=True)))
    suffered = (weights * losses).sum(axis=2) / weights.sum(axis=2)
    return {"regret": suffered.sum(axis=1) - losses.sum(axis=1).min(axis=1)}


theorem = Theorem(
    title="Hedge",
    simulate=simulate,
    quantities={"regret": Quantity(range=lambda n: (-n, n), scale="n", tex="R_n")},
    source="Cesa-Bianchi and Lugosi (2006), Prediction, Learning, and Games, Theorem 2.2",
    symbols={"finish": r"\text{final rounds}"},
    claims={
        "hedge": "regret <= log(K) / eta + eta * n / 8",
        "hedge-tuned": Inequality(
            "regret <= sqrt(n * log(K) / 2)",
            assumes={"η = sqrt(8 log(K)/n)": "abs(eta**2 * n - 8 * log(K)) < 1e-9"},
        ),
    },
)
