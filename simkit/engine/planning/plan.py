"""Everything that an experiment will sample and judge, worked out before any sampling."""

import hashlib
from collections import defaultdict
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Any

import numpy as np

from simkit.claims.rows import Row
from simkit.engine.planning.assignments import Assigner, Assignment, History
from simkit.engine.planning.jobs import Job
from simkit.engine.planning.selection import NothingToRunError, Selection
from simkit.engine.planning.trials import quantities_of
from simkit.engine.samplers import samplers_for
from simkit.engine.samplers.sampler import MAIN
from simkit.engine.sampling.origins import JobOrigin, Progress
from simkit.engine.specs.catalogue import source_of
from simkit.engine.specs.files import Files
from simkit.engine.specs.fingerprint import Fingerprint, fingerprint
from simkit.engine.specs.spec import Spec
from simkit.errors import located, require, suggest
from simkit.formulas.latex import rewritten
from simkit.models.data.tables import READER

_REPORTED = 2048  # rows between reports of progress


@dataclass
class Recipe:
    """All that another process needs in order to make the same plan."""

    spec: Spec
    files: Files = field(default_factory=Files)
    has_asked: bool = False  # what simulate returns
    quantities: Collection[str] | None = None  # the answer, if it mattered
    history: History = ()
    is_saved: bool = True  # whether its progress is
    is_quick_look: bool = False


class Plan:
    """`jobs` holds those of one round. Run them and pass their results to `advance`, until there are none."""

    assignments: dict[Row, Assignment]

    def __init__(self, recipe: Recipe, report: Callable[[float], None] = lambda share: None) -> None:
        self._report = report
        self.recipe, self.spec, self.settings = recipe, recipe.spec, recipe.spec.settings
        require(not self.settings.search, "search: this spec gives ranges to search; run it with `simkit falsify`")
        reader = READER.set(partial(recipe.files.table, self.spec.folder))
        try:
            with located("theorem"):
                self.source = source_of(self.spec, recipe.files)
            vocabulary = self.source.vocabulary()
            self._selection = Selection(self.settings, self.source, vocabulary)
        finally:
            READER.reset(reader)
        # A table that only the grid's constructors read is in its own cells' keys, so it can change without the others.
        is_in_keys = self._selection.grid_calls.isdisjoint(vocabulary.own)
        tables: dict[str, str] = defaultdict(str)
        for request, numbers in recipe.files.tables.items():
            tables[request.path] += "" if is_in_keys and request.path in repr(self.settings.grid) else numbers.digest
        self._tables = {path: digest for path, digest in tables.items() if digest}
        if recipe.is_saved:  # before any of the user's code has run, and changed what its modules hold
            _ = self.fingerprint
        self.simulation, self.checks = self._selection.simulation, self._selection.checks
        self._lay_out()
        if not recipe.has_asked:
            self._ask_for_quantities()
        self._check_presentation()
        for results in recipe.history:
            self._take(results)

    @property
    def omissions(self) -> list[str]:
        """Why claims of a user's file that would run by default do not: most often a mistyped argument."""
        return self._selection.omissions if self.source.is_users else []

    @cached_property
    def fingerprint(self) -> Fingerprint:
        return fingerprint(self.source, self._tables, self.settings.grid)

    @cached_property
    def _digest(self) -> str:
        return hashlib.sha256(repr(self.fingerprint.parts).encode()).hexdigest() if self.recipe.is_saved else ""

    def key(self, job: Job) -> bytes:
        return hashlib.sha256((self._digest + job.identity).encode()).digest()

    def advance(self, results: Mapping[str, Progress]) -> None:
        self.recipe.history = [*self.recipe.history, results]
        self._take(results)

    def _take(self, results: Mapping[str, Progress]) -> None:
        self.assigner.origins |= {job: JobOrigin(job, results[job.identity]) for job in self.jobs}
        advanced = ((row, self.assigner.advanced(row, each)) for row, each in self.assignments.items())
        self.assignments = {row: each for row, each in advanced if not row.settled}
        self._next_round()

    def _next_round(self) -> None:
        waiting = [each.phase for each in self.assignments.values() if not self.assigner.is_run(each.phase)]
        self.stage = min((phase.turn for phase in waiting), default=MAIN)
        requests = [pair for phase in waiting if phase.turn == self.stage for pair in phase.requests.values()]
        new = [(job, wanted) for job, wanted in requests if job not in self.assigner.origins or wanted not in job.keys]
        for job, accumulator in new:
            job.add(accumulator)
        self.jobs: list[Job] = list(dict.fromkeys(job for job, _ in new))

    def _lay_out(self) -> None:
        self.rows = self._selection.rows(self.recipe.quantities)
        cells: dict[tuple[Any, ...], list[Row]] = defaultdict(list)
        with np.errstate(all="ignore"):
            for index, row in enumerate(self.rows):
                row.prepare()
                if index % _REPORTED == _REPORTED - 1:
                    self._report(index / len(self.rows))
                if not row.settled:
                    values = (row.point.values[name] for name in self.simulation.cell_parameters)
                    cells[tuple(_hashable(value) for value in values)].append(row)
        if all(row.settled and row.settled.word == "outside" for row in self.rows):
            broken = sorted({row.settled.note for row in self.rows if row.settled})
            raise NothingToRunError(
                f"grid: every row breaks an assumption ({'; '.join(broken)}); choose values that meet it"
            )
        for name in self.settings.best:
            require(any(name in row.check.reads for row in self.rows), f"best.{name}: no claim that runs here uses it")
        self._rows_by_cell = list(cells.values())
        self._assign()

    def _assign(self) -> None:
        settings = self.settings
        samplers = [*self.source.samplers, *samplers_for(settings, is_quick_look=self.recipe.is_quick_look)]
        self.assigner = Assigner(samplers, settings.sampler, settings.alpha, len(self.rows))
        self.cells = [self._cell(rows) for rows in self._rows_by_cell]
        self.assignments = {}
        for cell, rows in zip(self.cells, self._rows_by_cell, strict=True):
            self.assignments.update((row, self.assigner.assign(row, cell)) for row in rows)
        require(
            not (self.assigner.is_asked_for_in_vain and self.assignments),
            f"sampler: '{settings.sampler}' serves none of these kinds of claim; remove the key",
        )
        self._next_round()

    def _cell(self, rows: list[Row]) -> Job:
        simulation, settings = self.simulation, self.settings
        values = {name: rows[0].point.values[name] for name in simulation.cell_parameters}
        if along := simulation.along:
            values[along] = tuple(sorted({row.point.values[along] for row in rows}))
            columns = {value: column for column, value in enumerate(values[along])}
            for row in rows:
                row.column = columns[row.point.values[along]]
        replicates = 1 if simulation.deterministic else settings.replicates
        needs = {name for row in rows for name in row.needs}
        return Job(simulation, values, f"{settings.seed}|{self.source.name}", replicates, needs=needs)

    def _ask_for_quantities(self) -> None:
        """A name in a right side may be a quantity, or a mistake, or a constant that a quantity shadows."""
        cells = [(row, assignment.cell) for row, assignment in self.assignments.items()]
        presumed = {name: cell for row, cell in reversed(cells) for name in row.random}
        shadowing = {row.check: cell for row, cell in cells if row.check.constants_named}
        lines = {row.check: cell for row, cell in cells if row.check.line and not self._is_declared(row)}
        returned = quantities_of({*presumed.values(), *shadowing.values(), *lines.values()})
        if returned is not None and (
            shadowing
            or not presumed.keys() <= returned
            or any(self._selection.is_lacking(check, returned) for check in lines)
        ):
            self.recipe.quantities = returned
            self._lay_out()
        self.recipe.has_asked = True

    def _is_declared(self, row: Row) -> bool:
        """If so, its line needs no call of `simulate`, which may be dear, to tell a quantity from a mistake."""
        assert row.check.line
        return self.simulation.declared.issuperset(row.needs) and not row.check.line.has_constants

    def _check_presentation(self) -> None:
        """Refuse now a name in `[plot]` or `[solve]` that would only fail after the run."""
        plot, solve = self.settings.plot, self.settings.solve
        parameters = {name for shown in {row.shown for row in self.rows} for name in shown}
        claims = {row.check.name for row in self.rows}
        named = [("plot.claims", name, claims) for name in plot.claims]
        named += [
            (f"plot.overlays.{k}", name, claims) for k, overlay in plot.overlays.items() for name in overlay.claims
        ]
        for layout in (plot, *plot.claims.values(), *plot.overlays.values()):
            named += [("plot", name, parameters) for name in (layout.x, *(layout.panels or ())) if name]
        named += [(f"plot.overlays.{k}.only", name, parameters) for k, o in plot.overlays.items() for name in o.only]
        if solve:
            named.append(("solve.for", solve.parameter, parameters))
            values = (row.point.values[solve.parameter] for row in self.rows if solve.parameter in row.shown)
            require(all(isinstance(value, int | float) for value in values), "solve.for: it must name a number")
            named += [("solve.claim", solve.claim, claims)] if solve.claim else []
        written = {f"symbols.{name}": tex for name, tex in self.source.theorem.symbols.items()}
        written |= {f"the statement of '{name}'": claim.statement for name, claim in self.source.theorem.claims.items()}
        written |= {f"bounds.{name}.statement": bound.statement for name, bound in self.settings.bounds.items()}
        for key, tex in written.items():
            with located(key):
                rewritten(tex)
        for key, name, known in named:
            require(name in known, f"{key}: the results will have no '{name}'; {suggest(name, known)}")


def _hashable(value: Any) -> Any:
    """Models by label, and a default that is a list or an array by its text."""
    return value if isinstance(value, int | float | str | tuple) else repr(value)
