"""Turn standard Gaussians into draws of any law, with digits to spare far into both tails."""

from typing import Any

import numpy as np
from scipy import special

from simkit.kernels.compile import Floats
from simkit.models.streams.layouts import CannotTape

_FAR = 4.5  # past which scipy's answer is held against its own distribution function
_FEW_CUTS = 16


def _functions(law: Any) -> tuple[Any, Any, Any, Any]:
    """Of a frozen distribution, or one of the newer kind."""
    return (law.cdf, law.sf, law.ppf, law.isf) if hasattr(law, "ppf") else (law.cdf, law.ccdf, law.icdf, law.iccdf)


def continuous_quantiles(law: Any, z: Floats) -> Floats:
    cdf, sf, ppf, isf = _functions(law)
    tail, is_upper = special.ndtr(-abs(z)), z > 0
    x = np.where(is_upper, isf(np.where(is_upper, tail, np.nan)), ppf(np.where(is_upper, np.nan, tail)))
    if (is_far := abs(z) > _FAR).any():
        step = (1e-7 * abs(x) + 1e-300) * np.sign(z)
        inner, outer = (
            np.where(is_upper, sf(at), cdf(at)) for at in (np.where(is_far, x + s, np.nan) for s in (-step, step))
        )
        if not ((inner >= 0.999 * tail) & (outer <= 1.001 * tail))[is_far].all():
            raise CannotTape("scipy's quantile function for one of the laws fails this far out")
    return np.asarray(x)


def discrete_quantiles(law: Any, z: Floats) -> Floats:
    """By bisection on the whole numbers, since scipy's own gives up at 1e-16."""
    cdf, sf, *_ = _functions(law)
    tail, is_upper = special.ndtr(-abs(z)), z > 0

    def is_reached(k: Floats) -> Any:
        return np.where(is_upper, sf(k) <= tail, cdf(k) >= tail)

    middle = np.zeros(z.shape) + law.median()
    low, high = middle - 1, middle + 1
    while (is_short := is_reached(low) | ~is_reached(high)).any():
        if (high - low).max() > 2**52:
            raise CannotTape("one of the laws has too heavy a tail to be inverted")
        low, high = (np.where(is_short, middle + 4 * (end - middle), end) for end in (low, high))
    while (high - low > 1).any():
        reached = is_reached(middle := (low + high) // 2)
        low, high = np.where(reached, low, middle), np.where(reached, middle, high)
    if (tail < 1e-13).any() and ((sf(high) == 0) & (high < law.support()[1]) & is_upper).any():
        raise CannotTape("scipy's distribution function for one of the laws fails this far out")
    return np.asarray(high)


def finite_quantiles(chances: Floats, z: Floats) -> Any:
    """The index of the outcome. The outcomes run along the last axis of `chances`."""
    below, above = chances.cumsum(axis=-1)[..., :-1], chances[..., ::-1].cumsum(axis=-1)[..., -2::-1]
    cuts = np.where(below < above, special.ndtri(below), -special.ndtri(above))
    if cuts.ndim == 1 and cuts.size <= _FEW_CUTS:  # a search would mispredict every branch
        return sum((z > cut for cut in cuts), np.zeros(np.shape(z), np.int8)).astype(np.intp)
    return np.searchsorted(cuts, z) if cuts.ndim == 1 else (z[..., None] > cuts).sum(axis=-1)
