"""The words and symbols on axes, panels and legends."""

from collections.abc import Mapping
from string import Template
from typing import Any

from simkit.render.figures.grouping import GridFormula, Key
from simkit.render.typesetting import can_typeset, in_words, marked_up, maths, plain, symbol, tex_of

_SELF_EXPLAINING = ("law", "hypotheses", "objective", "method", "data", "loss", "steps")


def label_of(key: Key, symbols: Mapping[str, str]) -> str:
    """`symbols` may hold a spec's labels for models too, under their expressions."""

    def words(name: str, value: Any) -> str:
        if isinstance(value, str) and value.endswith(")") and value in symbols:
            return marked_up(symbols[value])
        is_model = isinstance(value, str) and value.endswith(")") and (name in _SELF_EXPLAINING or name in value)
        text = in_words(value, symbols, moves=isinstance(value, GridFormula))
        return text if is_model else f"{symbol(name, symbols)} = {text}"

    return ",  ".join(words(name, value) for name, value in key)


def varying_label(varying: str, symbols: Mapping[str, str]) -> str:
    """Of a rate's `name = formula; ...`."""
    pairs = (pair.partition(" = ") for pair in varying.split("; ") if pair)
    return label_of(tuple((name, GridFormula(formula)) for name, _, formula in pairs), symbols)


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
