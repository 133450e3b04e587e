"""The largest eigenvalues of small symmetric matrices, one to each lane, where a call to LAPACK would cost more."""

import numpy as np

from simkit.kernels.ball_geometry import TINY
from simkit.kernels.compile import Floats, Scalar, inline, kernel
from simkit.kernels.lanes import dots, new_lanes
from simkit.kernels.vector_sums import WIDTH
from simkit.kernels.vectors import divided, exceeds, larger, load, minus, plus, root, smaller, spread, store, times

LARGEST = 16  # rows: the minors of a larger matrix could underflow
_HALVINGS = 55


@inline
def _reflect(matrix: Floats, d: int, k: int, image: Floats) -> Scalar:
    """Householder's step on the rows after k, by a mirror kept in row k. Returns the square of the entry left there."""
    zero, row = spread(matrix, 0.0), k * d * WIDTH
    square = overlap = zero
    for i in range(k + 1, d):
        square = plus(square, times(load(matrix, row + i * WIDTH), load(matrix, row + i * WIDTH)))
    head = load(matrix, row + (k + 1) * WIDTH)
    length = times(root(square), minus(spread(matrix, 1.0), times(spread(matrix, 2.0), exceeds(zero, head))))
    store(matrix, row + (k + 1) * WIDTH, plus(head, length))
    factor = divided(
        exceeds(square, spread(matrix, 1e-100)), larger(times(length, plus(head, length)), spread(matrix, TINY))
    )
    for i in range(k + 1, d):
        total = zero
        for j in range(k + 1, d):
            total = plus(total, times(load(matrix, (i * d + j) * WIDTH), load(matrix, row + j * WIDTH)))
        store(image, i * WIDTH, times(total, factor))
        overlap = plus(overlap, times(times(total, factor), load(matrix, row + i * WIDTH)))
    overlap = times(overlap, times(factor, spread(matrix, 0.5)))
    for i in range(k + 1, d):
        store(image, i * WIDTH, minus(load(image, i * WIDTH), times(overlap, load(matrix, row + i * WIDTH))))
    for i in range(k + 1, d):
        for j in range(k + 1, d):
            one = times(load(matrix, row + i * WIDTH), load(image, j * WIDTH))
            both = plus(one, times(load(image, i * WIDTH), load(matrix, row + j * WIDTH)))
            store(matrix, (i * d + j) * WIDTH, minus(load(matrix, (i * d + j) * WIDTH), both))
    return square


@inline
def _bisect(matrix: Floats, d: int, squares: Floats) -> Scalar:
    """For a tridiagonal T of norm at most 1: x is above all eigenvalues if the leading minors of x - T are positive."""
    low, half = spread(matrix, -1.0), 1.0
    for _ in range(_HALVINGS):
        x = plus(low, spread(matrix, half))
        before, minor, least = spread(matrix, 0.0), spread(matrix, 1.0), spread(matrix, 1.0)
        for k in range(d):
            pivot = minus(x, load(matrix, k * (d + 1) * WIDTH))
            before, minor = minor, minus(times(pivot, minor), times(load(squares, k * WIDTH), before))
            least = smaller(least, minor)
        low, half = minus(x, times(exceeds(least, spread(matrix, 0.0)), spread(matrix, half))), half / 2
    return low


@kernel
def largest_eigenvalues(matrices: Floats) -> Floats:
    """Of finite matrices [row, column, which], from their lower triangles."""
    d, _, count = matrices.shape
    out, matrix, image, squares, sizes = np.empty(count), new_lanes(d * d), new_lanes(d), new_lanes(d), new_lanes(1)
    for first in range(0, count, WIDTH):
        for i in range(d):
            for j in range(i + 1):
                for lane in range(WIDTH):
                    matrix[np.uint64((i * d + j) * WIDTH + lane)] = matrices[
                        i, j, np.uint64(min(first + lane, count - 1))
                    ]
                store(matrix, (j * d + i) * WIDTH, load(matrix, (i * d + j) * WIDTH))
        store(sizes, 0, root(dots(matrix, matrix)))
        factor = divided(spread(matrix, 1.0), larger(load(sizes, 0), spread(matrix, TINY)))
        for at in range(0, matrix.size, WIDTH):
            store(matrix, at, times(load(matrix, at), factor))
        for k in range(d - 1):
            store(squares, (k + 1) * WIDTH, _reflect(matrix, d, k, image))
        store(sizes, 0, times(load(sizes, 0), _bisect(matrix, d, squares)))
        for lane in range(min(WIDTH, count - first)):
            out[first + lane] = sizes[lane]
    return out
