"""The loop of `check`. The calling thread feeds the recogniser, while a second one reads, scores and proofs."""

import os
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from importlib import import_module
from threading import Condition, Event

from sqlalchemy import ColumnElement, select

from prooflisten.recognition.slot import lower_priority
from prooflisten.store.step_graph import NEEDS_RECOGNISER
from prooflisten.store.tables import Batch, Step, StepState
from prooflisten_workers.steps.execute import Outcome, run_step
from prooflisten_workers.steps.worker import Stopped, Worker

IDLE_S = 0.2
CORES_PER_SIDE_THREAD = 4
SIDE_NICENESS = 9  # on top of the recogniser's: the side lane fills the gaps in its work, and does not hold it up


def run_in_lanes(worker: Worker, batch_id: int) -> None:
    """Until the batch is over. Whatever stops one lane has the other hand its step back, and is then raised."""
    lanes = _Lanes(replace(worker, slot_patience_s=3.0, stopping=Event()), batch_id)
    with ThreadPoolExecutor(1, "side", lower_priority, (worker.settings.niceness + SIDE_NICENESS,)) as thread:
        lanes.run(thread)


class _Lanes:
    def __init__(self, worker: Worker, batch_id: int) -> None:
        self._worker = self._for_others = worker
        self._batch_id = batch_id
        self._step_ended = Condition()
        self._cores = worker.settings.threads or os.cpu_count() or 1

    def run(self, thread: ThreadPoolExecutor) -> None:
        # After two crashes in one place, steps run one at a time, so that the blame falls on the right one.
        may_split = self._cores > 1 and not self._ready(Step.attempts > 1)
        side: Future[None] | None = None
        try:
            with suppress(Stopped):
                while self._is_open():
                    decode = self._ready(NEEDS_RECOGNISER)
                    if decode and may_split and not side:
                        side = self._split(thread)
                    if not (decode and self._run(self._worker, decode)):
                        self._run_another()
        finally:
            self._worker.stopping.set()
            self._wake()
        if side:
            side.result()

    def _split(self, thread: ThreadPoolExecutor) -> Future[None]:
        import_module("scipy.signal")  # both lanes use parts of SciPy, which two threads cannot import at once
        threads = max(1, self._cores // CORES_PER_SIDE_THREAD)
        self._for_others = replace(self._worker, settings=self._worker.settings.model_copy(update={"threads": threads}))
        return thread.submit(self._run_side)

    def _run_side(self) -> None:
        try:
            with suppress(Stopped):
                while self._is_open():
                    self._run_another()
        finally:
            self._worker.stopping.set()
            self._wake()

    def _run_another(self) -> None:
        """A step that needs no recogniser, or else a short wait."""
        if step_id := self._ready(~NEEDS_RECOGNISER):
            self._run(self._for_others, step_id)
        else:
            with self._step_ended:
                self._step_ended.wait(IDLE_S)

    def _run(self, worker: Worker, step_id: int) -> bool:
        """False if the recogniser is someone else's."""
        if run_step(worker, step_id) is Outcome.GAVE_WAY:
            return False
        self._wake()
        return True

    def _wake(self) -> None:
        with self._step_ended:
            self._step_ended.notify_all()

    def _is_open(self) -> bool:
        with self._worker.database.read() as session:
            return not (self._worker.stopping.is_set() or session.get_one(Batch, self._batch_id).is_over)

    def _ready(self, condition: ColumnElement[bool]) -> int | None:
        ready = select(Step.id).where(Step.batch_id == self._batch_id, Step.state == StepState.READY, condition)
        with self._worker.database.read() as session:
            return session.scalar(ready.order_by(Step.id).limit(1))
