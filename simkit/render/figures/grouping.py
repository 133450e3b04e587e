"""Which rows make one curve, along which parameter."""

import itertools
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from simkit.tables.curves import descendants

Row = dict[str, Any]
Key = tuple[tuple[str, Any], ...]  # parameters with their values, or with their formulas if they move along the curve


class GridFormula(str):
    """As against a value that happens to be text."""


def is_number(value: Any) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)


def curve_key(row: Row, x: str | None, parameters: Sequence[str]) -> Key:
    moving = descendants(x, row["formulas"]) if x else set()
    given = (name for name in parameters if name != x and not pd.isna(row[name]))
    return tuple((name, GridFormula(row["formulas"][name]) if name in moving else row[name]) for name in given)


def grouped(rows: Sequence[Row], x: str, parameters: Sequence[str]) -> dict[Key, list[Row]]:
    curves = defaultdict(list)
    for row in rows:
        if is_number(row[x]) and np.isfinite(row[x]):
            curves[curve_key(row, x, parameters)].append(row)
    return curves


def choose_x(rows: Sequence[Row], parameters: Sequence[str], hints: Sequence[str]) -> str | None:
    """The parameter that makes the longest curves, if any makes curves at all."""

    def merit(name: str) -> float:
        curves = grouped(rows, name, parameters).values()
        if any(len({row[name] for row in curve}) < len(curve) for curve in curves):
            return 0  # a formula gives several values for each of its own, so these are no curves
        lengths = list(map(len, curves))
        typical = sum(length**2 for length in lengths) / max(1, len(rows))
        return typical * (4 if name in hints else 1.1 if name == "n" else 1) if typical >= 2.5 else 0

    best = max(parameters, key=merit, default=None)
    return best if best and merit(best) else None


def distinguishing(keys: Sequence[Key]) -> list[str]:
    """As few parameters as tell the curves apart, those with names for values first."""
    values: dict[str, list[Any]] = defaultdict(list)
    for name, value in itertools.chain.from_iterable(keys):
        values[name].append(value)
    chosen: list[str] = []
    count = 1
    for name in sorted(values, key=lambda name: all(map(is_number, values[name]))):
        distinct = len({part_of(key, [*chosen, name]) for key in keys})
        if distinct > count:
            chosen, count = [*chosen, name], distinct
    return chosen


def part_of(key: Key, names: Sequence[str]) -> Key:
    return tuple(pair for pair in key if pair[0] in names)
