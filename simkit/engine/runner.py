"""Run specs on one pool, from their text to their tables."""

import math
import time
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from simkit.engine.blame import frame_name, on_behalf_of
from simkit.engine.deadline import before
from simkit.engine.planning.plan import Plan, Recipe
from simkit.engine.samplers.sampler import EARLY
from simkit.engine.sampling.experiment import Experiment
from simkit.engine.sampling.libraries import one_thread_each
from simkit.engine.sampling.pools import Pool, ThreadPool
from simkit.engine.sampling.scheduler import Report, Scheduler
from simkit.engine.sampling.store import Store
from simkit.engine.specs.spec import Spec, SpecLike, find_spec, read_spec
from simkit.engine.tabulation.tabulate import tabulate
from simkit.errors import CrashError, InputError, describe, located, require
from simkit.locations import bundled_specs
from simkit.render.figures.files import remove_outdated_figures
from simkit.tables.format import Tables, mark_failed
from simkit.tables.placement import folder_for, store


@dataclass(frozen=True, kw_only=True)
class Options:
    """The options of `simkit run`, and of `simkit.run`."""

    out: str | Path | None = None
    replicates: int | None = None
    seed: int | None = None
    workers: int | None = None
    max_time: float | None = None  # seconds
    scheduler: str | None = None
    client: Any = None
    quick: bool = False
    fresh: bool = False
    writes: bool = True  # tables and progress
    warn: Callable[[str], None] = warnings.warn
    report: Report = lambda share, seconds: None
    report_planning: Callable[[float], None] = lambda share: None
    watch: Callable[[str, str, Path], None] = lambda frame, name, marker: None  # for crashes

    def __post_init__(self) -> None:
        require(self.workers is None or 1 <= self.workers <= 4096, f"workers must be 1 to 4096, not {self.workers}")
        require(self.max_time is None or self.max_time > 0, f"max_time must be positive, not {self.max_time}")

    @property
    def root(self) -> Path:
        return Path(self.out if self.out is not None else "results/quick" if self.quick else "results")

    def applied_to(self, spec: Spec) -> Spec:
        settings = spec.settings
        usual = min(settings.replicates, settings.quick_replicates) if self.quick else settings.replicates
        seed = settings.seed if self.seed is None else self.seed
        return spec.changed(replicates=usual if self.replicates is None else self.replicates, seed=seed)


class Outcome(NamedTuple):
    name: str
    folder: Path
    tables: Tables | None = None
    failure: InputError | None = None
    notes: Sequence[str] = ()  # what was read, reused and moved aside


def gather_specs(names: Sequence[str | Path]) -> list[str | Path]:
    """The specs of a sweep: those named, and those in the folders named; by default all in `experiments/`."""
    if not names:
        folder = Path("experiments") if Path("experiments").is_dir() else bundled_specs()
        names = [path.stem for path in sorted(folder.glob("*.toml"))]
        require(names, f"{folder} holds no specs")
    paths: dict[str, Path] = {}
    specs: list[str | Path] = []
    for name in names:
        inside: list[str | Path] = [*sorted(Path(name).glob("*.toml"))] if Path(name).is_dir() else []
        for spec in inside or [name]:
            path = find_spec(spec).resolve()
            other = paths.setdefault(Path(spec).name.removesuffix(".toml").casefold(), path)
            require(other == path, f"{other} and {path} would write to one folder; rename one")
            specs += [spec] if len(paths) > len(specs) else []
    return specs


@contextmanager
def _contained() -> Iterator[None]:
    """A theorem file can break its own experiment in ways that no check foresees, but it must not stop a sweep."""
    try:
        yield
    except InputError:
        raise
    except (Exception, SystemExit) as error:
        raise InputError(describe(error)) from error


def _pool(options: Options) -> Pool:
    if options.client is None and not options.scheduler:
        return ThreadPool(options.workers)
    try:
        from simkit.engine.sampling.cluster import ClusterPool
    except ModuleNotFoundError:
        raise InputError("a scheduler needs Dask; install it with `pip install distributed`") from None
    return ClusterPool(options.scheduler or options.client, options.warn)


def placed(spec: Spec, options: Options) -> tuple[Spec, Path]:
    folder = folder_for(options.root, spec.name, spec.path)
    return replace(spec, name=folder.name), folder


def _pass_over_crashed(spec: Spec, marker: Path) -> None:
    """Until one of its files has been edited, or it is run alone."""
    files = [path for path in (spec.path, spec.folder / spec.settings.theorem) if path and path.is_file()]
    if marker.is_file() and all(path.stat().st_mtime <= marker.stat().st_mtime for path in files):
        raise CrashError(f"{spec.label}: last time {marker.read_text('utf-8')}; mend it, or run it alone to try again")


def _open(
    spec: Spec, folder: Path, options: Options, deadline: float, stack: ExitStack, *, read_only: bool
) -> Experiment:
    with located(spec.label), _contained():
        recipe = Recipe(options.applied_to(spec), is_saved=options.writes)
        plan = before(deadline, partial(on_behalf_of(spec.name), Plan, recipe, options.report_planning))
    for omission in plan.omissions:
        options.warn(f"{spec.label}: {omission}")
    progress = stack.enter_context(
        closing(Store(folder if options.writes else None, options.warn, read_only=read_only))
    )
    with located(spec.label), _contained():
        return Experiment(plan, progress, deadline, is_fresh=options.fresh)


@contextmanager
def opened(
    specs: Sequence[SpecLike | Spec], options: Options, deadline: float = math.inf, *, read_only: bool = False
) -> Iterator[list[Experiment | Outcome]]:
    """Plan each spec and open its saved progress. One that is refused is an outcome already."""
    with ExitStack() as stack:
        stack.enter_context(one_thread_each())
        entries: list[Experiment | Outcome] = []
        for given in specs:
            folder = options.root / (Path(given).stem if isinstance(given, str | Path) else "spec")
            try:
                spec, folder = placed(given if isinstance(given, Spec) else read_spec(given), options)
                marker = folder / ".progress" / "crashed"
                if len(specs) > 1:
                    _pass_over_crashed(spec, marker)
                if options.writes and not read_only:
                    options.watch(frame_name(spec.name), spec.name, marker)
                    with suppress(OSError):
                        marker.unlink()
                entries.append(_open(spec, folder, options, deadline, stack, read_only=read_only))
            except InputError as error:
                entries.append(Outcome(folder.name, folder, failure=error))
        if options.writes and not read_only:
            options.watch("", "", options.root)
        if any(isinstance(entry, Experiment) and entry.plan.source.is_users for entry in entries):
            stack.enter_context(one_thread_each())  # of the libraries that users' files have loaded since
        yield entries


def sample(experiments: Sequence[Experiment], pool: Pool, options: Options, deadline: float = math.inf) -> None:
    while waiting := [each for each in experiments if each.plan.jobs and not each.failure]:
        stage = min(each.plan.stage for each in waiting)
        now = [each for each in waiting if each.plan.stage == stage]
        Scheduler(now, pool, (time.monotonic() + deadline) / 2 if stage == EARLY else deadline, options.report).run()
        for experiment in now:
            experiment.check_unchanged()
            try:
                with _contained():
                    if not experiment.failure:
                        experiment.next_phase()
            except InputError as error:
                experiment.failure = error


def _conclude(experiment: Experiment, options: Options) -> Outcome:
    spec = experiment.plan.spec
    folder = options.root / spec.name
    try:
        with located(spec.label), _contained():
            if experiment.failure:
                raise experiment.failure
            tables = tabulate(experiment.findings, partial=not experiment.finished)
        moved = ""
        if options.writes:
            remove_outdated_figures(folder, tables, options.warn)
            moved = store(folder, tables, spec.path)
    except InputError as error:
        return Outcome(spec.name, folder, failure=error)
    read = [numbers.account for numbers in experiment.plan.recipe.files.tables.values()]
    return Outcome(spec.name, folder, tables, notes=list(filter(None, [*read, experiment.reuse, moved])))


@contextmanager
def running(specs: Sequence[SpecLike | Spec], options: Options) -> Iterator[list[Outcome]]:
    """Run the specs and write their tables. Their folders stay locked inside the block, for drawing."""
    deadline = time.monotonic() + (options.max_time or math.inf)
    with opened(specs, options, deadline) as entries:
        if experiments := [entry for entry in entries if isinstance(entry, Experiment)]:
            with closing(_pool(options)) as pool:
                sample(experiments, pool, options, deadline)
        outcomes = [_conclude(entry, options) if isinstance(entry, Experiment) else entry for entry in entries]
        for outcome in outcomes:
            if outcome.failure and len(outcomes) > 1:
                mark_failed(outcome.folder, str(outcome.failure))
        yield outcomes
