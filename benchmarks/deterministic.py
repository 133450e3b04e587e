"""The methods that draw nothing, beside the same steps in a numpy loop. Both sides take one run of T steps."""

import math
from functools import partial

import numpy as np

import simkit
from benchmarks.timing import Comparison

T = 1000


def momentum(f, step, shares, looks_ahead=True, penalty=0.0):
    hessian, pull = f.root.T @ f.root, f.fit @ f.root
    x = previous = f.start
    for share in shares:
        ahead, previous = x + share * (x - previous) if share else x, x
        x = ahead - step * (hessian @ (ahead if looks_ahead else x) - pull)
        if penalty:
            x = x - x.clip(-step * penalty, step * penalty)
    return x


def subgradient(signed):
    x, total = np.zeros((2, signed.shape[1]))
    for _ in range(T):
        total += x
        x = x + (signed @ x < 1) @ signed * (0.1 / len(signed))
    return total / T


def mirror(costs):
    logarithms, x, total = np.zeros(costs.size), np.full(costs.size, 1 / costs.size), np.zeros(costs.size)
    for _ in range(T):
        total += x
        logarithms -= 0.01 * (costs + x)
        x = np.exp(logarithms - logarithms.max())
        x /= x.sum()
    return total / T


def cases(data):
    f, lasso, svm = simkit.least_squares(data, ridge=0.01), simkit.lasso(data, 0.01), simkit.svm(data)
    growing, ratio = [(s - 2) / (s + 1) for s in range(1, T + 1)], (math.sqrt(f.kappa) - 1) / (math.sqrt(f.kappa) + 1)
    squares, long_step = lasso.smooth_part, 4 / (math.sqrt(f.L) + math.sqrt(f.mu)) ** 2
    yield simkit.gradient_descent(), f, partial(momentum, f, 1 / f.L, [0] * T)
    yield simkit.nesterov(), f, partial(momentum, f, 1 / f.L, growing)
    yield simkit.nesterov_strongly_convex(), f, partial(momentum, f, 1 / f.L, [ratio] * T)
    yield simkit.heavy_ball(), f, partial(momentum, f, long_step, [ratio**2] * T, False)
    yield simkit.proximal_gradient(), lasso, partial(momentum, squares, 1 / squares.L, [0] * T, penalty=0.01)
    yield simkit.fista(), lasso, partial(momentum, squares, 1 / squares.L, growing, penalty=0.01)
    yield simkit.subgradient_method(simkit.constant_steps(0.1)), svm, partial(subgradient, svm.risk.signed)
    costs = np.cos(np.arange(data.d + 1.0))
    yield simkit.mirror_descent(), simkit.on_simplex(costs, curvature=1), partial(mirror, costs)


def comparisons():
    for n, d in ((37, 1), (1003, 7), (1003, 300)):
        for method, objective, peer in cases(simkit.cosine_data(n, d)):
            ours = partial(method.run, objective, T, only="average_gap")
            yield Comparison("methods", f"{method}, n = {n:,}, d = {d}", T, "step", ours, {"numpy": peer})
