"""Choose the horizontal axis, the series, the panels and the pages for any grid."""

import itertools
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from simkit.render.figures.charts import Chart
from simkit.render.figures.curves import curve_of, rate_curve, showing
from simkit.render.figures.grouping import (
    GridFormula,
    Key,
    Row,
    choose_x,
    curve_key,
    distinguishing,
    grouped,
    is_number,
    part_of,
)
from simkit.render.figures.labels import claim_label, label_of, own_label, varying_key
from simkit.render.figures.pages import Curve, Page, Panel
from simkit.render.figures.rounding import without_rounding
from simkit.render.figures.scales import choose_scales
from simkit.render.typesetting import plain, symbol
from simkit.tables.summary import IN_FAVOUR

MOST_SERIES, MOST_PANELS, MOST_CATEGORIES, MOST_PAGES = 6, 6, 18, 24
# A rate has one verdict for a whole curve, so no point can carry its mark.
_RATE_WARNINGS = {"inconclusive": "\n(undecided)", "slower": "\n(slower than claimed)"}


def _chunks(items: Sequence[Any], most: int) -> Iterator[Sequence[Any]]:
    """As few runs as will do, of nearly equal length."""
    count = -(-len(items) // most)
    for index in range(count):
        yield items[index * len(items) // count : (index + 1) * len(items) // count]


def _is_flat(rows: Sequence[Row]) -> bool:
    """Whether every row just meets a bound of 0, or a ratio of 1."""
    return {row["bound"] for row in rows} in ({0}, {1}) and all(
        abs(row["estimate"] - row["bound"]) < (1e-6 if row["bound"] else 1e-9) and row["verdict"] in IN_FAVOUR
        for row in rows
    )


class _Layout:
    def __init__(self, chart: Chart) -> None:
        self.chart, self.settings = chart, chart.settings
        self.symbols, self.parameters = chart.symbols, chart.parameters
        self.claim = next(iter(chart.claims.values()))
        self.rows = [row for row in chart.rows if not pd.isna(row.get("estimate", row.get("slope")))]
        if self.claim["table"] != "rates" and not self.claim["probability"]:
            self.rows = [without_rounding(row, chart.claims[row["claim"]]["relation"]) for row in self.rows]
        random = any(row["replicates"] > 1 for row in self.rows)
        is_pointwise = all(claim["pointwise"] for claim in chart.claims.values())
        pointwise = "worst replicate" if is_pointwise else "estimate and interval"
        self.blank = Page(
            title=chart.title,
            subtitle="",
            statement="" if chart.is_overlay else self.claim["statement"] or self.claim["formula"],
            xlabel="",
            ylabel=own_label(self.settings.get("ylabel", "")) or claim_label(self.claim, self.symbols, random=random),
            panels=[],
            probability=self.claim["probability"],
            bound_name=self.claim["side_name"],
            estimate_name=own_label(self.settings.get("labels", {}).get("estimate", ""))
            or (pointwise if random else "computed value"),
        )

        if random and self.claim["pointwise"] and self.claim["random_side"] and not chart.is_overlay:
            self._compare_with_own_bounds()

    def _compare_with_own_bounds(self) -> None:
        """Each point shows another replicate, so only the comparison of its two sides runs on from the last."""
        by_ratio = all(row["bound"] > 0 and not pd.isna(row["ratio"]) for row in self.rows)
        for index, row in enumerate(self.rows):
            value = row["ratio"] if by_ratio else row["estimate"] - row["bound"]
            if not by_ratio and row["verdict"] in IN_FAVOUR and abs(value) < 1e-9:  # rounding
                value = 0.0
            self.rows[index] = row | dict.fromkeys(("estimate", "lower", "upper"), value)
            self.rows[index] |= {"bound": float(by_ratio), "ratio": None, "exact": None}
        self.blank.ylabel = "left side / right side" if by_ratio else "left side − right side"

    def pages(self) -> Iterator[Page]:
        if self.claim["table"] == "rates":
            yield from self._rates()
        elif self.chart.best:  # the claim comes before the study of its constant
            yield from itertools.chain(self._estimates(), self._illustrations())
        else:
            yield from itertools.chain(self._illustrations(), self._estimates())

    def _illustrations(self) -> Iterator[Page]:
        for each in self.chart.illustrations:
            plots = [p | {key: symbol(p[key], self.symbols) for key in ("xlabel", "ylabel")} for p in each["plots"]]
            yield replace(self.blank, subtitle=label_of(tuple(each["where"].items()), self.symbols), plots=plots)

    def _estimates(self) -> Iterator[Page]:
        if self.claim["pointwise"] and not self.chart.is_overlay and _is_flat(self.rows):
            return  # a flat line says less than a row of the table
        left, wanted = self.rows, self.settings.get("x")
        while left:  # a union of grids may need another axis for each
            first = [row for row in left if row["claim"] == left[0]["claim"]]
            is_possible = wanted and any(len(rows) > 1 for rows in grouped(left, wanted, self.parameters).values())
            x = wanted if is_possible else choose_x(first, self.parameters, self.claim["varies"])
            if x is None:
                break
            curves = {key: rows for key, rows in grouped(left, x, self.parameters).items() if len(rows) > 1}
            panels = self._overlaid(curves, x) if self.chart.is_overlay else self._panels(curves, x)
            subtitle = self._common(list(curves), self._unshown(curves))
            yield from self._packed(list(panels), subtitle, symbol(x, self.symbols))
            drawn = {id(row) for rows in curves.values() for row in rows}
            left = [row for row in left if id(row) not in drawn]
        yield from self._categories(left)

    def _common(self, keys: Sequence[Key], more: Key = ()) -> str:
        """The parameters that are the same throughout."""
        same = (pair for pair in keys[0] if all(pair in key for key in keys))
        return label_of((*same, *more, *filter(None, [self.chart.best])), self.symbols)

    def _unshown(self, curves: Mapping[Key, list[Row]]) -> Key:
        """Numbers that follow from the others by one formula, and so name no panel or series."""
        found, shown = [], distinguishing(list(curves))
        for name in self.parameters:
            formulas = {row["formulas"].get(name) for rows in curves.values() for row in rows}
            values = {dict(key).get(name) for key in curves}
            differs = len(values) > 1 and all(map(is_number, values))
            if differs and name not in shown and len(formulas) == 1 and None not in formulas:
                found.append((name, GridFormula(*formulas)))
        return tuple(found)

    def _panels(self, curves: Mapping[Key, list[Row]], x: str) -> Iterator[Panel]:
        names = distinguishing(list(curves))
        across = self.settings.get("panels")
        if across is None:  # series run through the last numeric parameter
            numeric = [name for name in names if all(is_number(dict(key).get(name, 0)) for key in curves)]
            across = [name for name in names if name not in numeric[-1:]]
        within = [name for name in names if name not in across]
        typed = {name for row in self.rows for name in self.parameters if name not in row["formulas"]}
        common = {pair for pair in next(iter(curves)) if all(pair in key for key in curves)}
        panels: dict[Key, list[Key]] = defaultdict(list)
        for key in curves:
            panels[part_of(key, across)].append(key)
        in_legend = {part_of(key, within) for keys in panels.values() if len(keys) > 1 for key in keys}
        for keys in panels.values():
            # A reader also needs the numbers that happen to change from one panel to the next.
            pairs = (pair for pair in keys[0] if pair not in common and all(pair in key for key in keys))
            own = [
                name for name, value in pairs if isinstance(value, GridFormula) or (is_number(value) and name in typed)
            ]
            if len(keys) == 1 and len(panels) > 1 and part_of(keys[0], within) not in in_legend:
                label = label_of(part_of(keys[0], [*names, *own]), self.symbols)
                yield Panel(label, [curve_of("", curves[keys[0]], x)])
                continue
            label = label_of(part_of(keys[0], [*across, *own]), self.symbols)
            for chunk in _chunks(keys, MOST_SERIES):
                series = [curve_of(label_of(part_of(key, within), self.symbols), curves[key], x) for key in chunk]
                default = plain(f"default {', '.join(across)}") if len(panels) > 1 else ""
                is_said = all(pair in common for pair in part_of(keys[0], across)) and len(panels) == 1
                yield Panel("" if is_said else label or default, series)

    def _overlaid(self, curves: Mapping[Key, list[Row]], x: str) -> Iterator[Panel]:
        """A panel for each value of the parameters that all the claims use."""
        used = [{name for key, rows in curves.items() for name, _ in key if any(r["claim"] == claim for r in rows)}
                for claim in self.chart.claims]  # fmt: skip
        shared = [name for name in self.parameters if all(name in names for names in used if names)]
        across = self.settings.get("panels")
        across = distinguishing([part_of(key, shared) for key in curves]) if across is None else across
        panels: dict[Key, list[Curve]] = defaultdict(list)
        for title in dict.fromkeys(part_of(key, across) for key in curves):
            for claim in self.chart.claims:
                own = {key: [row for row in rows if row["claim"] == claim] for key, rows in curves.items()}
                own = {key: rows for key, rows in own.items() if rows and part_of(key, across) == title}
                extra = distinguishing(list(own))
                for key, rows in own.items():
                    parts = (
                        own_label(self.settings["labels"].get(claim, claim)),
                        label_of(part_of(key, extra), self.symbols),
                    )
                    panels[title].append(curve_of(",  ".join(filter(None, parts)), rows, x))
            yield Panel(label_of(title, self.symbols), showing(self.settings["show"], panels[title]))

    def _rates(self) -> Iterator[Page]:
        keys = [tuple((name, row[name]) for name in self.parameters if not pd.isna(row[name])) for row in self.rows]
        names, panels = distinguishing(keys), []
        is_shared = len({row["varying"] for row in self.rows}) == 1
        for key, row in zip(keys, self.rows, strict=True):
            claim = own_label(self.settings["labels"].get(row["claim"], row["claim"])) if self.chart.is_overlay else ""
            varying = "" if is_shared else label_of(varying_key(row["varying"]), self.symbols)
            place = claim or ",  ".join(filter(None, (label_of(part_of(key, names), self.symbols), varying)))
            slopes = (
                f"slope {round(row['slope'], 9) + 0:.3g}, claimed {round(row['expected_slope'], 9) + 0:.3g}".replace(
                    "-", "−"
                )
            )
            slopes += _RATE_WARNINGS.get(row["verdict"], "")
            scale = "linear" if row["geometric"] else "log"
            panels.append(Panel(f"{place}\n{slopes}".strip(), [rate_curve(row)], scale, "log"))
        self.blank = replace(self.blank, exact_name="fitted slope")
        if self.blank.estimate_name != "computed value":
            self.blank.estimate_name = "mean ± 2 standard errors"
        subtitle = self._common(keys, varying_key(self.rows[0]["varying"]) if is_shared else ())
        for over in dict.fromkeys(row["over"] for row in self.rows):
            chosen = [panel for panel, row in zip(panels, self.rows, strict=True) if row["over"] == over]
            yield from self._packed(chosen, subtitle, symbol(over, self.symbols), scaled=True)

    def _packed(self, panels: list[Panel], subtitle: str, xlabel: str, *, scaled: bool = False) -> Iterator[Page]:
        """Panels share a page's legend, so a page ends where it would run out of colours."""
        blank = replace(self.blank, xlabel=xlabel, subtitle=subtitle)
        for chunk in _chunks(panels, MOST_PANELS):
            page: list[Panel] = []
            for panel in chunk:
                if not scaled:
                    choose_scales(panel, self.settings, probability=blank.probability)
                if all(np.isinf(curve.bound).all() for curve in panel.curves):  # or it would seem to be missing
                    panel.title = f"{panel.title}\n(the {blank.bound_name} is infinite)".strip()
                labels = {curve.label for other in (*page, panel) for curve in other.curves} - {""}
                if page and len(labels) > MOST_SERIES and not self.chart.is_overlay:
                    yield replace(blank, panels=page)
                    page = []
                page.append(panel)
            yield replace(blank, panels=page)

    def _categories(self, rows: list[Row]) -> Iterator[Page]:
        for chunk in _chunks(rows, MOST_CATEGORIES):
            keys = [curve_key(row, None, self.parameters) for row in chunk]
            varied = [name for name in self.parameters if len({dict(key).get(name) for key in keys}) > 1]
            labels = [label_of(part_of(key, varied), self.symbols) for key in keys]
            if self.chart.is_overlay:
                claims = (own_label(self.settings["labels"].get(row["claim"], row["claim"])) for row in chunk)
                labels = [f"{claim}:  {label}".strip(": ") for claim, label in zip(claims, labels, strict=True)]
            panel = Panel("", [curve_of("", chunk, None)])
            choose_scales(panel, {"yscale": self.settings.get("yscale")}, probability=self.blank.probability)
            yield replace(self.blank, subtitle=self._common(keys), panels=[panel], categories=labels)


def pages_of(chart: Chart) -> tuple[list[Page], bool]:
    """The pages to draw, and whether there would have been more than the limit."""
    layout = _Layout(chart)
    pages = list(itertools.islice(layout.pages(), MOST_PAGES + 1)) if layout.rows else []
    if len(pages) > 1:
        total = f"more than {MOST_PAGES}" if len(pages) > MOST_PAGES else len(pages)
        opening = re.sub(r"(?<=control|results)\) \($", ", ", f"{chart.title} (")  # one bracket, not two
        pages = [replace(page, title=f"{opening}{i + 1} of {total})") for i, page in enumerate(pages)]
    return pages[:MOST_PAGES], len(pages) > MOST_PAGES
