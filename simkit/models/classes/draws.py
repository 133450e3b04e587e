"""Data sets drawn with replacement from a finite population: one example at a time, or only as counts."""

from collections.abc import Callable
from functools import cached_property, lru_cache

import numpy as np
from scipy import special

from simkit.kernels.classes.resampling import shuffle_rows, tally
from simkit.kernels.compile import Floats, Integers
from simkit.kernels.sampling import urns as kernels
from simkit.models.classes.counts import draw_counts, signed_counts
from simkit.models.laws.finite import Discrete
from simkit.models.streams.stream import Stream

_DRAWS_PER_COUNT = 10  # past this, signs are quicker to place on counts than on examples
_LARGEST_URN = 100  # that is quicker to empty a ball at a time


def replayable(stream: Stream) -> Callable[[str], Stream]:
    """A source of independent streams, which gives the same one whenever it is asked for the same purpose."""
    seed = stream.words(2).tobytes().hex()
    return lambda purpose: Stream(seed + purpose)


@lru_cache(maxsize=4)
def _log_factorials(n: int) -> Floats:
    return np.asarray(special.gammaln(np.arange(1.0, n + 2)))


def hypergeometrics(stream: Stream, most: int, balls: Floats | int, red: Floats, drawn: Floats) -> Floats:
    """The red balls among those drawn without replacement, from urns of at `most` so many. The shape is `red`'s."""
    found = np.empty_like(red)
    urns = tuple(each.ravel("K") for each in (np.full_like(found, balls), red, np.full_like(found, drawn)))
    if most <= _LARGEST_URN:
        kernels.hypergeometrics_by_urn(stream.state, found.ravel("K"), urns)
    else:
        kernels.hypergeometrics(stream.state, found.ravel("K"), urns, _log_factorials(most))
    return found


class Population:
    """Examples numbered from 0, equally likely unless they have `weights`."""

    def __init__(self, size: int, weights: Floats | None = None) -> None:
        self.size = size
        self._chances = np.full(size, 1 / size) if weights is None else np.maximum(weights, np.finfo(float).tiny)
        self._law = None if weights is None else Discrete(np.arange(size, dtype=float), weights)

    def is_counted(self, n: int) -> bool:
        return n > _DRAWS_PER_COUNT * self.size

    def cost(self, n: int) -> int:
        return 2 * self.size if self.is_counted(n) else n

    def draw(self, stream: Stream, replicates: int, n: int) -> Integers:
        if self._law is None:
            return stream.integers(self.size, size=(replicates, n))
        return self._law.sample(stream, (replicates, n)).astype(np.int64)

    def count(self, stream: Stream, replicates: int, n: int) -> Floats:
        return draw_counts(stream, replicates, n, self._chances)


class Draws:
    """A row for each data set. Its `examples` or its `counts` are drawn, and the other follows when it is needed."""

    def __init__(self, population: Population, stream: Stream, replicates: int, n: int) -> None:
        self._size, self._shape, self._is_counted = population.size, (replicates, n), population.is_counted(n)
        if self._is_counted:
            vars(self)["counts"], self._replay = population.count(stream, replicates, n), replayable(stream)
        else:
            vars(self)["examples"] = population.draw(stream, replicates, n)

    @cached_property
    def examples(self) -> Integers:
        listed = np.tile(np.arange(float(self._size)), self._shape[0]).repeat(self.counts.astype(np.int64).ravel())
        shuffle_rows(self._replay("order").state, listed.reshape(self._shape))
        return listed.astype(np.int64).reshape(self._shape)

    @cached_property
    def counts(self) -> Floats:
        return self.totals(np.ones(self._shape))

    def totals(self, weights: Floats) -> Floats:
        """Each example's total weight."""
        return tally(self.examples, weights, self._size)

    def any_example(self, stream: Stream) -> Integers:
        """A column with one of each data set's examples, taken at random."""
        if not self._is_counted:
            return self.examples[:, :1]
        place = stream.integers(self._shape[1], size=(self._shape[0], 1))
        return np.asarray((self.counts.cumsum(axis=1) <= place).sum(axis=1, keepdims=True))

    def signs(self, stream: Stream, positive: Floats | None) -> Floats:
        """Fair ones, or so many positive ones for each data set. Examples are exchangeable, so those can come first."""
        if positive is None:
            return stream.signs(self._shape)
        return np.copysign(1.0, positive[:, None] - np.arange(0.5, self._shape[1]))

    def signed_counts(self, stream: Stream, positive: Floats | None) -> Floats:
        """Each example's total of such signs."""
        if positive is None and self._size <= self._shape[1]:
            return signed_counts(stream, self.counts)
        if positive is None or not self._is_counted:
            return self.totals(self.signs(stream, positive))
        n, counts = self._shape[1], np.ascontiguousarray(self.counts.T)
        others, met = np.full(self._shape[0], float(n)), np.empty_like(counts)
        for example, count in enumerate(counts):
            met[example] = hypergeometrics(stream, n, others, count, positive)
            others, positive = others - count, positive - met[example]
        return (2 * met - counts).T
