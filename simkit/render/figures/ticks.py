"""Few, round ticks: on logarithmic axes that may span a factor of 2 or 250 decades."""

import itertools
import math
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import FixedFormatter, FixedLocator, MaxNLocator, NullLocator


def _label(value: float, digits: int = 6) -> str:
    if value == 0 or 1e-3 <= abs(value) < 1e5:
        return f"{value:.{digits}g}".replace("-", "−")
    mantissa, exponent = f"{value:.2e}".split("e")
    power = f"10^{{{int(exponent)}}}"
    return f"${power}$" if float(mantissa) == 1 else rf"${float(mantissa):g} \cdot {power}$"


def _log_ticks(low: float, high: float, most: int) -> list[float]:
    first, last = math.ceil(math.log10(low)), math.floor(math.log10(high))
    if last - first >= (2 if most > 3 else 1):
        step = next(step for step in (1, 2, 3, 4, 5, 10, 20, 25, 50, 100, 200, 400) if (last - first) / step < most)
        return [10.0**power for power in range(first, last + 1) if power % step == 0]
    for multiples in ((1, 3), (1, 2, 5)):
        ticks = [
            m * 10.0**power for power in range(first - 1, last + 1) for m in multiples if low <= m * 10.0**power <= high
        ]
        if len(ticks) >= min(3, most - 1):
            return ticks
    return _linear_ticks(low, high, most)


def _linear_ticks(low: float, high: float, most: int) -> list[float]:
    for bins, steps in itertools.product(range(most, most + 4), ([1, 2, 5, 10], [1, 2, 4, 5, 10])):
        candidates = np.asarray(MaxNLocator(bins, steps=steps).tick_values(low, high))
        ticks = [0.0 if abs(tick) < 1e-9 * (high - low) else float(tick) for tick in candidates if low <= tick <= high]
        if len(ticks) >= min(3, most - 1):
            break
    return ticks


class Ruler(NamedTuple):
    """One axis, worked out before the figure is laid out, since its labels decide the margins."""

    scale: str
    limits: tuple[float, float]
    ticks: list[float]
    labels: list[str]

    def apply(self, axes: Axes, name: str) -> None:
        axes.set(**{f"{name}scale": self.scale, f"{name}lim": self.limits})
        axis = axes.xaxis if name == "x" else axes.yaxis
        axis.set_major_locator(FixedLocator(self.ticks))
        axis.set_major_formatter(FixedFormatter(self.labels))
        axis.set_minor_locator(NullLocator())


def ruler(scale: str, limits: tuple[float, float], most: int, *, whole: bool = False) -> Ruler:
    ticks = (_log_ticks if scale == "log" else _linear_ticks)(*limits, most)
    ticks = [tick for tick in ticks if not whole or tick == round(tick)] or ticks
    labels = [_label(tick) for tick in ticks]
    if scale == "log" and any("$" in label for label in labels) and all(_is_power(tick) for tick in ticks):
        labels = [f"{tick:g}" if tick in (1, 10) else f"$10^{{{round(math.log10(tick))}}}$" for tick in ticks]
    elif all(tick == 0 or 0.99e-4 < abs(tick) < 1 for tick in ticks):  # 0.0003 beside 0.001, in one notation
        labels = [f"{tick:.6g}".replace("-", "−") for tick in ticks]
    return Ruler(scale, limits, ticks, labels)


def _is_power(value: float) -> bool:
    return abs(math.log10(value) - round(math.log10(value))) < 1e-9
