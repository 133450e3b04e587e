"""Running experiments from Python."""

from dataclasses import fields
from typing import TYPE_CHECKING, Any

from simkit.claims import Theorem
from simkit.engine.replay import replay_batch, sample_cell
from simkit.engine.runner import Options, running
from simkit.engine.specs.spec import Spec, SpecLike, read_spec
from simkit.errors import CheckError
from simkit.render.figures.files import save_figures
from simkit.result import Result

if TYPE_CHECKING:
    import pandas as pd


def _split(given: Theorem | SpecLike, keywords: dict[str, Any]) -> tuple[Spec, Options]:
    options = {field.name: keywords.pop(field.name) for field in fields(Options) if field.name in keywords}
    spec = read_spec({"theorem": given} if isinstance(given, Theorem) else given, **keywords)
    return spec, Options(**options, writes=spec.theorem is None or options.get("out") is not None)


def run(spec: Theorem | SpecLike, *, plot: bool = True, strict: bool = False, **keywords: Any) -> Result:
    """Run a `Theorem`, or a spec given by name, by path or as a dict. Bad input raises `InputError`.

    A keyword is any key of a spec, such as `grid`, or an option of `simkit run`: out, workers, max_time (in seconds),
    quick, fresh and scheduler; or client, a `distributed.Client`. A `Theorem` writes nothing unless `out` is given,
    and then goes by `name`. Verdicts raise only in `Result.check`.

    >>> top = Theorem(simulate=lambda stream, n: {"x": stream.random(n).max()}, claims={"mean": "E(x) >= 1 - 1 / n"})
    >>> run(top, grid={"n": [2, 5]}, replicates=5000).check(support=True)
    """
    settings, options = _split(spec, keywords)
    with running([settings], options) as (outcome,):
        if outcome.tables is None:
            raise outcome.failure or AssertionError
        if plot and options.writes:
            save_figures([(outcome.folder, outcome.tables)], options.warn)
    return Result(outcome.tables, outcome.folder if options.writes else None, strict=strict, notes=outcome.notes)


def falsify(spec: Theorem | SpecLike, **keywords: Any) -> Result:
    """Search for parameters at which a claim fails. It takes what `run` does, with `search={name: range}`.

    The result holds the one case that was confirmed on fresh draws, and `counterexample` its values if it is violated.

    >>> claim = Theorem(simulate=lambda stream, a: {"x": a * stream.random()}, claims={"small": "P(x > 1) <= 0.2"})
    >>> falsify(claim, search={"a": [0.5, 2.0]}, replicates=500).counterexample
    {'a': 2}
    """
    from simkit.engine.search.falsify import falsify

    settings, options = _split(spec, keywords)
    finding = falsify(settings, options)
    if finding.case.found["verdict"] == "error":  # it must not pass for a search that found nothing
        raise CheckError(finding.remarks[0])
    folder = finding.written.parent if finding.written else None
    return Result(finding.tables, folder, notes=finding.remarks, counterexample=finding.counterexample)


def sample(theorem: Theorem | str, /, replicates: int, *, seed: int = 0, **cell: Any) -> "pd.DataFrame":
    """The quantities of one cell, with a row for each replicate, as a run would draw them.

    A bracket has the columns `name.low` and `name.high`, and a path or a trajectory has `name[1]`, `name[2]` and so on.

    >>> sample("hoeffding", 1000, law=bernoulli(0.5), n=10).columns.tolist()
    ['deviation', 'distance']
    """
    return sample_cell(theorem, replicates, seed, cell)


def replay(spec: SpecLike, /, batch: int = 0, *, seed: int | None = None, **cell: Any) -> dict[str, Any]:
    """The quantities of one batch of one cell, exactly as the run drew them. An exception comes through as it is.

    Name as many of the cell's parameters as single it out.

    >>> replay("hoeffding", 1, law="bernoulli(0.5)", n=10)["deviation"].shape
    (192,)
    """
    return replay_batch(Options(seed=seed).applied_to(read_spec(spec)), batch, cell)
