"""A formula's tree as TeX, so that what a figure states is what was checked."""

import ast
import re
from collections.abc import Mapping

_GREEK = "alpha beta gamma delta epsilon eta theta kappa lambda mu nu pi rho sigma tau phi omega Delta Sigma"
_LETTERS = {**{name: f"\\{name}" for name in _GREEK.split()}, "eps": r"\epsilon", "lam": r"\lambda", "inf": r"\infty"}
_RELATIONS = {ast.LtE: r"\leq", ast.GtE: r"\geq", ast.Lt: "<", ast.Gt: ">", ast.Eq: "=", ast.NotEq: r"\neq"}
_ENCLOSING = {
    "abs": "|{}|",
    "sqrt": r"\sqrt{{{}}}",
    "floor": r"\lfloor {} \rfloor",
    "ceil": r"\lceil {} \rceil",
    "E": r"\mathbb{{E}}[{}]",
    "indicator": r"\mathbf{{1}}[{}]",
}
_OPERATORS = {"P": "P", "normal_cdf": r"\Phi", "gamma": r"\Gamma"}
_OPERATORS |= {name: f"\\{name}" for name in ("exp", "log", "ln", "sin", "cos", "tan", "tanh", "min", "max")}
_LOGIC, _RELATION, _SUM, _QUOTIENT, _PRODUCT, _POWER, _ATOM = range(7)


def usual_symbol(name: str) -> str | None:
    """For a Greek or Latin letter, with any number after it."""
    base, index = re.fullmatch(r"(?s)(.*?)_?(\d*)", name).groups()  # type: ignore[union-attr]
    letter = _LETTERS.get(base) or (base if re.fullmatch("[A-Za-z]", base) else None)
    return f"{letter}_{{{index}}}" if letter and index else letter


def _upright(name: str) -> str:
    return r"\mathrm{" + re.sub(r"[\W_]+", r"\\ ", name) + "}"


def _number(value: float) -> str:
    digits, _, power = repr(value).partition("e")
    return rf"{digits} \cdot 10^{{{int(power)}}}".removeprefix(r"1 \cdot ") if power else digits


def _parenthesised(tex: str) -> str:
    return rf"\left({tex}\right)" if re.search(r"\\(frac|left)", tex) else f"({tex})"


class _Writer:
    def __init__(self, symbols: Mapping[str, str], *, is_small: bool = False) -> None:
        self._symbols, self._is_small = symbols, is_small

    def tex(self, node: ast.expr, at_least: int = _LOGIC) -> str:
        text, binding = self._written(node)
        return text if binding >= at_least else _parenthesised(text)

    def _written(self, node: ast.expr) -> tuple[str, int]:
        """With how tightly it holds together."""
        match node:
            case ast.Name() | ast.Attribute() if symbol := self._symbols.get(ast.unparse(node)):
                bare = re.sub(r"\{[^{}]*\}|\([^()]*\)|\|[^|]*\|", "", symbol)
                return symbol, _SUM if re.search("[-+/]", bare) else _PRODUCT if re.search("[ ^]", bare) else _ATOM
            case ast.Name(name):
                return usual_symbol(name) or _upright(name), _ATOM
            case ast.Constant(int() | float() as value) if not isinstance(value, bool):
                return _number(value), _PRODUCT if "e" in repr(value) else _ATOM
            case ast.Attribute(owner, name):
                return usual_symbol(name) or f"{_upright(name)}({self.tex(owner)})", _ATOM
            case ast.UnaryOp(ast.Not(), operand):
                return rf"\mathrm{{not}}\ {self.tex(operand, _SUM)}", _RELATION
            case ast.UnaryOp(op, operand):
                return "-+"[isinstance(op, ast.UAdd)] + self.tex(operand, _PRODUCT), _SUM
            case ast.BinOp(left, op, right):
                return self._arithmetic(left, op, right)
            case ast.Compare(left, ops, others):
                steps = (
                    f" {_RELATIONS[type(op)]} {self.tex(other, _SUM)}" for op, other in zip(ops, others, strict=True)
                )
                return self.tex(left, _SUM) + "".join(steps), _RELATION
            case ast.BoolOp(op, values):
                word = rf"\ \mathrm{{{type(op).__name__.lower()}}}\ "
                return word.join(self.tex(value, _RELATION) for value in values), _LOGIC
            case ast.IfExp(test, yes, no):
                return rf"{self.tex(yes)}\ \mathrm{{if}}\ {self.tex(test)},\ \mathrm{{else}}\ {self.tex(no)}", _LOGIC
            case ast.Call(ast.Name(name), arguments, keywords):
                inside = ", ".join(map(self.tex, arguments))
                inside += "".join((r" \mid " if k.arg == "given" else ", ") + self.tex(k.value) for k in keywords)
                if name in _ENCLOSING:
                    return _ENCLOSING[name].format(inside), _ATOM
                return (_OPERATORS.get(name) or _upright(name)) + _parenthesised(inside), _ATOM
            case ast.List(items):
                return _parenthesised(", ".join(map(self.tex, items))), _ATOM
        return _upright(ast.unparse(node)), _ATOM

    def _arithmetic(self, left: ast.expr, op: ast.operator, right: ast.expr) -> tuple[str, int]:
        match op:
            case ast.Add() | ast.Sub():
                return f"{self.tex(left, _SUM)} {'+-'[isinstance(op, ast.Sub)]} {self.tex(right, _QUOTIENT)}", _SUM
            case ast.Pow():
                return f"{{{self.tex(left, _ATOM)}}}^{{{_Writer(self._symbols, is_small=True).tex(right)}}}", _POWER
            case ast.Div() if self._is_small:
                return (
                    f"{self.tex(left, _SUM if _is_negated(left) else _PRODUCT)} / {self.tex(right, _POWER)}",
                    _SUM if _is_negated(left) else _QUOTIENT,
                )
            case ast.Div():
                return rf"\frac{{{self.tex(left)}}}{{{self.tex(right)}}}", _PRODUCT
            case ast.FloorDiv():
                return rf"\lfloor {self.tex(left, _PRODUCT)} / {self.tex(right, _POWER)} \rfloor", _ATOM
            case ast.Mod():
                return rf"{self.tex(left, _POWER)}\ \mathrm{{mod}}\ {self.tex(right, _POWER)}", _SUM
        first, second = self.tex(left, _SUM if _is_negated(left) else _PRODUCT), self.tex(right, _PRODUCT)
        gap = r" \cdot " if re.match(r"\{*\d|\\frac", second) else r" \, "
        return first + gap + second, _SUM if _is_negated(left) else _PRODUCT


def _is_negated(node: ast.expr) -> bool:
    """A product that starts with a minus sign."""
    if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Mult):
        return _is_negated(node.left)
    return isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.USub)


def tex_of(tree: ast.expr, symbols: Mapping[str, str]) -> str:
    return _Writer(symbols).tex(tree)


def inline_tex(tree: ast.expr, symbols: Mapping[str, str]) -> str:
    """With no stacked fractions, for a line of small text."""
    return _Writer(symbols, is_small=True).tex(tree)
