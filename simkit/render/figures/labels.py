"""The words and symbols on axes, panels and legends."""

from collections.abc import Mapping
from string import Template
from typing import Any

from simkit.render.figures.grouping import GridFormula, Key
from simkit.render.model_names import is_model
from simkit.render.typesetting import can_typeset, in_words, marked_up, maths, plain, symbol, tex_of

_SELF_EXPLAINING = ("law", "hypotheses", "objective", "method", "data", "loss", "steps", "matrix")


def label_of(key: Key, symbols: Mapping[str, str]) -> str:
    """`symbols` may hold a spec's labels too: under a model's expression, or under `name = value`."""

    def words(name: str, value: Any) -> str:
        if isinstance(value, str) and value.endswith(")") and value in symbols:
            return marked_up(symbols[value])
        if (setting := f"{name} = {_as_typed(value)}") in symbols:
            return marked_up(symbols[setting])
        if isinstance(value, bool):
            return "not " * (not value) + symbol(name, symbols)
        moves = isinstance(value, GridFormula)
        text, is_named = in_words(value, symbols, moves=moves), isinstance(value, str) and is_model(value)
        if is_named and (name in _SELF_EXPLAINING or name in value):
            return text
        is_prose = is_named or (isinstance(value, str) and not moves and not tex_of(name, symbols))
        return f"{symbol(name, symbols)}{': ' if is_prose else ' = '}{text}"

    return ",  ".join(filter(None, (words(name, value) for name, value in key)))


def _as_typed(value: Any) -> str:
    """In a spec. A column of whole numbers with gaps in it is stored as floats."""
    if isinstance(value, bool):
        return str(value).lower()
    return str(value).removesuffix(".0") if isinstance(value, float) else str(value)


def varying_key(varying: str) -> Key:
    """Of a rate's `name = formula; ...`."""
    pairs = (pair.partition(" = ") for pair in varying.split("; ") if pair)
    return tuple((name, GridFormula(formula)) for name, _, formula in pairs)


def claim_label(claim: Mapping[str, Any], symbols: Mapping[str, str], *, random: bool) -> str:
    tex, words = claim["tex"], claim["words"]
    if not (random or claim["probability"]) and "$quantity" in words:
        tex = words = "$quantity"
    names = {key: claim[key] for key in ("quantity", "threshold") if claim[key] and f"${key}" in tex + words}
    in_tex = {key: tex_of(name, symbols) for key, name in names.items()}
    if tex and all(in_tex.values()) and can_typeset(label := Template(tex).safe_substitute(in_tex)):
        return maths(label)
    return plain(Template(words).safe_substitute({key: name.replace("_", " ") for key, name in names.items()}))


def own_label(text: str) -> str:
    """Words, with any TeX between dollars."""
    return marked_up(text)
