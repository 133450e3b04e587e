"""The directions of SGD and SAGA average to the gradient, whatever SAGA's table holds.

The averages are exact, over all rows. The point, and the point behind each entry of the table, lie at a given distance
from the minimiser. As that distance shrinks SAGA's variance vanishes, and SGD's does not.
"""

import math

import numpy as np

from simkit.claims import Always, NonNegative, Quantities, Theorem, Vector
from simkit.models.arrays import maxima, totals
from simkit.models.objectives import FINITE_SUM, FiniteSum
from simkit.models.one_pass import one_pass
from simkit.models.stream import Stream


def mean_of_rows(vectors: Vector) -> Vector:
    return np.asarray(np.ones(vectors.shape[1]) @ vectors / vectors.shape[1])


@one_pass("each", "sum", "sum")
def directions(sampled: Vector, remembered: Vector, correction: Vector, ridge_term: Vector) -> tuple[Vector, ...]:
    """The error of SAGA's direction and its square, and the square of the loss's gradient."""
    error = sampled - remembered + correction
    return error, error**2, (sampled - ridge_term) ** 2


def simulate(stream: Stream, replicates: int, objective: FiniteSum, distance: NonNegative) -> Quantities:
    rows, shape = np.arange(objective.n), (replicates, objective.n, objective.d)
    x = objective.sample_around_minimiser(stream, replicates, distance)
    visited = objective.sample_around_minimiser(stream, replicates * objective.n, distance).reshape(shape)
    sampled, table = objective.row_gradient(x[:, None], rows), objective.row_gradient(visited, rows)
    gradient = objective.gradient(x)
    correction = mean_of_rows(table) - gradient
    errors, squares, lengths = directions(sampled, table, correction[:, None], objective.ridge * x[:, None])
    return {
        "sgd_bias": np.linalg.norm(mean_of_rows(sampled) - gradient, axis=1),
        "longest": np.sqrt(maxima(lengths)),
        "saga_bias": np.linalg.norm(mean_of_rows(errors), axis=1),
        "saga_variance": totals(squares) / objective.n,
    }


def gradient_size(objective: FiniteSum, distance: float) -> float:
    reach = distance + float(np.linalg.norm(objective.minimiser))
    return objective.sigma_at_minimum + min(objective.R**2 * reach, objective.B + objective.ridge * reach)


theorem = Theorem(
    title="Unbiased gradients",
    simulate=simulate,
    batch=lambda objective: 2**18 // (objective.n * objective.d),
    symbols={
        "sgd_bias": r"\|\frac{1}{n} \sum_i f_i'(x) - F'(x)\|",
        "longest": r"\max_i \|f_i'(x)\|",
        "saga_bias": r"\|\frac{1}{n} \sum_i v_i - F'(x)\|",
        "saga_variance": r"\frac{1}{n} \sum_i \|v_i - F'(x)\|^2",
        "distance": r"\|x - x^*\|",
    },
    claims={
        "sgd-unbiased": Always(
            "sgd_bias", equals=0, scale=gradient_size, statement=r"\frac{1}{n} \sum_i f_i'(x) = F'(x)"
        ),
        "sgd-unbiased.bounded": Always(
            "longest",
            bound=lambda objective: objective.B,
            scale=gradient_size,
            assumes={"the loss is Lipschitz": lambda objective: math.isfinite(objective.B)},
            statement=r"\max_i \|f_i'(x)\| \leq G \max_i \|\varphi_i\|",
        ),
        "saga-unbiased": Always(
            "saga_bias",
            equals=0,
            scale=gradient_size,
            statement=r"v_i = f_i'(x) - z_i + \frac{1}{n} \sum_j z_j: \ \frac{1}{n} \sum_i v_i = F'(x)",
        ),
        "saga-unbiased.variance": Always(
            "saga_variance",
            bound=lambda objective, distance: (2 * objective.R**2 * distance) ** 2,
            scale=lambda objective, distance: gradient_size(objective, distance) ** 2,
            assumes=FINITE_SUM,
            statement=r"\frac{1}{n} \sum_i \|v_i - F'(x)\|^2 \leq 4 R^4 \|x - x^*\|^2",
        ),
    },
)
