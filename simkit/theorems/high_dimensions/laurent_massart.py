"""Laurent and Massart's bounds for a chi-square variable: a Gaussian lower tail, and an exponential upper one.

Both thresholds are right to first order, 2√(dx) for large d and 2x for large x. As probabilities they are Chernoff
bounds, and known to be loose: the variable exceeds its mean less than half of the time, where the bound allows 1.
"""

from simkit import Count, Quantities, Quantity, Stream, Theorem


def simulate(stream: Stream, replicates: int, d: Count) -> Quantities:
    return {"squares": stream.chisquare(d, replicates)}


theorem = Theorem(
    title="The Laurent-Massart bounds",
    simulate=simulate,
    quantities={"squares": Quantity(range=(0, float("inf")), tex=r"\chi^2_d")},
    assumes="x > 0",
    source="Laurent and Massart (2000), Lemma 1",
    claims={
        "laurent-massart.upper": "P(squares >= d + 2 * sqrt(d * x) + 2 * x) <= exp(-x)",
        "laurent-massart.lower": "P(squares <= d - 2 * sqrt(d * x)) <= exp(-x)",
        "laurent-massart.quantile": "Quantile(squares, 1 - exp(-x)) <= d + 2 * sqrt(d * x) + 2 * x",
    },
)
