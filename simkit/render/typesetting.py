"""Users' text and TeX in matplotlib's markup: text stays text, and TeX that cannot be typeset becomes text."""

import re
from collections.abc import Mapping
from functools import cache
from typing import Any

import matplotlib as mpl
from matplotlib.mathtext import MathTextParser

from simkit.formulas.latex import rewritten
from simkit.formulas.tex import inline_tex, usual_symbol
from simkit.render.model_names import described
from simkit.tables.summary import given_number

_PRIVATE = 0xF0000  # where Unicode's letters for private use start


@cache
def typeset(tex: str) -> str:
    """In commands that are safe to hand to LaTeX too. Empty if it cannot be typeset."""
    try:
        MathTextParser("path").parse(f"${rewritten(tex)}$")
    except (ValueError, RecursionError):
        return ""
    return rewritten(tex)


def can_typeset(tex: str) -> bool:
    return bool(tex.strip() and typeset(tex))


def marked_up(text: str) -> str:
    """Words, with TeX between dollars that hug it. Any other dollar is a dollar."""
    return "".join(maths(piece) if is_maths else plain(piece) for piece, is_maths in pieces(text))


def pieces(text: str) -> list[tuple[str, bool]]:
    """Of such words, each with whether it is mathematics."""
    split = re.split(r"\$(?=\S)([^$]+)(?<=\S)\$(?!\d)", text)
    return [
        (piece, bool(index % 2)) if index % 2 == 0 or can_typeset(piece) else (f"${piece}$", False)
        for index, piece in enumerate(split)
    ]


def printable(text: str) -> str:
    return "".join(letter if letter.isprintable() else " " for letter in text)


def plain(text: str) -> str:
    return printable(text).replace("\\", "\N{SET MINUS}").replace("$", r"\$")


def maths(tex: str) -> str:
    if not can_typeset(tex):
        return plain(tex)
    text = typeset(tex)
    if mpl.rcParams["mathtext.fontset"] == "stix":  # its prime is raised already, and as a superscript is a speck
        text = re.sub(r"\^\{((?:\\prime )+)\}", r"{\\,\1}", text)
    return f"${text}$"


def tex_of(name: str, symbols: Mapping[str, str]) -> str | None:
    """The theorem's symbol for a parameter or quantity, or the usual one for a letter."""
    tex = symbols.get(name) or usual_symbol(name)
    return typeset(tex) if tex and can_typeset(tex) else None


def symbol(name: str, symbols: Mapping[str, str]) -> str:
    tex = tex_of(name, symbols)
    return maths(tex) if tex else plain(name.replace("_", " "))


def in_words(value: Any, symbols: Mapping[str, str], *, moves: bool = False) -> str:
    """A value for a figure, where an expression should not look like code. One that `moves` is a grid's formula."""
    formulas: list[str] = []

    def held(tex: str) -> str:
        """One private letter stands for a formula while the words around it are tidied."""
        formulas.append(maths(tex))
        return chr(_PRIVATE + len(formulas) - 1)

    if isinstance(value, str) and (moves or value.endswith((")", "]"))):
        value = described(printable(value), lambda node: held(inline_tex(node, symbols)))
    text = re.sub(r"(?<=[a-z\d])_(?=[a-z])", " ", shortened(value, 110))
    text = re.sub(r"\bl([12]|inf)\b", lambda match: held(r"\ell_" + match[1].replace("inf", r"\infty")), text)
    text = re.sub(r"(?<![\w.])(\d(?:\.\d+)?e[-+]\d+|[1-9]0{5,})(?![\w.])", lambda match: held(_power(match[0])), text)
    text = re.sub(r"(?<![\w.])-(?=[\d∞])", "−", re.sub(r"\binf\b", "∞", text))
    return "".join(
        formulas[index] if 0 <= (index := ord(letter) - _PRIVATE) < len(formulas) else plain(letter) for letter in text
    )


def _power(digits: str) -> str:
    mantissa, exponent = f"{float(digits):.3e}".split("e")
    return rf"{float(mantissa):g} \cdot 10^{{{int(exponent)}}}".removeprefix(r"1 \cdot ")


def shortened(value: Any, length: int = 64) -> str:
    """A parameter's value for a label: few digits, and the middle of a long list left out."""
    text = re.sub(r"\d+\.\d{5,}(e-?\d+)?", lambda match: given_number(float(match[0]), 3), given_number(value))
    text = re.sub(r"([\[(][^][(),]+, [^][(),]+), (?:[^][(),]+, ){3,}([^][(),]+[])])", r"\1, …, \2", text)
    return text if len(text) <= length else text[: length - 1] + "…"
