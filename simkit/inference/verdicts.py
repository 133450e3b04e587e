"""Judge an interval against a right side."""

import math
from typing import NamedTuple

from simkit.inference.evidence import ASYMPTOTIC, DETERMINISTIC, EVERYWHERE, SMALLEST, Evidence
from simkit.inference.rounding import FINE, ROUNDING, size_of

TIGHT = 0.05
_PLAINLY = 6  # standard errors
DECIDED = ("holds", "tight", "plausible", "violated", "suspect")
MAY_BE_ROUNDING = "{} may be only rounding: declare the claim's scale to settle it"
_EXACT_ROUNDING = 1e-9  # closed forms lose more digits than simulations do


class Verdict(NamedTuple):
    word: str
    note: str = ""
    guarantee: str = ""  # of the limit that decided it, if that is not the whole interval's


class Target(NamedTuple):
    """A right side. `direction` is 1 for an upper bound, -1 for a lower bound and 0 for an identity."""

    bound: float
    direction: int
    probability: bool = False
    within: tuple[float, float] = EVERYWHERE
    scale: float | None = None
    exact: float | None = None

    def excess(self, lower: float, upper: float) -> float:
        """How far all of an interval lies on the wrong side."""
        over, under = lower - self.bound, self.bound - upper
        return max(over, under) if not self.direction else over if self.direction > 0 else under

    @property
    def is_vacuous(self) -> bool:
        if self.probability:
            return self.bound >= 1 if self.direction > 0 else self.direction < 0 and self.bound <= 0
        if self.direction > 0:
            return self.bound > self.within[1] or self.bound == math.inf
        return self.direction < 0 and (self.bound < self.within[0] or self.bound == -math.inf)


def _slack(evidence: Evidence, target: Target) -> float:
    size = size_of(target.bound, evidence.estimate)
    if target.probability:
        return ROUNDING * size
    return max(FINE * size, ROUNDING * max(target.scale or 0.0, evidence.size))


def _exact_slack(evidence: Evidence, target: Target) -> float:
    assert target.exact is not None
    if target.probability:
        return _EXACT_ROUNDING * abs(target.exact) + SMALLEST
    guess = size_of(*target.within, evidence.spread) or 1.0
    return _EXACT_ROUNDING * abs(target.exact) + ROUNDING * (guess if target.scale is None else target.scale)


def contradicts_exact(evidence: Evidence, target: Target, guarantees: tuple[str, ...] = ()) -> bool:
    """Whether the exact value is beyond a limit that cannot be wrong so easily as an asymptotic one."""
    if target.exact is None:
        return False
    slack, (below, above) = _exact_slack(evidence, target), guarantees or evidence.guarantees
    is_below, is_above = target.exact < evidence.lower - slack, target.exact > evidence.upper + slack
    return (is_below and below != ASYMPTOTIC) or (is_above and above != ASYMPTOTIC) or math.isnan(target.exact)


def judge(evidence: Evidence, target: Target, n: int) -> Verdict:
    """The verdict on a probability or a mean, from n replicates."""
    if evidence.fault or math.isnan(evidence.lower) or math.isnan(evidence.upper):
        return Verdict("error", evidence.fault or "the estimate overflowed")
    has_exact = target.exact is not None and evidence.bound is None
    if has_exact and contradicts_exact(evidence, target):
        return Verdict("error", f"the exact value {target.exact:.6g} lies outside the interval")
    if target.is_vacuous:
        return Verdict("vacuous", evidence.note)
    verdict = _by_interval(evidence, target, n)
    if has_exact and verdict.word != "violated":
        assert target.exact is not None
        excess = target.excess(target.exact, target.exact)
        if excess > (_exact_slack(evidence, target) if math.isfinite(target.exact) else 0):
            said = f"the exact value {target.exact:.6g} breaks the bound"
            if not contradicts_exact(evidence, target, (DETERMINISTIC,) * 2):
                return Verdict("violated", f"{said} by {excess:.3g}, and the sample agrees with it", DETERMINISTIC)
            if verdict.word != "suspect":
                return Verdict("inconclusive", f"{said}, but lies outside the asymptotic interval")
    return verdict


def _by_interval(evidence: Evidence, target: Target, n: int) -> Verdict:
    bound, lower, upper, slack = target.bound, evidence.lower, evidence.upper, _slack(evidence, target)
    if target.probability and upper > 0 and max(bound, evidence.estimate) < SMALLEST and bound >= 0:
        return Verdict("inconclusive", evidence.note or "the bound and the estimate are both below 1e-300")
    if target.excess(lower, upper) > slack:
        guarantee = evidence.guarantees[lower <= bound]
        return Verdict("suspect" if guarantee == ASYMPTOTIC else "violated", evidence.note, guarantee)
    if target.excess(upper, lower) <= slack and (target.direction or evidence.guarantee == DETERMINISTIC):
        guarantee = evidence.guarantees[target.direction > 0]
        return Verdict("plausible" if guarantee == ASYMPTOTIC else "holds", evidence.note, guarantee)
    tolerance = TIGHT * _yardstick(evidence, target) + slack
    # A wide range makes for a wide tolerance, which must not cover an estimate that is plainly on the wrong side.
    miss = target.excess(evidence.estimate, evidence.estimate) - evidence.blur - slack
    if miss > _PLAINLY * evidence.stderr:
        tolerance = min(tolerance, TIGHT * evidence.spread + slack)
    if max(upper - bound, bound - lower) <= tolerance:
        return Verdict("tight", evidence.note)
    return Verdict("inconclusive", evidence.obstacle or evidence.note or _remedy(evidence, target, n, tolerance))


def _yardstick(evidence: Evidence, target: Target) -> float:
    """The distance from the bound to the nearer end of the range, or with no range the spread of one replicate."""
    low, high = (0.0, 1.0) if target.probability else target.within
    distance = min(target.bound - low, high - target.bound)
    return max(distance, 0.0) if distance < math.inf else evidence.spread


def _remedy(evidence: Evidence, target: Target, n: int, tolerance: float) -> str:
    """About what would decide the row, if its estimate stays where it is."""
    distance = abs(evidence.estimate - target.bound)
    room = max(distance if target.direction or distance > tolerance else 0, tolerance - distance) - evidence.blur
    if evidence.blur and room <= 0:
        return "the bound falls inside the quantity's bracket, so no number of replicates would decide it"
    reach = (
        evidence.upper - evidence.estimate if evidence.estimate <= target.bound else evidence.estimate - evidence.lower
    )
    if not (room > 0 and reach < math.inf and n > 1):
        return "no number of replicates is likely to decide it"
    ratio = max(reach - evidence.blur, 0.0) / room
    factor = ratio * ratio if evidence.stderr > reach / 20 else ratio  # with few hits, a limit falls like 1 / n
    return f"about {min(n * max(2.0, 1.5 * factor), 1e308):.0e} replicates should decide it".replace(
        "e+0", "e"
    ).replace("e+", "e")
