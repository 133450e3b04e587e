"""A model's expression in words, for figures: `l2_ball(data, loss, 2)` is a ball of radius 2."""

import ast
import re
from collections.abc import Callable
from contextlib import suppress
from itertools import zip_longest

# By constructor, with its arguments by position. Any other keeps its brackets.
_WORDS = {
    "bernoulli": "Bernoulli({0})",
    "rademacher": "fair signs",
    "uniform": "uniform on [{0}, {1}]",
    "normal": "normal, mean {0}, sd {1}",
    "exponential": "exponential, mean {0}",
    "beta": "Beta({0}, {1})",
    "student_t": "Student, {0} degrees",
    "pareto": "Pareto({0})",
    "discrete": "atoms {0} with chances {1}",
    "spikes": "spikes of chance {0}",
    "finite_class": "losses {0}",
    "fair_coins": "{0} fair coins",
    "independent_errors": "{0} hypotheses of risk {1}",
    "independent_coins": "hypotheses of risks {0}",
    "opposite_coins": "two opposite coins of chance {0}",
    "threshold_grid": "{0} thresholds, label noise {1}",
    "noisy_thresholds": "thresholds, label noise {0}",
    "random_signs": "{0} × {1} random signs",
    "half_lines": "half-lines",
    "zero_one_loss": "0-1 loss",
    "heavy_ball_trap": "a function on which the heavy ball cycles",
    "half_spaces": "half-spaces in dimension {0}",
    "all_subsets": "all subsets of {0} points",
    "memoriser": "memoriser against a loss of {0}",
    "examples": "features {0}, targets {1}",
    "cosine_data": "{0} × {1} cosine data",
    "orthogonal_data": "{0} × {1} orthogonal data",
    "polynomial_data": "{0} × {1} polynomial data",
    **{f"l{order}_ball": f"l{order} ball of radius {{2}}, {{1}}, {{0}}" for order in ("1", "2", "inf")},
    "empty_bins": "{0} balls in {1} bins",
    "weighted_coins": "{0} coins, weights of power {1}",
    "common_subsequence": "common subsequence of {0} bits",
    "diagonal_matrix": "{1} diagonal entries, {0}",
    "sign_outer_product": "outer products of {0} signs",
    "sign_regression": "sign features of variances {0}",
    "one_hot_regression": "one-hot features of variances {0}",
    "log_spectrum": "quadratic with {0} log-spaced curvatures",
    "log_spectrum_sum": "finite sum with {0} log-spaced curvatures",
    "on_simplex": "costs {0} on the simplex",
    "one_cheap_corner": "one cheap corner of {0}",
    "noisy_abs": "noisy absolute value of slope {0}",
    "pure_noise": "pure noise of size {0}",
    "reflected_kink": "reflected kink of slope {0}",
    "tridiagonal": "Nesterov's chain of length {0}",
    "max_coordinate": "largest of {0} coordinates",
    "staircase": "staircase of {0} steps",
    "constant_steps": "steps of {0}",
    "power_steps": "steps from {0}, falling with power {1}",
    "least_squares": "least squares on {0}",
    "logistic_regression": "logistic regression on {0}",
    "svm": "SVM on {0}",
    "lasso": "lasso with penalty {1} on {0}",
    "quadratic": "quadratic with curvatures {0}",
    "huber": "Huber of width {0}",
    "sgd": "SGD, {0}, {1}",
    "subgradient_method": "subgradient method, {0}, {1}",
    **{name: name.upper() for name in ("saga", "svrg", "lms", "fista")},
    "nesterov": "Nesterov",
    "nesterov_strongly_convex": "Nesterov with constant momentum",
}
_STEPS = {
    "decaying_steps": "D / (B * sqrt(s))",
    "horizon_steps": "D / (B * sqrt(t))",
    "smooth_steps": "1 / (L + sigma * sqrt(t) / D)",
    "inverse_steps": "1 / (mu * s)",
    "shifted_inverse_steps": "2 / (mu * (s + 1))",
}
_AVERAGES = {
    "uniform": "uniform average",
    "step": "average weighted by step",
    "index": "average weighted by index",
    "after": "average without the start",
}
_OPTIONS = {"gamma": "step", "at_kink": "subgradient at the kink", "low": "least loss"}
# Plurals that turn out to count one thing.
_SINGULARS = {
    r"^1 fair coins": "one fair coin",
    r"^1 diagonal entries": "one diagonal entry",
    r"^atoms (\S+) with chances 1$": r"always \1",
    r"^hypotheses of risks (?=\d)": "one hypothesis of risk ",
    r"\b(curvature|variance|feature|target)s (?=[-\d])": r"\1 ",
}
# The names of arguments that follow those, where specs give them by position.
_LATER = {"threshold_grid": ("truth at",), "noisy_thresholds": ("truth at",)}
_FORMULAS = ("sqrt", "log", "exp", "min", "max", "round", "ceil", "floor", "linspace", "geomspace", "arange")


Formula = Callable[[ast.expr], str]  # writes arithmetic


def _words(node: ast.expr, formula: Formula, *, is_inner: bool = True) -> str:
    match node:
        case ast.Constant(str() as text):
            return text
        case ast.List([item]):
            return _words(item, formula)
        case ast.List(items):
            return f"({', '.join(_words(item, formula) for item in items)})"
        case ast.Call(function) if ast.unparse(function) not in _FORMULAS:
            return _model(node, formula, is_inner=is_inner)
    return (
        formula(node) if any(isinstance(each, ast.Name | ast.BinOp) for each in ast.walk(node)) else ast.unparse(node)
    )


def _model(node: ast.Call, formula: Formula, *, is_inner: bool) -> str:
    name, arguments = ast.unparse(node.func), [_words(each, formula) for each in node.args]
    options = [f"{_OPTIONS.get(each.arg or '', each.arg)} {_words(each.value, formula)}" for each in node.keywords]
    if name in _STEPS and not (arguments or options):
        return f"steps {formula(ast.parse(_STEPS[name], mode='eval').body)}"
    if name in ("sgd", "subgradient_method"):
        arguments = [_AVERAGES.get(each, each) for each in arguments]
    with suppress(KeyError, IndexError):
        words = _WORDS[name].format(*arguments)
        for plural, singular in _SINGULARS.items():
            words = re.sub(plural, singular, words)
        later = zip_longest(_LATER.get(name, ()), arguments[_WORDS[name].count("{") :], fillvalue="")
        return ", ".join([words, *(f"{key} {value}".strip() for key, value in later if value), *options])
    name = name.removeprefix("stats.")
    if arguments:
        return f"{name}({', '.join([*arguments, *options])})"
    return f"{name} ({', '.join(options)})" if options and is_inner else ", ".join([name, *options])


def is_model(label: str) -> bool:
    """As against arithmetic, or a word."""
    call = re.fullmatch(r"([\w.]+)\(.*\)", label)
    return bool(call and call[1] not in _FORMULAS)


def described(label: str, formula: Formula = ast.unparse) -> str:
    with suppress(SyntaxError, ValueError, RecursionError, MemoryError):
        tree = ast.parse(label, mode="eval").body
        return _words(tree, formula, is_inner=False) if isinstance(tree, ast.Call | ast.BinOp | ast.List) else label
    return label
