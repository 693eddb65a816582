"""Runs the server's own batches in a child process, and starts that again when it dies."""

import logging
import time
from contextlib import closing, suppress
from datetime import timedelta
from functools import partial
from threading import Event, Thread

from filelock import Timeout
from sqlalchemy import select

from prooflisten.errors import StorageError, one_line
from prooflisten.recognition.slot import lower_priority
from prooflisten.settings import Settings
from prooflisten.store.database import now
from prooflisten.store.queries import IS_UNFINISHED
from prooflisten.store.tables import Batch, Runner, Step, StepState
from prooflisten_workers.embedded import run_lock, take_over_leases
from prooflisten_workers.lanes import run_in_lanes
from prooflisten_workers.serving.child import Child, CrashError, StoppedError
from prooflisten_workers.steps.worker import Worker

log = logging.getLogger(__name__)

IS_SERVED = Batch.runner == Runner.SERVER
LOOK_S = 2.0  # for work that another process has queued, and after a crash
MENDING_S = 10.0  # between tries while the disk is full or the database is away
HANDING_BACK_S = 10.0  # at most, so that a database that is away does not hold up a stop
MODELS_KEPT_S = 600.0


class BatchRunner:
    """Of the servers on one home, one at a time runs batches: it holds the lock, so any earlier one is dead."""

    def __init__(self, worker: Worker, child: Child) -> None:
        self._worker, self._child = worker, child
        self._is_ours = IS_SERVED & (Step.host == worker.settings.host)
        self._woken, self._stopping = Event(), Event()
        self._thread = Thread(target=self._keep_running, name="batches", daemon=True)

    def start(self) -> None:
        self._thread.start()

    def wake(self) -> None:
        self._woken.set()

    def stop(self) -> None:
        """At once. Running steps lose the block in hand, and are ready for the next server."""
        self._stopping.set()
        self._child.close()
        self.wake()
        if self._thread.is_alive():
            self._thread.join(HANDING_BACK_S)

    def _keep_running(self) -> None:
        worked_at, trouble = time.monotonic(), None
        while not self._stopping.is_set():
            self._woken.clear()
            try:
                if self._has_work():
                    with suppress(Timeout), run_lock(self._worker, Runner.SERVER).acquire(0):
                        self._run()
                    worked_at, trouble = time.monotonic(), None
                elif time.monotonic() - worked_at > MODELS_KEPT_S:
                    self._child.rest()
            except Exception as error:  # the server goes on, so this must too
                if trouble != (trouble := one_line(error)):
                    log.warning("running the batches: %s; trying again", trouble.partition("; put that right")[0])
                self._stopping.wait(0 if isinstance(error, CrashError) else MENDING_S)
            self._woken.wait(LOOK_S)

    def _has_work(self) -> bool:
        with self._worker.database.read() as session:
            return bool(session.scalar(select(Batch.id).where(IS_SERVED, IS_UNFINISHED).limit(1)))

    def _run(self) -> None:
        take_over_leases(self._worker, self._is_ours)
        try:
            self._child.call(partial(_run_batches, self._worker.settings), self._tend)
        except StoppedError:
            take_over_leases(self._worker, self._is_ours, has_crashed=False)

    def _tend(self) -> bool:
        """Take up what a server on another host has left, and say whether one of our own steps hangs."""
        longest = timedelta(seconds=self._worker.settings.cluster.step_timeout_s)
        with suppress(StorageError):
            with self._worker.database.read() as session:
                moment = now(session)
                hung = Step.state == StepState.RUNNING, Step.started_at < moment - longest
                if session.scalar(select(Step.id).join(Batch).where(self._is_ours, *hung).limit(1)):
                    return True
            take_over_leases(self._worker, IS_SERVED & ~self._is_ours & (Step.lease_expires_at < moment))
        return False


def _run_batches(settings: Settings) -> None:
    lower_priority(settings.niceness)  # pages and single checks come first
    worker = Worker.connect(settings)
    with closing(worker.database):
        run_in_lanes(worker, IS_SERVED)
