"""What can be measured on a batch. Each gauge gives a short list of numbers, its reading, and readings merge.

Every reading of a simulated quantity starts with its least value, its greatest, and where the first unusable one was.
"""

import itertools
import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from simkit.errors import InputError
from simkit.judge.intervals import ROUNDING
from simkit.kernels import tallies
from simkit.kernels.compile import Floats

Reading = list[float]
Ends = tuple[Floats, Floats]  # the low and the high end of a bracket; one array twice for an ordinary quantity
NOWHERE = math.inf


class Batch(NamedTuple):
    start: int  # the index of its first replicate
    quantities: Mapping[str, Ends]  # the last axis runs over replicates, and a first one over checkpoints

    def read(self, name: str, column: int | None) -> Ends:
        low, high = self.quantities[name]
        if low.ndim == 1:
            return low, high
        return (low[column],) * 2 if low is high else (low[column], high[column])


@dataclass(frozen=True)
class RandomSide:
    """A right side that names simulated quantities. `identity` tells it from any other in saved progress."""

    identity: str
    quantities: tuple[str, ...]
    evaluate: Callable[[Mapping[str, Floats]], Any] = field(repr=False, compare=False)

    def read(self, batch: Batch, column: int | None) -> Ends:
        ends = [batch.read(name, column) for name in self.quantities]
        corners = itertools.product(*([low] if low is high else [low, high] for low, high in ends))
        values = [np.asarray(self.evaluate(dict(zip(self.quantities, c, strict=True))), np.float64) for c in corners]
        if values[0].shape != ends[0][0].shape:
            raise InputError(f"the right side of {self.identity} must give one value for each replicate")
        return (values[0],) * 2 if len(values) == 1 else (np.min(values, axis=0), np.max(values, axis=0))


class Gauge(ABC):
    """Subclasses are frozen dataclasses, and their repr is their key in saved progress."""

    @property
    def family(self) -> Hashable:
        """Gauges of one family are read in one pass."""
        return self

    @property
    @abstractmethod
    def needs(self) -> tuple[str, ...]:
        """The quantities that it reads."""

    @abstractmethod
    def meter(self, family: Sequence[Any]) -> "Meter": ...


class Meter(ABC):
    """Reads a family of gauges. Its tally holds their readings in whatever form merges fastest."""

    gauges: Sequence[Gauge]

    @abstractmethod
    def measure(self, batch: Batch) -> Reading: ...

    @abstractmethod
    def merge(self, first: Reading, n_first: int, second: Reading, n_second: int) -> Reading: ...

    def split(self, tally: Reading) -> list[Reading]:
        return [tally]

    def join(self, readings: list[Reading]) -> Reading:
        return readings[0]


@dataclass(frozen=True)
class Single(Gauge, Meter):
    """A gauge that is its own meter."""

    quantity: str
    column: int | None
    side: RandomSide | None

    @property
    def gauges(self) -> Sequence[Gauge]:  # type: ignore[override]
        return [self]

    @property
    def needs(self) -> tuple[str, ...]:
        return (self.quantity, *(self.side.quantities if self.side else ()))

    def meter(self, family: Sequence[Any]) -> Meter:
        return self


def extent_from(least: float, most: float, start: int, *, finite: bool = True) -> Reading:
    usable = math.isfinite(least) and math.isfinite(most) if finite else least <= most
    return [least, most, NOWHERE] if usable else [math.inf, -math.inf, start]


def extent_of(ends: Ends, start: int, *, finite: bool = False) -> Reading:
    least, most = tallies.extent(ends[0])
    if ends[0] is not ends[1]:
        is_ordered = (ends[0] <= ends[1] + ROUNDING * np.minimum(abs(ends[1]), 1e300)).all()
        most = tallies.extent(ends[1])[1] if is_ordered else math.nan
    return extent_from(least, most, start, finite=finite)


def merge_extents(first: Reading, second: Reading) -> Reading:
    return [min(first[0], second[0]), max(first[1], second[1]), min(first[2], second[2])]
