"""The directions of SGD and SAGA average to the gradient, whatever SAGA's table holds.

F is the mean of n terms f_i. SGD follows f_i'(x) for a random row, and SAGA follows v_i = f_i'(x) - z_i + mean(z),
where the table holds z_i = f_i'(y_i). The averages are exact, over all rows. The point x, and each point y_i, lie at
the given distance r from the minimiser. As r shrinks SAGA's variance vanishes, and SGD's does not. The bound on that
variance is the triangle inequality's, and is loose: the differences f_i'(x) - z_i all lie in one ball of radius
(3√3/4) R²r, so the variance is at most 27/64 of the bound. Two rows 120 degrees apart reach that.
"""

import numpy as np

from simkit import Inequality, NonNegative, Quantities, Quantity, Stream, Theorem, Vector
from simkit.models.arrays import maxima, totals
from simkit.models.objectives import FINITE_SUM, FiniteSum, squared_norm

BOUNDED = {"the loss is Lipschitz": "objective.B < inf"}
VARIANCE = r"\frac{1}{n} \sum_i \|v_i - F'(x)\|^2"


def mean_of_rows(vectors: Vector) -> Vector:
    return np.asarray(np.ones(vectors.shape[1]) @ vectors / vectors.shape[1])


def simulate(stream: Stream, replicates: int, objective: FiniteSum, distance: NonNegative) -> Quantities:
    rows, shape = np.arange(objective.n), (replicates, objective.n, objective.d)
    x = objective.sample_around_minimiser(stream, replicates, distance)
    visited = objective.sample_around_minimiser(stream, replicates * objective.n, distance).reshape(shape)
    sampled, table = objective.row_gradient(x[:, None], rows), objective.row_gradient(visited, rows)
    gradient = objective.gradient(x)
    errors, of_loss = (
        sampled - table + (mean_of_rows(table) - gradient)[:, None],
        sampled - objective.ridge * x[:, None],
    )
    return {
        "sgd_bias": np.linalg.norm(mean_of_rows(sampled) - gradient, axis=1),
        "longest": np.sqrt(maxima(squared_norm(of_loss))),
        "saga_bias": np.linalg.norm(mean_of_rows(errors), axis=1),
        "saga_variance": totals(squared_norm(errors)) / objective.n,
    }


def gradient_size(objective: FiniteSum, distance: float) -> float:
    reach = distance + float(np.linalg.norm(objective.minimiser))
    return objective.sigma_at_minimum + min(objective.R**2 * reach, objective.B + objective.ridge * reach)


def squared_size(objective: FiniteSum, distance: float) -> float:
    return gradient_size(objective, distance) ** 2


theorem = Theorem(
    title="Unbiased gradients",
    simulate=simulate,
    symbols={"distance": r"\|x - x^*\|"},
    quantities={
        "sgd_bias": Quantity(scale=gradient_size, tex=r"\|\frac{1}{n} \sum_i f_i'(x) - F'(x)\|"),
        "longest": Quantity(scale=gradient_size, tex=r"\max_i \|f_i'(x)\|"),
        "saga_bias": Quantity(scale=gradient_size, tex=r"\|\frac{1}{n} \sum_i v_i - F'(x)\|"),
        "saga_variance": Quantity(scale=squared_size, tex=VARIANCE),
    },
    source="Elementary",
    claims={
        "sgd-unbiased": "sgd_bias == 0",
        "sgd-unbiased.bounded": Inequality(
            "longest <= objective.B", assumes=BOUNDED, statement=r"\max_i \|f_i'(x)\| \leq G \max_i \|\varphi_i\|"
        ),
        "saga-unbiased": Inequality("saga_bias == 0", source="Defazio, Bach and Lacoste-Julien (2014)"),
        "saga-unbiased.variance": Inequality(
            "saga_variance <= (2 * objective.R**2 * distance) ** 2",
            assumes=FINITE_SUM,
            statement=rf"z_i = f_i'(y_i), \ \|y_i - x^*\| = \|x - x^*\| = r: \ {VARIANCE} \leq 4 R^4 r^2",
        ),
    },
)
