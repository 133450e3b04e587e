"""Steps of the methods that use whole gradients."""

from typing import NamedTuple

import numpy as np

from simkit.kernels.compile import Floats, kernel, summing_kernel
from simkit.kernels.losses.values import loss_slope, loss_slopes
from simkit.kernels.simd.elementary import exp

_WIDE = 64  # features, from which one pass over the rows beats two matrix products


class LossSum(NamedTuple):
    """weight * the sum over rows of loss(features . x, target), plus ridge |x|²/2, plus penalty |x|_1."""

    features: Floats
    targets: Floats
    loss: int
    weight: float
    ridge: float = 0.0
    penalty: float = 0.0
    is_triangular: bool = False  # whether row i starts with i zeros


@summing_kernel
def _sum_by_rows(f: LossSum, x: Floats, out: Floats) -> None:
    features, width = f.features, np.uint64(x.size)
    out[:] = 0.0
    for i in range(f.targets.size):
        first, prediction = np.uint64(i // 8 * 8 * f.is_triangular), 0.0
        for j in range(first, width):
            prediction += features[i, j] * x[j]
        slope = loss_slope(f.loss, prediction, f.targets[i])
        for j in range(first, width if slope != 0 else first):
            out[j] += slope * features[i, j]


@kernel
def descend(f: LossSum, steps: Floats, shares: Floats, looks_ahead: bool, ends: Floats, visited: Floats) -> None:
    """Proximal gradient steps with momentum. `ends` holds the last iterate and the one before it."""
    x, previous = ends[0], ends[1]
    ahead, gradient = np.empty(x.size), np.empty(x.size)
    predictions, slopes = np.empty(f.targets.size), np.empty(f.targets.size)
    at = ahead if looks_ahead else previous
    for s in range(steps.size):
        for j in range(x.size):
            ahead[j] = x[j] + shares[s] * (x[j] - previous[j]) if shares[s] else x[j]
            visited[s, j] = previous[j] = x[j]
        if x.size >= _WIDE:
            _sum_by_rows(f, at, gradient)
        else:
            np.dot(f.features, at, predictions)
            loss_slopes(f.loss, predictions, f.targets, slopes)
            np.dot(slopes, f.features, gradient)
        shrinkage = steps[s] * f.penalty
        for j in range(x.size):
            moved = ahead[j] - steps[s] * (f.weight * gradient[j] + f.ridge * at[j])
            x[j] = moved - min(max(moved, -shrinkage), shrinkage)


@kernel
def reweigh(logarithms: Floats, step: float, gradient: Floats) -> Floats:
    """Lower the logarithms by step * gradient, and return the probabilities that they stand for."""
    for j in range(logarithms.size):
        logarithms[j] -= step * gradient[j]
    weights, largest = np.empty(logarithms.size), logarithms.max()
    for j in range(weights.size):
        weights[j] = exp(logarithms[j] - largest)
    weights *= 1 / weights.sum()
    return weights
