"""Minimisers of the data objectives, to rounding, each with a bound on how far its value is above the minimum."""

import math

import numpy as np
from scipy import linalg, special

from simkit.errors import require
from simkit.kernels.compile import Floats
from simkit.models.layout import combination

_MOST_ITERATIONS = 200


def solve_scaled(matrix: Floats, right: Floats) -> Floats:
    """A solution for a positive semidefinite matrix, whatever the units of its coordinates."""
    units = np.sqrt(np.diag(matrix))
    units[units == 0] = 1.0
    return np.asarray(
        linalg.lstsq(matrix / np.outer(units, units), right / units, 1e-15, lapack_driver="gelsy")[0] / units
    )


def weighted_gram(rows: Floats, weights: Floats, ridge: float) -> Floats:
    scaled = combination(
        np.sqrt(weights)[:, None], rows, 0, 0
    )  # numpy then sees a symmetric product, which is half the work
    return np.asarray(scaled.T @ scaled / len(rows) + ridge * np.eye(rows.shape[1]))


def minimise_logistic(signed: Floats, ridge: float) -> tuple[Floats, float]:
    """Damped Newton on rows multiplied by their labels. The certificate is the squared Newton decrement."""

    def value(x: Floats) -> float:
        return float(np.logaddexp(0, -signed @ x).mean() + ridge / 2 * x @ x)

    x, decrement = np.zeros(signed.shape[1]), math.inf
    for _ in range(_MOST_ITERATIONS):
        margins = signed @ x
        require(ridge or margins.min() <= 0, "the classes can be separated, so there is no minimiser; add a ridge")
        errors = special.expit(-margins)
        gradient = ridge * x - errors @ signed / len(signed)
        step = solve_scaled(weighted_gram(signed, errors * (1 - errors), ridge), gradient)
        previous, decrement = decrement, abs(float(gradient @ step))
        if previous < 1e-20:
            break
        length, level = 1.0, value(x) + 1e-15
        while length > 1e-9 and value(x - length * step) > level - length * decrement / 4:
            length /= 2
        x = x - length * step
    return x, decrement


def minimise_hinge(signed: Floats, ridge: float) -> tuple[Floats, Floats, float]:
    """A primal-dual interior-point method. Returns the minimiser, each row's multiplier, and the duality gap.

    At the optimum, 1 - margin = loss - slack, weight * slack = 0 and (1 - weight) * loss = 0, and
    ridge * x is the mean of weight * row. Each iteration solves one d by d system.
    """
    n, d = signed.shape
    x, weight, spare, slack, loss = np.zeros(d), np.full(n, 0.5), np.full(n, 0.5), np.ones(n), np.full(n, 2.0)
    best, centring = (x, weight, math.inf), 0.3
    for _ in range(_MOST_ITERATIONS):
        shortfall, residual = 1 - signed @ x, weight @ signed / n - ridge * x
        gap = float((np.maximum(shortfall, 0) - weight * shortfall).mean() + abs(residual) @ abs(x))
        gap = gap if x.any() or not residual.any() else math.inf
        best = (x, weight, gap) if gap < best[2] else best
        barrier = centring * (weight @ slack + spare @ loss) / (2 * n)
        if gap < 1e-15 or barrier < 1e-18:
            break
        stiffness = 1 / (slack / weight + loss / spare)
        force = shortfall + barrier / weight - barrier / spare
        move = solve_scaled(weighted_gram(signed, stiffness, ridge), residual + (stiffness * force) @ signed / n)
        change = stiffness * (force - signed @ move)
        positives = weight, spare, slack, loss
        changes = change, -change, (barrier - slack * change) / weight - slack, (barrier + loss * change) / spare - loss
        length = 0.99 / max(0.99, *((-delta / old).max() for old, delta in zip(positives, changes, strict=True)))
        weight, spare, slack, loss = (old + length * delta for old, delta in zip(positives, changes, strict=True))
        x, centring = x + length * move, max(0.05, 0.5 * (1 - length))
    return best


def minimise_lasso(root: Floats, fit: Floats, penalty: float) -> tuple[Floats, float]:
    """Minimise |root x - fit|²/2 + penalty |x|_1. Returns the minimiser and the duality gap.

    The dual is a projection on a polytope, which one nonnegative least-squares problem solves exactly.
    """
    from scipy.optimize import nnls

    size, pull = float(np.linalg.norm(fit)) or 1.0, fit @ root
    levels = np.concatenate([pull - penalty, -pull - penalty]) / size
    system = np.vstack([np.hstack([root, -root]), levels])
    multipliers = nnls(system, np.r_[np.zeros(len(root)), 1.0], maxiter=100 * levels.size)[0]
    x = size * np.subtract(*np.split(multipliers, 2)) / (1 - levels @ multipliers)
    residual = fit - root @ x
    dual = residual * penalty / max(penalty, abs(residual @ root).max())
    return x, max(0.0, float(residual @ residual / 2 + penalty * abs(x).sum() - dual @ (fit - dual / 2)))
