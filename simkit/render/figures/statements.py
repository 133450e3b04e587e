"""A claim's statement, set as a displayed formula. Inline, what stands in a fraction is too small to print."""

import re
from itertools import pairwise

from simkit.render.typesetting import maths


def displayed(tex: str) -> str:
    """Outer fractions are full size, and the brackets around them grow."""
    tokens = re.findall(r"\\(?:left|right)[][()]|\\[A-Za-z]+|\\.|.", maths(tex))
    is_small = [False]  # for each open brace: whether it is in a script or a fraction
    for index, (last, token) in enumerate(pairwise(list(tokens)), 1):
        if token == "{":
            is_small.append(is_small[-1] or last in ("^", "_", "}", r"\frac"))
        elif token == "}" and len(is_small) > 1:
            is_small.pop()
        elif token == r"\frac" and not is_small[-1]:
            tokens[index] = r"\dfrac"
    return "".join(_with_tall_brackets(tokens))


def _with_tall_brackets(tokens: list[str]) -> list[str]:
    opened = []
    for end, token in enumerate(tokens):
        if token in ("(", "["):
            opened.append(end)
        elif token in (")", "]") and opened:
            inside = tokens[(start := opened.pop()) : end]
            if r"\dfrac" in inside and _is_whole(inside):
                tokens[start], tokens[end] = r"\left" + tokens[start], r"\right" + token
    return tokens


def _is_whole(tokens: list[str]) -> bool:
    """Whether every group that opens here closes here, and no other does."""
    depth = 0
    for token in tokens:
        depth += bool(re.match(r"\{|\\left(\W|$)", token)) - bool(re.match(r"\}|\\right(\W|$)", token))
        if depth < 0:
            return False
    return depth == 0
