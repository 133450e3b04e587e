"""What a claim's line may say, with the place of anything that it may not."""

import ast
from collections import ChainMap
from collections.abc import Collection, Mapping
from typing import Any, NoReturn

from simkit.errors import InputError, suggest
from simkit.formulas.expressions import CONSTANTS, MATHS, SyntaxFault, function_named, offset_of, parse, variables_in
from simkit.models.model import Model

_USAGE = {"E": "E(x)", "P": "P(x > t)", "Var": "Var(x)", "Cov": "Cov(x, y)", "Quantile": "Quantile(x, 0.9)"}
_DIRECTIONS: dict[type, int] = {ast.LtE: 1, ast.GtE: -1, ast.Eq: 0}
_OF_LISTS = ("sum", "mean", "linspace", "geomspace", "arange")
MOST_STATISTICS = 32
Sides = tuple[ast.expr, int, ast.expr]  # with the direction between them


class MissingName(SyntaxFault):
    """Another grid might supply it."""


def is_statistic(node: ast.AST, *names: str) -> bool:
    return isinstance(node, ast.Call) and isinstance(node.func, ast.Name) and node.func.id in (names or _USAGE)


def statistics_in(node: ast.AST) -> list[ast.Call]:
    return [each for each in ast.walk(node) if isinstance(each, ast.Call) and is_statistic(each)]


class Line:
    def __init__(
        self, text: str, parameters: Collection[str], declared: Collection[str], vocabulary: Mapping[str, Any]
    ) -> None:
        try:
            self.text, self._tree = parse(text)
        except SyntaxFault as fault:
            is_assignment = text.strip()[fault.offset : fault.offset + 2].rstrip() == "="
            reason = "write == for an identity" if is_assignment else str(fault).rpartition("': ")[2]
            raise SyntaxFault(reason, fault.offset) from None
        self._parameters, self._vocabulary = parameters, vocabulary
        constants = {
            *CONSTANTS,
            *(node.id for node in variables_in(self._tree) if isinstance(vocabulary.get(node.id), Model)),
        }
        self._constants = constants - {*declared, *parameters}
        self.has_constants = any(node.id in self._constants for node in variables_in(self._tree))
        self._check_calls()

    def quantities_in(self, node: ast.AST) -> tuple[str, ...]:
        names = dict.fromkeys(each.id for each in variables_in(node))
        return tuple(name for name in names if name not in self._parameters and name not in self._constants)

    def _refuse(self, node: ast.AST, message: str, kind: type[SyntaxFault] = SyntaxFault) -> NoReturn:
        raise kind(message, offset_of(node, self.text))

    def comparisons(self) -> dict[str, Sides]:
        """By what each adds to the claim's name. The side that is estimated comes first."""
        tree = self._tree
        if not isinstance(tree, ast.Compare):
            self._refuse(tree, "a claim compares two sides, as in E(x) <= 1")
        for op, side in zip(tree.ops, tree.comparators, strict=True):
            if type(op) not in _DIRECTIONS:
                self._refuse(side, "compare the sides by <=, >= or ==: no simulation can tell < from <=")
        sides, directions = [tree.left, *tree.comparators], [_DIRECTIONS[type(op)] for op in tree.ops]
        if len(sides) == 2:
            found = {"": (sides[0], directions[0], sides[1])}
        elif directions in ([1, 1], [-1, -1]):
            low, middle, high = sides[:: directions[0]]
            found = {".lower": (middle, -1, low), ".upper": (middle, 1, high)}
        else:
            self._refuse(sides[-1], "a chain has three sides and runs one way, as in a <= P(x > 0) <= b")
        return {suffix: self._oriented(*each) for suffix, each in found.items()}

    def _oriented(self, left: ast.expr, direction: int, right: ast.expr) -> Sides:
        statistics = statistics_in(left) + statistics_in(right)
        inside = {node for call in statistics for node in variables_in(call)}
        for node in [*variables_in(left), *variables_in(right)] if statistics else ():
            if node not in inside and self.quantities_in(node):
                fix = f"add it to the grid, or write E({node.id}) for a quantity; {suggest(node.id, self._parameters)}"
                self._refuse(node, f"'{node.id}' is not a parameter: {fix}", MissingName)
        is_random = statistics_in if statistics else self.quantities_in
        if not (is_random(left) or is_random(right)):
            hint = "; e and pi are constants, so give a quantity another name" * self.has_constants
            self._refuse(left, f"neither side names a simulated quantity{hint}")
        return (left, direction, right) if is_random(left) else (right, -direction, left)

    def _check_calls(self) -> None:
        if len(statistics_in(self._tree)) > MOST_STATISTICS:
            self._refuse(self._tree, f"a line cannot have more than {MOST_STATISTICS} statistics")
        for node in ast.walk(self._tree):
            if isinstance(node, ast.Name) and node.id.startswith("_statistic_"):
                self._refuse(node, "this name is reserved")
            if isinstance(node, ast.List | ast.Attribute) and (names := self.quantities_in(node)):
                self._refuse(
                    node, f"'{names[0]}' is not a parameter; {suggest(names[0], self._parameters)}", MissingName
                )
            if isinstance(node, ast.Call):
                self._check_statistic(node) if is_statistic(node) else self._check_function(node)

    def _check_function(self, call: ast.Call) -> None:
        name, is_random = ast.unparse(call.func), self.quantities_in(call)
        try:
            function_named(name, ChainMap(dict.fromkeys(_USAGE), self._vocabulary))  # type: ignore[arg-type]
        except InputError as error:
            self._refuse(call, str(error))
        if is_random and (name in _OF_LISTS or (name in ("min", "max") and len(call.args) < 2)):
            self._refuse(call, f"{name}(...) would run over the replicates; write E(...), or work it out in simulate")
        if is_random and name not in MATHS:
            self._refuse(call, f"{name} cannot take a quantity; work it out in simulate")

    def _check_statistic(self, call: ast.Call) -> None:
        name = ast.unparse(call.func)
        if len(call.args) != _USAGE[name].count(",") + 1 or [each.arg for each in call.keywords] not in ([], ["given"]):
            self._refuse(call, f"write {_USAGE[name]}, with given=... after it for a condition")
        for inner in statistics_in(call)[1:]:
            self._refuse(inner, "one statistic cannot hold another; Var and Cov are centred, as is Tail(centred=True)")
        for operand in (*call.args[: 1 if name == "Quantile" else 2], *(each.value for each in call.keywords)):
            if not self.quantities_in(operand):
                fix = "a quantity that shares its name with a constant must be declared in `quantities`"
                self._refuse(operand, f"this names no simulated quantity; {fix}")
        if name == "Quantile" and self.quantities_in(call.args[1]):
            self._refuse(call.args[1], "a quantile's level must follow from the parameters", MissingName)

    def check_against(self, returned: Collection[str]) -> None:
        """Once it is known what `simulate` returns."""
        for node in variables_in(self._tree):
            if self.quantities_in(node) and node.id not in returned:
                fix = suggest(node.id, {*returned, *self._parameters})
                self._refuse(
                    node, f"'{node.id}' is not in the grid, and simulate does not return it; {fix}", MissingName
                )
            if node.id in returned and not self.quantities_in(node):
                other = "a parameter" if node.id in self._parameters else "a constant"
                self._refuse(node, f"'{node.id}' is both {other} and a simulated quantity; rename the quantity")
