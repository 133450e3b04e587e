"""Digests of the code and data that a tally is known to depend on. `probes.py` catches what they cannot know of."""

import hashlib
import importlib.metadata
import importlib.util
import inspect
import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from functools import cache
from pathlib import Path
from types import CodeType, ModuleType, SimpleNamespace
from typing import Any, NamedTuple

import numba
import numpy as np
import scipy

from simkit.engine.specs.catalogue import TheoremSource
from simkit.engine.specs.importer import imports_of
from simkit.engine.specs.pickling import is_installed, with_own_code
from simkit.models.given import Given
from simkit.models.model import Model, identity_of
from simkit.toml import as_list

_PACKAGE = Path(__file__).parents[2]
_DATA = tuple(
    f".{kind}"
    for kind in [
        "bin",
        "csv",
        "dat",
        "db",
        "feather",
        "gz",
        "h5",
        "hdf5",
        "json",
        "mat",
        "npy",
        "npz",
        "parquet",
        "pickle",
        "pkl",
        "sqlite",
        "tsv",
        "txt",
    ]
)
_DEPTH = 6


class Fingerprint(NamedTuple):
    """By the name of each thing, for a message about the one that differs."""

    portable: dict[str, str]  # must be the same on every machine of a cluster
    local: dict[str, str]

    @property
    def parts(self) -> dict[str, str]:
        return dict(sorted((self.portable | self.local).items()))


def _digest(contents: Iterable[Any]) -> str:
    return hashlib.sha256(b"".join(hashlib.sha256(content).digest() for content in contents)).hexdigest()


def _sources(*paths: Path) -> list[bytes]:
    files = (file for path in paths for file in (sorted(path.rglob("*.py")) if path.is_dir() else [path]))
    return [file.read_bytes().replace(b"\r\n", b"\n") for file in files]


@cache
def _own_digest(*paths: Path) -> str:
    """Read once in a process, since the code in memory does not follow later edits either."""
    return _digest(_sources(*paths))


@cache
def _distributions() -> Mapping[str, list[str]]:
    return importlib.metadata.packages_distributions()


def _named_files(name: str, module: str) -> Iterator[bytes]:
    """Code may read a file that it names at any time, and probes would miss an edit of a few of its values."""
    if not name.lower().endswith(_DATA):
        return
    beside = Path(getattr(sys.modules.get(module), "__file__", None) or ".").parent
    for path in dict.fromkeys([Path(name), beside / name]):
        with suppress(OSError):
            if path.is_file():
                with path.open("rb") as file:
                    yield hashlib.file_digest(file, "sha256").digest()


def _contents(value: Any, module: str, depth: int = _DEPTH) -> Iterator[Any]:
    """Of the data in a value, and of the code that this module defines. Other objects give nothing."""
    parts: Iterable[Any] = ()
    if isinstance(value, np.ndarray) and not value.dtype.hasobject:
        yield from (repr((value.shape, value.dtype)).encode(), np.ascontiguousarray(value.ravel("K")).view(np.uint8))
    elif isinstance(value, np.ndarray):
        parts = value.ravel().tolist()
    elif isinstance(value, str | Path):
        yield from _named_files(str(value), module)
        yield repr(value).encode() if isinstance(value, str) else b""
    elif (pd := sys.modules.get("pandas")) and isinstance(value, pd.DataFrame | pd.Series):
        with suppress(TypeError):
            parts = [pd.util.hash_pandas_object(value).to_numpy(), list(map(str, getattr(value, "columns", ())))]
    elif isinstance(value, int | float | complex | bytes | np.generic | Model):
        yield (identity_of(value) if isinstance(value, Model) else repr(value)).encode()
    elif isinstance(value, list | tuple | dict | set | frozenset):
        parts = sorted(value, key=repr) if isinstance(value, set | frozenset) else value
        parts = value.items() if isinstance(value, dict) else parts
    elif isinstance(value, CodeType):
        parts = value.co_code, value.co_names, value.co_consts
    elif inspect.isfunction(value) and value.__module__ == module:
        parts = value.__code__, value.__defaults__, value.__kwdefaults__
    elif inspect.isclass(value) and value.__module__ == module:
        parts = [entry for name, entry in vars(value).items() if name != "__module__"]
    elif isinstance(value, SimpleNamespace) or type(value).__module__.startswith((module, "scipy.sparse")):
        parts = getattr(value, "__dict__", {}).items()
    for part in parts if depth else ():
        yield from _contents(part, module, depth - 1)


def _in_memory(module: ModuleType) -> str:
    """What a module holds now: the data that it loaded, by whatever means, and its code as it was imported."""
    values = [value for name, value in vars(module).items() if not name.startswith("__")]
    return _digest(_contents(values, module.__name__))


def _add_library(name: str, found: Fingerprint) -> None:
    """An installed library by its record of files. Other code by its source, with all that it imports in turn."""
    if name in found.portable or name in sys.stdlib_module_names or name in ("__main__", "simkit"):
        return
    spec = importlib.util.find_spec(name)
    places = [Path(place) for place in spec.submodule_search_locations or [spec.origin or ""]] if spec else []
    if not places or any(map(is_installed, places)):
        installed = [importlib.metadata.distribution(each) for each in _distributions().get(name, []) if spec]
        found.portable[name] = " ".join(each.version for each in installed) if spec else "missing"
        found.local[f"the files of {name}"] = _digest((each.read_text("RECORD") or "").encode() for each in installed)
    else:
        found.portable[name] = _digest(sources := _sources(*places))
        for source in sources:
            with suppress(SyntaxError, ValueError):
                for other in imports_of(source, name, name):
                    _add_library(other.partition(".")[0], found)
        loaded = sorted(key for key in sys.modules if key.partition(".")[0] == name)
        found.local[f"what {name} holds"] = _digest(_in_memory(sys.modules[key]).encode() for key in loaded)


def _objects_in(grid: Any) -> list[Any]:
    """Those that are known only by a label."""
    items = (item for block in grid for entry in block.values() for item in as_list(entry))
    return [
        item
        for item in items
        if isinstance(item, Given) or not type(item).__module__.startswith(("simkit.", "builtins"))
    ]


def fingerprint(source: TheoremSource, tables: Mapping[str, str], grid: Any) -> Fingerprint:
    """`tables` has a digest for each data file that all cells depend on."""
    found = Fingerprint({module.__name__: module.__version__ for module in (numba, np, scipy)} | dict(tables), {})
    layers = ("kernels", "models", "inference", "formulas", "claims", "engine", *["theorems"] * source.is_users)
    found.portable["simkit"] = _own_digest(*(_PACKAGE / layer for layer in layers))
    if source.path is None:
        pickled, libraries = with_own_code((source.theorem, _objects_in(grid)))
        found.local["the theorem, or an object in its grid"] = _digest([pickled])
        simulate = source.theorem.simulate
        names = (each for each in getattr(getattr(simulate, "__code__", None), "co_consts", ()) if type(each) is str)
        found.local["a data file"] = _digest(file for name in names for file in _named_files(name, simulate.__module__))
        for name in sorted(libraries):
            _add_library(name, found)
        return found
    if source.importer is None:
        found.portable[source.name] = _own_digest(source.path)
        return found
    found.portable.update((path, _digest([text])) for path, text in source.importer.sources.items())
    found.local.update((f"what {path} holds", _in_memory(module)) for path, module in source.importer.modules.items())
    for name in sorted(source.importer.libraries):
        _add_library(name, found)
    return found
