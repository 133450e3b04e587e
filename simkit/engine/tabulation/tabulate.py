"""Assemble an experiment's tables, with the metadata that figures and reports need."""

import importlib.metadata
import json
import shlex
from collections.abc import Iterable
from functools import cache
from typing import Any

import pyarrow as pa
import pyarrow.compute

from simkit.claims.claim import DIRECTIONS, Claim, Record
from simkit.claims.rows import Row
from simkit.engine.planning.plan import Plan
from simkit.engine.tabulation.findings import Findings
from simkit.engine.tabulation.solutions import solutions
from simkit.models.model import shown_value, text_of
from simkit.tables.format import ESTIMATES, FORMAT, RATES, Tables

_ROWS_ILLUSTRATED = 2
_RELATIONS = {direction: relation for relation, direction in DIRECTIONS.items()}


def _parameter_column(values: list[Any]) -> pa.Array:
    kinds = {type(value) for value in values} - {type(None)}
    if kinds <= {int} and all(abs(value or 0) < 2**63 for value in values):
        return pa.array(values, pa.int64())
    if kinds <= {int, float}:
        return pa.array([None if value is None else float(value) for value in values], pa.float64())
    if kinds == {bool}:
        return pa.array(values, pa.bool_())
    return pa.array([v if v is None or isinstance(v, str) else text_of(v) for v in values], pa.string())


def _table(
    plan: Plan, judged: Iterable[tuple[Row, dict[str, Any]]], parameters: list[str], schema: pa.Schema
) -> tuple[pa.Table, list[Row]]:
    pairs = list(judged)
    rows = [row for row, _ in pairs]
    columns = {
        "experiment": pa.array([plan.spec.name] * len(rows), pa.string()),
        "theorem": pa.array([plan.source.name] * len(rows), pa.string()),
        "claim": pa.array([row.check.name for row in rows], pa.string()),
    }
    for field in schema:
        if field.name == "expected":
            columns["expected"] = pa.array([bool(row.check.claim.expect) for row in rows], pa.bool_())
        else:  # from_pandas stores NaN as null
            columns[field.name] = pa.array([found.get(field.name) for _, found in pairs], field.type, from_pandas=True)
        if field.name == schema.names[0]:
            for name in parameters:
                columns[name] = _parameter_column([r.point.values[name] if name in r.shown else None for r in rows])
    table = pa.table(columns)
    keys = ["claim", *parameters, *(["varying"] if schema is RATES else [])]
    order = pa.compute.sort_indices(table, [(key, "ascending") for key in keys])
    return table.take(order), [rows[index] for index in order.to_pylist()]


def _claim_metadata(row: Row, along: str | None) -> dict[str, Any]:
    check, claim = row.check, row.check.claim
    depiction = claim.depiction(row)
    if check.label:
        tex, words = (text.replace("$", "") for text in check.label)
        depiction = depiction._replace(tex=tex, words=words)
    if along and depiction.table == "estimates":
        depiction = depiction._replace(varies=(along,))
    return depiction._asdict() | {
        "kind": claim.kind,
        "quantity": claim.quantity,
        "relation": _RELATIONS[check.direction],
        "random_side": bool(row.random),
        "varies": list(depiction.varies),
        "statement": claim.statement,
        "formula": check.right.text,
        "assumes": list(claim.assumes),
        "source": claim.source,
        "expected": bool(claim.expect),
        "corrected_by": claim.corrected_by,
        "rival_of": check.rival_of,
    }


def _command(plan: Plan) -> str:
    settings = plan.settings
    words = ["simkit", "run", plan.spec.origin, "--replicates", str(settings.replicates), "--seed", str(settings.seed)]
    return shlex.join(words) if plan.spec.origin else ""


@cache
def _versions() -> dict[str, str]:
    return {name: importlib.metadata.version(name) for name in ("simkit-bounds", "numba", "numpy", "scipy")}


def _illustrations(findings: Findings, judged: list[Record]) -> dict[str, list[dict[str, Any]]]:
    """By claim: of its best constant, or of the rows that come nearest to breaking it."""
    found: dict[str, list[dict[str, Any]]] = {
        name: [{"where": {}, "plots": plots}] for name, each in findings.best.items() if (plots := each.illustration())
    }
    drawable = (pair for pair in judged if type(pair[0].check.claim).illustration is not Claim.illustration)
    sampled = [(row, record) for row, record in drawable if record["verdict"] != "error" and record["lower"] >= 0]
    for row, _ in sorted(sampled, key=lambda pair: (-_nearness(*pair), repr(pair[0].point.values))):
        pages = found.setdefault(row.check.name, [])
        if len(pages) < _ROWS_ILLUSTRATED and row.check.name not in findings.best:
            where = {name: shown_value(row.point.values[name]) for name in row.shown}
            plots = row.check.claim.illustration(row, findings.sample(row)) or []
            pages += [{"where": where, "plots": plots}] if plots else []
    return found


def _nearness(row: Row, record: dict[str, Any]) -> float:
    return float((record["estimate"] - record["bound"]) / (abs(record["bound"]) or 1) * (row.check.direction or 1))


def tabulate(findings: Findings, *, partial: bool) -> Tables:
    plan, source = findings.plan, findings.plan.source
    shown = {name for names in {row.shown for row in plan.rows} for name in names}
    parameters = [name for name in plan.simulation.parameters if name in shown]
    parameters += sorted(shown - set(parameters))
    judged = list(findings.records("estimates"))
    estimates, rows = _table(plan, judged, parameters, ESTIMATES)
    rates, _ = _table(plan, findings.records("rates"), parameters, RATES)
    formulas: dict[tuple[tuple[str, str], ...], int] = {}
    derivations = [
        formulas.setdefault(tuple(p for p in r.point.derived if p[0] in r.shown), len(formulas)) for r in rows
    ]
    running = {row.check.name: row for row in plan.rows}
    order = [name for name in plan.checks if name in running]
    grid = json.loads(json.dumps(plan.settings.grid, default=repr))
    metadata = {
        "format": FORMAT,
        "experiment": plan.spec.name,
        "theorem": source.name,
        "area": source.area,
        "title": plan.settings.title or source.title,
        "description": source.description,
        "spec": plan.settings.model_dump(by_alias=True, exclude_none=True, exclude={"grid"}) | {"grid": grid},
        "command": _command(plan),
        "partial": partial,
        "parameters": parameters,
        "symbols": dict(source.theorem.symbols),
        "claims": {name: _claim_metadata(running[name], plan.simulation.along) for name in order},
        "solutions": list(solutions(plan, judged)),
        "best": [constant.answer() for constant in findings.best.values()],
        "illustrations": _illustrations(findings, judged),
        "formulas": [dict(pairs) for pairs in formulas],
        "formulas_by_row": derivations,
        "versions": _versions(),
    }
    return Tables(estimates, rates, metadata)
