"""Objects that a spec can build, and the names that they go by in results."""

import functools
import importlib
import pkgutil
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from simkit.errors import InputError, require
from simkit.parameters import annotations_of, convert, signature_of


class Model:
    """A law, function class, loss, objective or method. Its public numbers can be read in a spec's formulas.

    Models are shared between threads, so they must not change once built.
    """

    label = ""  # the expression that makes it
    content = ""  # a digest of the data behind it, if any
    identity = ""  # the label, with digests in place of file names: it seeds the streams and keys saved progress

    def check(self) -> None:
        """Before a run, raise `InputError` if it contradicts itself."""

    def __repr__(self) -> str:
        return self.label or type(self).__name__


_CONSTRUCTORS: dict[str, Callable[..., Model]] = {}


def identity_of(value: Any) -> str:
    return value.identity or value.content or repr(value) if isinstance(value, Model) else text_of(value)


def text_of(value: Any) -> str:
    """One spelling for each value, which reads back as that value in a spec: 1e3 and 1000 are both '1000'."""
    if isinstance(value, bool | np.bool_):
        return str(value)
    if isinstance(value, int | float | np.number):
        return str(int(value)) if -(2**53) < value < 2**53 and value == int(value) else repr(float(value))
    if isinstance(value, list | tuple | np.ndarray):
        return "[" + ", ".join(map(text_of, value)) + "]"
    return repr(str(value) if isinstance(value, str) else value)


def shown_value(value: Any) -> Any:
    """As a table holds it."""
    return value if isinstance(value, int | float | str) else text_of(value)


def _counts(value: Any) -> Any:
    """A formula works in floats, but a whole number that it gives must serve as a count."""
    if isinstance(value, tuple):
        return tuple(map(_counts, value))
    if isinstance(value, dict):
        return {key: _counts(entry) for key, entry in value.items()}
    if isinstance(value, np.floating) and abs(value) < 2**53:
        dust = 4 * np.spacing(abs(value)) if abs(value) > 1.5 else 0
        return round(value) if abs(value - round(value)) <= dust else value
    return value


def labelled[**Arguments, Built: Model](build: Callable[Arguments, Built], name: str) -> Callable[Arguments, Built]:
    """Wrap `build` to check its arguments against their annotations, and to label its result with the call."""
    signature, annotations = signature_of(build), annotations_of(build)

    @functools.wraps(build, updated=())
    def construct(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Built:
        try:
            call = signature.bind(*args, **kwargs)
        except TypeError as error:
            raise InputError(f"{name}({', '.join(signature.parameters)}): {error}") from None
        for key, value in call.arguments.items():
            if value is not signature.parameters[key].default:
                is_free = key not in annotations
                call.arguments[key] = _counts(value) if is_free else convert(f"{name}: {key}", value, annotations[key])
        call.apply_defaults()
        model = build(*call.args, **call.kwargs)
        if isinstance(model, Model):
            defaults = {key: text_of(parameter.default) for key, parameter in signature.parameters.items()}
            keywords = {key: value for key, value in call.kwargs.items() if text_of(value) != defaults.get(key)}
            model.label, model.identity = (
                f"{name}({', '.join([*map(spell, call.args), *(f'{k}={spell(v)}' for k, v in keywords.items())])})"
                for spell in (text_of, identity_of)
            )
            model.identity = f"{name}({model.content})" if model.content else model.identity
        return model

    return construct


def constructor[**Arguments, Built: Model](build: Callable[Arguments, Built]) -> Callable[Arguments, Built]:
    """Offer a function to specs under its own name. Keyword-only arguments show in the label only when changed.

    It must return a new object on each call.
    """
    if other := _CONSTRUCTORS.get(build.__name__):
        require(other.__module__ == build.__module__, f"{other.__module__} has a constructor '{build.__name__}' too")
    construct = _CONSTRUCTORS[build.__name__] = labelled(build, build.__name__)
    return construct


@functools.cache
def constructors() -> dict[str, Callable[..., Model]]:
    for module in pkgutil.walk_packages([str(Path(__file__).parent)], "simkit.models."):
        importlib.import_module(module.name)
    return dict(_CONSTRUCTORS)
