"""One Celery task for each kind of step. All do the same; their names are for Flower."""

import faulthandler
import logging
import threading
import time
from contextlib import suppress
from typing import Self

from celery import Celery

from prooflisten.errors import BrokerError, ProoflistenError, StorageError
from prooflisten.settings import Settings
from prooflisten.store.step_graph import GRAPH
from prooflisten_workers.cluster.broker import Broker, task_name
from prooflisten_workers.cluster.mirror import mirror_host
from prooflisten_workers.cluster.pauses import QueuePauses
from prooflisten_workers.steps.execute import BEATS_PER_LEASE, Outcome, run_step
from prooflisten_workers.steps.host_faults import pause_left_s
from prooflisten_workers.steps.worker import Worker

log = logging.getLogger(__name__)


class StepRunner:
    """Made before Celery starts its processes, and first used in them: neither connections nor models survive that."""

    def __init__(self, settings: Settings, pauses: QueuePauses | None = None, is_recogniser: bool = False) -> None:
        self.settings, self._pauses, self._is_recogniser = settings, pauses or QueuePauses(()), is_recogniser
        self._connecting = threading.Lock()
        self._connected: tuple[Worker, Broker] | None = None
        self._is_decoding = False

    def __reduce__(self) -> tuple[type[Self], tuple[object, ...]]:
        return type(self), (self.settings, self._pauses, self._is_recogniser)

    def register(self, app: Celery) -> None:
        self._pauses.register(app)
        for kind in GRAPH:

            def run(step: int, batch: int, label: str, kind: str = kind) -> str:
                return self.run(kind, step, batch, label)

            app.task(name=task_name(kind), shared=False, throws=(StorageError,))(run)

    def run(self, kind: str, step: int, batch: int, label: str) -> str:
        ids = {"batch_id": batch, "step_id": step}
        started = time.monotonic()
        # Not Celery's time limit: its SIGTERM reads as a clean stop, so a step that always hangs would loop for ever.
        faulthandler.dump_traceback_later(self.settings.cluster.step_timeout_s, exit=True)
        try:
            worker, _ = self._connect()
            self._is_decoding = GRAPH[kind].recognises
            outcome = run_step(worker, step)
        except StorageError as error:
            log.warning("%s %s is left to the scheduler: %s", kind, label, error, extra=ids)
            raise
        finally:
            faulthandler.cancel_dump_traceback_later()
            self._is_decoding = False
        seconds = round(time.monotonic() - started, 3)
        log.info("%s %s: %s", kind, label, outcome, extra=ids | {"outcome": outcome, "seconds": seconds})
        with suppress(StorageError):
            if outcome is Outcome.GAVE_WAY:  # or the scheduler, not knowing why, would send it straight back
                mirror_host(worker, is_decoding=False)
            if outcome is Outcome.SET_ASIDE:
                queue = GRAPH[kind].queue
                with worker.database.read() as session:
                    self._pauses.pause(queue, pause_left_s(session, self.settings.host, queue, batch))
        self._wake_schedulers()
        return outcome.value

    def start_process(self) -> None:
        """A recogniser keeps telling the scheduler that it can decode, for as long as it lives."""
        if self._is_recogniser:
            threading.Thread(target=self._announce, name="mirror", daemon=True).start()

    def _announce(self) -> None:
        is_known = False
        while True:
            try:
                mirror_host(self._connect()[0], is_decoding=self._is_decoding)
            except (ProoflistenError, OSError) as error:
                log.warning("the scheduler cannot be told about this host: %s", error)
                is_known = False
            else:
                if not is_known:
                    self._wake_schedulers()
                is_known = True
            time.sleep(self.settings.cluster.lease_s / BEATS_PER_LEASE)

    def _wake_schedulers(self) -> None:
        with suppress(BrokerError):  # the next tick does as well
            self._connect()[1].wake_schedulers()

    def _connect(self) -> tuple[Worker, Broker]:
        with self._connecting:
            self._connected = self._connected or (Worker.connect(self.settings), Broker(self.settings))
            return self._connected
