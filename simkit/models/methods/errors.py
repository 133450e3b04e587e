"""What a theorem declares about the errors that `Method.run` and `follow` report."""

import math

from simkit.models.methods.runs import ESTIMATE, SYMBOLS
from simkit.models.objectives import Objective, gap_scale
from simkit.quantities import Quantity, Range


def point_scale(objective: Objective) -> float:
    """The size of the numbers that a distance is computed from. Residuals leave rounding even if x* = x_0 = 0."""
    residuals = math.sqrt(abs(objective.minimum) / objective.L) if objective.L else 0.0
    return objective.D + math.hypot(*objective.minimiser) + residuals


def _squared_scale(objective: Objective) -> float:
    return point_scale(objective) ** 2


def errors(
    *,
    gap: Range | None = None,
    average_gap: Range | None = None,
    mean_gap: Range | None = None,
    estimated_mean_gap: Range | None = None,
    squared_distance: Range | None = None,
) -> dict[str, Quantity]:
    """The `quantities` of a theorem about a method: each error with its scale and symbol, and any range given here."""
    gaps = {
        "gap": gap,
        "average_gap": average_gap,
        "mean_gap": mean_gap,
        ESTIMATE: estimated_mean_gap,
        "best_gap": None,
    }
    declared = {name: Quantity(within, gap_scale, SYMBOLS[name]) for name, within in gaps.items()}
    return declared | {"squared_distance": Quantity(squared_distance, _squared_scale, SYMBOLS["squared_distance"])}
