"""Stochastic gradient steps on a linear model, for a group of runs in step.

The runs of a group are the lanes: their slopes are one vector computation, and no run waits for its own. One pass over
a run's coordinates takes a step and predicts the next row, and every second pass adds two points to the average.

A vector holds eight coordinates of one run or, for narrow data, one coordinate of eight runs.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from simkit.kernels.compile import Floats, Integers, Scalar, borrowing_kernel, inline
from simkit.kernels.losses.values import HINGE, LOGISTIC, SQUARE, loss_slope, loss_slopes, loss_values
from simkit.kernels.sampling.draws import integers
from simkit.kernels.simd.vector_sums import WIDTH, load_columns, multiply_add, prefetch, store_totals
from simkit.kernels.simd.vectors import load, minus, spread, store, times

NARROW = 3  # features at most: with the target, a row is four numbers
BUNDLE = 4  # runs of wider data whose products are added up together
POINT, SUM, DRIFT = range(3)  # the layers of a run's state


class Terms(NamedTuple):
    """Term i is scale * loss(features[i] . x, targets[i]) + ridge |x|² / 2.

    Rows are padded with zeros to whole vectors. Narrow ones are padded to three features, and end with the target.
    """

    features: Floats
    targets: Floats
    loss: int
    scale: float
    ridge: float
    minimiser: Floats  # padded too
    tangents: Floats  # of each loss at the minimiser: its slope and its intercept, as a line in the prediction
    first_slopes: Floats  # of each loss at the start


class Group(NamedTuple):
    """In `state`, each vector of a point is followed by that of the sum of points and, with a table, of the drift.

    One address then serves all three. The drift is the mean of the gradients that the table stands for.
    """

    state: Floats
    gap_sums: Floats  # not kept if empty
    table: Floats  # for each run, a remembered slope for each term
    keys: NDArray[np.int32]  # unless empty, the table is sparse: these are the rows in its places, or -1


class Work(NamedTuple):
    """What each lane carries from one step to the next."""

    predictions: Floats
    targets: Floats
    pulls: Floats
    tangents: Floats
    distances: Floats  # squared, to the minimiser
    rows: Floats  # of narrow data, by coordinate


class _Step(NamedTuple):
    first: int  # run of the group
    drawn: int  # where its rows for this step begin
    following: int
    size: float
    uptake: float  # what takes a lane's pull to its change of drift
    weight: float
    next_weight: float


@inline
def _is_narrow(fixed: Scalar) -> bool:
    return 0 < len(fixed) <= NARROW


@inline
def _depth(corrected: bool) -> int:
    return 3 if corrected else 2


@inline
def _slopes_of(loss: int, scale: float, work: Work) -> None:
    for lane in range(work.pulls.size):
        work.pulls[lane] = scale * loss_slope(loss, work.predictions[lane], work.targets[lane])


@inline
def _slopes(loss: int, scale: float, work: Work) -> None:
    """Each common loss has its own loop, so that only it is worked out."""
    if loss == SQUARE:
        _slopes_of(SQUARE, scale, work)
    elif loss == LOGISTIC:
        _slopes_of(LOGISTIC, scale, work)
    elif loss == HINGE:
        _slopes_of(HINGE, scale, work)
    else:
        loss_slopes(loss, work.predictions, work.targets, work.pulls)
        for lane in range(work.pulls.size):
            work.pulls[lane] *= scale


@inline
def _add_square(runs: Group, at: int, centre: Scalar, total: Scalar) -> Scalar:
    offset = minus(load(runs.state, at), centre)
    return multiply_add(offset, offset, total)


@inline
def _squared_distances(terms: Terms, runs: Group, first: int, out: Floats, fixed: Scalar, depth: int) -> None:
    width, unit = len(fixed) or terms.features.shape[1], WIDTH if _is_narrow(fixed) else BUNDLE
    for bundle in range(out.size // unit):
        k, apart = bundle * unit, width * depth
        p = q = r = s = spread(out, 0.0)
        if _is_narrow(fixed):
            for j in range(width):
                p = _add_square(runs, (first + k) * apart + j * WIDTH * depth, spread(out, terms.minimiser[j]), p)
            store(out, k, p)
        else:
            for j in range(width // WIDTH):
                at, centre = (first + k) * apart + j * WIDTH * depth, load(terms.minimiser, j * WIDTH)
                p, q = _add_square(runs, at, centre, p), _add_square(runs, at + apart, centre, q)
                r, s = _add_square(runs, at + 2 * apart, centre, r), _add_square(runs, at + 3 * apart, centre, s)
            store_totals(out, k, p, q, r, s)


@inline
def _add_gaps(terms: Terms, runs: Group, rows: Integers, work: Work, step: _Step, fixed: Scalar, depth: int) -> None:
    """Each term's height above its tangent at the minimiser. The tangents average to F*, so its mean is the gap."""
    loss_values(terms.loss, work.predictions, work.targets, work.pulls)
    if terms.ridge:
        _squared_distances(terms, runs, step.first, work.distances, fixed, depth)
    for lane in range(work.pulls.size):
        row = np.uint64(rows[np.uint64(step.drawn + lane)])
        work.tangents[lane] = terms.tangents[row, 0] * work.predictions[lane] + terms.tangents[row, 1]
    for lane in range(work.pulls.size):
        height = terms.scale * work.pulls[lane] - work.tangents[lane] + terms.ridge / 2 * work.distances[lane]
        runs.gap_sums[np.uint64(step.first + lane)] += step.weight * (0.0 if height < 0 else height)


@inline
def _sparse_place(terms: Terms, runs: Group, run: Scalar, row: int) -> Scalar:
    """Linear probing in a power of two of places. The rows are random, so they need no hashing."""
    last = runs.keys.shape[1] - 1
    place = row & last
    while runs.keys[run, np.uint64(place)] >= 0:
        if runs.keys[run, np.uint64(place)] == row:
            return place
        place = (place + 1) & last
    runs.keys[run, np.uint64(place)], runs.table[run, np.uint64(place)] = row, terms.first_slopes[np.uint64(row)]
    return place


@inline
def _correct(terms: Terms, runs: Group, rows: Integers, work: Work, step: _Step, learn: bool, is_sparse: bool) -> None:
    """Turn each slope into a pull, by way of the slope that the table remembers."""
    for lane in range(work.pulls.size):
        run, row = np.uint64(step.first + lane), rows[np.uint64(step.drawn + lane)]
        place = np.uint64(_sparse_place(terms, runs, run, row) if is_sparse else row)
        slope, remembered = work.pulls[lane], runs.table[run, place]
        runs.table[run, place] = slope if learn else remembered
        work.pulls[lane] = step.size * (remembered - slope)


@inline
def _move(terms: Terms, runs: Group, step: _Step, at: int, row: Scalar, pull: Scalar, mode: Scalar) -> Scalar:
    """One vector of x - size * (slope * row + ridge * x + drift), where `pull` is -size * slope."""
    (corrected, summing), state = mode, runs.state
    at *= _depth(corrected)
    x = load(state, at)
    moved = times(spread(state, 1 - step.size * terms.ridge), x)
    if corrected:
        drift = load(state, at + DRIFT * WIDTH)
        moved = multiply_add(spread(state, -step.size), drift, moved)
        store(state, at + DRIFT * WIDTH, multiply_add(times(spread(state, step.uptake), pull), row, drift))
    moved = multiply_add(pull, row, moved)
    if summing:
        sums = multiply_add(spread(state, step.weight), x, load(state, at + SUM * WIDTH))
        store(state, at + SUM * WIDTH, multiply_add(spread(state, step.next_weight), moved, sums))
    store(state, at, moved)
    return moved


@inline
def _narrow_pass(terms: Terms, runs: Group, rows: Integers, work: Work, step: _Step, d: int, mode: Scalar) -> None:
    for vector in range(work.pulls.size // WIDTH):
        k = vector * WIDTH
        pull, products = load(work.pulls, k), spread(work.pulls, 0.0)
        following = load_columns(terms.features, rows, step.following + k, pull)
        for j in range(d):
            at = k * d + j * WIDTH
            moved = _move(terms, runs, step, step.first * d + at, load(work.rows, at), pull, mode)
            products = multiply_add(moved, following[j], products)
            store(work.rows, at, following[j])
        store(work.predictions, k, products)
        store(work.targets, k, following[NARROW])


@inline
def _lane(terms: Terms, rows: Integers, work: Work, step: _Step, lane: int, width: int) -> Scalar:
    """Where the lane's point and its two rows begin, the row that the next pair will need, and the lane's pull."""
    drawn, following = rows[np.uint64(step.drawn + lane)], rows[np.uint64(step.following + lane)]
    later = rows[np.uint64(min(step.following + lane + 2, rows.size - 1))]
    work.targets[np.uint64(lane)] = terms.targets[np.uint64(following)]
    pull = spread(work.pulls, work.pulls[np.uint64(lane)])
    return (step.first + lane) * width, drawn * width, following * width, later * width, pull


@inline
def _add(terms: Terms, runs: Group, step: _Step, lane: Scalar, j: int, products: Scalar, mode: Scalar) -> Scalar:
    here, drawn, following, _, pull = lane
    moved = _move(terms, runs, step, here + j, load(terms.features, drawn + j), pull, mode)
    return multiply_add(moved, load(terms.features, following + j), products)


@inline
def _pair(
    terms: Terms, runs: Group, rows: Integers, work: Work, step: _Step, k: int, fixed: Scalar, mode: Scalar
) -> Scalar:
    """Move lanes k and k + 1. Two keep the arithmetic busy, and more would leave too few registers for addresses."""
    width = len(fixed) or terms.features.shape[1]
    a, b = _lane(terms, rows, work, step, k, width), _lane(terms, rows, work, step, k + 1, width)
    p = q = spread(work.pulls, 0.0)
    for vector in range(width // WIDTH):
        j = vector * WIDTH
        p, q = _add(terms, runs, step, a, j, p, mode), _add(terms, runs, step, b, j, q, mode)
        if not len(fixed):
            prefetch(terms.features, a[3] + j)
            prefetch(terms.features, b[3] + j)
    return p, q


@inline
def _pass(terms: Terms, runs: Group, rows: Integers, work: Work, step: _Step, fixed: Scalar, mode: Scalar) -> None:
    """Move every lane, and fill in the prediction and the target of its following row."""
    if _is_narrow(fixed):
        _narrow_pass(terms, runs, rows, work, step, len(fixed), mode)
        return
    for bundle in range(work.pulls.size // BUNDLE):
        k = bundle * BUNDLE
        p, q = _pair(terms, runs, rows, work, step, k, fixed, mode)
        r, s = _pair(terms, runs, rows, work, step, k + 2, fixed, mode)
        store_totals(work.predictions, k, p, q, r, s)


@inline
def _advance(
    terms: Terms, runs: Group, draws: Scalar, work: Work, schedule: Scalar, fixed: Scalar, mode: Scalar
) -> None:
    (generator, rows), (steps, weights), (corrected, learn) = draws, schedule, mode
    count, lanes = steps.size, work.pulls.size
    for group in range(runs.state.size // (lanes * (len(fixed) or terms.features.shape[1]) * _depth(corrected))):
        first, origin = group * lanes, 0 if generator.size else group * lanes * count
        if generator.size:
            integers(generator, rows, 0, terms.targets.size)
        for lane in range(lanes):
            work.pulls[lane] = 0.0
        for s in range(-1, count):  # the pass before the first step only predicts
            drawn, following = origin + max(s, 0) * lanes, origin + min(s + 1, count - 1) * lanes
            step = _Step(first, drawn, following, 0.0, 0.0, 0.0, 0.0)
            if s >= 0:
                size, next_weight = steps[s], weights[s + 1] if s + 1 < count else 0.0
                uptake = -1 / (size * terms.targets.size) if learn and size else 0.0
                step = _Step(first, drawn, following, size, uptake, weights[s], next_weight)
                if runs.gap_sums.size:
                    _add_gaps(terms, runs, rows, work, step, fixed, _depth(corrected))
                _slopes(terms.loss, terms.scale if corrected else -size * terms.scale, work)
                if corrected and runs.keys.size:
                    _correct(terms, runs, rows, work, step, learn, True)
                elif corrected:
                    _correct(terms, runs, rows, work, step, learn, False)
                    for lane in range(0 if len(fixed) else lanes):  # long rows push the table out of the caches
                        prefetch(runs.table, (first + lane) * terms.targets.size + rows[np.uint64(following + lane)])
            if s % 2 == 0:
                _pass(terms, runs, rows, work, step, fixed, (corrected, True))
            else:
                _pass(terms, runs, rows, work, step, fixed, (corrected, False))


@borrowing_kernel
def sgd_steps(terms: Scalar, runs: Scalar, draws: Scalar, work: Scalar, schedule: Scalar, fixed: Scalar) -> None:
    """Take the steps of `schedule`, which holds their sizes and weights. Each adds to the sums before it moves.

    `draws` holds a generator's state, and room for the rows of one group, indexed [step, lane] and flattened. With an
    empty state, it holds the rows of every group. The length of `fixed`, unless 0, tells the compiler the width of a
    point. `terms`, `runs` and `work` come as plain tuples, which numba recognises far sooner than named ones.
    """
    _advance(Terms(*terms), Group(*runs), draws, Work(*work), schedule, fixed, (False, False))


@borrowing_kernel
def corrected_steps(
    terms: Scalar, runs: Scalar, draws: Scalar, work: Scalar, schedule: Scalar, fixed: Scalar, learn: bool
) -> None:
    """The same with the table as a control variate: SAGA if each step goes into the table, and otherwise SVRG."""
    _advance(Terms(*terms), Group(*runs), draws, Work(*work), schedule, fixed, (True, learn))
