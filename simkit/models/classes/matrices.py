"""Rademacher sums over a fixed matrix, with a row for each example, in memory that does not grow with its size."""

import math
from collections.abc import Callable, Iterator
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from simkit.errors import InputError, require
from simkit.kernels.classes import signed_sums
from simkit.kernels.compile import Floats, Integers, Words
from simkit.models.streams.stream import Stream

_ENTRIES = 2**18  # of a matrix, looked at in one step
_DRAWS = 4096  # in one call of a kernel: enough to repay its tables, and few enough for the second-level cache
_WORDS = 2**22  # of signs, held at a time
_LEVELS = 7  # steps between two values that a centre is rounded to, so that it takes three masks
Masks = tuple[Words, Integers]  # each column as bits, and how many are set
_NORMS = {1: signed_sums.L1, 2: signed_sums.L2_SQUARED, math.inf: signed_sums.L_INFINITY}


def _numbers(values: ArrayLike) -> NDArray[Any]:
    """A matrix in a type that the kernels read. Booleans, bytes and floats are not copied."""
    try:
        matrix = np.asarray(values)
        require(matrix.dtype.kind in "biufO", f"it holds {matrix.dtype.name} values")
        if matrix.dtype == bool:
            return matrix.view(np.uint8)
        return matrix if matrix.dtype in (np.uint8, np.int8, np.float32) else matrix.astype(np.float64, copy=False)
    except (TypeError, ValueError) as error:
        raise InputError(f"the matrix must hold real numbers, in rows of one length: {error}") from None


class Matrix:
    """A row for each of n examples, and a column for each of m functions or features. It must not change afterwards.

    Real sums are taken in `precision`. Single precision is twice as fast, and its errors, about 1e-7 of a typical sum,
    vanish in an average; a claim about every draw needs `np.float64`.
    """

    def __init__(self, values: ArrayLike, precision: DTypeLike = np.float32) -> None:
        self.values, self._like = _numbers(values), np.empty(0, precision)
        shape = self.values.shape
        require(len(shape) == 2, f"the matrix needs two axes, with a row for each example, but its shape is {shape}")
        self.n, self.m = int(shape[0]), int(shape[1])
        require(self.n, "the matrix has no rows, and needs one for each example")
        require(self.m, "the matrix has no columns")
        self.row_lows = self.values.min(axis=1).astype(np.float64)
        self.row_highs = self.values.max(axis=1).astype(np.float64)
        for row in np.flatnonzero(~(np.isfinite(self.row_lows) & np.isfinite(self.row_highs)))[:1]:
            column = np.isfinite(self.values[row]).argmin()
            raise InputError(
                f"the matrix must be finite, but its entry [{row}, {column}] is {self.values[row, column]}"
            )
        self.low, self.high = float(self.row_lows.min()), float(self.row_highs.max())
        self.magnitude = max(-self.low, self.high)
        require(self.magnitude < 1e150, f"the matrix has an entry of size {self.magnitude:g}; rescale it below 1e150")

    def row_blocks(self) -> Iterator[tuple[slice, NDArray[Any]]]:
        step = max(1, _ENTRIES // self.m)
        for start in range(0, self.n, step):
            yield slice(start, start + step), self.values[start : start + step]

    def sum_norms(self, stream: Stream, draws: int, order: float) -> Floats:
        """‖Σ ε_i x_i‖ over the rows x_i, for fresh signs in each draw. The norm's order is 1, 2 or infinity."""
        require(order in _NORMS, f"the order of a norm must be 1, 2 or inf, not {order}")
        if order == math.inf and self._masks is not None:
            return self._over_signs(stream, draws, self._largest_sizes)
        origin = np.zeros(self.n)
        return self._over_signs(
            stream, draws, lambda signs: self._reduce(self.values, origin, self.magnitude, signs, _NORMS[order])
        )

    def largest_sums(self, stream: Stream, draws: int) -> Floats:
        """max_j Σ_i ε_i (x_ij - c_i), where c holds the `centres`, for fresh signs in each draw.

        Centring the rows leaves the expectation as it is, and takes out the noise that all columns share.
        """
        return self._over_signs(stream, draws, self._largest_real_sums if self._masks is None else self._largest_counts)

    @cached_property
    def centres(self) -> Floats:
        """The mean of each row, or nearly."""
        if self._masks is None:
            return self._means
        return np.asarray(
            (self.low + (self.high - self.low) * (self._levels / _LEVELS)).clip(self.row_lows, self.row_highs)
        )

    @cached_property
    def reach(self) -> Floats:
        """How far the entries of each row stray from its centre."""
        return np.asarray(np.maximum(self.row_highs - self.centres, self.centres - self.row_lows))

    @cached_property
    def longest_column(self) -> float:
        """In the Euclidean norm."""
        unit = self.magnitude or 1.0
        squares = sum(np.square(block.astype(np.float64) / unit).sum(axis=0) for _, block in self.row_blocks())
        return float(unit * np.sqrt(np.max(squares)))

    def _over_signs(self, stream: Stream, draws: int, function: Callable[[Words], Floats]) -> Floats:
        stream.fits(draws, min(2**18, max(256, 2**33 / self.values.size)))
        words = math.ceil(self.n / 64)
        step = max(1, min(_DRAWS, _WORDS // words))
        blocks = (stream.words((words, min(step, draws - start))) for start in range(0, draws, step))
        return np.concatenate([np.empty(0), *map(function, blocks)])

    def _largest_real_sums(self, signs: Words) -> Floats:
        return self._reduce(self.values, self.centres, float(self.reach.max()), signs, signed_sums.LARGEST)

    def _largest_counts(self, signs: Words) -> Floats:
        assert self._masks is not None
        shared = sum(2**place * _largest(plane, signs) for place, plane in enumerate(self._centre_planes))
        return (self.high - self.low) * (_largest(self._masks, signs) - shared / _LEVELS)

    def _largest_sizes(self, signs: Words) -> Floats:
        assert self._masks is not None
        width, lows = self.high - self.low, self.low * _largest(self._every_row, signs)
        forward, backward = (width * _largest(self._masks, each) for each in (signs, ~signs))
        return np.asarray(np.maximum(forward + lows, backward - lows))

    def _reduce(self, values: NDArray[Any], centres: Floats, size: float, signs: Words, reduction: int) -> Floats:
        unit = math.ldexp(1.0, max(math.frexp(size)[1], -1000))  # in which nothing overflows single precision
        reduced = signed_sums.reduced_sums(values, centres, 1 / unit, signs, reduction, self._like)
        return np.asarray(unit * (np.sqrt(reduced) if reduction == signed_sums.L2_SQUARED else reduced))

    @cached_property
    def _means(self) -> Floats:
        return np.asarray(self.values.mean(axis=1, dtype=np.float64).clip(self.row_lows, self.row_highs))

    @cached_property
    def _levels(self) -> Integers:
        return np.rint((self._means - self.low) / (self.high - self.low or 1) * _LEVELS).astype(np.int64)

    @cached_property
    def _masks(self) -> Masks | None:
        return _packed(self.values, self.low, self.high)

    @cached_property
    def _centre_planes(self) -> list[Masks]:
        return [_mask_of(self._levels >> place & 1) for place in range(_LEVELS.bit_length())]

    @cached_property
    def _every_row(self) -> Masks:
        return _mask_of(np.ones(self.n, np.int64))


def _packed(values: NDArray[Any], low: float, high: float) -> Masks | None:
    """None unless the matrix has only these two values."""
    masks, number = np.empty((values.shape[1], math.ceil(len(values) / 64)), np.uint64), values.dtype.type
    if not signed_sums.pack_columns(values, number(low), number(high), masks):
        return None
    return masks, np.bitwise_count(masks).sum(axis=1, dtype=np.int64)


def _mask_of(bits: Integers) -> Masks:
    mask = _packed(bits.astype(np.uint8).reshape(-1, 1), 0, 1)
    assert mask is not None
    return mask


def _largest(masks: Masks, signs: Words) -> Floats:
    return signed_sums.largest_mask_sums(*masks, signs).astype(np.float64)
