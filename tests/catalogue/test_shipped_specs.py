"""One suite for every shipped spec, run as `--quick` runs it."""

import csv
import tomllib

import pytest

from simkit.engine.planning.plan import Plan, Recipe
from simkit.engine.planning.trials import try_out
from simkit.engine.specs.spec import read_spec
from simkit.locations import catalogue
from simkit.render.typesetting import can_typeset
from tests.helpers import ROOT, check_shipped, run

SPECS = sorted((ROOT / "experiments").glob("*.toml"))
each_spec = pytest.mark.parametrize("path", SPECS, ids=lambda path: path.stem)


@each_spec
def test_true_claims_are_supported_and_controls_are_refuted(path):
    check_shipped(run(path, quick=True))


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
