"""Evaluate a formula on every replicate of a batch, whose quantities may be brackets."""

import itertools
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from simkit.errors import located, require
from simkit.formulas.enclosures import Enclosure, ends_of
from simkit.formulas.expressions import Expression
from simkit.formulas.functions import Computed
from simkit.inference.accumulators import Ends
from simkit.kernels.compile import Floats


def as_value(ends: Ends) -> Any:
    return ends[0] if ends[0] is ends[1] else Enclosure(*ends)


def by_corners(formula: Computed, given: Mapping[str, Any], name: str, quantities: dict[str, Ends]) -> Ends:
    """For a theorem's own function, which must be monotone in each bracket."""

    def at(point: Iterable[Floats]) -> Floats:
        return np.asarray(formula({**given, **dict(zip(quantities, point, strict=True))}), np.float64)

    corners = itertools.product(*([low] if low is high else [low, high] for low, high in quantities.values()))
    with located(name):
        values = list(map(at, corners))
        if len(values) == 1:
            return values[0], values[0]
        least, most = np.min(values, axis=0), np.max(values, axis=0)
        inside = at(low if low is high else (low + high) / 2 for low, high in quantities.values())
        require(
            not (np.maximum(least - inside, inside - most) > 1e-9 * (abs(least) + abs(most) + abs(inside))).any(),
            "this function is not monotone in a bracket; write the claim as a line, which need not be",
        )
    return least, most


def by_enclosures(
    formula: Expression, given: Mapping[str, Any], scale: float | None, quantities: dict[str, Ends]
) -> Ends:
    value = formula({**given, **{name: as_value(ends) for name, ends in quantities.items()}}, scale, is_simulated=True)
    low, high = ends_of(value)
    if not np.ndim(low):  # a condition on the parameters has left the quantities out
        low = high = np.full(next(iter(quantities.values()))[0].shape, low)
    for values, _ in quantities.values() if isinstance(value, Enclosure) else ():
        low = np.where(np.isnan(values), np.nan, low)  # a comparison has only left it open
    return low, high
