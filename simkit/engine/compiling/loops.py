"""Compile a simulation of one replicate, with the loop over replicates around it.

Nothing goes to disk, and what is kept in memory is keyed by all that the function can reach, so it is never stale.
"""

import hashlib
import re
import threading
from collections.abc import Callable, Mapping
from pathlib import Path
from types import CellType, FunctionType
from typing import Any

import numpy as np
from numba import njit
from numba.core import compiler, errors, ir, ir_utils
from numba.core.compiler_machinery import FunctionPass, register_pass
from numba.core.untyped_passes import IRProcessing

from simkit.engine.compiling.draws import Buffer, CompiledLaw, CompiledStream
from simkit.engine.specs.pickling import with_own_code
from simkit.errors import InputError
from simkit.models.laws import Law
from simkit.models.streams.stream import Stream

# An index out of bounds would read garbage, and pass it off as a result.
_OPTIONS = {"nogil": True, "boundscheck": True, "error_model": "numpy"}
_COMPILING, _MOST_KEPT = threading.RLock(), 32
_KEPT: dict[bytes, "CompiledLoop"] = {}
_returned: list[tuple[str, ...]] = []  # the keys of each dict that the function being compiled returns


@register_pass(mutates_CFG=False, analysis_only=False)
class _ReturnTuples(FunctionPass):  # type: ignore[misc]
    """numba would build a hash table for each replicate."""

    _name = "simkit_return_tuples"

    def __init__(self) -> None:
        super().__init__()

    def run_pass(self, state: Any) -> bool:
        function = state.func_ir
        for end in (block.terminator for block in function.blocks.values() if isinstance(block.terminator, ir.Return)):
            cast = ir_utils.guard(ir_utils.get_definition, function, end.value)
            built = ir_utils.guard(ir_utils.get_definition, function, cast.value)
            keys = (
                [ir_utils.guard(ir_utils.find_const, function, key) for key, _ in built.items]
                if getattr(built, "op", "") == "build_map"
                else []
            )
            if not keys or not all(isinstance(key, str) for key in keys):
                raise errors.UnsupportedError('end with a dict that is written out, as in return {"x": x}', end.loc)
            order = sorted(range(len(keys)), key=keys.__getitem__)
            _returned.append(tuple(keys[index] for index in order))
            built.op, built._kws = "build_tuple", {"items": [built.items[index][1] for index in order]}
        return True


class _Pipeline(compiler.CompilerBase):  # type: ignore[misc]
    def define_pipelines(self) -> list[Any]:
        passes = compiler.DefaultPassBuilder.define_nopython_pipeline(self.state)
        passes.add_pass_after(_ReturnTuples, IRProcessing)
        passes.finalize()
        return [passes]


def _with_helpers(function: FunctionType, seen: dict[Any, Any]) -> FunctionType:
    """A copy, in which the plain functions of its own module that it calls are compiled too."""

    def compiled(value: Any) -> Any:
        if isinstance(value, FunctionType) and value.__module__ == function.__module__ and value not in seen:
            seen[value] = value
            seen[value] = njit(**_OPTIONS)(_with_helpers(value, seen))
        return seen.get(value, value) if isinstance(value, FunctionType) else value

    names = function.__globals__ | {
        n: compiled(function.__globals__[n]) for n in function.__code__.co_names if n in function.__globals__
    }
    cells = tuple(CellType(compiled(cell.cell_contents)) for cell in function.__closure__ or ())
    return FunctionType(function.__code__, names, function.__name__, function.__defaults__, cells)


def _refusal(error: Exception, function: FunctionType) -> InputError:
    text = re.sub(r"\x1b\[\d+m", "", str(error))
    name = Path(function.__code__.co_filename).name
    line = next(iter(re.findall(rf'{re.escape(name)}"?(?:, line | \()(\d+)', text)), function.__code__.co_firstlineno)
    reason = next(
        (
            each
            for each in map(str.strip, text.splitlines())
            if each and not each.startswith(("Failed in", "- Resolution"))
        ),
        "",
    )
    return InputError(
        f"numba cannot compile simulate ({name}, line {line}): {reason[:200]}. It runs as it is without compile=True"
    )


class CompiledLoop:
    def __init__(self, function: FunctionType, names: tuple[str, ...]) -> None:
        self._function, self._names = function, names
        self._one = njit(pipeline_class=_Pipeline, **_OPTIONS)(_with_helpers(function, {}))
        self._loops: dict[tuple[Any, ...], tuple[Any, tuple[str, ...]]] = {}

    def _loop(self, arguments: list[Any]) -> tuple[Any, tuple[str, ...]]:
        kinds = tuple(map(self._one.typeof_pyval, arguments))
        with _COMPILING:
            if kinds not in self._loops:
                _returned.clear()
                self._one.compile(kinds)
                if len(set(_returned)) > 1:
                    raise errors.UnsupportedError("every `return` must give the same names")
                self._loops[kinds] = self._around(arguments, len(_returned[0])), _returned[0]
        return self._loops[kinds]

    def _around(self, arguments: list[Any], results: int) -> Any:
        given = [f"a{index}" for index in range(len(arguments))]
        own = (
            f"{name}.copy()" if isinstance(a, np.ndarray) and a.flags.writeable else name
            for name, a in zip(given, arguments, strict=True)
        )
        call, each = f"one({', '.join(own)})", range(results)
        lines = [f"def loop(count, {', '.join(given)}):", f"    found = {call}"]
        lines += [f"    out{i} = np.empty((count,) + np.shape(found[{i}]))" for i in each]
        lines += ["    for row in range(count):", f"        if row: found = {call}"]
        lines += [f"        out{i}[row] = found[{i}]" for i in each]
        scope = {"np": np, "one": self._one}
        exec("\n".join([*lines, f"    return {''.join(f'out{i}, ' for i in each)}"]), scope)
        return njit(nogil=True)(scope["loop"])

    def __call__(self, stream: Stream, replicates: int, values: Mapping[str, Any]) -> dict[str, Any]:
        buffers = [Buffer(draw) for draw in (stream.random, stream.standard_normal, stream.standard_exponential)]

        def compiled(value: Any) -> Any:
            if not isinstance(value, Law):
                return value
            buffers.append(Buffer(_sampling(value, stream)))
            return CompiledLaw(buffers[-1].address, *(float(getattr(value, name)) for name in CompiledLaw._fields[1:]))

        own = CompiledStream(*(each.address for each in buffers), np.random.Generator(np.random.SFC64(stream.words(4))))  # type: ignore[call-arg, arg-type]
        arguments = [own if name == "stream" else compiled(values[name]) for name in self._names]
        try:
            loop, keys = self._loop(arguments)
            found = loop(replicates, *arguments)
        except errors.NumbaError as error:
            raise _refusal(error, self._function) from None
        finally:
            for buffer in buffers:
                buffer.close()
        for failure in filter(None, (buffer.error for buffer in buffers)):
            raise failure
        return dict(zip(keys, found, strict=True))


def _sampling(law: Law, stream: Stream) -> Callable[[int], Any]:
    return lambda size: law.sample(stream, size)


def compiled_loop(function: Any, names: tuple[str, ...]) -> CompiledLoop:
    key = hashlib.sha256(with_own_code(function)[0]).digest()
    with _COMPILING:
        if len(_KEPT) >= _MOST_KEPT:
            del _KEPT[next(iter(_KEPT))]
        return _KEPT.setdefault(key, CompiledLoop(function, names))
