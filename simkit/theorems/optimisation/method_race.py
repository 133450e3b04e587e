"""Five methods on one finite sum, against the number of gradients of single rows that they have used.

SGD starts well, and then slows to 1/t. Gradient descent and Nesterov's method pay n gradients for each step. SAGA and
SVRG have SGD's cost for a step, and converge geometrically. Each is held to its own theorem's bound, in which t is the
number of steps paid for. The bounds are for the worst case, so on one ordinary problem most are loose by orders of
magnitude. The spec adds small, hard cases, and each method's own file has its update rule and more of them.
"""

import math
from collections.abc import Callable

import numpy as np

from simkit import (
    Always,
    Claim,
    Count,
    Mean,
    Quantities,
    Quantity,
    Stream,
    Theorem,
    Vector,
    gradient_descent,
    nesterov_strongly_convex,
    saga,
    sgd,
    shifted_inverse_steps,
    svrg,
)
from simkit.models.methods import SYMBOLS, Method
from simkit.models.objectives import BOUNDED_ORACLE, FINITE_SUM, FiniteSum, gap_scale

METHODS: dict[str, Method] = {
    "descent": gradient_descent(),
    "nesterov": nesterov_strongly_convex(),
    "sgd": sgd(shifted_inverse_steps(), "index"),
    "saga": saga(),
    "svrg": svrg(),
}
SOURCES = {
    "descent": "Karimi, Nutini and Schmidt (2016), Theorem 1",
    "nesterov": "d'Aspremont, Scieur and Taylor (2021), Corollary 4.15",
    "sgd": "Lacoste-Julien, Schmidt and Bach (2012)",
    "saga": "Bach, Learning Theory from First Principles (2024)",
    "svrg": "Bubeck (2015), Theorem 6.5",
}


def simulate(stream: Stream, replicates: int, objective: FiniteSum, evaluations: Vector) -> Quantities:
    gaps = {}
    for name, method in METHODS.items():
        t, columns = np.unique(method.steps_within(objective, evaluations), return_inverse=True)
        measure = "average_gap" if name == "sgd" else "gap"
        gaps[name] = method.run(objective, t, stream, replicates, only=measure)[measure][:, columns]
    return gaps


def sgd_range(objective: FiniteSum, evaluations: Count) -> tuple[float, float]:
    """With one row the replicates are all equal, and only a range can decide them."""
    return 0, sgd(shifted_inverse_steps()).ceiling(objective, evaluations) if objective.n == 1 else math.inf


def saga_range(objective: FiniteSum, evaluations: Count) -> tuple[float, float]:
    return 0, objective.gap_within(saga().reach(objective, evaluations - 1)) if objective.n == 1 else math.inf


RANGES = {"sgd": sgd_range, "saga": saga_range}


def claim(name: str, after_steps: Callable[[FiniteSum, float], float], right: str) -> Claim:
    def bound(objective: FiniteSum, evaluations: Count) -> float:
        return after_steps(objective, float(METHODS[name].steps_within(objective, evaluations)))

    kind, mean = (Mean, r"\mathbb{E} ") if METHODS[name].is_random else (Always, "")
    left = SYMBOLS["average_gap" if name == "sgd" else "gap"]
    return kind(
        name, bound=bound, range=RANGES.get(name), statement=rf"{mean}{left} \leq {right}", source=SOURCES[name]
    )


def nesterov_bound(f: FiniteSum, t: float) -> float:
    return 2 * math.exp(-t / f.kappa**0.5) * f.initial_gap


def saga_bound(f: FiniteSum, t: float) -> float:
    return f.L / 2 * (1 + f.n / 4) * f.D**2 * math.pow(1 - min(1 / (3 * f.n), 3 * f.mu / (16 * f.R**2)), t)


FIRST = " (F(x_0) - F^*)"


theorem = Theorem(
    title="Methods against gradient evaluations",
    simulate=simulate,
    along="evaluations",
    quantities=dict.fromkeys(METHODS, Quantity(scale=gap_scale, tex="F(x) - F^*")),
    symbols={"evaluations": r"\mathrm{gradients \ of \ single \ rows}"},
    assumes=FINITE_SUM | BOUNDED_ORACLE,
    claims={
        "gd-strongly-convex.evaluations": claim(
            "descent", lambda f, t: (1 - 1 / f.kappa) ** t * f.initial_gap, r"(1 - 1 / \kappa)^t" + FIRST
        ),
        "nesterov-strongly-convex.evaluations": claim("nesterov", nesterov_bound, r"2 e^{-t / \sqrt{\kappa}}" + FIRST),
        "sgd-strongly-convex-weighted.evaluations": claim(
            "sgd", lambda f, t: 2 * f.M**2 / (f.mu * (t + 1)), r"2 M^2 / (\mu (t + 1))"
        ),
        "saga-strongly-convex.evaluations": claim(
            "saga", saga_bound, r"\frac{L}{2} (1 + n / 4) D^2 (1 - \min(\frac{1}{3n}, \frac{3 \mu}{16 R^2}))^t"
        ),
        "svrg.evaluations": claim("svrg", lambda f, t: 0.9**t * f.initial_gap, "0.9^t" + FIRST),
    },
)
