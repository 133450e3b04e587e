"""Play a cell's simulation from a table with a row for each replicate. Whether that can be done is found by trial."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from simkit.engine.planning.jobs import Job
from simkit.errors import describe
from simkit.inference.accumulators import Ends
from simkit.models.streams.layouts import VARYING, CannotTape, Layout, Reader, Survey, in_bulk
from simkit.models.streams.stream import Stream
from simkit.models.streams.tables import DigitStream, GaussianStream

_SURVEYED, _TRIED, _COMPARED = (2, 3), 12, 5


class Tape[Kind: GaussianStream | DigitStream]:
    """`cost` gives a draw's share of the limit for one replicate, from its size and radix; `why` says what that is."""

    def __init__(self, cell: Job, kind: type[Kind], cost: Callable[[float, int], float], why: str) -> None:
        self._cell: Job = cell
        self._kind: type[Kind] = kind
        self._source: Stream = cell.stream("tape")
        self._is_by_row_at: dict[int, bool] = {}
        counts = (1, 1) if cell.simulation.is_single else _SURVEYED

        def surveyed(count: int) -> Survey:
            survey = Survey(
                lambda shape, radix: kind.fresh(self._source, shape, radix), lambda n, r: cost(n / count, r), why
            )
            self._simulate(kind(survey), count)
            return survey

        layout = (
            None if cell.simulation.is_single else in_bulk(surveyed(counts[0]).calls, surveyed(counts[1]).calls, counts)
        )
        options = [layout, *[layout._replace(is_interleaved=True)] * layout.is_ambiguous] if layout else []
        for option in options:
            self.layout = option
            if self._is_by_row():
                return
        self.layout = Layout(tuple(surveyed(1).calls), is_one_by_one=True)
        if not self._is_by_row():
            raise CannotTape("simulate is no function of the stream's draws alone")

    def _simulate(self, stream: Kind, count: int) -> dict[str, Ends]:
        try:
            with np.errstate(all="ignore"):
                return self._cell.simulation(stream, count, self._cell.values)
        except (Exception, SystemExit) as error:
            raise CannotTape(f"simulate raised {describe(error)}") from None

    def play(self, table: NDArray[Any]) -> tuple[dict[str, Ends], Kind]:
        # Code may lay out its draws one way for few replicates and another for many, so each size is tried.
        if not self.layout.is_one_by_one:
            if len(table) not in self._is_by_row_at:
                self._is_by_row_at[len(table)] = self._is_by_row(len(table))
            if not self._is_by_row_at[len(table)]:
                raise CannotTape("simulate lays out its draws in a way that depends on the number of replicates")
        return self._play(table)

    def _play(self, table: NDArray[Any]) -> tuple[dict[str, Ends], Kind]:
        stream = self._kind(reader := Reader(self.layout, table))
        if self.layout.is_one_by_one and not self._cell.simulation.is_single:
            rows = [self._simulate(stream, 1) for _ in stream.singly(len(table))]
            quantities = {name: _joined([row[name] for row in rows]) for name in rows[0]}
        else:
            quantities = self._simulate(stream, len(table))
        reader.finish()
        return quantities, stream

    def _is_by_row(self, rows: int = _TRIED) -> bool:
        """Whether rows give the same among other rows."""
        if not self.layout.width:
            raise CannotTape("simulate draws nothing")
        table = self._kind.fresh(self._cell.stream("tape"), (rows, self.layout.width), self.layout.radices)
        try:
            whole = self._play(table)[0]
            chosen = _spread(whole, rows)
            part = self._play(table[chosen])[0]
        except CannotTape as reason:
            if self.layout.is_one_by_one or str(reason) != VARYING:
                raise
            return False
        pairs = [(whole[name][0][..., chosen], part[name][0]) for name in whole]
        is_telling = rows != _TRIED or not self.layout.is_ambiguous or any(np.unique(old).size > 2 for old, _ in pairs)
        return is_telling and all(
            np.allclose(before, after, 0, 1e-9 * np.abs(before[np.isfinite(before)]).max(initial=1e-3), equal_nan=True)
            for before, after in pairs
        )


def _joined(parts: list[Ends]) -> Ends:
    low = np.concatenate([part[0] for part in parts], axis=-1)
    return low, low if all(part[0] is part[1] for part in parts) else np.concatenate(
        [part[1] for part in parts], axis=-1
    )


def _spread(quantities: dict[str, Ends], rows: int) -> NDArray[np.intp]:
    """A few rows, from those with the least values to those with the greatest, so that a rare outcome is among them."""
    with np.errstate(all="ignore"):
        totals = sum(low.reshape(-1, rows).sum(axis=0) for low, _ in quantities.values())
    return np.argsort(totals).take(np.linspace(rows - 1, 0, _COMPARED).astype(int))
