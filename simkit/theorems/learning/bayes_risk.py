"""The Bayes predictor minimises the conditional risk at each point, and an excess risk is the mean of what is lost.

Here x is uniform on [0, 1] and P(y = 1 | x) = η(x) = x^power. The rival classifier predicts 1 above `threshold`. For a
power of 1 the Bayes 0-1 risk is 1/4, and the rival's excess is (threshold - 1/2)².
"""

from simkit import Inequality, Mean, Positive, Probability, Quantities, Quantity, Stream, Theorem


def simulate(stream: Stream, replicates: int, power: Positive = 1.0, threshold: Probability = 0.7) -> Quantities:
    x = stream.random(replicates)
    eta = x**power
    y, bayes, rival = stream.random(replicates) < eta, eta > 0.5, x > threshold
    bayes_mistake, mistake = 1.0 * (bayes != y), 1.0 * (rival != y)
    return {
        "bayes_mistake": bayes_mistake,
        "bayes_square": (y - eta) ** 2,
        "mistake": mistake,
        "excess": mistake - bayes_mistake,
        "weighted_disagreement": abs(2 * eta - 1) * (rival != bayes),
    }


def risk(power: float, threshold: float) -> float:
    """The integral of η below the threshold, and of 1 - η above it."""
    return float(1 - threshold + (2 * threshold ** (power + 1) - 1) / (power + 1))


def least_risk(power: float) -> float:
    return risk(power, 0.5 ** (1 / power))


def excess_risk(power: float, threshold: float) -> float:
    return risk(power, threshold) - least_risk(power)


def noise(power: float) -> float:
    """The integral of η(1 - η)."""
    return 1 / (power + 1) - 1 / (2 * power + 1)


theorem = Theorem(
    title="Bayes risk and excess risk",
    simulate=simulate,
    source="Devroye, Györfi and Lugosi, A Probabilistic Theory of Pattern Recognition (1996)",
    quantities={
        "bayes_mistake": Quantity(range=(0, 1), tex=r"1\{f^*(x) \neq y\}"),
        "bayes_square": Quantity(range=(0, 1), tex=r"(y - \eta(x))^2"),
        "mistake": Quantity(range=(0, 1), tex=r"1\{f(x) \neq y\}"),
        "excess": Quantity(range=(-1, 1), tex=r"1\{f(x) \neq y\} - 1\{f^*(x) \neq y\}"),
        "weighted_disagreement": Quantity(range=(0, 1), tex=r"|2\eta - 1|\, 1\{f \neq f^*\}"),
    },
    symbols={"power": r"\text{power of } x \text{ in } \eta"},
    claims={
        "bayes-risk": Mean("bayes_mistake", equals=least_risk, statement=r"R^* = \mathbb{E} \min(\eta, 1 - \eta)"),
        "bayes-risk.square": Mean("bayes_square", equals=noise, statement=r"R^* = \mathbb{E}\, \mathrm{Var}(y | x)"),
        "excess-risk-identity.sign": Mean("mistake", lower_bound=least_risk, exact=risk, statement=r"R(f) \geq R^*"),
        "excess-risk-identity": Inequality("E(excess) == E(weighted_disagreement)", exact=excess_risk),
    },
)
