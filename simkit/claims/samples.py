"""What the engine hands to a claim once a row has been sampled."""

from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, field
from typing import Protocol

from simkit.claims.rows import Row
from simkit.inference.accumulators import NOWHERE, Accumulator, Batch, Extent, Source, Tally
from simkit.inference.evidence import Evidence
from simkit.inference.intervals import Budget
from simkit.inference.rounding import ROUNDING, Nudged, Sizes, size_of
from simkit.inference.verdicts import Verdict
from simkit.kernels.compile import Floats


class Origin(Protocol):
    """The job that a sample came from."""

    @property
    def cell(self) -> str: ...

    @property
    def is_deterministic(self) -> bool: ...

    @property
    def is_exact(self) -> bool:
        """Whether it has every outcome."""

    def witness(self, start: int, excesses: Callable[[Batch], Floats]) -> str:
        """The draws of the replicate with the largest excess in that batch, if they can be told."""

    def sizes(self, quantity: Source) -> Sizes: ...

    def where(self, replicate: int) -> str: ...

    def redrawn(self, start: int, nudge: float, number: int) -> Batch | None:
        """That batch again, with its continuous draws nudged. None if it has none."""

    def shrunk(self, share: float) -> Batch | None:
        """A deterministic cell again, with each real parameter smaller by this share. None if that cannot be."""


@dataclass(slots=True)
class Sample:
    """The tallies of a row's accumulators, by the names that it gave them. One with no replicates yet is missing."""

    accumulators: Mapping[str, Accumulator]
    tallies: Mapping[str, Tally]
    counts: Mapping[str, int]
    alpha: float  # of the whole experiment
    budget: Budget  # this row's share of it
    origin: Origin
    error: str = ""  # that stopped one of its jobs
    known: dict[Hashable, Evidence] = field(default_factory=dict)

    def remembered(self, key: Hashable, work: Callable[[], Evidence]) -> Evidence:
        if key not in self.known:
            self.known[key] = work()
        return self.known[key]

    @property
    def n(self) -> int:
        """The replicates behind the first tally."""
        return next(iter(self.counts.values()))

    def sizes(self, row: Row) -> Sizes:
        return self.origin.sizes(row.quantity)._replace(scale=row.scale, range=size_of(*row.within))

    def nudged(self, sides: Callable[[Batch], tuple[Floats, Floats]], start: int = 0) -> Nudged:
        def redraw(size: float, number: int) -> tuple[Floats, Floats] | None:
            batch = self.origin.redrawn(start, size, number)
            return sides(batch) if batch else None

        return redraw

    def fault(self, name: str, extent: Extent, within: tuple[float, float], scale: float | None, unusable: str) -> str:
        """What is wrong with the values seen, if anything."""
        (least, most, fault_at), (low, high) = extent, within
        if fault_at != NOWHERE:
            return f"{name} was {unusable} in {self.origin.where(int(fault_at))}"
        slack = ROUNDING * (size_of(scale or 0.0, low, high) or size_of(1e-3, least, most))
        if least < low - slack or most > high + slack:
            value = least if least < low - slack else most
            place = self.origin.cell or "its only cell"
            return f"{name} took the value {value:.6g}, outside its range [{low:g}, {high:g}], at {place}"
        return ""


class Results(Protocol):
    def obstacle(self, row: Row) -> Verdict | None:
        """The verdict of a row that has no evidence to judge."""

    def sample(self, row: Row) -> Sample: ...

    def evidence(self, row: Row) -> Evidence: ...

    def replicates(self, row: Row) -> int: ...

    def sampler(self, row: Row) -> str | None: ...
