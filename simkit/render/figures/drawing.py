"""Put a page on paper. Everything is placed in inches from measured text: automatic layout would draw it all twice."""

import math
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import matplotlib as mpl
import matplotlib.style
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from simkit.errors import InputError, require
from simkit.render.figures.illustrations import draw_series, legend_of, rulers_of
from simkit.render.figures.marks import Pen, draw_ratios, draw_values, legend_entries, looks_of, shade_vacuous
from simkit.render.figures.pages import Page, Panel
from simkit.render.figures.scales import finite, limits, ratio_axis, value_limits
from simkit.render.figures.statements import displayed
from simkit.render.figures.text import extent, fitting, wrapped
from simkit.render.figures.ticks import Ruler, ruler
from simkit.render.typesetting import can_typeset, marked_up, plain

_STYLES = Path(__file__).with_name("styles")
_REPRODUCIBLE: Any = {"svg.hashsalt": "simkit", "pdf.fonttype": 42, "ps.fonttype": 42}
_MANUAL_LAYOUT: Any = {"figure.autolayout": False, "figure.constrained_layout.use": False}


@contextmanager
def styled(style: str | Path) -> Iterator[None]:
    """`paper`, `slides`, or a .mplstyle file, which is laid over `paper`."""
    path = _STYLES / f"{style}.mplstyle" if style in ("paper", "slides") else Path(style)
    require(path.is_file(), f"there is no style '{style}'; choose paper, slides or the path of a .mplstyle file")
    try:
        own = mpl.rc_params_from_file(path, fail_on_error=True, use_default_template=False)
    except (ValueError, KeyError) as error:
        raise InputError(f"cannot read the style {path}: {error}") from None
    layers: list[Any] = ["default", _STYLES / "paper.mplstyle", own, _REPRODUCIBLE | _MANUAL_LAYOUT]
    with matplotlib.style.context(layers), np.errstate(all="ignore"), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        yield


def _em() -> float:
    return float(mpl.rcParams["font.size"]) / 72


class _Canvas:
    """Positions are in inches from the top left corner."""

    def __init__(self, page: Page, width: float, body: float) -> None:
        self.page, self.width, self.looks = page, width, looks_of(page)
        self.room = width - 2 * _em()
        heading = self._heading()
        self._entries = legend_of(page) if page.plots else legend_entries(page, self.looks)
        columns = self._legend_columns()
        self.top = 0.5 * _em() + sum(height for _, height, _ in heading) + 0.5 * _em()
        self.height = self.top + body + (math.ceil(len(self._entries) / columns) * 1.5 + 0.8) * _em()
        self.figure = Figure(figsize=(width, self.height))
        depth = 0.5 * _em()
        for text, height, style in heading:
            self.figure.text(0.5, 1 - (depth + height / 2) / self.height, text, ha="center", va="center", **style)
            depth += height
        handles, labels = zip(
            *(self._entries[i] for c in range(columns) for i in range(c, len(self._entries), columns)), strict=True
        )
        size = fitting(list(labels), self.room - 3 * _em())
        self.figure.legend(handles, labels, loc="lower center", ncols=columns, borderaxespad=0.1, fontsize=size)

    def _heading(self) -> list[tuple[str, float, dict[str, Any]]]:
        page, em = self.page, _em()
        titles = wrapped(marked_up(page.title[:300]), self.room / 1.1, 1.15)
        bold = {"fontweight": "bold", "fontsize": fitting(titles, self.room / 1.1, 1.15)}
        lines = [(line, 1.5 * em, bold) for line in titles]
        if can_typeset(page.statement):
            text = displayed(page.statement)
            lines.append((text, extent(text, 1.15)[1] + em, {"fontsize": fitting([text], self.room, 1.15)}))
        for text in (page.subtitle, "" if can_typeset(page.statement) else plain(page.statement[:300]))[::-1]:
            grey = wrapped(text, self.room)
            lines += [(line, 1.35 * em, {"color": "0.3", "fontsize": fitting(grey, self.room)}) for line in grey]
        return lines

    def _legend_columns(self) -> int:
        widths = [extent(label)[0] + 4.3 * _em() for _, label in self._entries]
        for rows in range(1, len(widths)):
            columns = math.ceil(len(widths) / rows)
            if sum(max(widths[column::columns]) for column in range(columns)) <= self.width:
                return columns
        return 1

    def axes(self, left: float, top: float, width: float, height: float) -> Axes:
        bottom = 1 - (self.top + top + height) / self.height
        return self.figure.add_axes((left / self.width, bottom, width / self.width, height / self.height))

    def values(self, axes: Axes, panel: Panel, rule: Ruler, *, sideways: bool = False) -> None:
        pen = Pen(axes, rule, sideways=sideways)
        shade_vacuous(pen, self.page, panel.curves, rule.limits[1])
        draw_values(pen, panel.curves, self.looks)

    def ratios(self, axes: Axes, panel: Panel, rule: Ruler, *, sideways: bool = False) -> None:
        draw_ratios(Pen(axes, rule, sideways=sideways), panel.curves, self.looks)


def _rulers(page: Page, panel: Panel, most: int) -> list[Ruler]:
    """For the values, and for the ratios if there are any."""
    values = ruler(panel.yscale, value_limits(panel, probability=page.probability), most)
    return [values, ruler(*ratio_axis(panel), 3)] if _has_ratios(panel) else [values]


def _has_ratios(panel: Panel) -> bool:
    return any(np.isfinite(curve.ratio).any() for curve in panel.curves)


def _draw_panels(page: Page) -> Figure:
    em, count = _em(), len(page.panels)
    width, row_height = mpl.rcParams["figure.figsize"]
    columns = 2 if count == 4 else min(count, 3)
    rows = math.ceil(count / columns)
    rulers = [_rulers(page, panel, 6) for panel in page.panels]
    ticks = (
        max(extent(label, 0.85)[0] for pair in rulers for rule in pair for label in (*rule.labels, "0.01")) + 0.9 * em
    )
    left, gap, right = ticks + max(em, extent(page.ylabel)[1]) + 0.9 * em, ticks + 0.9 * em, 1.4 * em
    if count == 1:
        left, right = max(left, 0.17 * width), 0.12 * width
    each = (width - left - right - gap * (columns - 1)) / columns
    titles = [wrapped(panel.title, each + 0.8 * em) for panel in page.panels]
    above, below = (max(map(len, titles)) * 1.45 + 0.3) * em, 3.4 * em
    plots = (row_height - 4.5 * em) * (1.0 if rows == 1 else 0.85)
    canvas = _Canvas(page, width, rows * (above + plots + below))
    for index, (panel, title) in enumerate(zip(page.panels, titles, strict=True)):
        x, y = left + index % columns * (each + gap), above + index // columns * (above + plots + below)
        main = canvas.axes(x, y, each, 0.73 * plots if _has_ratios(panel) else plots)
        stack = [main, canvas.axes(x, y + 0.78 * plots, each, 0.22 * plots)] if _has_ratios(panel) else [main]
        places = finite(curve.x for curve in panel.curves)
        ends, whole = limits(places, panel.xscale, padding=0.04), bool((places == places.round()).all())
        for axes, label in zip(stack, (page.ylabel, "ratio"), strict=False):
            ruler(panel.xscale, ends, 4 if columns > 2 else 6, whole=whole).apply(axes, "x")
            axes.tick_params(labelbottom=axes is stack[-1])
            if index % columns == 0:
                axes.set_ylabel(label, fontsize=fitting([label], 0.78 * plots))
                axes.yaxis.set_label_coords(-(ticks + 0.2 * em) / each, 0.5)
        canvas.values(main, panel, rulers[index][0])
        if len(stack) > 1:
            canvas.ratios(stack[1], panel, rulers[index][1])
        main.set_title("\n".join(title), y=1, fontsize=fitting(title, each + 1.2 * em))
        stack[-1].set_xlabel(page.xlabel)
        stack[-1].xaxis.set_label_coords(0.5, -1.7 * em / (0.22 * plots if len(stack) > 1 else plots))
    return canvas.figure


def _draw_categories(page: Page) -> Figure:
    em, width, (panel,) = _em(), mpl.rcParams["figure.figsize"][0], page.panels
    labels = [wrapped(label, 0.42 * width, 0.9) or [""] for label in page.categories]
    lines = [line for label in labels for line in label]
    size = fitting(lines, 0.42 * width, 0.9)
    left = min(0.42 * width, max(extent(line, 0.9)[0] for line in lines)) + 1.6 * em
    height = max(2, len(labels)) * (0.6 + 1.1 * max(map(len, labels))) * em
    canvas = _Canvas(page, width, height + 3.8 * em)
    room = width - left - 2 * em
    main = canvas.axes(left, 0, 0.62 * room if _has_ratios(panel) else room, height)
    stack = [main, canvas.axes(left + 0.68 * room, 0, 0.32 * room, height)] if _has_ratios(panel) else [main]
    for axes, label in zip(stack, (page.ylabel, "ratio"), strict=False):
        axes.set(ylim=(len(labels) - 0.5, -0.5), xlabel=label)
        axes.set_yticks(range(len(labels)), ["\n".join(label) * (axes is main) for label in labels], fontsize=size)
    rules = _rulers(page, panel, 4)
    canvas.values(main, panel, rules[0], sideways=True)
    if len(stack) > 1:
        canvas.ratios(stack[1], panel, rules[1], sideways=True)
    return canvas.figure


def _draw_plots(page: Page) -> Figure:
    em, (width, height), rulers = _em(), mpl.rcParams["figure.figsize"], list(map(rulers_of, page.plots))
    margin = max(extent(label, 0.85)[0] for _, rule in rulers for label in (*rule.labels, "0.01")) + 3.4 * em
    side = 0.1 * width * (len(rulers) == 1)
    each, plots = (width - 1.4 * em - 2 * side) / len(rulers), height - 6 * em
    canvas = _Canvas(page, width, plots + 3.6 * em)
    for index, (plot, (across, up)) in enumerate(zip(page.plots, rulers, strict=True)):
        axes = canvas.axes(side + index * each + margin, 0.2 * em, each - margin, plots)
        across.apply(axes, "x")
        up.apply(axes, "y")
        draw_series(axes, plot)
        axes.set_xlabel(plot["xlabel"])
        axes.set_ylabel(plot["ylabel"], fontsize=fitting([plot["ylabel"]], plots))
    return canvas.figure


def draw(page: Page) -> Figure:
    """Call it, and save the figure, inside `styled`."""
    is_tiny = extent(page.ylabel)[0] > 0.68 * mpl.rcParams["figure.figsize"][1]
    if page.statement and (is_tiny or (page.probability and r"\frac" in page.ylabel)):  # the statement shows it larger
        page = replace(page, ylabel="probability" if page.probability else "left side")
    if page.plots:
        return _draw_plots(page)
    return _draw_categories(page) if page.categories else _draw_panels(page)
