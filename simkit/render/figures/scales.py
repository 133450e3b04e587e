"""Choose linear or logarithmic axes, and their limits."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from simkit.render.figures.pages import Curve, Floats, Panel

_DECADES_BELOW = 3  # how far a bound is followed beneath the lowest estimate


def finite(arrays: Iterable[Floats]) -> Floats:
    values = np.concatenate([np.empty(0), *arrays])
    return np.asarray(values[np.isfinite(values)])


def _unevenness(values: Floats) -> float:
    steps = np.diff(np.unique(values))
    return float(steps.std() / steps.mean()) if steps.size else 0.0


def _falls_geometrically(curve: Curve) -> bool:
    usable = np.isfinite(curve.bound) & (curve.bound > 0)
    x, heights = curve.x[usable], np.log(curve.bound[usable])
    return bool(x.size > 3 and heights[0] - heights[-1] > 3 and np.corrcoef(x, heights)[0, 1] < -0.9995)


def choose_scales(panel: Panel, settings: Mapping[str, Any], *, probability: bool) -> None:
    """A logarithmic scale is used, even on request, only where it would hide no point."""
    x, longest = finite(curve.x for curve in panel.curves), max(panel.curves, key=lambda curve: curve.x.size)
    can_log_x = x.min() > 0
    log_x = can_log_x and x.max() >= 8 * x.min() and _unevenness(np.log(longest.x)) < _unevenness(longest.x)
    log_x = log_x and not _falls_geometrically(longest)
    panel.xscale = (settings.get("xscale") or ("log" if log_x else "linear")) if can_log_x else "linear"

    y = finite(values for curve in panel.curves for values in (curve.estimate, curve.bound))
    positive = y[y > 0]
    can_log_y = bool(positive.size > 0 and y.min() >= -1e-12 * positive.max())
    can_log_y = can_log_y and (probability or not any((curve.bound == 0).all() for curve in panel.curves))
    has_estimates = any(((curve.estimate > 0) | (curve.upper > 0)).any() for curve in panel.curves)
    can_log_y = can_log_y and (probability or has_estimates)
    has_zero_bound = any((curve.bound == 0).any() for curve in panel.curves)
    spans = can_log_y and positive.max() > (4 if panel.xscale == "log" else 50) * positive.min()
    log_y = probability or (spans and not has_zero_bound and positive.size > 0.7 * y.size)
    panel.yscale = (settings.get("yscale") or ("log" if log_y else "linear")) if can_log_y else "linear"


def limits(values: Floats, scale: str, *, padding: float = 0.06) -> tuple[float, float]:
    if scale == "log":
        logs = np.log10(values[values > 0]) if (values > 0).any() else np.zeros(1)
        pad = max(padding * np.ptp(logs), 0.005)
        return 10.0 ** max(logs.min() - pad, -305), 10.0 ** min(logs.max() + pad, 305)
    values = np.clip(values, -1e300, 1e300) if values.size else np.zeros(1)
    size = abs(values).max()
    pad = max(padding * np.ptp(values), 0.012 * size) or 1.2
    return float(values.min() - pad), float(values.max() + pad)


def value_limits(panel: Panel, *, probability: bool) -> tuple[float, float]:
    simulated = finite(values for curve in panel.curves for values in (curve.estimate, curve.upper))
    bounds = finite(curve.bound for curve in panel.curves)
    if panel.yscale != "log":
        return limits(finite([simulated, bounds, *(curve.lower for curve in panel.curves)]), "linear")
    if not probability and (bounds > 0).any():  # far beneath a bound lies only a solver's or a float's error
        simulated = np.maximum(simulated[simulated > 0], min(bounds[bounds > 0].min(), 1e-17 * bounds.max()))
    if (simulated > 0).any() and (bounds > 0).any():
        floor = min(simulated[simulated > 0].min() * 10.0**-_DECADES_BELOW, bounds.max() / 10)  # some of it must show
        bounds = np.maximum(bounds[bounds > 0], floor)
    return limits(finite([simulated, np.minimum(bounds, 10) if probability else bounds]), "log")


def ratio_axis(panel: Panel) -> tuple[str, tuple[float, float]]:
    """The line at 1 is always in view."""
    # With no hits, the upper limit stands in for the estimate.
    shown = (
        np.where((c.ratio == 0) & (panel.yscale == "log"), np.minimum(c.upper / c.bound, 1), c.ratio)
        for c in panel.curves
    )
    ratios = finite([np.ones(1), *shown])
    ratios = ratios[ratios > 0] if panel.yscale == "log" else ratios
    if ratios.min() > 0 and ratios.max() > 30 * ratios.min():
        nearest = min(abs(np.log10(ratios[1:])))  # a strip with no point in it says nothing
        far = 1e8 if nearest < 8 else np.inf
        return "log", limits(np.clip(ratios, 1 / far, far), "log", padding=0.14)
    reach = max(abs(ratios - 1).max(), 0.02)
    ends = [1 - reach, 1 + reach] if reach < 0.2 else [0.0]
    return "linear", limits(finite([ratios, np.array(ends)]), "linear", padding=0.14)
