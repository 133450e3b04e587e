"""One spec in the middle of its run."""

import math
import time
from collections.abc import Callable
from functools import partial

from simkit.engine.blame import on_behalf_of
from simkit.engine.deadline import before
from simkit.engine.planning.jobs import Job
from simkit.engine.planning.plan import Plan
from simkit.engine.planning.trials import check_models, spread, try_out
from simkit.engine.sampling.probes import new_probe, probe_again, wanted_size
from simkit.engine.sampling.sizing import Batching, batching_of
from simkit.engine.sampling.store import NOTHING, Record, Store
from simkit.engine.sampling.tracker import Tracker
from simkit.engine.tabulation.findings import Findings, precision_test
from simkit.errors import InputError, OutOfTimeError

_SPARE_SECONDS = 0.002  # of probing beyond the wanted size, over all jobs
_DETERMINISTIC_SECONDS = 0.25  # where a probe is a whole job, only so much of the grid is probed


class Experiment:
    """`is_tried` spares it the trials of a user's code, and `is_fresh` passes over saved progress."""

    def __init__(
        self, plan: Plan, store: Store, deadline: float = math.inf, *, is_tried: bool = False, is_fresh: bool = False
    ) -> None:
        self.plan, self.store, self._deadline = plan, store, deadline
        self.failure: InputError | None = None
        self.unsaved: set[Tracker] = set()
        self.is_ready = True  # unless time ran out before it was
        self._is_tried, self._earlier_phases_finished = is_tried, True
        self._reused = self._wanted = 0
        self._last_fingerprint = store.swap_fingerprint(plan.fingerprint.parts) if plan.recipe.is_saved else None
        self._why_afresh = "as asked" if is_fresh else ""
        self._track()

    def _carefully(self, work: Callable[[], list[Record]]) -> list[Record]:
        records: list[Record] = before(self._deadline, partial(on_behalf_of(self.plan.spec.name), work))
        return records

    def _track(self) -> None:
        plan, enough = self.plan, precision_test(self.plan)
        records = [NOTHING if self._why_afresh else self.store.load(plan.key(job)) for job in plan.jobs]
        try:
            records = self._carefully(partial(self._prepared, list(plan.jobs), records))
        except OutOfTimeError:
            records, self.is_ready = [NOTHING] * len(records), False
        self.trackers = [Tracker(job, record, enough) for job, record in zip(plan.jobs, records, strict=True)]
        for tracker in self.trackers:
            tracker.aim()
            self._reused, self._wanted = self._reused + tracker.done, self._wanted + tracker.done + tracker.left

    def _prepared(self, jobs: list[Job], records: list[Record]) -> list[Record]:
        """Check what was saved, try what is new, and probe it for the next run."""
        pairs = list(zip(jobs, records, strict=True))
        again = [probe_again(job, record.probe) if record.probe else None for job, record in pairs]
        if any(
            now and record.probe and not now.agrees_with(record.probe)
            for now, record in zip(again, records, strict=True)
        ):
            self._why_afresh = (
                "its first replicates no longer come out as they did, so something that it reads has changed"
            )
            pairs, again = [(job, NOTHING) for job in jobs], [None] * len(jobs)
        for job, record in pairs:
            if record.batching and not job.draw:
                job.memos["batching"] = record.batching
        if not self._is_tried:
            self._try({job.cell for job, record in pairs if record.snapshots})
        if not self.plan.source.is_users:
            return [record for _, record in pairs]
        prepared, began = [], time.monotonic()
        for (job, record), now in zip(pairs, again, strict=True):
            record = record._replace(batching=record.batching or _batching_of(job))
            if now and record.probe and 2 * sum(now.sizes) >= wanted_size(job):
                record = record._replace(probe=now._replace(digests=record.probe.digests | now.digests))
            elif self.store.is_writable and (
                not job.simulation.deterministic
                or (not record.snapshots and time.monotonic() - began < _DETERMINISTIC_SECONDS)
            ):
                cap = record.batching.cap if record.batching else 2
                record = record._replace(probe=new_probe(job, cap, _SPARE_SECONDS / len(jobs)))
            prepared.append(record)
        return prepared

    def _try(self, known: set[str]) -> None:
        cells = {cell: None for cell in self.plan.cells if cell.cell not in known}
        check_models(list(cells))
        if self.plan.source.is_users:
            try_out(list(cells), {row: each for row, each in self.plan.assignments.items() if each.cell in cells})
        self._is_tried = True

    @property
    def reuse(self) -> str:
        """In one line, what was taken from saved progress, or why nothing was. Empty if none had been saved."""
        if self._reused:
            return f"reused {self._reused:,} of {self._wanted:,} replicates from saved progress"
        if self._last_fingerprint is None or not self.is_ready:
            return ""
        parts, last = self.plan.fingerprint.parts, self._last_fingerprint
        changed = [name for name in {**parts, **last} if parts.get(name) != last.get(name)]
        changed = [
            name for name in changed if name.removeprefix("what ").removesuffix(" holds") not in set(changed) - {name}
        ]
        why = f"{', '.join(changed[:4])} changed" if changed else "nothing saved fits these cells, claims and seed"
        return f"started afresh: {self._why_afresh or why}"

    @property
    def finished(self) -> bool:
        return self._earlier_phases_finished and all(tracker.finished for tracker in self.trackers)

    @property
    def findings(self) -> Findings:
        return Findings(self.plan, self._deadline)

    def next_phase(self) -> None:
        self._earlier_phases_finished = self.finished
        self.plan.advance({tracker.job.identity: tracker.progress for tracker in self.trackers})
        self.trackers = []
        if self.plan.jobs:
            self._track()

    def check_unchanged(self) -> None:
        """After sampling. A change in mid-run would have mixed two simulations, so what was drawn is thrown away."""
        mixed = (each for each in self.trackers if each.pace and each.batching and not _is_one_dear_call(each))
        drawn = {tracker.job: tracker.probe for tracker in mixed if tracker.probe}

        def is_changed() -> bool:
            return not all(probe_again(job, drawn[job]).agrees_with(drawn[job]) for job in spread(list(drawn)))

        try:
            if not self.failure and before(self._deadline, is_changed):
                self.store.save((self.plan.key(tracker.job), NOTHING) for tracker in self.trackers)
                raise InputError("something that simulate reads changed while it was running; run again")
        except OutOfTimeError:
            return
        except InputError as error:
            self.failure = error

    def save(self) -> None:
        """A failure here ends this experiment, and no other."""
        try:
            if self.unsaved:
                self.store.save((self.plan.key(tracker.job), tracker.record()) for tracker in self.unsaved)
        except InputError as error:
            self.failure = self.failure or error
        self.unsaved.clear()


def _batching_of(job: Job) -> Batching | None:
    try:
        return batching_of(job)
    except (Exception, SystemExit):  # the run will report it
        return None


def _is_one_dear_call(tracker: Tracker) -> bool:
    return bool(tracker.batching and tracker.batching.is_loop and tracker.batching.end(0) >= tracker.done)
