"""What an experiment found, claim by claim, and the exit status that follows."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from simkit.errors import ERROR, PARTIAL, STATUSES, SURPRISE
from simkit.tables.format import Tables

IN_FAVOUR = ("holds", "tight", "plausible", "matches", "faster")
AGAINST = ("violated", "suspect", "slower")
VERDICTS = (*IN_FAVOUR, *AGAINST, "inconclusive", "vacuous", "outside", "error")


@dataclass(frozen=True)
class ClaimSummary:
    name: str
    expected: bool
    counts: dict[str, int]  # of each verdict that occurs
    is_opposed: bool  # by some row
    is_sure: bool  # whether every row in its favour is finite-sample or deterministic
    case: Mapping[str, Any] | None  # the row that opposes it most, or else the tightest
    where: str
    figure: str  # that row's ratio or slope
    error: str
    remedy: str  # how many rows are inconclusive, and what would decide them
    slack: float  # the factor by which its bound could be tightened before a row refutes it; NaN if that has no meaning

    @property
    def escaped(self) -> bool:
        """A negative control that came out true in every row."""
        return self.expected and not self.is_opposed and not {"inconclusive", "error"} & self.counts.keys()

    @property
    def outcome(self) -> str:
        if "error" in self.counts:
            return "error"
        if self.is_opposed:
            return ("refuted" if "violated" in self.counts else "suspect") + ", as expected" * self.expected
        if self.escaped:
            return "control not refuted"
        if self.counts.keys() == {"outside"}:
            return "does not apply"
        if self.expected or self.counts.keys().isdisjoint(IN_FAVOUR):
            return "undecided"
        return "partly supported" if "inconclusive" in self.counts else "supported" if self.is_sure else "plausible"

    @property
    def tally(self) -> str:
        return ", ".join(f"{count:,} {verdict}" for verdict, count in self.counts.items())


def number(value: Any, digits: int = 4) -> str:
    if not isinstance(value, int | float | np.number) or isinstance(value, bool):
        return str(value)
    if math.isnan(value):
        return ""
    return str(int(value)) if -1e7 < value < 1e7 and value == int(value) else f"{value:.{digits}g}"


def given_number(value: Any, digits: int = 4) -> str:
    """Of a parameter, which must not be rounded up to 1: a chance of 0.99995 is another case altogether."""
    text = number(value, digits)
    return number(value, 12) if text == "1" and not isinstance(value, str) and value < 1 else text


def place_of(row: Mapping[str, Any], parameters: Iterable[str]) -> str:
    given = [f"{name}={given_number(row[name])}" for name in parameters if not pd.isna(row[name])]
    given = [re.sub(r"(\[(?:[^][,]+, ){6})(?:[^][,]+, ){6,}", r"\1…, ", each) for each in given]  # of a long vector
    return ", ".join([*given, row["varying"]] if row.get("varying") else given)


def _against(claim: Mapping[str, Any]) -> tuple[str, ...]:
    """A faster rate agrees with O, but not with Θ."""
    return (*AGAINST, "faster") if claim["relation"] == "equals" else AGAINST


def _remedy(rows: pd.DataFrame, parameters: list[str]) -> str:
    """For the first and the last of the inconclusive rows."""
    counted = rows[~rows["verdict"].isin(("outside", "vacuous"))]
    undecided = counted[counted["verdict"] == "inconclusive"]
    if undecided.empty:
        return ""
    advice = {row["note"] or "draw more replicates": row for row in undecided.iloc[[0, -1]][::-1].to_dict("records")}
    places = {note: place_of(row, parameters) for note, row in reversed(advice.items())}
    count = f"{len(undecided):,} of {len(counted):,} rows {'is' if len(undecided) == 1 else 'are'} inconclusive"
    return "; ".join([count, *(f"at {place}, {note}" if place else note for note, place in places.items())])


def _telling_row(rows: pd.DataFrame, claim: Mapping[str, Any]) -> Mapping[str, Any] | None:
    refuting = rows[rows["verdict"] == "violated"]
    refuting = refuting if len(refuting) else rows[rows["verdict"].isin(_against(claim))]
    rows = refuting if len(refuting) else rows[~rows["verdict"].isin(("outside", "error", "vacuous"))]
    if claim["table"] == "rates":
        score = rows["slope"] - rows["expected_slope"]
        score = score.abs() if claim["relation"] == "equals" else score
    else:
        # By the interval's near end, so that a lucky hit or two in a far tail is not called the tightest case.
        size = rows["bound"].abs()
        over, under = (rows["lower"] - rows["bound"]) / size, (rows["bound"] - rows["upper"]) / size
        sides = {"bound": over, "lower_bound": under, "equals": np.maximum(over, under)}
        score = sides[claim["relation"]]
        if not len(refuting) and rows["ratio"].notna().any():
            score = score.where(rows["ratio"].notna(), -np.inf)
    return rows.loc[score.fillna(-np.inf).idxmax()].to_dict() if len(rows) else None


def _slack(rows: pd.DataFrame, claim: Mapping[str, Any]) -> float:
    if claim["table"] == "rates" or claim["relation"] == "equals":
        return math.nan
    rows = rows[(rows["bound"].abs() > 0) & np.isfinite(rows["bound"]) & rows["estimate"].notna()]
    is_upper = claim["relation"] == "bound"
    ratios = rows["lower" if is_upper else "upper"] / rows["bound"]
    factors = ratios.where((rows["bound"] > 0) != is_upper, 1 / ratios)  # towards zero, or away from it
    return float(factors.where(ratios > 0, math.inf).min()) if len(rows) else math.nan


def _figure(case: Mapping[str, Any] | None) -> str:
    if case is None:
        return ""
    if "slope" in case:
        return "" if pd.isna(case["slope"]) else f"slope {case['slope']:.3g} for {case['expected_slope']:.3g}"
    if pd.isna(case["ratio"]):
        return "" if pd.isna(case["estimate"]) else f"{case['estimate']:.3g} against {case['bound']:.3g}"
    return number(case["ratio"])


def summarise(tables: Tables) -> list[ClaimSummary]:
    summaries = []
    for name, claim in tables.metadata["claims"].items():
        rows = tables.rows_of(name)
        counts, case = Counter(rows["verdict"].tolist()), _telling_row(rows, claim)
        errors = rows["note"][rows["verdict"] == "error"]
        favouring = rows[rows["verdict"].isin(IN_FAVOUR)]
        sure = ("deterministic",) if claim["pointwise"] else ("deterministic", "finite-sample")
        summaries.append(
            ClaimSummary(
                name=name,
                expected=claim["expected"],
                counts={verdict: counts[verdict] for verdict in VERDICTS if counts[verdict]},
                is_opposed=not counts.keys().isdisjoint(_against(claim)),
                is_sure=claim["table"] != "rates" and bool(favouring["guarantee"].isin(sure).all()),
                remedy=_remedy(rows, tables.metadata["parameters"]),
                slack=_slack(rows, claim),
                case=case,
                where=place_of(case, tables.metadata["parameters"]) if case else "",
                figure=_figure(case),
                error=errors.iloc[0] if len(errors) else "",
            )
        )
    return summaries


def solution_table(metadata: Mapping[str, Any]) -> tuple[str, list[str], list[list[str]]]:
    """The question of `[solve]`, and the headings and rows of its answer."""
    name, target = metadata["spec"]["solve"]["for"], metadata["spec"]["solve"]["target"]
    rows = []
    for entry in metadata["solutions"]:
        ends = ("past the grid" if entry[key] is None else number(entry[key]) for key in ("from", "to"))
        bound = "never" if entry["bound"] is None else number(entry["bound"])
        rows.append([entry["claim"], entry["where"], " to ".join(dict.fromkeys(ends)), bound])
    question = f"From which {name} on is the left side at most {number(target)}?"
    return question, ["claim", "where", "simulated, on the grid", "by the bound"], rows


def best_table(metadata: Mapping[str, Any]) -> tuple[str, list[str], list[list[str]]]:
    """The same for `[best]`."""
    rows = []
    for entry in metadata["best"]:
        lower, upper, drift = entry["lower"], entry["upper"], entry["drifts with"]
        ends = [f"{word} {number(end)}" for word, end in (("above", lower), ("below", upper)) if end is not None]
        answer = f"{number(lower)} to {number(upper)}" if len(ends) == 2 else "".join(ends) or "undecided"
        answer += " (asymptotic)" * (entry.get("guarantee") == "asymptotic")
        remark = f"drifts with {drift}, so it may be no constant" * bool(drift)
        rows.append([entry["claim"], entry["constant"], answer, entry["where"], remark])
    return "At which value does each claim start to fail?", ["claim", "constant", "best value", "set by", ""], rows


def answer_tables(metadata: Mapping[str, Any]) -> list[tuple[str, list[str], list[list[str]]]]:
    return [
        table(metadata) for key, table in (("solutions", solution_table), ("best", best_table)) if metadata.get(key)
    ]


def complaints(
    summaries: Iterable[ClaimSummary], *, partial: bool, strict: bool, support: bool = False
) -> list[tuple[int, str]]:
    """Each reason not to exit with 0, with its status."""
    found = []
    for claim in summaries:
        if claim.error:
            found.append((ERROR, f"{claim.name}: {claim.error}"))
        if claim.is_opposed and not claim.expected:
            word = "refuted" if "violated" in claim.counts else "suspect"
            found.append((SURPRISE, f"{claim.name} is {word} at {claim.where or 'its only point'}"))
        if claim.escaped:
            found.append((SURPRISE, f"{claim.name} is a negative control, but came out true in every row"))
        if strict and "inconclusive" in claim.counts:
            found.append((SURPRISE, f"{claim.name} has {claim.counts['inconclusive']:,} inconclusive rows"))
        if support and claim.outcome in ("undecided", "partly supported", "does not apply"):
            found.append((SURPRISE, f"{claim.name}: {claim.outcome} ({claim.remedy or claim.tally})"))
    if partial:
        found.append((PARTIAL, "time ran out, so the results are partial; run the same command again to go on"))
    return found


def exit_status(statuses: Iterable[int]) -> int:
    return min(set(statuses) - {0}, key=STATUSES.index, default=0)
