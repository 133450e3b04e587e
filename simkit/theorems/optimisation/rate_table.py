"""The two classic tables of convex optimisation, measured cell by cell.

`error.CELL` is the exponent of the error in the number of steps t. `iterations.CELL` is the exponent of the steps
needed in the accuracy ε, or for a geometric rate in the number of digits. Both ask whether the grid's method, whichever
it is, attains the cell's rate. `sufficient.CELL` sets the steps of the cell's own method beside those that its theorem
asks for. `conditioning.METHOD` is the exponent of the steps in the condition number. A deterministic step costs a full
gradient, and any other the gradient of one row.

The two geometric rates come out faster than claimed, since the constants in their exponents are loose. Whether the
numbers of steps for finite sums can be needed is not known here: the best instances need about a sixth of them in the
convex case, and a third in the strongly convex one. In each other cell, some instance needs more than half of them.
"""

import math
from collections.abc import Callable
from typing import Any, Literal, NamedTuple

from simkit import Always, Claim, Count, Mean, Positive, Quantities, Quantity, Rate, Stream, Theorem, Vector
from simkit.models.methods import (
    SAGA,
    Method,
    gradient_descent,
    heavy_ball,
    horizon_steps,
    inverse_steps,
    nesterov,
    nesterov_strongly_convex,
    saga,
    sgd,
    shifted_inverse_steps,
    smooth_steps,
    steps_to_reach,
    subgradient_method,
)
from simkit.models.objectives import (
    BOUNDED_ORACLE,
    CONVEX,
    FINITE_SUM,
    LIPSCHITZ,
    QUADRATIC,
    SMOOTH,
    STRONGLY_CONVEX,
    Objective,
)

RUNS = 64  # of a random method in one replicate: the accuracy is asked of their mean
ACCELERATION = "d'Aspremont, Scieur and Taylor (2021), Corollary 4.15"
DESCENT = "Karimi, Nutini and Schmidt (2016), Theorem 1"
WEIGHTED = "Lacoste-Julien, Schmidt and Bach (2012)"
BACH = "Bach, Learning Theory from First Principles (2024)"
Tests = dict[str, Callable[..., Any]]


def simulate(
    stream: Stream,
    replicates: int,
    objective: Objective,
    method: Method,
    measure: Literal["gap", "average_gap", "mean_gap"] = "gap",
    t: Count | None = None,
    accuracy: Positive | None = None,
) -> Quantities:
    runs = RUNS if method.is_random else 1

    def errors_after(t: Vector | int) -> Vector:
        record = method.run(objective, t, stream, replicates * runs, only=measure)
        return record[measure].reshape(replicates, runs, -1).mean(axis=1)

    quantities = {"error": errors_after(t)[:, 0]} if t else {}
    return quantities | ({"iterations": steps_to_reach(method, errors_after, accuracy)} if accuracy else {})


class Cell(NamedTuple):
    assumes: Tests
    power: float | Callable[[Objective], float]  # the error is 1 / t^power; or, for a geometric rate, its time scale
    error: str
    sufficient: Callable[[Objective, float], float]
    iterations: str
    method: Tests
    source: str


def saga_time(f: Objective) -> float:
    return max(3 * f.n, 16 * f.R**2 / (3 * f.mu))


def by(own: Method, *, averaged: bool = False) -> Tests:
    """A theorem is about one method, and about either its last iterate or its average."""
    return {
        f"the method is {own}": lambda method: method.label == own.label,
        f"the error is that of the {'average' if averaged else 'last iterate'}": lambda measure: (
            (measure != "gap") == averaged
        ),
    }


NONSMOOTH = LIPSCHITZ, 0.5, r"1 / \sqrt{t}", lambda f, e: (f.B * f.D / e) ** 2, r"(BD / \epsilon)^2"
NONSMOOTH_STRONG = BOUNDED_ORACLE, 1, "1 / t", lambda f, e: 2 * f.M**2 / (f.mu * e), r"2 M^2 / (\mu \epsilon)"
MOVES: Tests = {"the start is not the minimiser": lambda objective: objective.D > 0}
NOISY = MOVES | {"the oracle's variance is at most σ²": lambda objective: objective.sigma < math.inf}
AVERAGED_SAGA: Tests = {
    "the method is SAGA with the step 1/(3R²)": lambda objective, method: (
        isinstance(method, SAGA) and math.isclose(3 * objective.R**2 * method.steps.total(objective, 1), 1)
    ),
    "the error is that of the average": lambda measure: measure == "average_gap",
}
CELLS = {
    "nonsmooth-convex-deterministic": Cell(
        *NONSMOOTH, by(subgradient_method(horizon_steps()), averaged=True), "Bubeck (2015), Theorem 3.2"
    ),
    "nonsmooth-convex-stochastic": Cell(
        *NONSMOOTH, by(sgd(horizon_steps()), averaged=True), "Shalev-Shwartz and Ben-David (2014), Theorem 14.8"
    ),
    "nonsmooth-strongly-convex-deterministic": Cell(
        *NONSMOOTH_STRONG, by(subgradient_method(shifted_inverse_steps(), "index"), averaged=True), WEIGHTED
    ),
    "nonsmooth-strongly-convex-stochastic": Cell(
        *NONSMOOTH_STRONG, by(sgd(shifted_inverse_steps(), "index"), averaged=True), WEIGHTED
    ),
    "smooth-convex-deterministic": Cell(
        SMOOTH | CONVEX,
        2,
        "1 / t^2",
        lambda f, e: f.D * math.sqrt(2 * f.L / e),
        r"D \sqrt{2L / \epsilon}",
        by(nesterov()),
        "Nesterov (1983), with the momentum of Tseng (2008)",
    ),
    "smooth-convex-stochastic": Cell(
        SMOOTH | CONVEX | NOISY,
        0.5,
        r"1 / \sqrt{t}",
        lambda f, e: max((2 * f.D * f.sigma / e) ** 2, f.L * f.D**2 / e),
        r"\max(4 D^2 \sigma^2 / \epsilon^2, L D^2 / \epsilon)",
        by(sgd(smooth_steps(), "after"), averaged=True),
        "Bubeck (2015), Theorem 6.3",
    ),
    "smooth-strongly-convex-deterministic": Cell(
        SMOOTH | STRONGLY_CONVEX | MOVES,
        lambda f: math.sqrt(f.kappa),
        r"e^{-t / \sqrt{\kappa}}",
        lambda f, e: math.sqrt(f.kappa) * math.log(2 * f.initial_gap / e),
        r"\sqrt{\kappa} \log(2 (F(x_0) - F^*) / \epsilon)",
        by(nesterov_strongly_convex()),
        ACCELERATION,
    ),
    "smooth-strongly-convex-stochastic": Cell(
        SMOOTH | BOUNDED_ORACLE,
        1,
        "1 / t",
        lambda f, e: f.L * f.M**2 / (2 * f.mu**2 * e),
        r"L M^2 / (2 \mu^2 \epsilon)",
        by(sgd(inverse_steps())),
        "After Rakhlin, Shamir and Sridharan (2012)",
    ),
    "finite-sum-convex": Cell(
        FINITE_SUM,
        1,
        "1 / t",
        lambda f, e: (8 * f.R**2 * f.D**2 + 4 * f.n * f.initial_gap) / e,
        r"(8 R^2 D^2 + 4n (F(x_0) - F^*)) / \epsilon",
        AVERAGED_SAGA,
        "Defazio, Bach and Lacoste-Julien (2014)",
    ),
    "finite-sum-strongly-convex": Cell(
        FINITE_SUM | STRONGLY_CONVEX | MOVES,
        saga_time,
        r"e^{-t / \max(3n, 16 R^2 / (3 \mu))}",
        lambda f, e: saga_time(f) * math.log(f.L * (1 + f.n / 4) * f.D**2 / (2 * e)),
        r"\max(3n, 16 R^2 / (3 \mu)) \log(L (1 + n / 4) D^2 / (2 \epsilon))",
        by(saga()),
        BACH,
    ),
}
CONDITIONED = {"the condition number is κ": lambda objective, kappa: math.isclose(objective.kappa, kappa, rel_tol=1e-6)}
GIVEN_T = {"t is given": lambda t: t is not None}
GIVEN_ACCURACY = {"the accuracy is given": lambda accuracy: accuracy is not None}


def error(cell: Cell) -> Claim:
    power = cell.power
    return Rate(
        "error",
        over="t",
        order=lambda objective, t: math.exp(-t / power(objective)) if callable(power) else t**-power,
        assumes={**cell.assumes, **GIVEN_T},
        statement=rf"\mathrm{{error}} = O({cell.error})",
        source=cell.source,
    )


def iterations(cell: Cell) -> Claim:
    power, assumes = cell.power, {**cell.assumes, **GIVEN_ACCURACY}
    if callable(power):
        statement = r"t_\epsilon = O(\log(1 / \epsilon))"
        return Rate(
            "iterations",
            over="digits",
            order="digits",
            margin=0.2,
            assumes=assumes,
            statement=statement,
            source=cell.source,
        )
    # Slopes are taken against 1 / ε, so that a method that needs more steps comes out slower.
    return Rate(
        "iterations",
        over="inverse_accuracy",
        order=lambda inverse_accuracy: inverse_accuracy ** (1 / power),
        margin=0.1 / power,
        assumes=assumes,
        statement=rf"t_\epsilon = O(\epsilon^{{-{1 / power:g}}})",
        source=cell.source,
    )


def sufficient(name: str, cell: Cell) -> Claim:
    return (Always if name.endswith("deterministic") else Mean)(
        "iterations",
        bound=lambda objective, accuracy: max(1, cell.sufficient(objective, accuracy)),
        range=(1, math.inf),
        assumes={**cell.assumes, **GIVEN_ACCURACY, **cell.method},
        statement=rf"t_\epsilon \leq {cell.iterations}",
        source=cell.source,
    )


def conditioning(power: float, assumes: Tests, source: str = "", mends: str = "") -> Claim:
    return Rate(
        "iterations",
        over="kappa",
        order=lambda kappa: kappa**power,
        assumes=SMOOTH | STRONGLY_CONVEX | GIVEN_ACCURACY | CONDITIONED | assumes,
        source=source,
        statement=r"t_\epsilon = O(\kappa)" if power == 1 else r"t_\epsilon = O(\sqrt{\kappa})",
        expect="violated" if mends else None,
        corrected_by=mends,
    )


theorem = Theorem(
    title="The table of rates",
    simulate=simulate,
    quantities={"error": Quantity(tex=r"\mathrm{error}"), "iterations": Quantity(tex=r"t_\epsilon")},
    symbols={"accuracy": r"\epsilon", "inverse_accuracy": r"1 / \epsilon", "digits": r"\log_{10}(1 / \epsilon)"},
    claims={
        **{f"error.{name}": error(cell) for name, cell in CELLS.items()},
        **{f"iterations.{name}": iterations(cell) for name, cell in CELLS.items()},
        **{f"sufficient.{name}": sufficient(name, cell) for name, cell in CELLS.items()},
        "conditioning.gradient-descent": conditioning(1, by(gradient_descent()), DESCENT),
        "conditioning.nesterov": conditioning(0.5, by(nesterov_strongly_convex()), ACCELERATION),
        "conditioning.heavy-ball": conditioning(0.5, by(heavy_ball()) | QUADRATIC, "Polyak (1964)"),
        "conditioning.saga": conditioning(1, by(saga()) | FINITE_SUM, BACH),
        "descent-as-fast-as-nesterov": conditioning(0.5, by(gradient_descent()), mends="conditioning.gradient-descent"),
    },
)
