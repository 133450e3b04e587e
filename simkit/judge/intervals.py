"""Confidence intervals, and the error budget that they share."""

import math
from functools import lru_cache

import scipy
from scipy.special import cython_special as special

from simkit.kernels import tallies

ROUNDING = tallies.ROUNDING
FIRST_LOOK = 1024


def error_share(alpha: float, rows: int, replicates: int) -> float:
    """The chance of missing that each side of each interval is allowed.

    The shares sum to alpha over all rows and over one look for each doubling of the sample.
    """
    look = 1 + ((max(replicates, 1) - 1) // FIRST_LOOK).bit_length()
    return alpha / (2 * rows * look * (look + 1))


# scipy's inverse of the incomplete beta function is wrong near k = 1000 for large n, so the roots are found here,
# between the observed share and a Chernoff limit.


@lru_cache(maxsize=2**16)
def proportion_lower(hits: int, n: int, delta: float) -> float:
    """Clopper and Pearson's lower limit."""
    if hits in (0, n):
        return delta ** (1 / n) if hits else 0.0
    limit = max(hits * delta ** (1 / hits) / 3, hits - math.sqrt(-2 * hits * math.log(delta)))
    return _root(special.betainc, hits, n - hits + 1, delta, limit / n, hits / n)


@lru_cache(maxsize=2**16)
def proportion_upper(hits: int, n: int, delta: float) -> float:
    """Clopper and Pearson's upper limit."""
    if hits in (0, n):
        return 1.0 if hits else -math.expm1(math.log(delta) / n)
    limit = hits + math.sqrt(-2 * hits * math.log(delta)) - 2 * math.log(delta)
    return _root(special.betaincc, hits + 1, n - hits, delta, hits / n, min(1.0, limit / n))


def _root(tail: special.betainc, a: float, b: float, delta: float, low: float, high: float) -> float:
    a, b = float(a), float(b)

    def miss(log_p: float) -> float:
        return math.log(max(tail(a, b, math.exp(log_p)), 1e-300) / delta)

    return math.exp(scipy.optimize.brentq(miss, math.log(low), math.log(high), xtol=1e-14))


def bernstein_radius(variance: float, n: int, width: float, delta: float) -> float:
    """Maurer and Pontil's empirical Bernstein radius, for values in a range of the given width."""
    if n < 2:
        return math.inf
    level = math.log(2 / delta)
    return math.sqrt(2 * variance * level / n) + 7 * width * level / (3 * (n - 1))


def student_radius(variance: float, n: int, delta: float) -> float:
    return student_quantile(n, delta) * math.sqrt(variance / n) if n > 1 else math.inf


@lru_cache(maxsize=256)
def student_quantile(n: int, delta: float) -> float:
    return -float(special.stdtrit(float(n - 1), delta)) if n > 1 else math.inf
