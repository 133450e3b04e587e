import ast
import re
import shutil
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import pytest
from hypothesis import given, settings, strategies as st

import simkit
from simkit.formulas import latex_words as words
from simkit.formulas.tex import tex_of
from simkit.render.figures.grouping import GridFormula
from simkit.render.figures.labels import label_of
from simkit.render.model_names import described
from simkit.render.reports.html import _maths
from simkit.render.typesetting import typeset

STATEMENTS = Path(__file__).with_name("statements.tex").read_text("utf-8").splitlines()
EVERY_COMMAND = [f"a \\{name} b" for name in sorted({*words.SYMBOLS, *words.SPELT})] + [
    f"a {sign} b" for sign in words.UNICODE
]
EVERY_COMMAND += [
    f"\\{name}{{A}}{{B}}" for name in sorted({*words.OF_ONE, *words.OF_TWO, *words.OF_TEXT, *words.RENAMED})
]
needs_latex = pytest.mark.skipif(not shutil.which("pdflatex"), reason="LaTeX is not installed")


def test_statements_as_papers_write_them_are_typeset():
    assert len(STATEMENTS) == 100
    assert [tex for tex in STATEMENTS + EVERY_COMMAND if not typeset(tex)] == []
    texts = {tex: "".join(ElementTree.fromstring(_maths(tex)).itertext()) for tex in STATEMENTS + EVERY_COMMAND}
    assert [tex for tex, text in texts.items() if "\\" in text and "backslash" not in tex] == []


def compiles(folder, name="main.tex"):
    done = subprocess.run(["pdflatex", "-halt-on-error", name], cwd=folder, capture_output=True, input=b"")
    assert done.returncode == 0, done.stdout[-1500:]


@needs_latex
def test_they_compile(write):
    body = "\n\n".join(f"${typeset(tex)}$" for tex in STATEMENTS + EVERY_COMMAND)
    write(
        "main.tex",
        f"\\documentclass{{article}}\\usepackage{{amsmath,amssymb}}\\begin{{document}}\n{body}\n\\end{{document}}",
    )
    compiles(".")


def spec_with(statement, **keys):
    bounds = {"mine": {"formula": "1 / t", "statement": statement}}
    return {
        "theorem": "markov",
        "claims": ["mine"],
        "grid": {"law": "uniform()", "t": 2},
        "bounds": bounds,
        "replicates": 99,
    } | keys


@needs_latex
def test_a_report_with_a_cyrillic_title_compiles(write, command):
    simkit.run(
        spec_with(
            r"\text{my_bound} ≥ \mathscr F", title="Неравенство Маркова", labels={"mine": r"with $\tfrac12$ & 5%"}
        )
    )
    assert command("report")[0] == 0
    compiles("results/latex")


@pytest.mark.parametrize(
    ("statement", "named"),
    [
        (r"\text{\protect\input{secret}}", r"\protect"),
        (r"\input{secret}", r"\input"),
        (r"a ^^5cinput b", "^"),
        (r"\begin{cases} a \end{cases}", r"\begin"),
        (r"\frac{a}{b", "closing }"),
        (r"a $ \write18{x} $", "$"),
    ],
)
def test_what_cannot_be_typeset_is_refused_before_sampling(write, drawn, statement, named):
    with pytest.raises(simkit.InputError, match=r"bounds\.mine\.statement") as caught:
        simkit.run(spec_with(statement))
    assert (named in str(caught.value), drawn) == (True, [])


PARTS = [
    "\\",
    "text",
    "input",
    "{",
    "}",
    "$",
    "^",
    "_",
    "%",
    "<b>",
    "&",
    " ",
    "a",
    r"\frac",
    r"\left(",
    r"\right)",
    r"\text{",
    "#",
]


@settings(max_examples=500)
@given(st.lists(st.sampled_from(PARTS), max_size=9).map("".join))
def test_no_text_gets_an_unknown_command_or_any_markup_through(tex):
    known = {*words.SYMBOLS, *words.OF_ONE, *words.OF_TWO, "text", "left", "right"}
    assert set(re.findall(r"\\([A-Za-z]+|.)", typeset(tex))) <= known
    assert "<b>" not in _maths(tex)


@pytest.mark.parametrize(
    ("label", "words"),
    [
        ("fair_coins(10)", "10 fair coins"),
        ("threshold_grid(20, 0.3, 0.5)", "20 thresholds, label noise 0.3, truth at 0.5"),
        ("noisy_abs(0.5, 2, radius=3)", "noisy absolute value of slope 0.5, 2, radius 3"),
        ("stats.gamma(2)", "gamma(2)"),
    ],
)
def test_a_models_words_lose_no_argument(label, words):
    assert described(label) == words


@pytest.mark.parametrize(
    ("name", "formula", "label"),
    [
        ("objective", "huber(1 / (2 * t + 1))", r"Huber of width $1/(2\,t+1)$"),
        ("k", "ceil(sqrt(n))", r"$k$ = $\lceil \sqrt{n}\rceil $"),
        ("objective", "quadratic([1, 0.1], start=[2])", "quadratic with curvatures (1, 0.1), start 2"),
    ],
)
def test_a_grids_formula_is_shown_as_mathematics(name, formula, label):
    assert label_of(((name, GridFormula(formula)),), {}) == label


def test_an_attributes_symbol_keeps_its_brackets_in_a_product():
    assert tex_of(ast.parse("7 * law.width", mode="eval").body, {"law.width": "b - a"}) == r"7 \, (b - a)"
