"""Faults that would keep a figure out of a lecture, one kind to a test."""

from dataclasses import replace

import numpy as np
import pytest

import simkit
from simkit.render.figures.drawing import draw, styled
from simkit.render.figures.grouping import GridFormula
from simkit.render.figures.labels import label_of
from simkit.render.figures.marks import looks_of
from simkit.render.figures.pages import Curve, Page, Panel
from simkit.render.figures.rounding import without_rounding
from simkit.render.figures.statements import displayed
from simkit.render.figures.text import extent, wrapped
from simkit.render.figures.ticks import ruler
from simkit.render.typesetting import maths
from tests.helpers import run
from tests.render.test_figures_and_reports import GRID, SPEC, texts
from tests.render.test_typesetting import STATEMENTS


def curve(estimate, bound, label="", **changes):
    estimate, bound = np.array(estimate, float), np.array(bound, float)
    x, flags = np.arange(1.0, estimate.size + 1), np.zeros((3, estimate.size), bool)
    return replace(Curve(label, x, *[estimate] * 3, bound, x * np.nan, estimate / bound, *flags), **changes)


def page_of(*curves, **changes):
    return replace(Page("title", "", "", "x", "y", [Panel("", list(curves), yscale="log")]), **changes)


def drawn(*curves, **changes):
    with styled("paper"):
        return draw(page_of(*curves, **changes))


def test_an_infinite_interval_does_not_cross_the_panel():
    figure = drawn(curve([1, 2, 3], [9, 9, 9], upper=np.array([1, np.inf, 3])))
    assert max(np.nanmax(line.get_ydata()) for line in figure.axes[0].lines) == 9
    assert "unbounded interval" in texts(figure)


def test_zero_is_marked_on_a_logarithmic_axis():
    figure = drawn(curve([1, 0, 3], [9, 9, 9]))
    floor = figure.axes[0].get_ylim()[0]
    assert [[2, floor]] in [line.get_xydata().tolist() for line in figure.axes[0].lines]
    assert "zero" in texts(figure)


def test_a_bound_far_beneath_the_estimates_is_in_view():
    main, strip = drawn(curve([1, 1], [1e-11, 1e-22])).axes
    assert (main.get_ylim()[0] < 1e-11, strip.get_ylim()[1] > 1e22) == (True, True)


def test_a_series_shows_from_under_another():
    figure = drawn(curve([1, 2, 3], [90] * 3, "a"), curve([1.01, 2.01, 3.01], [90] * 3, "b"))
    under, over = (line.get_markersize() for line in figure.axes[0].lines if line.get_marker() in ("o", "s"))
    assert under > 1.5 * over


@pytest.mark.parametrize(
    ("value", "bound", "verdict", "shown"),
    [
        (1e-16, 0.5, "holds", 0),
        (1e-16, 1e-15, "holds", 1e-16),
        (65, 2.0**64, "holds", 65),
        (1e-12, 0, "plausible", 0),
        (-1e-12, 0, "plausible", -1e-12),
        (1e-12, 0, "violated", 1e-12),
    ],
)
def test_only_rounding_is_drawn_as_zero(value, bound, verdict, shown):
    row = dict.fromkeys(("estimate", "lower", "upper"), value)
    row |= {"bound": bound, "verdict": verdict, "exact": None, "ratio": None}
    assert without_rounding(row, "bound")["estimate"] == shown


@pytest.mark.parametrize(
    ("text", "lines"),
    [
        ("quadratic with curvatures (1, 0.0001)", ["quadratic with", "curvatures (1, 0.0001)"]),
        ("A theorem, far out: both of its sides", ["A theorem, far out:", "both of its sides"]),
        ("least squares on 40 × 3 cosine data", ["least squares on", "40 × 3 cosine data"]),
    ],
)
def test_lines_break_where_a_reader_would_pause(text, lines):
    with styled("paper"):
        assert wrapped(text, 0.9 * extent(text)[0]) == lines


def test_statements_have_large_fractions_and_primes():
    assert displayed(r"f(\frac{\frac12}{b}) e^{\frac12}") == r"$f\left(\dfrac{\frac{1}{2}}{b}\right)e^{\frac{1}{2}}$"
    with styled("paper"):
        assert "^" not in maths("F'(x)")
        assert all(extent(displayed(tex))[0] > 0 for tex in [*STATEMENTS, r"(\frac{a)}{b}]", r"(\left|\frac12)\right|"])


def test_a_fraction_is_not_squeezed_onto_an_axis():
    figure = drawn(curve([0.1], [1]), statement="a", probability=True, ylabel=r"$P(Z>\frac{a}{b})$")
    assert figure.axes[0].get_ylabel() == "probability"


def test_ticks_keep_to_one_notation():
    assert ruler("log", (2e-4, 5e-3), 6).labels == ["0.0003", "0.001", "0.003"]


@pytest.mark.parametrize(
    ("name", "value", "label"),
    [
        ("adaptive", False, "not adaptive"),
        ("gaussian", True, "Gaussian steps"),
        ("accuracy", GridFormula("1 / k"), ""),
        ("noise", "rademacher()", "noise: fair signs"),
        ("hypotheses", "fair_coins(1)", "one fair coin"),
        ("objective", "quadratic([0.1])", "quadratic with curvature 0.1"),
        ("method", "sgd(inverse_steps(), 'after')", r"SGD, steps $1/(\mu \,s)$, average without the start"),
        ("law", "bernoulli(3e-05)", r"Bernoulli($3\cdot 10^{-5}$)"),
        ("ball", "l2", r"ball: $\ell _{2}$"),
    ],
)
def test_labels_do_not_read_like_code(name, value, label):
    assert label_of(((name, value),), {"gaussian = true": "Gaussian steps", "accuracy = 1 / k": ""}) == label


def test_series_are_in_the_order_of_their_numbers():
    labels = [label_of((("n", n),), {}) for n in (-1, 3e-7, 1e-6, 10, 110, 10**6)]
    assert list(looks_of(page_of(*(curve([1], [1], label) for label in labels[::-1])))) == [*labels, ""]


def test_a_number_that_follows_from_the_others_is_shown():
    spec = SPEC | {"grid": GRID | {"k": "2 * n"}, "bounds": {"mine": {"formula": "k * t"}}}
    assert any(r"$k$ = $2\,n$" in text for text in texts(run(spec).plot("mine")["mine"]))


def test_a_lone_curve_keeps_its_colour_and_a_lone_panel_repeats_nothing():
    spec = SPEC | {"plot": {"x": "t", "panels": ["law"]}}
    figure = run(spec | {"grid": [GRID, GRID | {"law": "bernoulli(0.4)", "n": 10}]}).plot()["hoeffding"]
    assert all("#0072B2" in {line.get_color() for line in axes.lines} for axes in figure.axes)
    assert run(spec | {"grid": GRID}).plot()["hoeffding"].axes[0].get_title() == ""


def test_an_infinite_bound_and_later_pages_are_named():
    bounds = {"huge": {"formula": "inf"}, "tiny": {"formula": "1e-9", "expect": "violated"}}
    grid = GRID | {"law": [f"bernoulli(0.{k})" for k in range(1, 8)], "n": 10}
    figures = run(SPEC | {"grid": grid, "bounds": bounds}).plot("huge", "tiny")
    assert figures["huge"].axes[0].get_title().endswith("(the bound is infinite)")
    assert texts(figures["tiny--2"].texts[0])[0].endswith("(a negative control, 2 of 2)")


def test_a_fitted_constant_is_shown():
    spec = {"bounds": {"mine": {"formula": "exp(-c * n * t**2)"}}, "best": {"c": [0.1, 10]}}
    assert any("$c$ = " in text for text in texts(run(SPEC | spec | {"grid": GRID}).plot("mine")["mine"]))


def test_a_panel_names_the_formula_that_only_it_follows():
    first = {"law": "bernoulli(0.5)", "n": [10, 20, 40]}
    grid = [first | {"t": "1 / n"}, first | {"law": "bernoulli(0.4)", "t": 0.1}]
    assert "Bernoulli(0.5),  $t$ = $1/n$" in texts(run(SPEC | {"grid": grid, "plot": {"x": "n"}}).plot()["hoeffding"])


def test_a_rate_shows_its_moving_model_and_a_verdict_against_it():
    rate = simkit.Rate("value", over="n", order=lambda n: 1 / n**2)
    theorem = simkit.Theorem(simulate=lambda n, k: {"value": 1 / k}, claims={"rate": rate})
    shown = texts(run(theorem, grid={"n": [8, 16, 32, 64, 128], "k": "2 * n"}).plot()["rate"])
    assert {r"$k$ = $2\,n$", "slope −1, claimed −2\n(slower than claimed)"} < set(shown)
