"""Minimisers of the data objectives, to rounding, each with a bound on how far its value is above the minimum."""

import math

import numpy as np
from scipy import linalg, special

from simkit.errors import require
from simkit.kernels.compile import Floats
from simkit.models.arrays import affine

_MOST_ITERATIONS = 200


def solve_scaled(matrix: Floats, right: Floats) -> Floats:
    """A solution for a positive semidefinite matrix, whatever the units of its coordinates."""
    units = np.sqrt(np.diag(matrix))
    units[units == 0] = 1.0
    matrix, right = matrix / np.outer(units, units), right / units
    factor, failed = linalg.lapack.dpotrf(matrix)
    if failed or factor.diagonal().min() < 1e-6:  # singular, or too nearly so
        return np.asarray(linalg.lstsq(matrix, right, 1e-15, lapack_driver="gelsy")[0] / units)
    return np.asarray(linalg.cho_solve((factor, False), right) / units)


def weighted_gram(rows: Floats, weights: Floats, ridge: float | Floats) -> Floats:
    scaled = affine(np.sqrt(weights / len(rows))[:, None], rows, 0)  # a symmetric product is half the work
    gram = scaled.T @ scaled
    gram.flat[:: len(gram) + 1] += ridge
    return gram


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


def minimise_hinge(
    signed: Floats, ridge: float, copies: Floats | float = 1.0, *, in_cube: bool = False, enough: float = 1e-15
) -> tuple[Floats, Floats, float]:
    """A primal-dual interior-point method. Returns the minimiser, each row's multiplier, and the duality gap.

    Each row counts so many `copies` times, and `in_cube` keeps every |x_j| below 1. At the optimum,
    1 - margin = loss - slack, weight * slack = 0 and (1 - weight) * loss = 0, and the mean of weight * row is ridge * x
    plus the push of the walls. Each iteration solves one d by d system.
    """
    n, d = signed.shape
    x, weight, spare, slack, loss = np.zeros(d), np.full(n, 0.5), np.full(n, 0.5), np.ones(n), np.full(n, 2.0)
    walls = np.array([[1.0], [-1.0]]) if in_cube else np.empty((0, 1))  # their outward directions
    best, centring, push = (x, weight, math.inf), 0.3, np.full((len(walls), d), 1 / n)
    for _ in range(_MOST_ITERATIONS):
        shortfall, residual, room = 1 - signed @ x, copies * weight @ signed / n - ridge * x, 1 - walls * x
        gap = float((copies * (np.maximum(shortfall, 0) - weight * shortfall)).mean())
        gap += abs(residual).sum() - residual @ x if in_cube else abs(residual) @ abs(x)
        gap = float(gap) if in_cube or x.any() or not residual.any() else math.inf
        best = (x, weight, gap) if gap < best[2] else best
        barrier = centring * (copies * (weight * slack + spare * loss)).mean() / 2
        if gap < enough or barrier < 1e-18:
            break
        stiffness = 1 / (slack / weight + loss / spare)
        force = shortfall + barrier / weight - barrier / spare
        matrix = weighted_gram(signed, copies * stiffness, ridge + (push / room).sum(axis=0))
        right = residual + (copies * stiffness * force @ signed - barrier * (walls / room).sum(axis=0)) / n
        move = solve_scaled(matrix, right)
        change, inward = stiffness * (force - signed @ move), -walls * move
        positives = weight, spare, slack, loss, push, room
        changes = (
            *(change, -change, (barrier - slack * change) / weight - slack, (barrier + loss * change) / spare - loss),
            *((barrier / n - push * inward) / room - push, inward),
        )
        pairs = list(zip(positives, changes, strict=True))
        length = 0.99 / max((-delta / old).max(initial=0.99) for old, delta in pairs)
        weight, spare, slack, loss, push, _ = (old + length * delta for old, delta in pairs)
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
