"""The decorators that every kernel is built with, and a disk cache that cannot go stale."""

import hashlib
import os
import re
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, cast

import numpy as np
from filelock import FileLock
from numba import njit
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys
from numba.extending import register_jitable
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]
Words = NDArray[np.uint64]
Scalar = Any  # numba's arithmetic on machine numbers does not follow numpy's type stubs

_ROOT = Path(__file__).parents[2]
_OPTIONS = {"error_model": "numpy", "nogil": True, "no_cfunc_wrapper": True}


class _Cache(FunctionCache):  # type: ignore[misc]
    def load_overload(self, sig: Any, target_context: Any) -> Any:
        """numba would first import its whole compiler, which takes a third of a second. Machine code needs none."""
        rtsys.initialize(target_context)
        with self._guard_against_spurious_io_errors():
            return self._load_overload(sig, target_context)

    def save_overload(self, sig: Any, data: Any) -> None:
        """numba's index has no lock, so two processes could file different machine code under one entry."""
        with suppress(OSError), FileLock(Path(self.cache_path) / "kernels.lock"):
            super().save_overload(sig, data)


@cache
def digest_of(path: Path) -> str:
    """Of a file and of every kernel file that it imports, however indirectly."""
    text = path.read_text("utf-8")
    parts = [text, os.environ.get("NUMBA_BOUNDSCHECK", "")]
    for module, names in re.findall(r"(?m)^from (simkit\.kernels[\w.]*) import (\([^)]*\)|.*)", text):
        base = _ROOT.joinpath(*module.split("."))
        files = [base.with_suffix(".py"), *(base / f"{name}.py" for name in re.findall(r"\w+", names))]
        parts += [digest_of(file) for file in files if file.is_file()]
    return hashlib.sha256(repr(parts).encode()).hexdigest()


def _compiled[Function: Callable[..., Any]](function: Function, fastmath: set[str]) -> Function:
    # numba notices edits to a kernel's own file, but not to what it calls. So each kernel's name carries those too.
    function.__qualname__ = f"{function.__name__}_{digest_of(Path(function.__code__.co_filename))[:12]}"
    dispatcher = njit(fastmath=fastmath, **_OPTIONS)(function)
    with suppress(RuntimeError):  # nowhere to write: compile in each process
        dispatcher._cache = _Cache(function)
    return cast(Function, dispatcher)


def kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile an entry point that releases the GIL. NaN and infinity keep their meaning."""
    return _compiled(function, {"contract"})


def summing_kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """A `kernel` whose sums LLVM may reorder, which it needs in order to vectorise them."""
    return _compiled(function, {"contract", "reassoc", "nsz"})


def borrowing_kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """A `kernel` that counts no references, which numba would otherwise do in inner loops. It cannot make arrays."""
    compiled = kernel(function)
    cast(Any, compiled).targetoptions["_nrt"] = False
    return compiled


def inline[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile a piece of a kernel. It cannot be called from Python."""
    return cast(Function, njit(forceinline=True, no_cpython_wrapper=True, fastmath={"contract"}, **_OPTIONS)(function))


def template[Function: Callable[..., Any]](function: Function) -> Function:
    """Like `inline`, for a piece that takes other pieces as arguments: pasted in, so that its caller can be cached."""
    return cast(Function, njit(inline="always")(function))


def aligned(size: int, dtype: Any = np.float64) -> NDArray[Any]:
    """An uninitialised array that starts on a cache line, so that no vector load straddles two. Kernels may call it."""
    raw = np.empty(size + 64, dtype)
    start = -np.int64(raw.ctypes.data) % 64 // raw.itemsize
    return raw[start : start + size]


register_jitable(aligned)
