"""Far tails of a mean, sampled under an exponential tilt of its law."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, cast

import numpy as np

from simkit.claims import Tail
from simkit.claims.rows import Row
from simkit.claims.samples import Sample
from simkit.engine.planning.jobs import Draw, Job
from simkit.engine.samplers.sampler import Phase, Sampler, on
from simkit.engine.samplers.tilts import Side, tilted_sides
from simkit.engine.sampling.sizing import batch_cap
from simkit.errors import InputError
from simkit.inference.accumulators import Ends
from simkit.inference.evidence import DETERMINISTIC, FINITE_SAMPLE, SMALLEST, Evidence, known
from simkit.inference.intervals import betting_radius
from simkit.inference.moments import Moments, Weights
from simkit.inference.rounding import ROUNDING
from simkit.kernels.compile import Floats
from simkit.models.laws import TiltableLaw
from simkit.models.model import identity_of
from simkit.models.streams.stream import Stream

_SUMS_COMPARED = 4096


class Part(NamedTuple):
    """One side of an event, whose probability is exp(log_factor) times the mean of weights in [0, 1]."""

    log_factor: float
    weights: Moments | None  # None where they are all 1: the probability is known
    n: int


@dataclass
class _Sums(Draw):
    law: TiltableLaw
    n: int
    tilt: float

    def __call__(self, stream: Stream, start: int, count: int) -> dict[str, Ends]:
        sums = self.law.sample_tilted_sums(stream, count, self.n, self.tilt)
        return {"sum": (sums if self.tilt > 0 else -sums,) * 2}


class Tilted(Sampler):
    name, kinds = "tilted", (Tail,)

    def refusal(self, row: Row, cell: Job) -> str:
        if not cast(Tail, row.check.claim).mean_of:
            return "the claim declares no mean_of"
        if cell.simulation.deterministic:
            return "the simulation draws nothing"
        return "" if isinstance(law := row.part("law"), TiltableLaw) else f"{law} cannot be tilted"

    def phase(self, row: Row, cell: Job, earlier: Sequence[Sample], *, is_asked_for: bool) -> Phase | None:
        claim, law, n = cast(Tail, row.check.claim), row.part("law"), int(row.part("n"))
        threshold, sign, strict = row.details
        if n < 1 or (claim.two_sided and threshold <= 0):
            return None
        events = [(1, threshold), (-1, threshold)] if claim.two_sided else [(sign, sign * threshold)]
        sides = tilted_sides(law, n, events, strict=strict, replicates=None if is_asked_for else cell.replicates)
        if sides is None:
            return None
        requests = on(cell, row)  # the theorem's own simulation counts hits too, as a check on the tilt
        for index, side in enumerate(sides):
            if side.tilt:
                role = f"{n} of {identity_of(law)} tilted by {side.tilt!r}"
                job = cell.variant(role, cell.replicates, _Sums(law, n, side.tilt))
                requests[f"side {index}"] = job, Weights("sum", tilt=abs(side.tilt), threshold=side.threshold)
        return Phase(requests, memo=sides)

    def evidence(self, row: Row, sample: Sample, memo: Sequence[Side]) -> Evidence:
        names = [f"side {index}" for index in range(len(memo))]
        parts = [
            Part(s.log_factor, sample.tallies.get(k), sample.counts.get(k, 0)) for k, s in zip(names, memo, strict=True)
        ]
        found = combined(parts, sample.budget.side)
        plain = cast(Tail, row.check.claim).counted(row, sample, 1e-6 * sample.budget.at(sample.n))
        if plain.lower > 2 * found.upper - found.lower + ROUNDING * plain.lower or plain.upper < found.lower / 2:
            found.fault = "plain sampling disagrees with the law of the sum, so the claim's mean_of is wrong"
        return found

    def is_precise(self, row: Row, sample: Sample, memo: Any, precision: float) -> bool:
        parts = (Part(0.0, tally, sample.counts[name]) for name, tally in sample.tallies.items() if name != "hits")
        return all(combined([part], sample.budget.side / len(memo)).is_within(precision) for part in parts)

    def replicates(self, sample: Sample) -> int:
        return min([count for name, count in sample.counts.items() if name != "hits"] or [sample.n])

    def label(self, memo: Sequence[Side]) -> str:
        return self.name if any(side.tilt for side in memo) else "exact"

    def try_out(self, rows: Sequence[Row], cell: Job) -> None:
        for row in {row.check.claim.quantity: row for row in rows}.values():
            _check_is_mean(row, cell)


def combined(parts: Sequence[Part], delta: float) -> Evidence:
    largest = max(part.log_factor for part in parts)
    if largest == -math.inf:
        return known(0.0, "the event is impossible")
    estimate = variance = lower = upper = 0.0
    sizes = []
    for log_factor, weights, n in parts:
        factor, average, below, above = math.exp(log_factor - largest), 1.0, 0.0, 0.0
        if weights:
            average, squares = weights
            below = betting_radius(weights, n, 0.0, 0.0, delta / len(parts))
            above = betting_radius(Moments(-average, squares), n, -1.0, -1.0, delta / len(parts))
            variance += factor**2 * squares / (n * max(n - 1, 1))
            sizes.append(n * average**2 / (average**2 + squares / n) if average > SMALLEST**0.5 else 0.0)
        estimate += factor * average
        lower += factor * max(0.0, average - below)
        upper += factor * min(1.0, average + above)

    def restored(value: float) -> float:
        return min(1.0, math.exp(largest + math.log(value))) if value > 0 else 0.0

    guarantees = (FINITE_SAMPLE if sizes else DETERMINISTIC,) * 2
    found = Evidence(restored(estimate), restored(math.sqrt(variance)), restored(lower), restored(upper), guarantees)
    found.effective_size = min(sizes, default=math.nan)
    if found.lower < SMALLEST:
        found.lower, found.upper = 0.0, max(found.upper, SMALLEST)
        if estimate > 0 and found.estimate < SMALLEST:
            found.note = f"too small for a float: about 10^{(largest + math.log(estimate)) / math.log(10):.1f}"
    return found


def _differs_pathwise(simulated: Floats, expected: Floats, slack: float) -> bool:
    """Whether they are one sample but for a factor or a shift, which a test of their laws would miss if small."""
    is_same_sample = simulated.size >= 64 and abs(np.corrcoef(simulated, expected)[0, 1]) > 1 - 1e-9
    return bool(is_same_sample and np.ptp(expected) > slack and abs(simulated - expected).max() > slack)


def _differs_in_law(simulated: Floats, expected: Floats, unit: float) -> bool:
    """Kolmogorov and Smirnov's two-sample test, at a level of about 1e-12."""
    ours, theirs = (np.sort(np.round(values / unit)) for values in (simulated, expected))
    levels = np.concatenate([ours, theirs])
    return bool(
        abs(ours.searchsorted(levels, "right") - theirs.searchsorted(levels, "right")).max() ** 2 > 28 * ours.size
    )


def _check_is_mean(row: Row, job: Job) -> None:
    """Tilting bypasses `simulate`, so a wrong `mean_of` would give verdicts on another quantity."""
    claim, law, n = cast(Tail, row.check.claim), row.part("law"), int(row.part("n"))
    size = min(batch_cap(job), _SUMS_COMPARED)
    purposes = [f"sums {index}" for index in range(math.ceil(min(_SUMS_COMPARED, job.replicates) / size))]

    def centred(means: Iterable[Floats]) -> Floats:
        deviations: Floats = np.concatenate(list(means)) - law.mean
        return abs(deviations) if claim.two_sided else deviations

    ends = [job.simulate(job.stream(purpose), size)[claim.quantity][0] for purpose in purposes]
    simulated = np.concatenate([end[row.column] if end.ndim == 2 else end for end in ends])
    usual_ways = [centred(law.sample_means(job.stream(purpose), size, n) for purpose in purposes)]
    if size * n <= 2**22:
        usual_ways.append(centred(law.sample(job.stream(purpose), (size, n)).mean(axis=1) for purpose in purposes))
    sd = law.sd / math.sqrt(n)
    unit = sd / math.pi**8 or 1.0  # coarse enough to hide rounding, and in step with no lattice
    slack = 1e-6 * sd + ROUNDING * law.magnitude
    if any(_differs_pathwise(simulated, way, slack) for way in usual_ways) or _differs_in_law(
        simulated, usual_ways[0], unit
    ):
        size_of = "the size of " if claim.two_sided else ""
        raise InputError(
            f"claim '{row.check.name}' declares mean_of, but '{claim.quantity}' is not distributed as {size_of}the "
            f"mean of {n} draws from {law}, centred{job.simulation.formula.place}; mend it, or remove mean_of"
        )
