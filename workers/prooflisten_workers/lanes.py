"""The loop of `check` and `serve`. The calling thread feeds the recogniser, while others read, score and proof."""

from collections import defaultdict
from collections.abc import Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from importlib import import_module
from threading import Condition, Event

from sqlalchemy import ColumnElement, select, true

from prooflisten.models.threads import thread_count
from prooflisten.recognition.slot import lower_priority
from prooflisten.store.queries import IS_UNFINISHED
from prooflisten.store.step_graph import NEEDS_RECOGNISER
from prooflisten.store.tables import Batch, Step, StepKind, StepState
from prooflisten_workers.scheduling.policy import BatchLine, take_turns
from prooflisten_workers.steps.execute import Outcome, run_step
from prooflisten_workers.steps.worker import Stopped, Worker

IDLE_S = 0.2
CORES_PER_SIDE_LANE = 4
SIDE_NICENESS = 9  # on top of the recogniser's: a side lane fills the gaps in its work, and does not hold it up
ANY_STEP, NEEDS_NO_RECOGNISER = true(), ~NEEDS_RECOGNISER
WORTH_SPLITTING = NEEDS_RECOGNISER | ((Step.kind == StepKind.PRODUCE) & (Step.parcel > 1))


def run_in_lanes(worker: Worker, which: ColumnElement[bool]) -> None:
    """Until no batch that meets the condition is unfinished. Several take turns, as they do on the workers.

    Whatever stops one lane has the others hand their steps back, and is then raised.
    """
    lanes = _Lanes(replace(worker, slot_patience_s=3.0, stopping=Event()), which & IS_UNFINISHED)
    with ThreadPoolExecutor(lanes.sides, "side", lower_priority, (worker.settings.niceness + SIDE_NICENESS,)) as pool:
        lanes.run(pool)


class _Lanes:
    def __init__(self, worker: Worker, is_wanted: ColumnElement[bool]) -> None:
        self._worker = self._for_others = worker
        self._is_wanted = is_wanted
        self._served: dict[ColumnElement[bool], Mapping[int, int]] = defaultdict(dict)
        self._step_ended = Condition()
        self._cores = thread_count(worker.settings.threads)
        self.sides = max(1, self._cores // CORES_PER_SIDE_LANE)

    def run(self, pool: ThreadPoolExecutor) -> None:
        # After two crashes in one place, steps run one at a time, so that the blame falls on the right one.
        may_split = self._cores > 1 and not self._lines(Step.attempts > 1)
        sides: list[Future[None]] = []
        try:
            with suppress(Stopped):
                while self._is_open():
                    if may_split and not sides and self._lines(WORTH_SPLITTING):
                        sides = self._split(pool)
                    if not self._run_next(self._worker, NEEDS_RECOGNISER if sides else ANY_STEP):
                        self._run_another()
        finally:
            self._worker.stopping.set()
            self._wake()
        for side in sides:
            side.result()

    def _split(self, pool: ThreadPoolExecutor) -> list[Future[None]]:
        import_module("scipy.signal")  # all lanes use parts of SciPy, which two threads cannot import at once
        self._for_others = replace(self._worker, settings=self._worker.settings.model_copy(update={"threads": 1}))
        return [pool.submit(self._run_side) for _ in range(self.sides)]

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
        if not self._run_next(self._for_others, NEEDS_NO_RECOGNISER):
            with self._step_ended:
                self._step_ended.wait(IDLE_S)

    def _run_next(self, worker: Worker, kinds: ColumnElement[bool]) -> bool:
        """False if no such step is ready, or if the recogniser is someone else's."""
        chosen, self._served[kinds] = take_turns(self._lines(kinds), 1, self._served[kinds])
        if not chosen or run_step(worker, chosen[0]) is Outcome.GAVE_WAY:
            return False
        self._wake()
        return True

    def _wake(self) -> None:
        with self._step_ended:
            self._step_ended.notify_all()

    def _is_open(self) -> bool:
        with self._worker.database.read() as session:
            is_any_left = session.scalar(select(Batch.id).where(self._is_wanted).limit(1))
        return bool(is_any_left) and not self._worker.stopping.is_set()

    def _lines(self, condition: ColumnElement[bool]) -> list[BatchLine[int]]:
        """Each batch's first such step that is ready."""
        ready = select(Step.id).where(Step.batch_id == Batch.id, Step.state == StepState.READY, condition)
        firsts = select(Batch.id, Batch.priority, ready.order_by(Step.id).limit(1).scalar_subquery())
        with self._worker.database.read() as session:
            rows = session.execute(firsts.where(self._is_wanted)).all()
        return [BatchLine(batch_id=batch, priority=priority, steps=[step]) for batch, priority, step in rows if step]
