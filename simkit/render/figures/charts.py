"""What there is to draw in an experiment: each claim, and each overlay of several."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import pandas as pd

from simkit.render.names import file_stems
from simkit.tables.format import Tables


@dataclass(frozen=True)
class Chart:
    """Holds all that its figure depends on, so a figure is stale exactly when its chart has changed."""

    name: str
    stem: str
    title: str
    is_overlay: bool
    claims: dict[str, dict[str, Any]]
    rows: list[dict[str, Any]]
    parameters: list[str]
    symbols: dict[str, str]
    settings: dict[str, Any]
    illustrations: list[dict[str, Any]]
    best: tuple[str, float] | None  # the constant in the bound that was fitted, with the value that is drawn


def _rows_by_claim(tables: Tables) -> dict[str, list[dict[str, Any]]]:
    metadata = tables.metadata
    estimates = tables.estimates_table.to_pylist()
    for row, index in zip(estimates, metadata["formulas_by_row"], strict=True):
        row["formulas"] = metadata["formulas"][index]
    rows: dict[str, list[dict[str, Any]]] = {name: [] for name in metadata["claims"]}
    for row in [*estimates, *tables.rates_table.to_pylist()]:
        rows[row["claim"]].append(row)
    return rows


def figure_stems(metadata: Mapping[str, Any]) -> dict[tuple[str, bool], str]:
    """By name, and whether it is an overlay. A pointwise identity has no figure: a row of a table says it all."""
    names = {
        (name, False): name
        for name, claim in metadata["claims"].items()
        if not (claim["pointwise"] and claim["relation"] == "equals") or claim["expected"]
    }
    return file_stems(names | {(name, True): name for name in metadata["spec"]["plot"]["overlays"]})


def claim_title(metadata: Mapping[str, Any], name: str) -> str:
    """The spec's label, or else the name in words."""
    return str(
        metadata["spec"].get("labels", {}).get(name) or re.sub(r"(?<=\w)[-_](?=\w)", " ", name).replace(".", ", ")
    )


def _constant(rows: list[dict[str, Any]]) -> tuple[str, float] | None:
    notes = (re.search(r"\bat (\w+) = (-?\d+(?:\.\d+)?(?:e[-+]?\d+)?)", row["note"] or "") for row in rows)
    return next(((note[1], float(note[2])) for note in notes if note), None)


def charts_of(tables: Tables) -> list[Chart]:
    metadata, rows = tables.metadata, _rows_by_claim(tables)
    plot, claims, labels = metadata["spec"]["plot"], metadata["claims"], metadata["spec"].get("labels", {})
    shared = {key: plot[key] for key in ("x", "panels", "xscale", "yscale") if key in plot}
    names_of_values = {key: words for key, words in labels.items() if key.endswith(")") or " = " in key}
    fitted = {answer["claim"] for answer in metadata.get("best") or ()}
    charts = []
    for (name, is_overlay), stem in figure_stems(metadata).items():
        settings = shared | (plot["overlays"][name] if is_overlay else plot["claims"].get(name, {}))
        names = settings["claims"] if is_overlay else [name]
        if is_overlay:
            settings["labels"] = {claim: claim_title(metadata, claim) for claim in names} | settings["labels"]
        only = settings.get("only", {}).items()
        chosen = [row for claim in names for row in rows[claim] if all(row.get(key) == value for key, value in only)]
        title = (
            metadata["title"]
            if len(claims) == 1 or name == metadata["theorem"] == metadata["experiment"]
            else f"{metadata['title']}: {claim_title(metadata, name)}"
        )
        title = (
            (settings["title"] or title) if is_overlay else title + " (a negative control)" * claims[name]["expected"]
        )
        charts.append(
            Chart(
                name=name,
                stem=stem,
                title=title + " (partial results)" * metadata["partial"],
                is_overlay=is_overlay,
                claims={claim: claims[claim] for claim in names},
                rows=chosen,
                parameters=[p for p in metadata["parameters"] if not all(pd.isna(row[p]) for row in chosen)],
                symbols=metadata["symbols"] | names_of_values,
                settings=settings,
                illustrations=[] if is_overlay else metadata.get("illustrations", {}).get(name, []),
                best=_constant(chosen) if name in fitted and not is_overlay else None,
            )
        )
    return charts
