"""Reduce a batch on the GPU, so that only its tallies come back."""

from typing import Any

import cupy
import numpy as np

from simkit.engine.cuda.arrays import DeviceArray, raw
from simkit.engine.cuda.elementwise import applied
from simkit.inference import accumulators, counts, extremes, moments
from simkit.inference.moments import TAIL_VALUES
from simkit.kernels.compile import Floats, Integers, inline
from simkit.kernels.tallies.breaches import excess_of, nearness_of
from simkit.kernels.tallies.counts import MAGNITUDES
from simkit.kernels.tallies.extents import GROUPS
from simkit.kernels.twins import twin_of


def _numbers(*scalars: Any) -> Any:
    """In one transfer."""
    return tuple(cupy.stack(scalars).tolist())


@twin_of(accumulators.extent)
def _extent(values: DeviceArray) -> Any:
    return _numbers(values.data.min(), values.data.max())


@twin_of(counts.count_reaching)
def _count_reaching(values: DeviceArray, sign: float, cuts: Floats, out: Integers) -> Any:
    levels, places = np.unique(cuts, return_inverse=True)
    passed = cupy.searchsorted(cupy.asarray(levels), values.data if sign > 0 else -values.data, side="right")
    between = cupy.asnumpy(cupy.bincount(passed, minlength=levels.size + 1))
    out += between[::-1].cumsum()[::-1][places + 1]
    return _extent(values)


@twin_of(counts.count_magnitudes)
def _count_magnitudes(values: DeviceArray, sign: float) -> Integers:
    bins = cupy.where(values.data == 0, 2 * MAGNITUDES, (-sign * values.data).view(np.uint64) >> np.uint64(54))
    found: Integers = cupy.asnumpy(cupy.bincount(bins.astype(np.int64), minlength=2 * MAGNITUDES + 1))
    return found[:-1].reshape(2, MAGNITUDES)


def _mean_and_squares(values: Any) -> tuple[Any, Any]:
    """About the first value, so that equal values have exactly their own mean, and no spread."""
    deviations = values - values[0]
    shift = deviations.mean()
    deviations -= shift
    return values[0] + shift, deviations @ deviations


@twin_of(moments.moments)
def _moments(values: Any, sides: Any) -> Any:
    values, sides = raw((values, sides))
    if sides is None:
        least, most, mean, squares = _numbers(values.min(), values.max(), *_mean_and_squares(values))
        return least, most, 0.0, 0.0, 0.0, mean, squares
    ends = values.min(), values.max(), sides.min(), sides.max()
    return _numbers(*ends, _mean_and_squares(sides)[0], *_mean_and_squares(values - sides))


@twin_of(moments.tilted_moments)
def _tilted_moments(sums: DeviceArray, tilt: float, thresholds: Floats) -> Floats:
    excesses = (sums.data - threshold for threshold in thresholds)
    pairs = (_mean_and_squares(cupy.where(excess >= 0, cupy.exp(-tilt * excess), 0.0)) for excess in excesses)
    return np.reshape(_numbers(*(each for pair in pairs for each in pair)), (-1, 2)).T


@twin_of(moments.largest)
def _largest(values: DeviceArray, sign: float = 1.0) -> Any:
    signed = sign * values.data
    if signed.size > 4 * GROUPS:  # at least so many values reach the floor, and few pass it
        floor = cupy.sort(signed[: signed.size // GROUPS * GROUPS].reshape(GROUPS, -1).max(axis=1))[-TAIL_VALUES]
        signed = cupy.concatenate([signed[signed > floor], cupy.broadcast_to(floor, (TAIL_VALUES,))])
    return cupy.asnumpy(cupy.sort(signed)[-TAIL_VALUES:])


@inline
def _ranks(value: float, bound: float, direction: int, share: float, scale: float, is_random: bool) -> Any:
    excess, size = excess_of(value, bound, direction)
    breach = excess if excess > share * max(size, scale) else -np.inf
    return breach, nearness_of(excess, size, 1e3 * share * scale, is_random)


@twin_of(extremes.worst_case)
def _worst_case(values: Any, bounds: Any, *options: Any) -> Floats:
    """The GPU only finds the two replicates that the CPU's kernel would pick."""
    values, bounds = raw((values, bounds))
    places = cupy.stack([ranks.argmax() for ranks in applied(_ranks, values, bounds, *options, results=2)])
    return extremes.worst_case(cupy.asnumpy(values[places]), cupy.asnumpy(bounds[places]), *options)
