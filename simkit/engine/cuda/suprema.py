"""Rademacher suprema. Over a class with two values they are products of bit matrices, which tensor cores take.

A warp works out a tile of 64 draws by 32 masks, as 4 by 4 products of 16 draws by 8 masks over four words. In each, a
thread gives the word `member` of the draws `group` and `group` + 8 and of the mask `group`. It gets the counts for
those two draws, with the masks 2 `member` and 2 `member` + 1.
"""

from functools import cache
from typing import Any

import cupy
import numpy as np
from llvmlite import ir
from numba import cuda
from numba.cuda import types
from numba.cuda.extending import intrinsic

from simkit.engine.cuda.arrays import DeviceArray, NoDevicePath, raw
from simkit.engine.cuda.compiling import Kernel
from simkit.kernels.classes import signed_sums
from simkit.kernels.compile import Floats, Scalar
from simkit.kernels.twins import twin_of
from simkit.models.classes.matrices import Masks, Matrix, largest_mask_sums

_WARP, _DRAWS, _MASKS, _WORDS = 32, 64, 32, 4
_PRODUCT = (
    "mma.sync.aligned.m16n8k256.row.col.s32.b1.b1.s32.and.popc "
    "{$0, $1, $2, $3}, {$4, $5, $6, $7}, {$8, $9}, {$10, $11, $12, $13};"
)


def _shared_bits(_: Any, upper: Any, lower: Any, mask: Any, a: Any, b: Any, c: Any, d: Any) -> Any:
    """Add to four counts."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        half = ir.IntType(32)
        low = [builder.trunc(each, half) for each in arguments[:3]]
        high = [builder.trunc(builder.lshr(each, each.type(32)), half) for each in arguments[:3]]
        kind = ir.FunctionType(ir.LiteralStructType([half] * 4), [half] * 10)
        operands = [*low[:2], *high[:2], low[2], high[2], *arguments[3:]]
        found = builder.asm(kind, _PRODUCT, ",".join(["=r"] * 4 + ["r"] * 10), operands, side_effect=True)
        return context.make_tuple(builder, signature.return_type, [builder.extract_value(found, n) for n in range(4)])

    return types.UniTuple(types.int32, 4)(*[types.uint64] * 3, *[types.int32] * 4), build


shared_bits: Any = intrinsic(_shared_bits)


def _largest(masks: Scalar, sizes: Scalar, signs: Scalar, out: Scalar) -> None:
    thread = np.uint64(cuda.grid(1))
    first, group, member = np.int64(thread >> 5) * _DRAWS, np.int64(thread >> 2 & 7), np.int64(thread & 3)
    words, draws = signs.shape
    counts, best = cuda.local.array((4, 4, 4), np.int32), cuda.local.array(8, np.int32)
    for row in range(8):
        best[row] = -(2**31)
    for column in range(0, masks.shape[1], _MASKS):
        for i in range(4):
            for j in range(4):
                counts[i, j, 0] = counts[i, j, 1] = counts[i, j, 2] = counts[i, j, 3] = 0
        for chunk in range(masks.shape[0] // _WORDS):
            word = np.uint64(_WORDS * chunk + member)
            own = np.uint64(min(np.int64(word), words - 1))  # the masks are 0 beyond the last word
            for i in range(4):
                upper = signs[own, np.uint64(min(first + 16 * i + group, draws - 1))]
                lower = signs[own, np.uint64(min(first + 16 * i + group + 8, draws - 1))]
                for j in range(4):
                    mask = masks[word, np.uint64(column + group) + np.uint64(8 * j)]
                    counts[i, j, 0], counts[i, j, 1], counts[i, j, 2], counts[i, j, 3] = shared_bits(
                        upper, lower, mask, counts[i, j, 0], counts[i, j, 1], counts[i, j, 2], counts[i, j, 3]
                    )
        for j in range(4):
            for side in range(2):
                size = sizes[np.uint64(column + 2 * member) + np.uint64(8 * j + side)]
                for row in range(8):
                    best[row] = max(best[row], np.int32(2 * counts[row // 2, j, row % 2 * 2 + side] - size))
    for row in range(8):
        found = max(best[row], cuda.shfl_xor_sync(-1, best[row], 1))
        found = max(found, cuda.shfl_xor_sync(-1, found, 2))
        if member == 0 and first + 8 * row + group < draws:
            out[first + 8 * row + group] = found


@cache
def _kernel() -> Kernel:
    if cuda.get_current_device().compute_capability < (8, 0):
        raise NoDevicePath("this card cannot multiply matrices of bits")
    return Kernel(_largest)


@twin_of(largest_mask_sums)
def _largest_mask_sums(masks: Masks, signs: DeviceArray) -> DeviceArray:
    (bits, sizes), out = masks, cupy.empty(signs.shape[1])
    if bits.shape[1] >= 2**24:
        raise NoDevicePath("its sums are too long for the GPU's counts")
    whole = np.arange(len(bits) + -len(bits) % _MASKS).clip(max=len(bits) - 1)  # the last mask again changes no maximum
    padded = np.zeros((bits.shape[1] + -bits.shape[1] % _WORDS, whole.size), np.uint64)
    padded[: bits.shape[1]] = bits[whole].T
    _kernel()(-(-out.size // _DRAWS) * _WARP, padded, sizes[whole].astype(np.int32), signs, out)
    return DeviceArray(out)


@twin_of(Matrix.reduced_sums)
def _reduced_sums(matrix: Matrix, values: Any, centres: Floats, size: float, signs: Any, reduction: int) -> DeviceArray:
    places, unit = cupy.arange(matrix.n, dtype=np.uint64), size or 1.0
    bits = signs.data[places // 64] >> (places % 64)[:, None] & np.uint64(1)
    sums = (2.0 * bits - 1).T @ ((raw(values) - raw(centres)[:, None]) / unit)
    if reduction == signed_sums.LARGEST:
        return DeviceArray(unit * sums.max(axis=1))
    order = {signed_sums.L1: 1, signed_sums.L2_SQUARED: 2, signed_sums.L_INFINITY: np.inf}[reduction]
    return DeviceArray(unit * cupy.linalg.norm(sums, order, axis=1))
