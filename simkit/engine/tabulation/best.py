"""`[best]`: the value of a constant at which a claim starts to fail, from one sample."""

import bisect
import math
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from simkit.claims.claim import Record
from simkit.claims.rows import Row
from simkit.claims.samples import Sample
from simkit.engine.samplers.ladder import Rungs, rung_of, spaced
from simkit.errors import require
from simkit.inference.evidence import ASYMPTOTIC, FINITE_SAMPLE, UNBROKEN, Evidence
from simkit.inference.verdicts import Verdict
from simkit.models.model import shown_value
from simkit.tables.curves import descendants
from simkit.tables.illustrations import Illustration, plot, series
from simkit.tables.summary import number, place_of

if TYPE_CHECKING:
    from simkit.engine.tabulation.findings import Findings

_VALUES = 2**16  # that are searched among, where the tallies serve any
_LEAST_DRIFT = 0.2  # of the constant, over a parameter's whole range
_STILL_RISING = 0.4  # of the rise over the first half of a parameter's range, that makes the second half's a drift


class _Scan:
    """One row at any value of the constant. It stands in for the findings of the row that has been moved there."""

    def __init__(self, row: Row, name: str, values: Sequence[float], findings: "Findings") -> None:
        self.row, self._name, self._findings = row, name, findings
        memo = findings.plan.assignments[row].phase.memo
        self._has_rungs, self._sample = isinstance(memo, Rungs), findings.sample(row)
        self.values = memo if self._has_rungs else values
        self.record = cache(self._record)

    def _record(self, value: float) -> dict[str, Any]:
        ((_, record),) = self.row.check.claim.records([self.row.moved(self._name, value)], self)
        return record

    def sample(self, row: Row) -> Sample:
        return rung_of(self._sample, row.point.values[self._name]) if self._has_rungs else self._sample

    def obstacle(self, row: Row) -> Verdict | None:
        fault = self._has_rungs and row.check.claim.fault(row, self.sample(row))
        return row.settled or (Verdict("error", fault) if fault else None)

    def evidence(self, row: Row) -> Evidence:
        _, sampler, phase, _ = self._findings.plan.assignments[self.row]
        if self._has_rungs or not any(self._name in part.names for part in row.check.parts.values()):
            key = row.point.values[self._name] if self._has_rungs else None
            return self._sample.remembered(key, lambda: sampler.evidence(row, self.sample(row), phase.memo))
        return sampler.evidence(row, self._sample, phase.memo)

    def replicates(self, row: Row) -> int:
        return self._findings.replicates(self.row)

    def sampler(self, row: Row) -> str | None:
        return self._findings.sampler(self.row)

    def trends(self) -> set[int]:
        """1 if a larger constant makes the claim easier to meet, and -1 if a smaller one does."""
        records = [self.record(self.values[round(i)]) for i in np.linspace(0, len(self.values) - 1, 9)]
        gaps = np.array([record["bound"] - record["estimate"] for record in records]) * self.row.check.direction
        if self._has_rungs and self.row.check.claim.depiction(self.row).pointwise:  # each shows another replicate
            gaps = np.sign(gaps)
        with np.errstate(invalid="ignore"):
            steps = np.diff(gaps)
            return set(
                np.sign(steps[abs(steps) > 1e-9 * np.minimum(abs(gaps[1:]), abs(gaps[:-1]))]).astype(int).tolist()
            )

    def limits(self, trend: int) -> "_Limits":
        values = self.values[::trend]  # from the hardest to meet

        def first(test: Callable[[dict[str, Any]], bool]) -> int:
            return bisect.bisect_left(values, True, key=lambda value: test(self.record(value)))

        failing = first(lambda record: record["verdict"] not in ("violated", "suspect")) - 1
        passing = first(lambda record: record["verdict"] in ("holds", "plausible", "vacuous"))
        fails = trend * values[failing] if failing >= 0 else -math.inf
        passes = trend * values[passing] if passing < len(values) else math.inf
        is_sure = passing == len(values) or self.record(values[passing])["guarantee"] != UNBROKEN
        return _Limits(fails, passes, passes if is_sure else math.inf)


class _Limits(NamedTuple):
    """Each is the constant times its trend, so that the larger is the more demanding."""

    fails: float
    passes: float  # in this sample
    holds: float


def _most_demanding(limits: Sequence[_Limits]) -> _Limits:
    return (
        _Limits(*(max(column) for column in zip(*limits, strict=True)))
        if limits
        else _Limits(-math.inf, math.inf, math.inf)
    )


class BestConstant:
    """Of one claim."""

    def __init__(self, name: str, rows: Sequence[Row], findings: "Findings") -> None:
        self._name, self._rows, self._findings = name, rows, findings
        self._ends = findings.plan.settings.best[name]
        values = spaced(*self._ends, _VALUES)
        self._scans = {row: _Scan(row, name, values, findings) for row in rows if not findings.obstacle(row)}
        trends = {trend for scan in self._scans.values() for trend in scan.trends()}
        require(len(trends) < 2, f"best.{name}: '{rows[0].check.name}' must grow easier to meet in one direction only")
        self._trend = trends.pop() if trends else 1
        self._limits = {row: scan.limits(self._trend) for row, scan in self._scans.items()}
        self._overall = _most_demanding(list(self._limits.values()))

    def records(self) -> Iterator[Record]:
        """At the hardest value that every row passes, or else at the easiest that is allowed."""
        for row in self._rows:
            if scan := self._scans.get(row):
                values = scan.values[:: self._trend]
                place = bisect.bisect_left(values, self._overall.passes, key=lambda value: self._trend * value)
                value = values[min(place, len(values) - 1)]
                record = scan.record(value)
                yield (
                    row,
                    record | {"note": "; ".join(filter(None, [f"at {self._name} = {number(value)}", record["note"]]))},
                )
            else:
                yield from row.check.claim.records([row], self._findings)

    def _bracket(self, limits: _Limits) -> list[float]:
        return sorted([self._trend * limits.fails, self._trend * limits.holds])

    def _by_value(self) -> dict[str, dict[float, _Limits]]:
        """For each numeric parameter of the simulation."""
        grouped: dict[str, dict[float, list[_Limits]]] = defaultdict(lambda: defaultdict(list))
        simulated = set(self._findings.plan.simulation.parameters)
        for row, limits in self._limits.items():
            for name in row.shown:
                is_cause = name in simulated or simulated & descendants(name, dict(row.point.derived))
                if is_cause and type(value := row.point.values[name]) in (int, float):
                    grouped[name][value].append(limits)
        return {
            name: {value: _most_demanding(groups[value]) for value in sorted(groups)}
            for name, groups in grouped.items()
            if len(groups) > 1
        }

    def _drifts(self, limits: dict[float, _Limits]) -> bool:
        """Whether the demand still grows, clear of the noise, towards large values, or towards 0 for those below 1."""
        values = [value for value in limits if value > 0][:: -1 if max(limits) < 1 else 1]
        if len(values) < 3:
            return False
        places = abs(np.log(values) - math.log(values[0]))
        middle = 1 + int(abs(places[1:-1] - places[-1] / 2).argmin())
        three = np.array([limits[values[index]][:2] for index in (0, middle, -1)])
        three = -1 / three if self._trend < 0 < self._ends[0] else three  # a constant that falls, as its reciprocal
        if not (np.isfinite(three[1:, 0]).all() and (three[1:, 0] > three[:-1, 1]).all()):
            return False
        levels = np.where(np.isfinite(three), three, three[:, ::-1]).mean(axis=1)
        first, second = np.diff(levels) / np.diff(places[[0, middle, -1]])
        return bool(second >= _STILL_RISING * first and levels[2] - levels[0] > _LEAST_DRIFT * abs(levels[0]))

    def answer(self) -> dict[str, Any]:
        hardest = max(self._limits, key=lambda row: self._limits[row], default=self._rows[0])
        place = place_of({name: shown_value(hardest.point.values[name]) for name in hardest.shown}, hardest.shown)
        lower, upper = (end if math.isfinite(end) else None for end in self._bracket(self._overall))
        drifts = [name for name, limits in self._by_value().items() if self._drifts(limits)]
        found = {"claim": hardest.check.name, "constant": self._name, "lower": lower, "upper": upper, "where": place}
        return found | {"drifts with": ", ".join(drifts), "guarantee": self._guarantee()}

    def _guarantee(self) -> str:
        """The lower limit rests on the row that fails last, and the upper one on every row."""
        ends = [(row, limits.holds) for row, limits in self._limits.items() if self._overall.holds < math.inf]
        ends += [(row, limits.fails) for row, limits in self._limits.items() if limits.fails == self._overall.fails]
        records = (self._scans[row].record(self._trend * end) for row, end in ends if math.isfinite(end))
        return ASYMPTOTIC if any(record["guarantee"] == ASYMPTOTIC for record in records) else FINITE_SAMPLE

    def illustration(self) -> Illustration:
        """The best value for each value of a parameter."""
        plots = []
        for name, limits in list(self._by_value().items())[:3]:
            x, (low, high) = (
                np.array(list(limits), float),
                np.transpose([self._bracket(each) for each in limits.values()]),
            )
            middles = [
                self._trend * (each.fails if each.holds == math.inf else (each.fails + each.holds) / 2)
                for each in limits.values()
            ]
            scale = "log" if x[0] > 0 and x[-1] >= 8 * x[0] else "linear"
            plots.append(
                plot(
                    name,
                    self._name,
                    series("points", "best value, and its limits", x, middles, (low, high)),
                    xscale=scale,
                )
            )
        return plots
