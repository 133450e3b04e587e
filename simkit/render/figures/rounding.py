"""Take a float's error out of rows, since an axis would stretch to show it as if it were a finding."""

from simkit.render.figures.grouping import Row
from simkit.tables.summary import IN_FAVOUR

_NOISE = 1e-14


def without_rounding(row: Row, relation: str) -> Row:
    """Not for probabilities, which can truly be that small."""
    if row["verdict"] not in IN_FAVOUR or row["bound"] is None:
        return row
    value, bound = row["estimate"], row["bound"]
    is_beyond = {"bound": value > bound, "lower_bound": value < bound}.get(relation, True)
    is_forgiven = bound == 0 and row["lower"] == row["upper"] and is_beyond and abs(value) < 1e-9
    noise = abs(value) if is_forgiven else _NOISE * min(1, abs(bound))
    if abs(value) > noise:
        return row
    names = ("estimate", "lower", "upper", "exact")
    zeros = {name: 0.0 for name in names if row[name] is not None and abs(row[name]) <= noise}
    return row | zeros | {"ratio": row["ratio"] and 0.0}
