"""Measure text, and break or shrink it to fit. Lengths are in inches, and sizes are multiples of the font's."""

import re
from collections.abc import Iterator

import matplotlib as mpl
from matplotlib.font_manager import FontProperties
from matplotlib.textpath import text_to_path

# Where a line may end, best first, and how deep in brackets: after a parameter, a clause, an argument, a word.
_BREAKS = [
    (re.compile(before), depth)
    for before, depth in ((r",  ", 0), (r": ", 0), (r", ", 0), (r"(?<![×=]) (?![×=])", 0), (r"[ (]", 99))
]


def extent(text: str, size: float = 1.0) -> tuple[float, float]:
    """The width and height of one line."""
    font = FontProperties(size=size * mpl.rcParams["font.size"])
    is_maths = text.count("$") > text.count(r"\$")
    width, height, _ = text_to_path.get_text_width_height_descent(text or " ", font, is_maths)
    return width / 72, height / 72


def fitting(lines: list[str], width: float, size: float = 1.0) -> float:
    """The font size, in points, at which the widest line fits."""
    widest = max((extent(line, size)[0] for line in lines), default=0.0)
    return size * float(mpl.rcParams["font.size"]) * min(1.0, width / max(widest, 1e-9))


def wrapped(text: str, width: float, size: float = 1.0) -> list[str]:
    """Never broken inside mathematics. Lines are evened out, so that the last is not one stray word."""
    lines: list[str] = []
    for paragraph in text.splitlines():
        pieces = list(_pieces(paragraph, width, size))
        fillings = [_filled(pieces, share * width, size) for share in (0.7, 0.85, 1)]
        narrowest = min(fillings, key=len)
        lines += narrowest
    return lines


def _filled(pieces: list[str], width: float, size: float) -> list[str]:
    lines = [""]
    for piece in pieces:
        if lines[-1] and extent(lines[-1] + piece.rstrip(), size)[0] > width:
            lines.append("")
        lines[-1] += piece
    return [line.strip() for line in lines]


def _pieces(text: str, width: float, size: float, level: int = 0) -> Iterator[str]:
    """Split at the best places that make every piece fit."""
    if level == len(_BREAKS) or extent(text.rstrip(), size)[0] <= width:
        yield text
        return
    pattern, deepest = _BREAKS[level]
    ends = {match.end() for match in pattern.finditer(text)}
    depth, start, in_maths = 0, 0, False
    for index, letter in enumerate(text, 1):
        in_maths ^= letter == "$" and not text.endswith(r"\$", 0, index)
        depth += 0 if in_maths else (letter in "([") - (letter in ")]")
        if (index in ends and depth <= deepest and not in_maths) or index == len(text):
            yield from _pieces(text[start:index], width, size, level + 1)
            start = index
