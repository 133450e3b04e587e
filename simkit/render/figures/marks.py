"""The visual language: how an estimate, a bound, an exact curve, a violation and a vacuous region look."""

import re
from typing import Any, NamedTuple

import matplotlib as mpl
import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.path import Path
from matplotlib.transforms import Affine2D
from numpy.typing import NDArray

from simkit.render.figures.pages import Curve, Floats, Page
from simkit.render.figures.ticks import Ruler

_MARKERS = "osD^Ph*p"  # no downward triangle: that is the mark of an upper limit
_DASHES = [(), (5, 1.5), (1, 1.2), (5, 1.2, 1, 1.2), (2.5, 2.5), (7, 1.2, 1, 1.2, 1, 1.2)]
_MOST_MARKERS = 45
_CROSSES = {"refuted": "x", "suspect": "+"}
_ASYMPTOTIC_BAR: dict[str, Any] = {"dashes": (1.5, 1)}
_ARROW = Path([(0, 0), (0, 1), (-0.18, 0.72), (0, 1), (0.18, 0.72)], [1, 2, 1, 2, 2])  # from a point, upwards
INK, VACUOUS, VIOLATION = "0.1", "0.88", "#D55E00"


class Look(NamedTuple):
    colour: Any
    marker: str
    dashes: tuple[float, ...]


def _value_in(label: str) -> float:
    """Of a label such as `n = 10`, where the number may be typeset with a power of ten. NaN for any other."""
    match = re.fullmatch(r"[^=]+= \$?([-−]?\d+\.?\d*)??(?:(?:\\cdot )?10\^\{(-?\d+)\}\$)?", label)
    return float(f"{match[1] or 1}e{match[2] or 0}".replace("−", "-")) if match else np.nan


def looks_of(page: Page) -> dict[str, Look]:
    """By label, so that a series looks the same in every panel. Each has its own shape, for print in grey."""
    colours = mpl.rcParams["axes.prop_cycle"].by_key().get("color", [INK])
    labels = list(dict.fromkeys(curve.label for panel in page.panels for curve in panel.curves if curve.label))
    if not np.isnan(list(map(_value_in, labels))).any():
        labels.sort(key=_value_in)
    looks = {
        label: Look(colours[index % len(colours)], _MARKERS[index % len(_MARKERS)], _DASHES[index % len(_DASHES)])
        for index, label in enumerate(labels)
    }
    return looks | {"": Look(INK if looks else colours[0], "o", ())}


def _violation(marker: str) -> dict[str, Any]:
    size, width = mpl.rcParams["lines.markersize"], mpl.rcParams["lines.linewidth"]
    return {"marker": marker, "markersize": 1.8 * size, "markeredgewidth": width, "color": VIOLATION, "linestyle": ""}


def _exact() -> dict[str, Any]:
    return {"linestyle": (0, (1.2, 1.4)), "linewidth": 0.9 * mpl.rcParams["lines.linewidth"]}


def _dots(look: Look, marker: str = "") -> dict[str, Any]:
    face = "white" if marker else look.colour
    return {"marker": marker or look.marker, "color": look.colour, "markerfacecolor": face, "linestyle": ""}


def _pale(look: Look) -> dict[str, Any]:
    return _dots(look) | {"markerfacecolor": tuple(0.65 + 0.35 * part for part in to_rgb(look.colour))}


def _arrow(look: Look, degrees: float) -> dict[str, Any]:
    marker, size = _ARROW.transformed(Affine2D().rotate_deg(degrees)), 4.6 * mpl.rcParams["lines.markersize"]
    return {"marker": marker, "markersize": size, "color": look.colour, "fillstyle": "none", "linestyle": ""}


def _zero(look: Look, *, sideways: bool) -> dict[str, Any]:
    """A wedge whose tip is on the axis."""
    size = 1.6 * mpl.rcParams["lines.markersize"]
    return _dots(look) | {"marker": 4 if sideways else 7, "markeredgewidth": 0, "markersize": size}


def _is_zero(curve: Curve) -> NDArray[np.bool_]:
    return (curve.estimate <= 0) & (curve.upper <= 0)


def _is_unseen(curve: Curve, *, is_log: bool, is_ratio: bool) -> NDArray[np.bool_]:
    """Where the upper limit is drawn in place of the estimate."""
    return (curve.estimate <= 0) & (curve.upper > 0) & bool(is_log or (is_ratio and curve.estimate.min() >= 0))


class Pen:
    """Draws on one pair of axes, along x or, for rows of categories, along y."""

    def __init__(self, axes: Axes, rule: Ruler, *, sideways: bool = False) -> None:
        rule.apply(axes, "x" if sideways else "y")
        self.axes, self.sideways, self.is_log = axes, sideways, rule.scale == "log"
        low, high = self._limits = rule.limits
        self._reach = (low / 10, high * 10) if self.is_log else (2 * low - high, 2 * high - low)

    def plot(self, positions: Floats, values: Floats, **style: Any) -> None:
        if self.is_log:
            values = np.where(values > 0, values, np.nan)
        if np.isfinite(values).any():
            self.axes.plot(*(positions, values)[:: -1 if self.sideways else 1], **style)

    def coincide(self, first: Curve, second: Curve) -> bool:
        """Whether one's markers would hide most of the other's."""
        if not np.array_equal(first.x, second.x):
            return False
        scaled = np.log if self.is_log else np.asarray
        near = 0.008 * np.ptp(scaled(self._limits))
        return bool(np.isclose(scaled(first.estimate), scaled(second.estimate), 0, near).mean() > 0.7)

    def intervals(self, positions: Floats, values: tuple[Floats, ...], look: Look, **style: Any) -> None:
        """One line with gaps, which draws far faster than error bars. An infinite end is a short arrow."""
        estimate, lower, upper = values
        ends = [np.clip(np.where(np.isinf(end), estimate, end), *self._reach) for end in (lower, upper)]
        line = np.repeat(positions, 3), np.column_stack([*ends, np.full(lower.size, np.nan)]).ravel()
        self.plot(*line, color=look.colour, linewidth=0.7 * mpl.rcParams["lines.linewidth"], zorder=3, **style)
        in_view = (self._limits[0] <= estimate) & (estimate <= self._limits[1])
        for is_open, degrees in ((in_view & (upper == np.inf), 0), (in_view & (lower == -np.inf), 180)):
            arrow = _arrow(look, degrees - 90 * self.sideways)
            self.plot(positions[is_open], estimate[is_open], **arrow, zorder=3, clip_on=False)

    def line(self, positions: Floats, values: Floats, tick: float, **style: Any) -> None:
        """Where there is no curve to join, each value gets a tick across its position."""
        if self.sideways or positions.size == 1:
            size = tick * mpl.rcParams["lines.markersize"]
            style |= {"linestyle": "", "marker": "|" if self.sideways else "_", "markersize": size}
            style["markeredgewidth"] = style.get("linewidth", mpl.rcParams["lines.linewidth"])
        self.plot(positions, values, **style)

    def estimates(
        self,
        curve: Curve,
        values: tuple[Floats, Floats, Floats],
        look: Look,
        *,
        size: float = 1,
        is_ratio: bool = False,
    ) -> None:
        estimate, lower, upper = values
        unseen = _is_unseen(curve, is_log=self.is_log, is_ratio=is_ratio)
        shown = np.arange(curve.x.size) % (1 + curve.x.size // _MOST_MARKERS) == 0 if not self.sideways else True
        size *= mpl.rcParams["lines.markersize"] * (0.62 if curve.x.size > 24 else 0.8 if curve.x.size > 12 else 1)
        if not np.all(shown) or (np.isnan(curve.bound).all() and np.isnan(curve.exact).all() and not self.sideways):
            self.plot(curve.x, estimate, color=look.colour, linewidth=0.6 * mpl.rcParams["lines.linewidth"], zorder=3)
        seen = shown & ~unseen
        for chosen, style in ((seen & ~curve.asymptotic, {}), (seen & curve.asymptotic, _ASYMPTOTIC_BAR)):
            self.intervals(curve.x[chosen], (estimate[chosen], lower[chosen], upper[chosen]), look, **style)
        self.plot(curve.x[seen], estimate[seen], **_dots(look), markersize=size, zorder=4)
        if (pale := seen & curve.asymptotic).any():
            self.plot(curve.x[pale], estimate[pale], **_pale(look), markersize=size, zorder=4)
        limit = _dots(look, "<" if self.sideways else "v")
        self.plot(curve.x[shown & unseen], upper[shown & unseen], **limit, markersize=1.2 * size, zorder=4)
        if self.is_log and not is_ratio:  # a logarithmic axis has no place for zero
            estimate = np.where(zero := _is_zero(curve), self._limits[0], estimate)
            wedge = _zero(look, sideways=self.sideways)
            self.plot(curve.x[shown & zero], estimate[shown & zero], **wedge, zorder=4)
        self.crosses(curve, estimate)

    def crosses(self, curve: Curve, values: Floats) -> None:
        for word, marker in _CROSSES.items():
            marked = getattr(curve, word)
            self.plot(curve.x[marked], values[marked], **_violation(marker), zorder=5)


def _shared_bound(curves: list[Curve]) -> Curve | None:
    """The curve whose bound is that of all the others too, if there is one."""
    first = max(curves, key=lambda curve: curve.x.size)
    along_first = (np.allclose(np.interp(c.x, first.x, first.bound, np.nan, np.nan), c.bound, 1e-9, 0) for c in curves)
    return first if len(curves) == 1 or all(along_first) else None


def draw_values(pen: Pen, curves: list[Curve], looks: dict[str, Look]) -> None:
    """A bound that the series share is drawn once, in black."""
    shared = _shared_bound(curves)
    for index, curve in enumerate(curves):
        look = looks[curve.label]
        is_black = shared is not None and not curve.dashed
        if curve is shared or not is_black:
            # In grey, a series' own bound is told by its dashes, or by the series' marker, open, at its end.
            own = (
                {"dashes": look.dashes}
                if curve.dashed
                else _dots(look, look.marker) | {"linestyle": "-", "markevery": [-1]}
            )
            dashes = {} if is_black or curve.x.size == 1 else own
            pen.line(curve.x, curve.bound, 3.2, **{"color": INK if is_black else look.colour, "zorder": 2.5} | dashes)
        pen.line(curve.x, curve.exact, 2.0, color=look.colour, zorder=2, **_exact())
        is_covered = any(pen.coincide(curve, other) for other in curves[index + 1 :])
        pen.estimates(curve, (curve.estimate, curve.lower, curve.upper), look, size=1.75 if is_covered else 1)


def draw_ratios(pen: Pen, curves: list[Curve], looks: dict[str, Look]) -> None:
    (pen.axes.axvline if pen.sideways else pen.axes.axhline)(
        1, color=INK, linewidth=0.7 * mpl.rcParams["lines.linewidth"]
    )
    for curve in curves:
        look = looks[curve.label]
        if curve.dashed:
            pen.plot(curve.x, curve.ratio, color=look.colour, dashes=look.dashes)
            pen.crosses(curve, curve.ratio)
        elif np.isfinite(curve.ratio).any():
            # With no hits the upper limit is shown, but never above 1, where it would look like a violation.
            bound = np.where(np.isfinite(curve.ratio), curve.bound, np.nan)
            upper = np.where(curve.estimate == 0, np.minimum(curve.upper / bound, 1), curve.upper / bound)
            pen.estimates(curve, (curve.ratio, curve.lower / bound, upper), look, size=0.75, is_ratio=True)


def shade_vacuous(pen: Pen, page: Page, curves: list[Curve], top: float) -> None:
    if _is_vacuous_somewhere(page, curves) and top > 1:
        (pen.axes.axvspan if pen.sideways else pen.axes.axhspan)(1, top, color=VACUOUS, linewidth=0, zorder=1)


def _is_vacuous_somewhere(page: Page, curves: list[Curve]) -> bool:
    return page.probability and any((curve.bound >= 1).any() for curve in curves)


def legend_entries(page: Page, looks: dict[str, Look]) -> list[tuple[Artist, str]]:
    """The series, then each kind of mark that the page uses."""
    curves = [curve for panel in page.panels for curve in panel.curves]
    dashed = {curve.label for curve in curves if curve.dashed}
    entries: list[tuple[Artist, str]] = [
        (
            Line2D([], [], color=look.colour, dashes=look.dashes) if label in dashed else Line2D([], [], **_dots(look)),
            label,
        )
        for label, look in looks.items()
        if label
    ]
    key = looks[""]

    def has(name: str) -> bool:
        return any(np.isfinite(getattr(curve, name)).any() for curve in curves if not curve.dashed)

    def tick(size: float) -> dict[str, Any]:
        style = {"linestyle": "", "marker": "|", "markersize": size * mpl.rcParams["lines.markersize"]}
        return style if page.categories else {}

    if not all(curve.asymptotic.all() for curve in curves):
        entries.append((Line2D([], [], **_dots(key)), page.estimate_name))
    if any(curve.asymptotic.any() for curve in curves):
        entries.append((Line2D([], [], **_pale(key)), "estimate and asymptotic interval"))
    if has("bound"):
        has_own = any(_shared_bound(panel.curves) is None for panel in page.panels)
        line: dict[str, Any] = _dots(key, key.marker) | {"linestyle": "-"} if has_own else {"color": INK}
        entries.append((Line2D([], [], **line | tick(3.2)), page.bound_name))
    if has("exact"):
        entries.append((Line2D([], [], color=key.colour, **_exact() | tick(2.0)), page.exact_name))
    logarithmic = [curve for panel in page.panels if panel.yscale == "log" for curve in panel.curves]
    unseen = [_is_unseen(curve, is_log=True, is_ratio=False) for curve in logarithmic]
    unseen += [_is_unseen(curve, is_log=False, is_ratio=True) & np.isfinite(curve.ratio) for curve in curves]
    if any(map(np.any, unseen)):
        label = "no hits: upper limit" if page.probability else "zero: upper limit"
        entries.append((Line2D([], [], **_dots(key, "<" if page.categories else "v")), label))
    if any(_is_zero(curve).any() for curve in logarithmic):
        entries.append((Line2D([], [], **_zero(key, sideways=bool(page.categories))), "zero"))
    if any(np.isinf([curve.lower, curve.upper]).any() for curve in curves):
        arrow: dict[str, Any] = {"marker": r"$\rightarrow$" if page.categories else r"$\uparrow$", "markeredgewidth": 0}
        size = 2.4 * mpl.rcParams["lines.markersize"]
        entries.append((Line2D([], [], **_dots(key) | arrow, markersize=size), "unbounded interval"))
    for word, marker in _CROSSES.items():
        if any(getattr(curve, word).any() for curve in curves):
            entries.append((Line2D([], [], **_violation(marker)), word))
    if _is_vacuous_somewhere(page, curves):
        entries.append((Patch(color=VACUOUS, linewidth=0), "vacuous"))
    return entries
