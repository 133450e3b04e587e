"""A job is one sequence of batches, and the accumulators that reduce each."""

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from simkit.engine.planning.simulation import Simulation
from simkit.errors import InputError, require, suggest
from simkit.inference.accumulators import Accumulator, Ends, Reducer
from simkit.inference.rounding import Sizes, size_of
from simkit.models.laws import Law
from simkit.models.model import identity_of, text_of
from simkit.models.streams.stream import Stream
from simkit.parameters import convert


class Draw(ABC):
    """What a sampler's job draws in place of the theorem's own simulation."""

    cap: int | None = None  # of its batches, if the count of draws cannot tell. It then gets none past the job's end
    is_exact = False  # whether its replicates are all the outcomes, and their weights the quantity `WEIGHTS`

    @property
    def identity(self) -> str:
        """Whatever decides its batches, beside the cell and the job's role."""
        return ""

    @abstractmethod
    def __call__(self, stream: Stream, start: int, count: int) -> dict[str, Ends]: ...

    def nudged(self, stream: Stream, start: int, count: int, share: float, number: int) -> dict[str, Ends] | None:
        """That batch with its continuous draws moved a little, if it has any."""
        return None

    def witness(self, replicate: int) -> str:
        """That replicate's draws, in words."""
        return ""


@dataclass(eq=False)
class Job:
    """Samples one cell: by the theorem's own simulation, or in some other role that a sampler gives it."""

    simulation: Simulation
    values: dict[str, Any]
    seed: str  # of the experiment; each batch's stream comes from this, the cell, the role and the batch's start
    replicates: int
    role: str = "plain"
    draw: Draw | None = None  # in place of the simulation
    needs: set[str] = field(default_factory=set)  # the quantities that are read
    keys: dict[Accumulator, str] = field(default_factory=dict)  # of each accumulator, in saved progress
    memos: dict[str, Any] = field(default_factory=dict)  # what has been found out about the cell
    _variants: dict[str, "Job"] = field(default_factory=dict)

    def variant(self, role: str, replicates: int, draw: Draw | None = None) -> "Job":
        """Another job for this cell, on independent streams. Rows that name the same role share it."""
        if role not in self._variants:
            self._variants[role] = Job(
                self.simulation, self.values, self.seed, replicates, role, draw, memos=self.memos
            )
        return self._variants[role]

    @cached_property
    def sizes(self) -> Sizes:
        laws = (value.magnitude for value in self.values.values() if isinstance(value, Law))
        numbers = (value for value in self.values.values() if isinstance(value, int | float))
        return Sizes(laws=size_of(*laws), parameters=size_of(*numbers))

    @cached_property
    def cell(self) -> str:
        return ", ".join(f"{name}={text_of(self.values[name])}" for name in self.simulation.cell_parameters)

    @cached_property
    def _seed(self) -> str:
        cell = ", ".join(f"{name}={identity_of(self.values[name])}" for name in self.simulation.cell_parameters)
        return f"{self.seed}|{cell}|{self.role}"

    @property
    def identity(self) -> str:
        """With the fingerprint of the code, this decides every batch."""
        return f"{self._seed}|{self.values.get(self.simulation.along or '')}|{self.draw.identity if self.draw else ''}"

    @cached_property
    def reducers(self) -> list[Reducer]:
        families: dict[Hashable, list[Accumulator]] = defaultdict(list)
        for accumulator in self.keys:
            families[accumulator.family].append(accumulator)
        return [family[0].reducer(family) for family in families.values()]

    def add(self, accumulator: Accumulator) -> str:
        """Returns its key."""
        if accumulator not in self.keys:
            vars(self).pop("reducers", None)
            self.keys[accumulator] = repr(accumulator)
            self.needs.update(accumulator.needs)
        return self.keys[accumulator]

    def stream_seed(self, purpose: object) -> str:
        return f"{self._seed}|{purpose}"

    def stream(self, purpose: object) -> Stream:
        return Stream(self.stream_seed(purpose))

    def simulate(self, stream: Stream, replicates: int, start: int = 0) -> dict[str, Ends]:
        if self.draw:
            return self.draw(stream, start, replicates)
        return self.simulation(stream, replicates, self.values, self.needs)

    @property
    def spares_last_batch(self) -> bool:
        """Whether its replicates do not depend on how many follow, so that those past its end need not be drawn."""
        return bool(self.draw.cap) if self.draw else self.simulation.is_single

    def check_quantities(self, quantities: Mapping[str, Any]) -> None:
        for name in sorted(self.needs - quantities.keys()):
            place = self.simulation.formula.place
            raise InputError(f"simulate returns no quantity '{name}'{place}; {suggest(name, map(str, quantities))}")

    def declared_batch(self) -> int | None:
        if self.simulation.deterministic:
            return 1
        if self.simulation.batch is None or self.draw:
            return self.draw.cap if self.draw else None
        missing = set(self.simulation.batch.required) - self.values.keys()
        require(not missing, f"batch can ask only for simulate's parameters, not {', '.join(sorted(missing))}")
        return max(1, int(convert("batch", self.simulation.batch(self.values), float)))
