"""Compile for the GPU the very functions that the CPU's kernels are made of, and launch them."""

import importlib
from functools import cache
from types import CellType, FunctionType
from typing import Any
from unittest import mock

import cupy
import numpy as np
from numba import cuda
from numba.core.dispatcher import Dispatcher

from simkit.engine.cuda.arrays import raw
from simkit.kernels.compile import Scalar, inline
from simkit.kernels.simd.vector_sums import multiply_add
from simkit.kernels.simd.vectors import times

BLOCK = 128  # threads


@inline
def _multiply_add(left: Scalar, right: Scalar, addend: Scalar) -> Scalar:
    return left * right + addend


@inline
def _times(left: Scalar, right: Scalar) -> Scalar:
    return left * right


_FOR_VECTORS = {id(multiply_add): _multiply_add, id(times): _times}  # a thread has one number where the CPU has eight


def _translated(value: Any) -> Any:
    value = _FOR_VECTORS.get(id(value), value)
    if isinstance(value, Dispatcher):
        return _piece(value)
    return cupy.asarray(value) if type(value) is np.ndarray else value  # as a constant, it would be read in turns


def _copy_of(function: Any) -> FunctionType:
    """In which each compiled function and each table that it names is the GPU's."""
    known = function.__globals__
    names = known | {name: _translated(known[name]) for name in function.__code__.co_names if name in known}
    cells = tuple(CellType(_translated(cell.cell_contents)) for cell in function.__closure__ or ())
    return FunctionType(function.__code__, names, function.__name__, function.__defaults__, cells)


@cache
def _piece(compiled: Any) -> Any:
    return cuda.jit(device=True, forceinline=True)(_copy_of(compiled.py_func))


class Kernel:
    """Call it with a number of threads and its arguments. Up to a block of spare threads run too."""

    def __init__(self, function: Any) -> None:
        self._compiled = cuda.jit(_copy_of(function))

    def __call__(self, threads: int, *arguments: Any) -> None:
        if threads:
            self._compiled[-(-threads // BLOCK), BLOCK](*raw(arguments))


with mock.patch.object(np, "row_stack", np.vstack, create=True):  # numba-cuda 0.30 names it, and numpy 2.5 has none
    importlib.import_module("numba.cuda.np.arrayobj")
# numba-cuda warns of a small launch, but a job's first batches are small on purpose.
cuda.config.CUDA_LOW_OCCUPANCY_WARNINGS = 0
