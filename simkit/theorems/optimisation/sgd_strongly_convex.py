"""SGD with a ridge term and steps 1/(μs): the uniform average has a gap of order B² log(t)/(μt).

Step s is x_s = x_(s-1) - (g_s + μx_(s-1))/(μs), where g_s is an unbiased gradient of the loss, no longer than B. M
bounds the whole gradient, L the curvature, and H_t = 1 + 1/2 + ... + 1/t.

The logarithm is real on a kink that reflects the noise. The start must lie within B/μ of the origin, since it is part
of the average. From the edge of that ball the first two bounds are sharp for a step or two; later they are loose by a
factor of 3 to 5. On a smooth function the last iterate needs no logarithm, but its bound does need the size of the
noise. Pure noise reaches half of it, and on a short interval, where M is little more than the noise, nearly all.
"""

import math

from scipy.special import digamma

from simkit import Count, Inequality, Mean, Quantities, Rate, Stream, Theorem, Vector, inverse_steps, sgd
from simkit.models.methods import errors, useful_range
from simkit.models.objectives import BOUNDED_ORACLE, RIDGE, SMOOTH, START_INSIDE, Objective, Separable

METHOD = sgd(inverse_steps())
INSIDE, NOISY_SMOOTH = RIDGE | START_INSIDE, BOUNDED_ORACLE | SMOOTH
AVERAGE, LAST = r"\mathbb{E} F(\bar x_t) - F^*", r"\mathbb{E} F(x_t) - F^*"
RAKHLIN = "After Rakhlin, Shamir and Sridharan (2012)"


def simulate(stream: Stream, replicates: int, objective: Objective, t: Vector) -> Quantities:
    wanted = "gap", "average_gap", "squared_distance", "estimated_mean_gap"
    return METHOD.run(objective, t, stream, replicates, only=wanted)


def harmonic(t: int) -> float:
    return float(digamma(t + 1) - digamma(1))


def bound(objective: Objective, t: Count) -> float:
    return 2 * objective.B**2 * harmonic(t) / (objective.mu * t)


def logarithmic_bound(objective: Objective, t: Count) -> float:
    return 2 * objective.B**2 * (1 + math.log(t)) / (objective.mu * t)


def last_bound(objective: Objective, t: Count) -> float:
    return objective.L * objective.M**2 / (2 * objective.mu**2 * t)


def on_pure_noise(objective: Objective, share: float) -> float | None:
    is_known = isinstance(objective, Separable) and objective.is_pure_noise
    return share * objective.B**2 / (2 * objective.mu) if is_known else None


def exact_gap(objective: Objective, t: Count) -> float | None:
    return on_pure_noise(objective, 1 / t)


def whole_range(objective: Objective, t: int) -> tuple[float, float]:
    return 0, METHOD.ceiling(objective, t)


def distance_range(objective: Objective, t: int) -> tuple[float, float]:
    return useful_range(2 / objective.mu * METHOD.ceiling(objective, t), 2 / objective.L * last_bound(objective, t))


theorem = Theorem(
    title="SGD, strongly convex case",
    simulate=simulate,
    along="t",
    quantities=errors(
        gap=METHOD.range_under(last_bound),
        average_gap=METHOD.range_under(bound),
        estimated_mean_gap=METHOD.range_under(bound),
        squared_distance=distance_range,
    ),
    source="Shalev-Shwartz and Ben-David (2014), Theorem 14.11",
    claims={
        "sgd-strongly-convex": Mean(
            "estimated_mean_gap",
            bound=bound,
            exact=lambda objective, t: on_pure_noise(objective, harmonic(t - 1) / t),
            assumes=INSIDE,
            statement=r"\mathbb{E} \frac{1}{t} \sum_{s < t} F(x_s) - F^* \leq 2 B^2 H_t / (\mu t)",
        ),
        "sgd-strongly-convex.average": Mean(
            "average_gap",
            bound=logarithmic_bound,
            exact=lambda objective, t: on_pure_noise(objective, (2 * (t - 1) - harmonic(t - 1)) / t**2),
            assumes=INSIDE,
            statement=AVERAGE + r" \leq 2 B^2 (1 + \log t) / (\mu t)",
        ),
        "sgd-strongly-convex.rate": Rate(
            "average_gap",
            over="t",
            order=bound,
            window=(30, math.inf),
            margin=0.05,
            assumes=INSIDE,
            statement=AVERAGE + r" = O(\log(t) / t)",
        ),
        "sgd-smooth-strongly-convex": Mean(
            "gap",
            bound=last_bound,
            exact=exact_gap,
            assumes=NOISY_SMOOTH,
            statement=LAST + r" \leq L M^2 / (2 \mu^2 t)",
            source=RAKHLIN,
        ),
        "sgd-smooth-strongly-convex.distance": Inequality(
            "E(squared_distance) <= (objective.M / objective.mu) ** 2 / t",
            exact=lambda objective, t: on_pure_noise(objective, 2 / (objective.mu * t)),
            assumes=NOISY_SMOOTH,
            statement=r"\mathbb{E} \|x_t - x^*\|^2 \leq M^2 / (\mu^2 t)",
            source=RAKHLIN,
        ),
        "sgd-smooth-strongly-convex.rate": Rate(
            "gap", over="t", order=last_bound, assumes=NOISY_SMOOTH, statement=LAST + " = O(1 / t)", source=RAKHLIN
        ),
        "wrong-unbounded-start": Mean(
            "average_gap",
            bound=lambda objective, t: 2 * logarithmic_bound(objective, t),
            range=whole_range,
            assumes=RIDGE,
            statement=rf"\forall x_0: \ {AVERAGE} \leq 4 B^2 (1 + \log t) / (\mu t)",
            expect="violated",
            corrected_by="sgd-strongly-convex",
        ),
        "wrong-smooth-sgd-noise": Inequality(
            "E(gap) <= objective.kappa / t",
            exact=exact_gap,
            range=whole_range,
            assumes=NOISY_SMOOTH,
            statement=LAST + r" \leq L / (\mu t)",
            expect="violated",
            corrected_by="sgd-smooth-strongly-convex",
        ),
    },
)
