"""The claim that a comparison holds in every replicate."""

import itertools
import math
from dataclasses import dataclass
from typing import cast

import numpy as np

from simkit.claims.claim import Comparison, Depiction
from simkit.claims.events import RareEvent, passing
from simkit.claims.rows import Row
from simkit.claims.samples import Sample
from simkit.inference.accumulators import Accumulator, Batch
from simkit.inference.evidence import FINITE_SAMPLE, UNBROKEN, Evidence, known
from simkit.inference.extremes import Extremes, Witness, Worst
from simkit.inference.intervals import proportion_upper
from simkit.inference.rounding import FIRM, RESOLUTION, SLIGHT, Sizes, is_redrawn, roughness, size_of, survives
from simkit.inference.verdicts import MAY_BE_ROUNDING, Verdict, contradicts_exact
from simkit.kernels.compile import Floats

_VIOLATED = Verdict("violated")
_LARGEST_NOISE = 1e-3  # of the sides or the scale: past this, an unsteady breach may be a chaotic process's real one
_LARGEST_JITTER, _LONGEST_STEP = 0.5, 0.047  # of the sides, and of a parameter


@dataclass(frozen=True, kw_only=True)
class Always(Comparison):
    """q <= bound in every replicate, up to rounding; or `lower_bound` or `equals`. The right side may name quantities.

    >>> triangle = Always("direct", bound=lambda first, second: first + second)
    """

    kind = "always"
    may_be_random = True

    def accumulators(self, row: Row, *, along: str | None, deterministic: bool) -> dict[str, Accumulator]:
        bound, direction = None if row.random else row.bound, row.check.direction
        return {
            "worst": Extremes(row.quantity, row.column, row.side, bound=bound, direction=direction, scale=row.scale)
        }

    def rare_event(self, row: Row) -> RareEvent | None:
        limit, direction = row.side or row.bound, row.check.direction
        return passing(row.quantity, limit, direction, strict=True, scale=row.scale) if direction else None

    def exact_accumulators(self, row: Row) -> dict[str, Accumulator]:
        return self.accumulators(row, along=None, deterministic=True)

    def exact_evidence(self, row: Row, sample: Sample) -> Evidence:
        return self.evidence(row, sample)

    def evidence(self, row: Row, sample: Sample) -> Evidence:
        worst: Worst = sample.tallies["worst"]
        shown = worst.largest if worst.largest.excess > 0 else worst.nearest
        found = known(shown.value)
        found.bound = shown.bound
        if sample.origin.is_deterministic:
            found.lower, found.upper = worst.extent.least, worst.extent.most
        elif not sample.origin.is_exact:
            found.guarantees, found.stderr = (FINITE_SAMPLE,) * 2, math.nan
        return found

    def verdict(self, row: Row, sample: Sample, evidence: Evidence) -> Verdict:
        worst: Worst = sample.tallies["worst"]
        assert evidence.bound is not None
        target, is_deterministic = self.target(row)._replace(bound=evidence.bound), sample.origin.is_deterministic
        if is_deterministic and contradicts_exact(evidence, target):
            return Verdict("error", f"the exact value {target.exact:.12g} differs from the simulated one")
        if breach := _breach(worst, sample, sample.sizes(row)):
            return breach._replace(note=_witness(worst, sample)) if breach == _VIOLATED else breach
        if worst.possible.excess > worst.largest.excess and not _is_surely_rounding(worst.possible, sample.sizes(row)):
            return Verdict("inconclusive", "the bound falls inside the quantity's bracket")
        if target.is_vacuous:
            return Verdict("vacuous")
        if sample.origin.is_exact:
            return Verdict("holds")
        evidence.breach_chance = proportion_upper(0, sample.n, sample.budget.at(sample.n))
        beyond = " beyond rounding" * (worst.largest.excess > 0)
        return Verdict("plausible", f"no breach{beyond}, so its chance is below {evidence.breach_chance:.2g}", UNBROKEN)

    def is_precise(self, row: Row, evidence: Evidence, precision: float) -> bool:
        return False

    def depiction(self, row: Row) -> Depiction:
        return super().depiction(row)._replace(tex=r"\text{worst } $quantity", words="worst $quantity", pointwise=True)


def _witness(worst: Worst, sample: Sample) -> str:
    extremes = cast(Extremes, sample.accumulators["worst"])

    def excesses(batch: Batch) -> Floats:
        values, bounds = extremes.sides(batch)
        return extremes.direction * (values - bounds) if extremes.direction else abs(values - bounds)

    return sample.origin.witness(worst.largest.start, excesses)


def _is_surely_rounding(witness: Witness, sizes: Sizes) -> bool:
    """Both for the quantity's own values and for the unit that it is likely to be in."""
    return sizes.scale is None and witness.excess <= RESOLUTION * min(sizes.largest, sizes.unit)


def _is_rough(witness: Witness, sample: Sample) -> bool:
    """With no draws to nudge: whether the gap jitters by as much as the breach as the parameters move."""
    share, extremes = (
        witness.excess / size_of(witness.value, witness.bound),
        cast(Extremes, sample.accumulators["worst"]),
    )

    def jitter(step: float) -> float:
        batches = (sample.origin.shrunk(number * step) for number in range(1, 13))
        gaps = [np.subtract(*extremes.sides(batch)).item() for batch in itertools.takewhile(bool, batches) if batch]
        return roughness(np.array(gaps)) if len(gaps) == 12 else 0.0

    # A short step may fall between two roundings, and a long one meets the function's own bends.
    # Several are tried, since one may keep time with the rounding.
    order = 10.0 ** math.ceil(math.log10(share))  # so that the rows of a cell share their calls
    steps = (min(math.pi * 10**k * order, _LONGEST_STEP * math.sqrt(k / 7)) for k in (1, 3, 5, 7))
    return share <= _LARGEST_JITTER and any(jitter(step) >= witness.excess / 16 for step in steps)


def _breach(worst: Worst, sample: Sample, sizes: Sizes) -> Verdict | None:
    """The first batch with a breach is the cheapest to draw again, so it is asked first."""
    if not worst.largest.excess > 0:
        return None
    first = _examined(worst.first, sample, sizes)
    if first == _VIOLATED or worst.largest.excess <= (1 if first else 100) * worst.first.excess:
        return first
    return _examined(worst.largest, sample, sizes) or first


def _examined(witness: Witness, sample: Sample, sizes: Sizes) -> Verdict | None:
    """None if the breach is rounding."""
    excess, value, bound, start = witness
    extremes = cast(Extremes, sample.accumulators["worst"])
    trial = sample.nudged(extremes.sides, start), extremes.direction, extremes.floor
    if excess == math.inf:
        return _VIOLATED
    is_steady = survives(*trial, *SLIGHT)
    if is_steady is False:
        if excess <= _LARGEST_NOISE * size_of(sizes.unit, value, bound) or sizes.could_explain(excess, value, bound):
            return None
        cause = "the simulation is ill-conditioned or chaotic"
        return Verdict("inconclusive", f"a breach of {excess:.2g} does not survive a nudge of the draws: {cause}")
    if sizes.scale is not None:
        return _VIOLATED
    if sizes.could_explain(excess, value, bound):
        if survives(*trial, FIRM):
            return _VIOLATED
    elif sample.origin.is_deterministic:
        if not _is_rough(witness, sample):
            return _VIOLATED
    elif not (is_steady and excess <= _LARGEST_NOISE * size_of(sizes.largest, value, bound) and is_redrawn(*trial)):
        return _VIOLATED
    if _is_surely_rounding(witness, sizes):
        return None
    return Verdict("inconclusive", MAY_BE_ROUNDING.format(f"a breach of {excess:.2g}"))
