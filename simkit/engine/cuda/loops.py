"""`Theorem(compile=True)` on the GPU: a thread runs each replicate.

The function is rewritten from its source, so that it returns a tuple and draws from its thread's lane.
"""

import ast
import inspect
import math
from collections.abc import Iterator, Mapping
from functools import lru_cache
from types import CodeType, FunctionType
from typing import Any

import cupy
import numpy as np
from numba import cuda

from simkit.engine.compiling.draws import BUFFERED, CompiledLaw
from simkit.engine.compiling.loops import CompiledLoop
from simkit.engine.cuda.arrays import DeviceArray, NoDevicePath
from simkit.engine.cuda.compiling import Kernel
from simkit.engine.cuda.draws import draw_for, seed
from simkit.engine.cuda.streams import DeviceStream
from simkit.kernels.compile import inline
from simkit.kernels.sampling import draws, gaussian
from simkit.kernels.twins import twin_of
from simkit.models.laws import Law
from simkit.models.streams.stream import Size, Stream
from simkit.models.streams.tapes import CONTINUOUS_KERNELS

_SOURCES = {
    "uniforms": (draws.uniforms, (0.0, 1.0)),
    "gaussians": (gaussian.gaussians, (0.0, 1.0)),
    "exponentials": (draws.exponentials, (1.0,)),
}
_MATHS = "sqrt", "exp", "expm1", "log", "log1p", "log2", "sin", "cos", "tan", "tanh", "hypot"
# numba-cuda has few of numpy's functions of numbers, and its own max and min would lose a NaN.
_STAND_INS = {
    **{f"np.{name}": getattr(math, name) for name in _MATHS},
    "np.abs": abs,
    "np.maximum": inline(lambda a, b: b if b > a or b != b else a),
    "np.minimum": inline(lambda a, b: b if b < a or b != b else a),
    "max": inline(lambda a, b: b if b > a else a),
    "min": inline(lambda a, b: b if b < a else a),
}
_THREAD = """
def run(key, share, other_key, out, {given}):
    index, lane, other = cuda.grid(1), cuda.local.array(4, np.uint64), cuda.local.array(4, np.uint64)
    if index < out.shape[1]:
        seed(lane, key, index)
        if share:
            seed(other, other_key, index)
        stream = lane, other, share
        {results} = one({names})
"""


def _drawing(kernel: Any, parameters: tuple[Any, ...]) -> Any:
    """One draw from a stream, which is its lane, another to nudge towards, and how far."""
    (draw, (p, q, r, s)), is_continuous = draw_for(kernel, parameters), kernel in CONTINUOUS_KERNELS

    def drawn(stream: Any) -> Any:
        lane, other, share = stream
        value = draw(lane, (p, q, r, s))
        return value + share * (draw(other, (p, q, r, s)) - value) if is_continuous and share else value

    return inline(drawn)


class _Listener(Stream):
    def __init__(self) -> None:
        super().__init__()
        self.fills: list[tuple[Any, Any, tuple[Any, ...]]] = []

    def fill(self, kernel: Any, size: Size | None, *parameters: Any, dtype: Any = np.float64) -> Any:
        values = super().fill(kernel, size, *parameters, dtype=dtype)
        self.fills.append((values.copy(), kernel, parameters))
        return values


def _sampling(law: Law) -> Any:
    values = law.sample(listener := _Listener(), 64)
    if not type(law).__module__.startswith("simkit.") or len(listener.fills) != 1:
        raise NoDevicePath("its law has no version for the GPU")
    ((filled, kernel, parameters),) = listener.fills
    if not np.array_equal(values, filled):
        raise NoDevicePath("its law has no version for the GPU")
    return _drawing(kernel, parameters)


def _method(name: str) -> Any:
    parameters, formula, source = BUFFERED[name]
    scope = {"drawn": _drawing(*_SOURCES[source]), "INT": np.int64, "_ends": inline(lambda low, high: (low, high))}
    return eval(f"lambda stream, {parameters}: {formula.replace('DRAW', 'drawn(stream)')}", scope)


def _codes(code: CodeType) -> Iterator[CodeType]:
    yield code
    for inner in (each for each in code.co_consts if isinstance(each, CodeType)):
        yield from _codes(inner)


def _definition(function: FunctionType) -> ast.FunctionDef:
    tree, code = ast.parse("".join(inspect.findsource(function)[0])), function.__code__
    if code in _codes(compile(tree, code.co_filename, "exec", dont_inherit=True)):  # or the file has been edited since
        for node in ast.walk(tree):
            if isinstance(node, ast.FunctionDef) and node.lineno == code.co_firstlineno:
                return node
    raise NoDevicePath(f"the source of {function.__name__} is not at hand")


class _Rewriter(ast.NodeTransformer):
    def __init__(self, function: FunctionType, laws: Mapping[str, Law]) -> None:
        self._function, self._laws = function, laws
        self.keys: list[str] = []
        known = inspect.getclosurevars(function)
        self._scope = {name: self._helper(value) for name, value in {**known.globals, **known.nonlocals}.items()}
        for name, law in laws.items():
            self._scope[name] = CompiledLaw(0, *(float(getattr(law, field)) for field in CompiledLaw._fields[1:]))

    def _helper(self, value: Any) -> Any:
        if value is self._function:
            raise NoDevicePath("it calls itself")
        is_own = isinstance(value, FunctionType) and value.__module__ == self._function.__module__
        return _Rewriter(value, {}).compiled() if is_own else value

    def compiled(self) -> Any:
        node = _definition(self._function)
        node.args.args = [ast.arg(each.arg) for each in (*node.args.args, *node.args.kwonlyargs)]
        node.args.args = [each for each in node.args.args if each.arg not in self._laws]
        node.args.kwonlyargs, node.args.kw_defaults, node.args.defaults, node.returns = [], [], [], None
        module = ast.fix_missing_locations(ast.Module([self.visit(node)], []))
        scope: dict[str, Any] = self._scope | {"__name__": __name__}
        exec(compile(module, self._function.__code__.co_filename, "exec"), scope)
        return inline(scope[node.name])

    def visit_Subscript(self, node: ast.Subscript) -> ast.AST:
        raise NoDevicePath("it indexes an array, and the GPU checks no bounds")

    def visit_Dict(self, node: ast.Dict) -> ast.AST:
        """The CPU's compiler has seen to it that each `return` writes out the same names."""
        pairs = {ast.literal_eval(key or ""): value for key, value in zip(node.keys, node.values, strict=True)}
        self.keys = sorted(pairs)
        return ast.Tuple([self._call("_as_float", np.float64, self.visit(pairs[key])) for key in self.keys], ast.Load())

    def _call(self, name: str, function: Any, *arguments: ast.expr) -> ast.Call:
        self._scope.setdefault(name, function)
        return ast.Call(ast.Name(name, ast.Load()), list(arguments), [])

    def visit_Call(self, node: ast.Call) -> ast.AST:
        self.generic_visit(node)
        called = ast.unparse(node.func)
        if called in _STAND_INS and self._scope.get(called.partition(".")[0], np) is np and not node.keywords:
            return self._call(f"_{called.replace('.', '_')}", _STAND_INS[called], *node.args)
        match node.func:
            case ast.Attribute(ast.Name(law), "sample") if law in self._laws and len(node.args + node.keywords) == 1:
                return self._call(f"_sample_{law}", _sampling(self._laws[law]), ast.Name("stream", ast.Load()))
            case ast.Attribute(ast.Name("stream") as stream, name):
                try:
                    method = _method(name)
                    given = inspect.signature(method).bind(
                        stream, *node.args, **{str(k.arg): k.value for k in node.keywords}
                    )
                except (KeyError, TypeError):
                    raise NoDevicePath(f"{ast.unparse(node)} has no version for the GPU") from None
                if name == "integers" and "high" not in given.arguments:
                    given.arguments |= {"low": 0, "high": given.arguments["low"]}
                given.apply_defaults()
                arguments = (each if isinstance(each, ast.expr) else ast.Constant(each) for each in given.args)
                return self._call(f"_draw_{name}", inline(method), *arguments)
        return node


@lru_cache(maxsize=32)
def _kernel(loop: CompiledLoop, laws: tuple[tuple[str, Law], ...]) -> tuple[Kernel, list[str]]:
    rewriter = _Rewriter(loop.function, dict(laws))
    scope = {"cuda": cuda, "np": np, "seed": seed, "one": rewriter.compiled(), "__name__": __name__}
    names = [name if name == "stream" else f"given_{name}" for name in loop.names if name not in dict(laws)]
    results = "".join(f"out[{n}, index], " for n in range(len(rewriter.keys)))
    given = ", ".join(name for name in names if name != "stream")
    exec(_THREAD.format(given=given, results=results, names=", ".join(names)), scope)
    return Kernel(scope["run"]), rewriter.keys


@twin_of(CompiledLoop.__call__)
def _run(loop: CompiledLoop, stream: DeviceStream, replicates: int, values: Mapping[str, Any]) -> dict[str, Any]:
    given = {name: values[name] for name in loop.names if name != "stream"}
    if not all(isinstance(value, Law | int | float) for value in given.values()):
        raise NoDevicePath("one of its parameters is neither a number nor a law")
    kernel, keys = _kernel(loop, tuple(pair for pair in given.items() if isinstance(pair[1], Law)))
    out, numbers = cupy.empty((len(keys), replicates)), (each for each in given.values() if not isinstance(each, Law))
    kernel(replicates, stream.key(replicates), *stream.nudge(replicates), out, *numbers)
    return {key: DeviceArray(row) for key, row in zip(keys, out, strict=True)}
