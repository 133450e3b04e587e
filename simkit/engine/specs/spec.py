"""What a spec may say, and how one is found and read."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from simkit.claims import Theorem
from simkit.engine.specs.objects import plain
from simkit.errors import InputError, located, require, suggest
from simkit.locations import bundled_specs, named_specs
from simkit.toml import Names, Table, as_list, read_toml, validated

MOST_REPLICATES = 10**15

SpecLike = str | Path | Mapping[str, Any]


def _not_boolean(value: Any) -> Any:
    return str(value) if isinstance(value, bool) else value


Replicates = Annotated[int, BeforeValidator(_not_boolean), Field(ge=1, le=MOST_REPLICATES)]
Scale = Literal["linear", "log"]


class Bound(Table):
    formula: Annotated[str, Field(coerce_numbers_to_str=True)] | None = None
    states: str | None = None
    assumes: Names = Field(default_factory=list)
    source: str = ""
    corrected_by: str = ""
    claim: str | None = None
    relation: Literal["bound", "lower_bound", "equals"] | None = None
    expect: Literal["violated"] | None = None
    statement: str = ""


class Layout(Table):
    x: str | None = None
    panels: Names | None = None
    xscale: Scale | None = None
    yscale: Scale | None = None


class Overlay(Layout):
    claims: Names
    title: str = ""
    ylabel: str = ""
    show: Literal["bounds", "estimates", "both"] = "both"
    only: dict[str, str | float] = Field(default_factory=dict)  # the values that a row must have to be drawn
    labels: dict[str, str] = Field(default_factory=dict)


class Plot(Layout):
    claims: dict[str, Layout] = Field(default_factory=dict)
    overlays: dict[str, Overlay] = Field(default_factory=dict)


class Solve(Table):
    parameter: str = Field(alias="for")
    target: float
    claim: str | None = None


class Settings(Table):
    theorem: str
    title: str = ""
    base: str = "."
    claims: Annotated[Names, Field(min_length=1)] | None = None
    replicates: Replicates = 100_000
    quick_replicates: Replicates = 10_000
    seed: Annotated[int, Field(ge=0)] = 0
    alpha: Annotated[float, Field(ge=1e-30, lt=0.5)] = 0.001
    precision: Annotated[float, Field(gt=0, lt=1)] | None = None
    sampler: str = "auto"
    where: str | None = None
    grid: Annotated[list[dict[str, Any]], BeforeValidator(as_list), Field(min_length=1)] = Field(default=[{}])
    bounds: dict[str, Bound] = Field(default_factory=dict)
    labels: dict[str, str] = Field(default_factory=dict)
    plot: Plot = Plot()
    search: dict[str, tuple[int | float, int | float] | str] = Field(default_factory=dict)
    solve: Solve | None = None
    best: dict[str, tuple[float, float]] = Field(default_factory=dict)


@dataclass(frozen=True)
class Spec:
    name: str
    origin: str  # how the user named it
    label: str  # how messages name it
    folder: Path  # what its paths are relative to
    settings: Settings
    path: Path | None = None  # of its file, unless it is a dict or came with simkit
    theorem: Theorem | None = None  # if it is in memory; the settings then hold only a name

    def __reduce__(self) -> tuple[Any, ...]:
        """A Windows path cannot be unpickled on a Linux worker."""
        return _spec_on_worker, (
            self.name,
            self.origin,
            self.label,
            self.folder.as_posix(),
            self.settings,
            self.theorem,
        )

    def changed(self, **changes: Any) -> "Spec":
        return self.replaced(
            {**{key: getattr(self.settings, key) for key in self.settings.model_fields_set}, **changes}
        )

    def replaced(self, table: Mapping[str, Any]) -> "Spec":
        return replace(self, settings=validated(Settings, table))


def _spec_on_worker(
    name: str, origin: str, label: str, folder: str, settings: Settings, theorem: Theorem | None
) -> Spec:
    return Spec(name, origin, label, Path(folder), settings, None, theorem)


def find_spec(name: str | Path) -> Path:
    known = named_specs()
    if isinstance(name, str) and name in known:
        return known[name]
    if Path(name).is_file():
        return Path(name)
    require(not Path(name).is_dir(), f"{name} is a folder; `simkit sweep {name}` runs the specs in it")
    require(Path(name).suffix != ".toml", f"there is no file {name}")
    raise InputError(f"there is no experiment '{name}'; {suggest(str(name), known)}")


def read_spec(spec: SpecLike, **changes: Any) -> Spec:
    """`changes` are keys of a spec, which take the place of its own."""
    theorem = None
    wrap = "wrap the function in a theorem: Theorem(simulate=..., claims=...)"
    require(not callable(spec.get("theorem") if isinstance(spec, Mapping) else spec), wrap)
    if isinstance(spec, Mapping):
        table, origin, label, path = {**spec, **changes}, "", "the spec", None
        if isinstance(table.get("theorem"), Theorem):
            theorem, label, table["theorem"] = table["theorem"], "the theorem", "theorem"
        name = Path(str(table.pop("name", table.get("theorem", "spec"))).replace("\\", "/")).name.removesuffix(".py")
        table = plain(table, takes_objects=theorem is not None)
    else:
        path = find_spec(spec)
        with located(path):
            table, origin, label, name = (
                read_toml(path) | plain(changes),
                "" if changes else str(spec),
                str(path),
                path.stem,
            )
    with located(label):
        require(name and not name.startswith("."), "an experiment's name cannot be empty or start with a dot")
        settings = validated(Settings, table)
    folder = (path.absolute().parent if path else Path.cwd()) / settings.base.replace("\\", "/")
    is_own = path and (path.parent != bundled_specs() or path.parent.resolve() == Path("experiments").resolve())
    return Spec(name, origin, label, folder.resolve(), settings, path.absolute() if path and is_own else None, theorem)
