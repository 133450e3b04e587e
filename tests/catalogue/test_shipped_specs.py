"""One suite for every shipped spec, run as `--quick` runs it."""

import csv
import tomllib

import pytest

from simkit.engine.planning.plan import Plan, Recipe
from simkit.engine.planning.trials import try_out
from simkit.engine.specs.spec import read_spec
from simkit.locations import catalogue
from simkit.render.typesetting import can_typeset
from tests.helpers import ROOT, run

SPECS = sorted((ROOT / "experiments").glob("*.toml"))
each_spec = pytest.mark.parametrize("path", SPECS, ids=lambda path: path.stem)


@each_spec
def test_true_claims_are_supported_and_controls_are_refuted(path):
    result = run(path, quick=True)
    result.check()
    claims = result.metadata["claims"]
    outcomes = dict(zip(result.summary.claim, result.summary.outcome, strict=True))
    for name, claim in claims.items():
        caught = "suspect, as expected" if claim["kind"] == "rate" else "refuted, as expected"
        assert outcomes[name] in ([caught] if claim["expected"] else ["supported", "plausible", "partly supported"]), (
            name
        )
    assert any(claim["expected"] for claim in claims.values()), "the spec needs a negative control"

    known = result.estimates.dropna(subset=["exact", "lower"])
    known = known[(known.kind != "always") | (known.guarantee == "deterministic")]
    slack = 1e-9 * known.exact.abs() + 1e-12 * known.kind.isin(["mean", "always"]) + 1e-300
    missed = known[(known.exact < known.lower - slack) | (known.exact > known.upper + slack)]
    assert missed.empty, missed.to_string()


@each_spec
def test_simulations_pass_the_checks_put_to_users_own(path):
    plan = Plan(Recipe(read_spec(path).changed(replicates=1024)))
    try_out(plan.cells, plan.assignments)
    assert all(row.check.claim.statement for row in plan.rows), "each claim and bound needs a statement"


@pytest.fixture(scope="module")
def shipped():
    """Each experiment's plan, but for the sampling."""
    return {path.stem: Plan(Recipe(read_spec(path))) for path in SPECS}


def test_every_listed_claim_is_run_under_its_name(shipped):
    running = {
        (row.check.name.split(".")[0], not row.check.claim.expect) for plan in shipped.values() for row in plan.rows
    }
    with (ROOT / "tests" / "reference" / "claims.csv").open() as file:
        listed = {(row["claim"], row["expect"] == "true") for row in csv.DictReader(file)}
    assert listed <= running
    assert {plan.source.name for plan in shipped.values()} == set(catalogue())


def test_every_statement_can_be_typeset_and_every_control_names_its_correction(shipped):
    checks = {row.check for plan in shipped.values() for row in plan.rows}
    names = {name for check in checks for name in (check.name, check.name.split(".")[0])}
    assert [check.name for check in checks if not can_typeset(check.claim.statement)] == []
    assert [check.name for check in checks if check.claim.expect and check.claim.corrected_by not in names] == []


def test_the_course_names_only_shipped_claims_and_figures(shipped):
    known = {f"{name}/{figure}" for name, plan in shipped.items() for figure in plan.settings.plot.overlays}
    for name, plan in shipped.items():
        known |= {prefix + row.check.name.split(".")[0] for row in plan.rows for prefix in ("", f"{name}/")}
    for section in tomllib.loads((ROOT / "outlines" / "course.toml").read_text("utf-8"))["section"]:
        assert {*section["claims"], *section.get("figures", ())} <= known
