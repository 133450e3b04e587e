"""The error of empirical risk minimisation is at most the sum of the two uniform deviations.

The minimiser can look better than the best hypothesis only by as much as the sample flatters one and slights the other.
The sum is attained by two opposite coins on a tied sample. The two deviations differ in law, so neither can stand in
for the other. The minimiser's training gap is often below zero: the proof may drop it, but not because it vanishes.
"""

from simkit import Count, Inequality, Positive, Quantities, Quantity, Stream, Theorem
from simkit.models.classes import (
    ESTIMATION_ERROR,
    OPTIMISM,
    PESSIMISM,
    FunctionClass,
    Values,
    increasing,
    magnitude,
)


def simulate(stream: Stream, replicates: int, hypotheses: FunctionClass, n: Count, t: Positive = 0.1) -> Quantities:
    samples = hypotheses.sample(stream, replicates, n)
    deviations, fit = samples.deviations(), samples.erm()

    def reaches(values: Values, level: float) -> Values:
        return increasing(lambda value: 1.0 * (value >= level - 1e-12 * hypotheses.magnitude), values)

    return {
        **deviations._asdict(),
        **fit._asdict(),
        "errs": reaches(fit.estimation_error, t),
        "flatters": reaches(deviations.optimism, t / 2),
        "slights": reaches(deviations.pessimism, t / 2),
    }


theorem = Theorem(
    title="Estimation error and uniform deviations",
    simulate=simulate,
    source="Elementary",
    quantities={
        "estimation_error": ESTIMATION_ERROR,
        "optimism": OPTIMISM,
        "pessimism": PESSIMISM,
        "training_gap": Quantity(scale=magnitude, tex=r"\hat R(\hat f) - \hat R(f^*)"),
        "errs": Quantity(range=(0, 1), tex=r"1\{R(\hat f) - R(f^*) \geq t\}"),
        "flatters": Quantity(range=(0, 1), tex=r"1\{\sup (R - \hat R) \geq t/2\}"),
        "slights": Quantity(range=(0, 1), tex=r"1\{\sup (\hat R - R) \geq t/2\}"),
    },
    claims={
        "estimation-decomposition": "estimation_error <= optimism + pessimism",
        "estimation-decomposition.two-sided": Inequality(
            "estimation_error <= 2 * max(optimism, pessimism)", source="Shalev-Shwartz and Ben-David (2014), Lemma 4.2"
        ),
        "estimation-decomposition.tail": "E(errs) <= E(flatters) + E(slights)",
        "wrong-one-sided-symmetry": Inequality(
            "E(errs) <= 2 * E(slights)", expect="violated", corrected_by="estimation-decomposition.tail"
        ),
        "wrong-optimisation-gap-zero": Inequality(
            "training_gap == 0", expect="violated", corrected_by="estimation-decomposition"
        ),
    },
)
