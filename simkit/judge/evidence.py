"""From a reading to an estimate of a claim's left side, with its interval."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from simkit.judge.gauges import Reading
from simkit.judge.intervals import ROUNDING, bernstein_radius, proportion_lower, proportion_upper, student_radius

SMALLEST = 1e-300  # below this a float can no longer be trusted to tell a probability from zero
_UNSQUARABLE = 1e-140
EVERYWHERE = (-math.inf, math.inf)


@dataclass(slots=True)
class Evidence:
    estimate: float = math.nan
    stderr: float = math.nan
    lower: float = math.nan
    upper: float = math.nan
    guarantee: str | None = None
    bound: float | None = None  # a random right side's mean, or its value in the replicate shown
    sd: float = math.nan
    effective_size: float = math.nan
    doubt: str = ""  # why the interval, whatever it says, cannot settle the claim
    note: str = ""

    def is_within(self, precision: float) -> bool:
        return max(self.upper - self.estimate, self.estimate - self.lower) <= precision * abs(self.estimate)


def known(value: float, note: str = "") -> Evidence:
    return Evidence(value, 0.0, value, value, "deterministic", note=note)


def proportion(reading: Reading, n: int, delta: float, *, deterministic: bool = False) -> Evidence:
    sure, possible = int(reading[3]), int(reading[4])
    share = (sure + possible) / (2 * n)
    if deterministic:
        return Evidence(share, 0.0, sure, possible, "deterministic")
    lower, upper = proportion_lower(sure, n, delta), proportion_upper(possible, n, delta)
    return Evidence(share, math.sqrt(share * (1 - share) / n), lower, upper, "finite-sample")


def mean(
    reading: Reading, n: int, delta: float, within: tuple[float, float], side_within: tuple[float, float] | None
) -> Evidence:
    """`side_within` is None for a constant right side. Otherwise the interval is of the paired difference."""
    least, most, _, side_least, side_most, _, side_mean, _, low, low_squares, high, high_squares = reading
    width = within[1] - within[0] + (side_within[1] - side_within[0] if side_within else 0.0)

    spread, unit = most - least + side_most - side_least, 1.0
    if 0 < spread < _UNSQUARABLE:  # their squares were lost, so take the most that they could have been
        low_squares, high_squares, unit = n / 4, n / 4, spread

    def radius(squares: float) -> float:
        variance = squares / max(n - 1, 1)
        if width < math.inf:
            return unit * bernstein_radius(variance, n, width / unit, delta)
        return unit * student_radius(variance, n, delta)

    lower, upper = side_mean + low - radius(low_squares), side_mean + high + radius(high_squares)
    if side_within is None:
        lower, upper = max(lower, within[0]), min(upper, within[1])
    sd = unit * math.sqrt(max(low_squares, high_squares) / max(n - 1, 1))
    guarantee = "finite-sample" if width < math.inf else "asymptotic"
    evidence = Evidence(side_mean + (low + high) / 2, sd / math.sqrt(n), lower, upper, guarantee, sd=sd)
    evidence.bound = side_mean if side_within else None
    size = max(abs(least), abs(most), abs(side_least), abs(side_most))
    if width == math.inf and (sd <= ROUNDING * size if side_within else least == most):
        what = "the two sides differed equally in all replicates" if side_within else "all replicates were equal"
        evidence.doubt = f"{what} and no range is declared, so a rare spike may have been missed"
    return evidence


class TiltedPart(NamedTuple):
    """One side of an event, whose probability is exp(log_factor) times the mean of weights in [0, 1]."""

    log_factor: float
    reading: Reading | None  # None where the weights are all 1: the probability is known
    n: int


def tilted(parts: Sequence[TiltedPart], delta: float) -> Evidence:
    largest = max(part.log_factor for part in parts)
    if largest == -math.inf:
        return known(0.0, "the event is impossible")
    estimate = variance = lower = upper = 0.0
    sizes = []
    for log_factor, reading, n in parts:
        factor, average, radius = math.exp(log_factor - largest), 1.0, 0.0
        if reading:
            average, squares = reading
            radius = bernstein_radius(squares / max(n - 1, 1), n, 1.0, delta / len(parts))
            variance += factor**2 * squares / (n * max(n - 1, 1))
            sizes.append(n * average**2 / (average**2 + squares / n) if average > SMALLEST**0.5 else 0.0)
        estimate += factor * average
        lower += factor * max(0.0, average - radius)
        upper += factor * min(1.0, average + radius)

    def restored(value: float) -> float:
        return min(1.0, math.exp(largest + math.log(value))) if value > 0 else 0.0

    evidence = Evidence(*map(restored, (estimate, math.sqrt(variance), lower, upper)))  # type: ignore[arg-type]
    evidence.guarantee = "finite-sample" if sizes else "deterministic"
    evidence.effective_size = min(sizes, default=math.nan)
    if evidence.lower < SMALLEST:
        evidence.lower, evidence.upper = 0.0, max(evidence.upper, SMALLEST)
        if estimate > 0 and evidence.estimate < SMALLEST:
            evidence.note = f"too small for a float: about 10^{(largest + math.log(estimate)) / math.log(10):.1f}"
    return evidence
