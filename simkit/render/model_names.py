"""A model's expression in words, for figures: `l2_ball(data, loss, 2)` is a ball of radius 2."""

import ast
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
    "sgd": "SGD, {0}, {1} average",
    "subgradient_method": "subgradient method, {0}, {1} average",
    **{name: name.upper() for name in ("saga", "svrg", "lms", "fista")},
    "nesterov": "Nesterov",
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
    options = [f"{each.arg} {_words(each.value, formula)}" for each in node.keywords]
    with suppress(KeyError, IndexError):
        words = _WORDS[name].format(*arguments)
        later = zip_longest(_LATER.get(name, ()), arguments[_WORDS[name].count("{") :], fillvalue="")
        return ", ".join([words, *(f"{key} {value}".strip() for key, value in later if value), *options])
    name = name.removeprefix("stats.")
    if arguments:
        return f"{name}({', '.join([*arguments, *options])})"
    return f"{name} ({', '.join(options)})" if options and is_inner else ", ".join([name, *options])


def described(label: str, formula: Formula = ast.unparse) -> str:
    with suppress(SyntaxError, ValueError, RecursionError, MemoryError):
        tree = ast.parse(label, mode="eval").body
        return _words(tree, formula, is_inner=False) if isinstance(tree, ast.Call | ast.BinOp | ast.List) else label
    return label
