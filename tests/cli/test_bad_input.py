"""Bad input is refused before any sampling, with status 2 and one message that names the file, the key and the fix."""

from pathlib import Path

import pytest
from hypothesis import given, strategies as st

import simkit
from tests.helpers import judged, lemma, run

GOOD = 'theorem = "hoeffding"\nreplicates = 100\n[grid]\nlaw = "bernoulli(0.5)"\nn = 10\nt = 0.1\n'


def with_formula(formula):
    return "t = 0.1", f"t = 0.1\n[bounds.mine]\nformula = '''{formula}'''"


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (('"hoeffding"', '"hoefding"'), ["theorem", "did you mean 'hoeffding'"]),
        (('"hoeffding"', '"nowhere.py"'), ["theorem", "no file"]),
        (("bernoulli", "bernouli"), ["grid.law", "did you mean 'bernoulli'"]),
        (("bernoulli(0.5)", "rademacher"), ["grid.law", "write rademacher(...)"]),
        (("bernoulli(0.5)", "bernoulli(0,5)"), ["grid.law", "bernoulli(p)"]),
        (("bernoulli(0.5)", "stats.gama(2)"), ["grid.law", "did you mean 'gamma'"]),
        (("bernoulli(0.5)", "stats.gamma(-2)"), ["grid.law", "does not accept"]),
        (("bernoulli(0.5)", "discrete([0, 1], [0.5, 0.6])"), ["grid.law", "sum to 1"]),
        (("bernoulli(0.5)", "normal(0, 1)"), ["every row breaks", "bounded"]),
        (('"bernoulli(0.5)"', "0.5"), ["grid.law", "must be a Law"]),
        (("0.5", "1.5"), ["grid.law", "p must be between 0 and 1"]),
        (("replicates", "replicate"), ["replicate", "did you mean 'replicates'"]),
        (("100", "0"), ["replicates", "greater than or equal to 1"]),
        (("100", "true"), ["replicates", "integer"]),
        (("100", '100\nclaims = ["hoefding"]'), ["claims", "did you mean 'hoeffding'"]),
        (("100", '100\nclaims = ["hoeffding-interval"]'), ["needs 'delta'"]),
        (("100", '100\nwhere = "n > 99"'), ["where", "no point"]),
        (("100", '100\nwhere = "m > 1"'), ["where", "unknown name 'm'"]),
        (("n = 10", "n = 0"), ["grid.n", "at least 1"]),
        (("n = 10", "n = 10.5"), ["grid.n", "whole number"]),
        (("n = 10", "n = []"), ["grid.n", "empty"]),
        (("n = 10", "nn = 10"), ["grid.nn", "did you mean 'n'"]),
        (("n = 10", "n = 10\nseed = 3"), ["grid.seed", "move it above [grid]"]),
        (("n = 10", "n = 10\nbound = 3"), ["grid.bound", "reserved"]),
        (("n = 10", 'n = "100 * t"'), ["grid.n", "move t up"]),
        (("n = 10", "n = [10"), ["not valid TOML", "line"]),
        (("n = 10\nt = 0.1", 'n = "arange(1, 9999)"\nt = "linspace(0, 1, 9999)"'), ["limit of 250,000"]),
        (("0.1", '"linspace(0, 1, 10**12)"'), ["grid.t", "1,000,000"]),
        (("0.1", "nan"), ["grid.t", "NaN"]),
        (("0.1", '0.1\n[plot]\nx = "m"'), ["plot", "no 'm'"]),
        (("0.1", '0.1\n[solve]\nfor = "law"\ntarget = 1'), ["solve.for", "number"]),
        (("0.1", "0.1\n[search]\np = [0, 1]"), ["simkit falsify"]),
        ((GOOD[GOOD.index("law") :], ""), ["grid", "simulate needs 'law'"]),
        (with_formula("exp(-m)"), ["bounds.mine.formula", "unknown name 'm'"]),
        (with_formula("t^2"), ["bounds.mine", "write ** for a power"]),
        (with_formula("__import__('os')"), ["bounds.mine", "unknown function"]),
        (with_formula("law.__class__"), ["bounds.mine", "not a declared constant"]),
        (with_formula("law.varience"), ["bounds.mine", "did you mean 'variance'"]),
        (with_formula("law.sample(1, 2)"), ["bounds.mine", "unknown function"]),
        (with_formula("[x for x in [1]]"), ["bounds.mine", "syntax"]),
        (with_formula("linspace(0, 1, 3)"), ["bounds.mine", "one number"]),
        (with_formula("-" * 5000 + "1"), ["bounds.mine"]),
    ],
    ids=lambda value: str(value[-1])[-30:],
)
def test_a_bad_spec(write, command, drawn, change, words):
    status, output = command("run", write("mine.toml", GOOD.replace(*change)))
    assert (status, output.count("\n"), drawn) == (2, 1, [])
    assert all(word in output for word in ["mine.toml", *words]), output
    assert not Path("results").exists()


def test_a_spec_saved_on_windows_reads_the_same(write):
    Path("windows.toml").write_bytes(
        b"\xef\xbb\xbf" + GOOD.replace("\n", "\r\n").replace("n = 10", "n = [1e1, 10]").encode()
    )
    windows, clean = (
        run(path).estimates.drop(columns="experiment") for path in ("windows.toml", write("a.toml", GOOD))
    )
    assert windows.equals(clean)


MEAN = "Mean('q', bound=1)"


@pytest.mark.parametrize(
    ("body", "claim", "message"),
    [
        ("return {'q': np.random.default_rng(0).random(replicates)}", MEAN, "seeds a generator of its own"),
        ("return {'q': np.random.default_rng(0).random(replicates) < 0.002}", MEAN, "seeds a generator of its own"),
        ("return {'q': np.random.default_rng().random(replicates)}", MEAN, "two different values"),
        ("return {'q': np.random.default_rng(0).random(replicates) + stream.random(replicates)}", MEAN, "in part"),
        ("return {'q': stream.random(replicates).astype('f4')}", MEAN, "compute it in float64"),
        ("return {'q': stream.random(replicates)}", "Mean('q', bound=1, assumes=lambda: 1)", "assumes must map"),
        ("return {'q': np.random.rand(replicates)}", MEAN, "numpy's global generator"),
        ("np.random.seed(0); return {'q': np.random.rand(replicates)}", MEAN, "generator"),
        ("return {'q': stream.random((replicates, 3))}", MEAN, "the shape"),
        ("return {'q': stream.random(replicates).mean()}", MEAN, "one value for each replicate"),
        ("return stream.random(replicates)", MEAN, "must return a dict"),
        ("return {'qq': stream.random(replicates)}", MEAN, "no quantity 'q'.*did you mean 'qq'"),
        ("return {'q': stream.random(replicates)}", "Mean('q', bound=lambda sigma: 1)", "needs 'sigma'"),
        ("return {'q': stream.random(replicates)}", "Mean('q')", "exactly one of bound="),
        ("return {'q': stream.random(replicates)", MEAN, "SyntaxError"),
    ],
)
def test_a_mistake_in_a_theorem_file_points_at_its_line(write, body, claim, message):
    with pytest.raises(simkit.InputError, match=message) as refusal:
        judged(write, body, claim)
    assert "lemma.py, line" in str(refusal.value)


@pytest.mark.parametrize(
    "draw", ["stream.random(replicates) < 0.001", "np.random.default_rng(stream.integers(2**31)).random(replicates)"]
)
def test_honest_simulations_are_not_refused(write, draw):
    assert judged(write, f"return {{'q': {draw}}}", "Mean('q', bound=0.9, range=(0, 1))").verdict[0] == "holds"


@pytest.mark.parametrize(("fault", "words"), [("1 / 0", "ZeroDivisionError.*lemma.py, line 4"), ("np.nan", "NaN")])
def test_a_fault_names_its_cell_and_batch_and_other_cells_finish(write, command, fault, words):
    body = f"return {{'q': stream.random(replicates) * ({fault} if k == 2 and replicates == 768 else 1)}}"
    write("lemma.py", lemma(body, MEAN, parameters="k"))
    status, output = command("run", write("s.toml", 'theorem = "lemma.py"\n[grid]\nk = [1, 2, 3]'), "--no-plot")
    table = simkit.load("results/s").estimates
    assert (status, table.verdict.tolist()) == (3, ["plausible", "error", "plausible"])
    assert table.note.str.contains(f"{words}.*batch 2 of the cell k=2")[1]
    assert table.note[1] in output


def test_a_claim_left_out_for_a_mistyped_argument_is_named(write):
    claims = f"{MEAN}, 'typo': Mean('q', bound=lambda N: N)"
    with pytest.warns(UserWarning, match="claim 'typo' needs 'N'.*left out"):
        judged(write, "return {'q': stream.random(replicates)}", claims, parameters="n: 'Unknown'", grid={"n": 1})


def test_a_simulation_that_only_takes_a_seed_gets_small_batches(write, drawn):
    judged(write, "return {'q': np.random.default_rng(stream.integers(2**31)).random(replicates)}", MEAN)
    assert len(drawn) >= 10_000 / 256


PIECES = "n t law law.mean 9 0 -1 0.5 1e308 9**9**9 + - * / ** % < == ( ) ( ) [ ] , 'a' not and if else exp( max( min("
PIECES += " linspace( arange( round( sum( where( factorial( bernoulli( discrete( uniform( 10**12 inf . ="
TEXTS = st.lists(st.sampled_from(PIECES.split()), max_size=9).map(" ".join) | st.text(max_size=20)


@given(text=TEXTS, place=st.sampled_from(["formula", "t", "n", "law", "where"]))
def test_any_text_as_a_formula_gives_a_result_or_is_refused(text, place):
    spec = {"theorem": "hoeffding", "replicates": 10, "grid": {"law": "bernoulli(0.5)", "n": 3, "t": 0.1}}
    spec["bounds"] = {"mine": {"formula": text if place == "formula" else "1"}}
    spec["grid"] |= {} if place == "formula" else {place: text}
    try:
        answer = run(spec).estimates
    except simkit.InputError as error:
        answer = str(error)
    assert len(answer)


@given(cut=st.integers(0, len(GOOD)), length=st.integers(0, 12), text=st.text('ab1-.="[]{},\n\0é', max_size=6))
def test_any_text_as_a_spec_gives_a_result_or_status_2(write, command, cut, length, text):
    assert command("run", write("s.toml", GOOD[:cut] + text + GOOD[cut + length :]), "--no-plot")[0] in (0, 2)


@given(
    laws=st.lists(st.sampled_from(["bernoulli(1e-9)", "rademacher()", "uniform(-1e6, 3)", "beta(0.1, 2)"]), min_size=1),
    n=st.lists(st.integers(1, 300), min_size=1, max_size=2),
    t=st.lists(st.floats(0, 1e7), min_size=1, max_size=3),
    replicates=st.integers(1, 3000),
    sampler=st.sampled_from(["auto", "plain", "tilted"]),
)
def test_any_valid_spec_runs_and_never_refutes_a_theorem(laws, n, t, replicates, sampler):
    n = [1 + each // 30 for each in n] if "beta(0.1, 2)" in laws else n  # its quantiles, for splitting, are dear
    grid, sampler = {"law": laws, "n": n, "t": t}, "auto" if "beta(0.1, 2)" in laws and sampler == "tilted" else sampler
    result = run({"theorem": "hoeffding", "alpha": 1e-6, "replicates": replicates, "sampler": sampler, "grid": grid})
    result.check()
    assert len(result.estimates) == 2 * len(set(laws)) * len(set(n)) * len(set(t))
    sampled = result.estimates[result.estimates.sampler != "enumerated"]  # which counts outcomes instead
    assert set(sampled.replicates) <= {replicates}
