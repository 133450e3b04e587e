"""EXP3: seeing only the loss of the arm it pulls, a learner has a mean regret of at most log(K)/η + ηKn/2.

There are K arms and n rounds, with losses in [0, 1] that are fixed in advance. An arm is drawn with probability
proportional to exp(-η × its estimated loss so far), and its estimate grows by its loss over that probability. The
regret R_n is the learner's total loss less the best arm's. With η = sqrt(2 log(K)/(Kn)) the bound is sqrt(2Kn log K).

Here every arm loses 1 in every round, but the first loses nothing in the last `finish`. Until then the estimates
drift apart by chance, which costs about η(K - 1)/2 a round later on, and finding the first arm costs log(K)/η.
"""

import numpy as np

from simkit import Count, Positive, Quantities, Quantity, Stream, Theorem


def simulate(stream: Stream, replicates: int, n: Count, K: Count, eta: Positive, finish: Count) -> Quantities:
    estimates, regret, columns = np.zeros((K, replicates)), np.zeros(replicates), np.arange(replicates)
    for t in range(n):
        weights = np.exp(-eta * (estimates - estimates.min(axis=0)))
        ladder = weights.cumsum(axis=0)
        arm = (ladder[:-1] <= stream.random(replicates) * ladder[-1]).sum(axis=0)
        least = 1.0 if t < n - finish else 0.0
        loss = np.where(arm == 0, least, 1.0)
        estimates[arm, columns] += loss * ladder[-1] / weights[arm, columns]
        regret += loss - least
    return {"regret": regret}


theorem = Theorem(
    title="EXP3",
    simulate=simulate,
    quantities={"regret": Quantity(range=lambda finish: (0, finish), tex="R_n")},
    source="Auer, Cesa-Bianchi, Freund and Schapire (2002); in this form, Bubeck and Cesa-Bianchi (2012)",
    symbols={"finish": r"\text{final rounds}"},
    claims={"exp3": "E(regret) <= log(K) / eta + eta * K * n / 2"},
)
