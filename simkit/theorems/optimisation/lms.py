"""Averaged least mean squares with a constant step forgets its start like 1/t², and has a variance of order σ²d/t.

    x_s = x_(s-1) - γ (φ_s · x_(s-1) - y_s) φ_s

The d features φ have the second moment Σ and a length of at most R, and the noise in y has the variance σ². K is the
largest φ'Σ⁻¹φ, D = |x_0 - x*| and c = 2 - γR².

The error is the squared distance from the average to the minimiser in the norm of Σ. It is called the bias when there
is no noise, and the variance when the start is the minimiser. Sampling the features is itself a source of noise, which
the bounds for additive noise leave out: it adds a term to the bias, and multiplies the variance by up to 2/c. Without
the average, the error settles at a floor in proportion to the step. That floor bounds the average's error too, but
loosely, since averaging starts to cancel the noise before the floor is reached: with a small step the average comes to
0.38 of it, and no instance here does better.
"""

import math
from collections.abc import Callable, Mapping
from typing import Any

from simkit import Count, Mean, Positive, Quantities, Rate, Stream, Theorem, Vector, lms
from simkit.models.methods import exact_errors, useful_range
from simkit.models.objectives import Regression

STEP = {"γ ≤ 1/R²": lambda objective, gamma: gamma * objective.R**2 <= 1 + 1e-14}
BIAS = STEP | {"there is no noise, and an error at the start": lambda objective: objective.noise == 0 < objective.D}
VARIANCE = STEP | {"there is noise, and no error at the start": lambda objective: objective.D == 0 < objective.noise}
ERROR, LAST = r"\|\bar x_t - x^*\|_\Sigma^2", r"\|x_t - x^*\|_\Sigma^2"


def simulate(stream: Stream, replicates: int, objective: Regression, gamma: Positive, t: Vector) -> Quantities:
    gaps = lms(gamma=gamma).run(objective, t, stream, replicates, only=["average_gap", "gap"])
    return {"average": 2 * gaps["average_gap"], "last": 2 * gaps["gap"]}


def c(objective: Regression, gamma: float) -> float:
    return 2 - gamma * objective.R**2


def additive_bias(objective: Regression, gamma: float, t: Count) -> float:
    return (objective.whitened_distance / (gamma * t)) ** 2


def bias(objective: Regression, gamma: float, t: Count) -> float:
    sampling = objective.leverage * objective.D**2 / (c(objective, gamma) * gamma * t**2)
    return additive_bias(objective, gamma, t) + sampling


def slow_bias(objective: Regression, gamma: float, t: Count) -> float:
    return objective.D**2 / (c(objective, gamma) * gamma * t)


def additive_variance(objective: Regression, gamma: float, t: Count) -> float:
    return objective.noise**2 * objective.d / t


def variance(objective: Regression, gamma: float, t: Count) -> float:
    return 2 / c(objective, gamma) * additive_variance(objective, gamma, t)


def floor(objective: Regression, gamma: float, t: Count) -> float:
    return gamma * objective.noise**2 * objective.trace / c(objective, gamma)


def claim(
    quantity: str, bound: Callable[..., float], assumes: Mapping[str, Callable[..., Any]], right: str, mends: str = ""
) -> Mean:
    return Mean(
        quantity,
        bound=bound,
        exact=lambda objective, gamma, t: getattr(exact_errors(objective, gamma, t), quantity),
        range=lambda objective, gamma, t: useful_range(
            objective.L * objective.reach(gamma, t) ** 2, bound(objective, gamma, t)
        ),
        assumes=assumes,
        statement=rf"\mathbb{{E}} {ERROR if quantity == 'average' else LAST} \leq {right}",
        expect="violated" if mends else None,
        corrected_by=mends,
    )


def rate(quantity: str, power: int, assumes: Mapping[str, Callable[..., Any]], right: str) -> Rate:
    return Rate(
        quantity,
        over="t",
        order=lambda t: t**power,
        window=lambda objective, gamma: (20 / (gamma * objective.mu), math.inf),
        assumes={**assumes, "Σ is invertible": lambda objective: objective.mu > 0},
        statement=rf"\mathbb{{E}} {ERROR if quantity == 'average' else LAST} = O({right})",
    )


WHITENED = r"\|x_0 - x^*\|_{\Sigma^{-1}}^2"


theorem = Theorem(
    title="Averaged least mean squares",
    simulate=simulate,
    along="t",
    symbols={"average": ERROR, "last": LAST},
    source="After Bach and Moulines (2013), and Défossez and Bach (2015)",
    claims={
        "lms-bias": claim("average", bias, BIAS, rf"({WHITENED} + \gamma K D^2 / c) / (\gamma t)^2"),
        "lms-bias.slow": claim("average", slow_bias, BIAS, r"D^2 / (c \gamma t)"),
        "lms-bias.rate": rate("average", -2, BIAS, "1 / t^2"),
        "lms-variance": claim("average", variance, VARIANCE, r"(2 / c) \sigma^2 d / t"),
        "lms-variance.rate": rate("average", -1, VARIANCE, "1 / t"),
        "lms-dimension-free": claim("average", floor, VARIANCE, r"\gamma \sigma^2 \mathrm{tr}(\Sigma) / c"),
        "lms-noise-floor": claim("last", floor, VARIANCE, r"\gamma \sigma^2 \mathrm{tr}(\Sigma) / c"),
        "lms-noise-floor.rate": rate("last", 0, VARIANCE, "1"),
        "wrong-lms-bias": claim("average", additive_bias, BIAS, rf"{WHITENED} / (\gamma t)^2", "lms-bias"),
        "wrong-lms-variance": claim("average", additive_variance, VARIANCE, r"\sigma^2 d / t", "lms-variance"),
    },
)
