"""An accumulator reduces a batch to a tally, which is a small named record. Tallies merge."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar, NamedTuple

import numpy as np

from simkit.errors import InputError
from simkit.kernels.compile import Floats
from simkit.kernels.tallies.extents import extent

Tally = Any  # a NamedTuple of numbers, arrays of them, and other such tuples
Ends = tuple[Floats, Floats]  # the low and the high end of a bracket; one array twice for an ordinary quantity
NOWHERE = math.inf
WEIGHTS = " weight"  # the quantity that holds each outcome's probability, where all of them are listed


class Batch(NamedTuple):
    start: int  # the index of its first replicate
    quantities: Mapping[str, Ends]  # the last axis runs over replicates, and a first one over checkpoints or steps

    def read(self, name: "Source", column: int | None) -> Ends:
        if isinstance(name, Derived):
            return name.read(self, column)
        low, high = self.quantities[name]
        if low.ndim == 1:
            return low, high
        if column is None:
            raise InputError(f"'{name}' is a path, which only a Crossing takes; return one number for this claim")
        return (low[column],) * 2 if low is high else (low[column], high[column])


class Extent(NamedTuple):
    least: float
    most: float
    fault_at: float  # the start of the first batch with a value that cannot be used

    @classmethod
    def between(cls, least: float, most: float, start: int, *, finite: bool = False) -> "Extent":
        usable = math.isfinite(least) and math.isfinite(most) if finite else least <= most
        return cls(least, most, NOWHERE) if usable else cls(math.inf, -math.inf, start)

    @classmethod
    def of(cls, ends: Ends, start: int, *, finite: bool = False) -> "Extent":
        least, most = extent(ends[0])
        if ends[0] is not ends[1]:
            is_ordered = (ends[0] <= ends[1] + 1e-12 * np.minimum(abs(ends[1]), 1e300)).all()
            most = extent(ends[1])[1] if is_ordered else math.nan
        return cls.between(least, most, start, finite=finite)

    def merged(self, other: "Extent") -> "Extent":
        return Extent(min(self.least, other.least), max(self.most, other.most), min(self.fault_at, other.fault_at))

    def with_faults_of(self, other: "Extent") -> "Extent":
        return self if other.fault_at >= self.fault_at else self._replace(fault_at=other.fault_at)


@dataclass(frozen=True)
class Derived:
    """A function of simulated quantities. `identity` tells it from any other in saved progress."""

    identity: str
    quantities: tuple[str, ...]
    evaluate: Callable[[dict[str, Ends]], Ends] = field(repr=False, compare=False)
    takes_paths: bool = False

    def read(self, batch: Batch, column: int | None) -> Ends:
        ends = {
            name: batch.quantities[name] if self.takes_paths else batch.read(name, column) for name in self.quantities
        }
        found = self.evaluate(ends)
        if found[0].shape != ends[self.quantities[0]][0].shape[-1:]:
            raise InputError(f"{self.identity} must give one value for each replicate")
        return found


Source = str | Derived  # a quantity's name, or a function of some


def names_of(*sources: Source | None) -> tuple[str, ...]:
    return tuple(n for each in sources if each for n in (each.quantities if isinstance(each, Derived) else [each]))


class Reducer(ABC):
    """Reduces batches for one or more accumulators at once, in whatever form merges fastest."""

    members: Sequence["Accumulator"]

    @abstractmethod
    def reduce(self, batch: Batch) -> Tally: ...

    @abstractmethod
    def merge(self, first: Tally, n_first: int, second: Tally, n_second: int) -> Tally: ...

    def split(self, tally: Tally) -> list[Tally]:
        """A tally for each member."""
        return [tally]

    def join(self, tallies: list[Tally]) -> Tally:
        return tallies[0]


@dataclass(frozen=True)
class Accumulator(ABC):
    """Subclasses are frozen dataclasses, and their repr is their key in saved progress."""

    record: ClassVar[Any]  # the type of its tallies
    quantity: Source
    column: int | None = None
    side: Derived | None = None

    @property
    def family(self) -> Hashable:
        """Accumulators of one family share a reducer."""
        return self

    @property
    def needs(self) -> tuple[str, ...]:
        return names_of(self.quantity, self.side)

    @abstractmethod
    def reducer(self, family: Sequence[Any]) -> Reducer: ...


@dataclass(frozen=True)
class SingleAccumulator(Accumulator, Reducer):
    """One that is its own reducer: a subclass gives `record`, `reduce` and `merge`."""

    @property
    def members(self) -> Sequence[Accumulator]:  # type: ignore[override]
        return [self]

    def reducer(self, family: Sequence[Any]) -> Reducer:
        return self
