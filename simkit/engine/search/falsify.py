"""Search on cheap samples, then confirm on fresh streams: only the confirmation spends the error budget."""

import itertools
import math
import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import tomli_w
from scipy.optimize import differential_evolution
from scipy.stats import qmc

from simkit.engine.planning.plan import Plan, Recipe
from simkit.engine.planning.selection import NothingToRunError
from simkit.engine.runner import Options, placed, sample
from simkit.engine.sampling.experiment import Experiment
from simkit.engine.sampling.libraries import one_thread_each
from simkit.engine.sampling.pools import ThreadPool
from simkit.engine.sampling.store import Store
from simkit.engine.search.cases import Case, Finding
from simkit.engine.search.space import Candidate, Space
from simkit.engine.specs.spec import MOST_REPLICATES, Spec
from simkit.errors import located, require
from simkit.formulas.functions import handed_over
from simkit.kernels.compile import Floats
from simkit.models.model import Model, text_of
from simkit.tables.ownership import GENERATED, remove_own, write_own
from simkit.tables.placement import path_from, take

_POPULATION = 60
_STAGES = ((1 / 16, 30), (1, 12))  # each one's share of the spec's replicates, and its generations
_FINALISTS = 3  # at the most, sharing the error budget
_POLISHES, _SIMPLIFICATIONS, _DEEP_POINTS = 60, 8, 48
_DEEP_REPLICATES = 5000
_FAIR_MARGIN = 0.4  # of the best excess, that a simpler case must keep
_CONFIRMATION = 16  # times the spec's replicates


class _SimulationError(Exception):
    def __init__(self, case: Case) -> None:
        self.case = case


def _excess(case: Case) -> float:
    return case.excess


class _Hunt:
    def __init__(self, spec: Spec, options: Options, pool: ThreadPool) -> None:
        self.spec, self._options, self._pool = spec, options, pool
        require(not spec.settings.best, "best: a search needs a value for each constant; give it in the grid")
        self.space, self.tried = Space(spec.settings.search), 0
        for name in self.space.names:
            is_given = any(name in block for block in spec.settings.grid)
            require(not is_given, f"search.{name}: the grid gives it too; keep one of them")
        self._recipe = Recipe(spec, is_saved=False)
        self._deadline = time.monotonic() + (options.max_time or math.inf)
        self.is_late = False
        self._even_spread: list[Candidate] = []
        self.is_deep = False  # whether its looks may split

    def _judged(self, spec: Spec, *, is_final: bool = False) -> list[Case]:
        recipe = replace(self._recipe, spec=spec, history=(), is_quick_look=not (is_final or self.is_deep))
        experiment = Experiment(
            Plan(recipe), Store(None, self._options.warn), is_tried=self._recipe.has_asked and not is_final
        )
        self._recipe, self._simulated = recipe, set(experiment.plan.simulation.parameters)
        sample([experiment], self._pool, Options())
        if experiment.failure:
            raise experiment.failure
        return [Case(*pair, experiment) for pair in experiment.findings.records("estimates")]

    def look(
        self, candidates: Iterable[Candidate], replicates: int, seed_offset: int = 0
    ) -> dict[Candidate, list[Case]]:
        cases: dict[Candidate, list[Case]] = {candidate: [] for candidate in candidates}
        settings, names = self.spec.settings, self.space.names
        feasible = {tuple(map(text_of, candidate)): candidate for candidate in cases if None not in candidate}
        points = [dict(zip(names, map(_entry, candidate), strict=True)) for candidate in feasible.values()]
        grid = [point | block for point in points for block in settings.grid]
        if not grid:
            return cases
        spec = self.spec.changed(grid=grid, search={}, plot={}, solve=None, precision=None, replicates=replicates)
        spec = spec.changed(seed=settings.seed + seed_offset, sampler=settings.sampler.replace("splitting", "auto"))
        self.tried += len(cases)
        try:
            judged = self._judged(spec)
        except NothingToRunError:
            return cases
        for case in judged:
            # Over thousands of looks, some interval will miss an exact value by chance.
            if case.found["verdict"] == "error" and math.isnan(case.found["estimate"]):
                raise _SimulationError(case)
            if case.found["verdict"] not in ("outside", "error", "vacuous"):
                cases[feasible[tuple(text_of(case.row.point.values[name]) for name in names)]].append(case)
        return cases

    def explore(self, score: Callable[[Case], float], report: Callable[[], None]) -> list[Candidate]:
        """The last population, best first. Each stage starts from the one before, with more replicates."""
        generator = np.random.default_rng([self.spec.settings.seed, self.tried])
        population = self.space.with_landmarks(
            qmc.LatinHypercube(self.space.size, rng=generator).random(4 * _POPULATION)
        )
        for share, generations in _STAGES:
            replicates = max(min(1024, self.spec.settings.replicates), round(share * self.spec.settings.replicates))

            def losses(units: Floats, replicates: int = replicates) -> Floats:
                candidates = [self.space.candidate(unit) for unit in units.T]
                cases = self.look(candidates, replicates)
                report()
                best = [max(map(score, cases[candidate]), default=-math.inf) for candidate in candidates]
                return np.asarray(-np.arcsinh(np.clip(best, -1e300, 1e300)))

            if len(population) > _POPULATION:
                self._even_spread = list(map(self.space.candidate, population))
                population = population[np.argsort(losses(population.T), kind="stable")[:_POPULATION]]
            result = differential_evolution(
                losses,
                [(0, 1)] * self.space.size,
                strategy="rand1bin",
                maxiter=generations,
                init=population,
                tol=0,
                recombination=0.9,
                rng=generator,
                polish=False,
                vectorized=True,
                updating="deferred",
                callback=lambda intermediate_result: self._out_of_time(),
            )
            population = result.population[np.argsort(result.population_energies, kind="stable")]
            if self.is_late:
                break
        if self.space.size > len(self.space.names):
            population[0] = self._polished(population[0], losses, generator)
        return list(dict.fromkeys(map(self.space.candidate, population)))

    def _polished(self, best: Floats, losses: Callable[[Floats], Floats], generator: np.random.Generator) -> Floats:
        """Evolution is slow in many dimensions, so change a few coordinates of the best point at a time."""
        least, failures = losses(best[:, None])[0], 0
        for _ in range(_POLISHES):
            shape = _POPULATION, best.size
            steps = generator.normal(size=shape) * 10 ** generator.uniform(-3, 0.5, (_POPULATION, 1))
            tried = np.clip(best + steps * (generator.random(shape) < 2 / best.size), 0, 1)
            # A third are mirrored along a stretch, as a sequence that changes sides there would be.
            first, last = np.sort(generator.integers(best.size + 1, size=(2, _POPULATION // 3, 1)), axis=0)
            places = np.arange(best.size)
            tried[: len(first)] = np.where((first <= places) & (places < last), 1 - best, best)
            found = losses(tried.T)
            failures = 0 if found.min() < least - 1e-6 else failures + 1
            best, least = (tried[found.argmin()], found.min()) if found.min() <= least else (best, least)
            if failures > 10 or self._out_of_time():
                break
        return best

    def unseen(self) -> tuple[list[Candidate], float]:
        """Points with a row too rare to see, and their share of those inside the assumptions and not vacuous."""
        found = self.look(self._even_spread[:: 4 if self.is_late else 2], self.spec.settings.replicates, 3)
        unseen = [candidate for candidate, cases in found.items() if any(case.is_unseen for case in cases)]
        return unseen, len(unseen) / max(1, sum(map(bool, found.values())))

    def deepest(self, unseen: list[Candidate]) -> Case | None:
        """The best of some of those points, by splitting."""
        self.is_deep = True
        rounded = (self.space.roundings(candidate, 2)[0] for candidate in unseen[:_DEEP_POINTS])
        found = self.look(rounded, max(_DEEP_REPLICATES, self.spec.settings.replicates // 8), 4)
        return self.simplest(max((case for cases in found.values() for case in cases), key=_excess, default=None))

    def candidate_of(self, case: Case) -> Candidate:
        return tuple(case.row.point.values[name] for name in self.space.names)

    def simplest(self, case: Case | None) -> Case | None:
        """Fewer atoms, more zeros and smaller counts, for as long as a fair margin is kept."""
        least = _FAIR_MARGIN * case.excess if case else 0.0
        for _ in range(_SIMPLIFICATIONS // (1 + 3 * self.is_deep)):
            if not (case and case.opposes) or self._out_of_time():
                break
            found = self.look(self.space.simplifications(self.candidate_of(case)), self.spec.settings.replicates, 2)
            fair = (each for cases in found.values() for each in cases if each.excess >= least)
            simpler = next((each for each in fair if each.found["verdict"] == case.found["verdict"]), None)
            if simpler is None:
                break
            case = simpler
        return case

    def _out_of_time(self) -> bool:
        self.is_late = time.monotonic() > self._deadline
        return self.is_late

    def roundest(self, candidates: Sequence[Candidate]) -> Case | None:
        """The best case near the candidates, with as few digits as keep a fair margin, on other streams."""
        best = []
        for digits in (1, 2, 3, 4, 6, 17):
            rounded = [near for candidate in candidates[:10] for near in self.space.roundings(candidate, digits)]
            cases = [case for found in self.look(rounded, self.spec.settings.replicates, 2).values() for case in found]
            best += [max(cases, key=_excess)] if cases else []
        most = max(map(_excess, best), default=0.0)
        return next((case for case in best if case.excess >= (_FAIR_MARGIN * most if most > 0 else 1.02 * most)), None)

    def finalist(self, score: Callable[[Case], float], report: Callable[[], None]) -> Case | None:
        found = self.roundest(self.explore(score, report))
        simple = self.simplest(found)
        return self.roundest([self.candidate_of(simple)]) if simple and simple is not found else found

    def spec_of(self, case: Case) -> Spec:
        """That one row, on streams that the search has not seen."""
        settings, check, row = self.spec.settings, case.row.check, case.row
        used = {name for formula in check.formulas for name in formula.names} | self._simulated
        table = settings.model_dump(include={"theorem", "base", "title", "sampler"}, exclude_defaults=True)
        table |= {"claims": [check.name], "seed": settings.seed + 1, "alpha": settings.alpha / _FINALISTS}
        table["replicates"] = min(MOST_REPLICATES, _CONFIRMATION * settings.replicates)
        table["grid"] = {name: _entry(row.point.values[name]) for name in row.shown if name in used}
        for name, bound in settings.bounds.items():
            if any(f"{each}.".startswith(f"{name}.") for each in (check.name, check.rival_of)):
                own = bound.model_dump(exclude={"expect"}, exclude_defaults=True)
                table.setdefault("bounds", {})[name] = own | ({"claim": check.rival_of} if bound.formula else {})
        return self.spec.replaced(table)

    def confirm(self, case: Case) -> Case:
        (confirmed,) = (
            other
            for other in self._judged(self.spec_of(case), is_final=True)
            if other.row.check.name == case.row.check.name
        )
        if confirmed.found["verdict"] == "error":
            raise _SimulationError(confirmed)
        return confirmed


def _entry(value: Any) -> Any:
    """Of a grid that has this one value."""
    return [np.array(value).tolist()] if isinstance(value, tuple) else value


def _write_counterexample(spec: Spec, path: Path) -> Path:
    """Beside an earlier one that has been edited."""
    table = spec.settings.model_dump(exclude_unset=True, exclude={"alpha", "base", "grid"})
    table["alpha"], table["grid"] = float(f"{spec.settings.alpha * _FINALISTS:.6g}"), spec.settings.grid[0]
    table["grid"] = {
        name: text_of(value) if isinstance(value, Model) else value for name, value in table["grid"].items()
    }
    if spec.settings.theorem.endswith(".py") or any("'" in str(value) for value in table["grid"].values()):
        table["base"] = path_from(path.parent, spec.folder)
    content = f"# {GENERATED}\n{tomli_w.dumps(table)}".encode()
    paths = itertools.chain([path], (path.with_stem(f"{path.stem}-{n}") for n in itertools.count(2)))
    return next(each for each in paths if not write_own({each: content}))


def falsify(spec: Spec, options: Options) -> Finding:
    spec, folder = placed(spec, options)
    looks, total = 0, 2 * sum(generations + 2 for _, generations in _STAGES)

    def report() -> None:
        nonlocal looks
        looks += 1
        options.report(min(1.0, looks / total), None)

    with located(spec.label), one_thread_each(), closing(ThreadPool(options.workers, may_spawn=False)) as pool:
        hunt = _Hunt(options.applied_to(spec), options, pool)
        confirmed: list[tuple[Case, Case]] = []  # each with the finalist that it came from

        def is_settled_by(finalist: Case | None) -> bool:
            if finalist:
                confirmed.append((hunt.confirm(finalist), finalist))
            return any(case.found["verdict"] == "violated" for case, _ in confirmed) or (
                hunt.is_late and bool(confirmed)
            )

        try:
            is_settled = any(
                is_settled_by(hunt.finalist(score, report)) for score in (lambda c: c.excess_of_odds, _excess)
            )
            rare, unseen = ([], 0.0) if any(case.opposes for case, _ in confirmed) else hunt.unseen()
            if rare and not is_settled and spec.settings.sampler in ("auto", "splitting"):
                is_settled_by(hunt.deepest(rare))
            require(
                confirmed,
                "search: no point tried met `where` and a claim's assumptions, other than a rate's or a vacuous one's",
            )
            best, finalist = max(confirmed, key=lambda pair: (pair[0].found["verdict"] == "violated", pair[0].excess))
            point = dict(zip(hunt.space.names, map(handed_over, hunt.candidate_of(finalist)), strict=True))
            unseen *= not best.opposes
        except _SimulationError as error:
            return Finding(error.case, hunt.tried, None)
    paths = {"violated": folder / "counterexample.toml", "suspect": folder / "suspect.toml"}
    if spec.theorem or not options.writes:  # no spec could name it
        return Finding(best, hunt.tried, None, hunt.is_late and not best.opposes, unseen, point)
    written = paths.pop(best.found["verdict"], None)
    if written:
        if not (folder / "estimates.parquet").exists():
            take(folder, spec.path)
        written = _write_counterexample(hunt.spec_of(best), written)
    outdated = [path for path in paths.values() if path.is_file() and (written or not hunt.is_late)]
    # They may be against an earlier version of the claim, or this search may only have been less lucky.
    if not write_own({path.with_name(f"earlier-{path.name}"): path.read_bytes() for path in outdated}):
        remove_own(outdated)
    return Finding(best, hunt.tried, written, hunt.is_late and not written, unseen, point)
