"""Exact values, from every outcome of a simulation whose draws are all finite."""

import math
from collections.abc import Sequence
from typing import Any, cast

import numpy as np

from simkit.claims import Always, Tail
from simkit.claims.rows import Row
from simkit.claims.samples import Sample
from simkit.engine.planning.jobs import Draw, Job
from simkit.engine.samplers.sampler import EARLY, Phase, Sampler
from simkit.engine.samplers.tapes import Tape
from simkit.errors import InputError
from simkit.inference.accumulators import WEIGHTS, Ends
from simkit.inference.evidence import Evidence
from simkit.inference.exact import Weighted
from simkit.inference.verdicts import Verdict
from simkit.kernels.sampling.tables import counted
from simkit.models.streams.layouts import CannotTape, by_row
from simkit.models.streams.stream import Stream
from simkit.models.streams.tables import DigitStream

MOST_OUTCOMES = 2**32
_DEARER_SINGLY = 8  # what an outcome costs in replicates, where they are played one at a time
_AS_GOOD_AS_EQUAL = 1e-8  # of a right side, which may come from a quadrature or a solver
_ENTRIES = 2**18  # of a batch's table


class _Outcomes(Draw):
    is_exact = True

    def __init__(self, cell: Job, most: int) -> None:
        bits, why = math.log2(max(2, most)), f"simulate has more than {most:,} outcomes"
        self._tape = Tape(cell, DigitStream, lambda size, radix: size * math.log2(max(radix, 1.001)) / bits, why)
        self._radices, self.is_one_by_one = self._tape.layout.radices, self._tape.layout.is_one_by_one
        self.count = math.prod(self._radices.tolist())
        self.cap = (
            256 if self.is_one_by_one else min(cell.declared_batch() or 2**13, max(64, _ENTRIES // self._radices.size))
        )

    def __call__(self, stream: Stream, start: int, count: int) -> dict[str, Ends]:
        quantities, played = self._tape.play(counted(start, count, self._radices))
        weights = np.full(count, 1 / self.count)
        for row, call, factors in played.chances:
            if self.is_one_by_one:
                weights[row] *= factors.prod()
            else:
                weights *= by_row(self._tape.layout, call, factors, count).prod(axis=1)
        return quantities | {WEIGHTS: (weights, weights)}

    def witness(self, replicate: int) -> str:
        table = counted(replicate, 1, self._radices)
        values = ", ".join(
            f"{name} = {low[0]:.6g}" for name, (low, _) in self._tape.play(table)[0].items() if low.ndim == 1
        )
        signs = " (for a sign, 0 is -1)" * bool((self._radices == 2).all())
        return f"witness: the draws' outcomes are {table[0].tolist()}{signs}, and {values}".removesuffix(", and ")


class Enumerated(Sampler):
    name, recovers = "enumerated", True

    def _job(self, cell: Job, *, is_asked_for: bool) -> Job | str:
        """Or why there is none."""
        if self.name not in cell.memos:
            try:
                outcomes = _Outcomes(cell, MOST_OUTCOMES if is_asked_for else cell.replicates)
                is_cheaper = outcomes.count * (_DEARER_SINGLY if outcomes.is_one_by_one else 1) <= cell.replicates
                cell.memos[self.name] = (
                    cell.variant(self.name, outcomes.count, outcomes) if is_cheaper or is_asked_for else ""
                )
            except CannotTape as reason:
                cell.memos[self.name] = str(reason)
        return cast(Job | str, cell.memos[self.name])

    def refusal(self, row: Row, cell: Job) -> str:
        if cell.simulation.deterministic:
            return "the simulation draws nothing"
        is_ruled_out = isinstance(cell.memos.get(self.name), str)  # which spares most rows the next test
        return (
            ""
            if is_ruled_out or row.check.claim.exact_accumulators(row)
            else f"a {row.check.claim.kind} has no exact form"
        )

    def phase(self, row: Row, cell: Job, earlier: Sequence[Sample], *, is_asked_for: bool) -> Phase | None:
        job, claim = self._job(cell, is_asked_for=is_asked_for), row.check.claim
        failure = job if isinstance(job, str) else earlier[-1].error if earlier else None
        if failure and is_asked_for:
            raise InputError(
                f"sampler: 'enumerated' cannot serve '{row.check.name}' at {cell.cell or 'its cell'}: {failure}"
            )
        if isinstance(job, str) or failure or (earlier and earlier[-1].n < job.replicates):
            return None
        wanted, phases = claim.exact_accumulators(row) or {}, 1
        if isinstance(claim, Tail) and claim.centred:
            wanted, phases = {"centre": Weighted(row.quantity, row.column)}, 2
            if earlier:
                low, high = earlier[0].tallies["centre"].means[:2].tolist()
                if low != high:
                    return None
                wanted = {"exact": Weighted(claim.rare_event(row, low).hit, row.column)}
        is_done = len(earlier) == phases
        if is_done and not is_asked_for and self._is_open(row, earlier[-1]):
            return None
        # It is early, so that a failure leaves the row to a sampler that still shares its draws.
        return Phase({name: (job, each) for name, each in wanted.items()}, is_done, stage=EARLY)

    def _is_open(self, row: Row, sample: Sample) -> bool:
        """Where a tie is in doubt, a sample's own shape may settle it."""
        return (
            row.check.claim.is_probability
            and not self.fault(row, sample, None)
            and self.evidence(row, sample, None).blur > 0
        )

    def fault(self, row: Row, sample: Sample, memo: Any) -> str:
        if "exact" in sample.tallies:
            return sample.fault(f"'{row.check.claim.quantity}'", sample.tallies["exact"].extent, (0, 1), None, "NaN")
        return super().fault(row, sample, memo)

    def evidence(self, row: Row, sample: Sample, memo: Any) -> Evidence:
        claim = row.check.claim
        found = claim.exact_evidence(row, sample)
        bound = row.bound if found.bound is None else found.bound
        excess = claim.target(row)._replace(bound=bound).excess(found.lower, found.upper)
        size = min(abs(bound), abs(1 - bound)) if claim.is_probability else abs(bound)
        if 0 < excess <= _AS_GOOD_AS_EQUAL * size and not isinstance(claim, Always):
            verdict = claim.verdict(row, sample, found)
            found.verdict = (
                Verdict("tight", f"the sides differ by {excess:.2g}") if verdict.word == "violated" else verdict
            )
        return found
