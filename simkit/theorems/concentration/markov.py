"""Markov's and Chebyshev's inequalities: what a mean, or a variance, says about a tail.

Neither can be improved. Markov's is an equality for a variable that is 0 or t, and Chebyshev's for one that is -t, 0
or t. For a law with a light tail both are far from the truth.
"""

from simkit import Inequality, Law, Quantities, Quantity, Stream, Theorem
from simkit.models.arrays import distances
from simkit.models.laws import deviation_tail, distance_tail


def simulate(stream: Stream, replicates: int, law: Law) -> Quantities:
    value = law.sample(stream, replicates)
    return {"value": value, "distance": distances(value, law.mean)}


def exact_tail(law: Law, t: float) -> float | None:
    return deviation_tail(law, t - law.mean)


theorem = Theorem(
    title="Markov's and Chebyshev's inequalities",
    simulate=simulate,
    quantities={
        "value": Quantity(range=lambda law: (law.low, law.high), scale=lambda law: law.magnitude, tex="Z"),
        "distance": Quantity(lambda law: (0, law.width), scale=lambda law: law.magnitude, tex=r"|Z - \mathbb{E} Z|"),
    },
    symbols={"law": "Z", "law.mean": r"\mathbb{E} Z", "law.sd": r"\sigma"},
    assumes=["t > 0", "abs(law.mean) < inf"],
    source="Elementary",
    claims={
        "markov": Inequality("P(value >= t) <= law.mean / t", exact=exact_tail, assumes="law.low >= 0"),
        "chebyshev": Inequality("P(distance >= t) <= law.sd**2 / t**2", exact=distance_tail, assumes="law.sd < inf"),
    },
)
