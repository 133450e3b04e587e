"""SGD on a linear model with every gradient in view. The runs are lanes."""

import numpy as np

from simkit.kernels.compile import Floats, Scalar, Words, aligned, kernel
from simkit.kernels.draws import integers
from simkit.kernels.generator import BLOCK
from simkit.kernels.lanes import new_lanes, read_rows, write_rows
from simkit.kernels.losses import loss_slopes
from simkit.kernels.vector_sums import WIDTH, gather, multiply_add
from simkit.kernels.vectors import larger, load, plus, spread, store, times


@kernel
def watched_steps(state: Words, terms: Scalar, steps: Floats, points: Floats, totals: Floats, largest: Floats) -> None:
    """Move each row of `points`. `totals` gets the sum of its loss gradients, and `largest` the most |gradient|²."""
    (features, targets, loss, scale, ridge), (runs, d) = terms[:5], points.shape
    vectors = 8 if d <= 32 else 2
    lanes, size = vectors * WIDTH, d * WIDTH
    x, sums, rows, drawn = (
        new_lanes(vectors * d),
        new_lanes(vectors * d),
        new_lanes(vectors * d),
        aligned(BLOCK, np.int64),
    )
    predictions, labels, slopes, most = new_lanes(vectors), new_lanes(vectors), new_lanes(vectors), new_lanes(vectors)
    for first in range(0, runs, lanes):
        sums[:] = most[:] = 0.0
        for v in range(vectors):
            read_rows(points, first + v * WIDTH, x[v * size :])
        for s in range(steps.size):
            if s * lanes % BLOCK == 0:
                integers(state, drawn[: (steps.size - s) * lanes], 0, targets.size)
            for v in range(vectors):
                picks = s * lanes % BLOCK + v * WIDTH
                store(labels, v * WIDTH, gather(targets, drawn, picks, 1, 0))
                prediction = spread(x, 0.0)
                for j in range(d):
                    row = gather(features, drawn, picks, features.shape[1], j)
                    store(rows, v * size + j * WIDTH, row)
                    prediction = multiply_add(row, load(x, v * size + j * WIDTH), prediction)
                store(predictions, v * WIDTH, prediction)
            loss_slopes(loss, predictions, labels, slopes)
            for v in range(vectors):
                slope, square = times(load(slopes, v * WIDTH), spread(x, scale)), spread(x, 0.0)
                for at in range(v * size, (v + 1) * size, WIDTH):
                    of_loss = times(slope, load(rows, at))
                    whole = multiply_add(spread(x, ridge), load(x, at), of_loss)
                    square = multiply_add(whole, whole, square)
                    store(sums, at, plus(load(sums, at), of_loss))
                    store(x, at, multiply_add(spread(x, -steps[s]), whole, load(x, at)))
                store(most, v * WIDTH, larger(load(most, v * WIDTH), square))
        for v in range(vectors):
            write_rows(x[v * size :], first + v * WIDTH, points)
            write_rows(sums[v * size :], first + v * WIDTH, totals)
        for lane in range(min(lanes, runs - first)):
            largest[first + lane] = most[lane]
