"""What `prooflisten worker` runs: the host's one recogniser, and a pool for the other queues."""

# Not for Windows, which lacks these signals.
# mypy: disable-error-code="attr-defined"

import logging
import os
import signal
import sys
import warnings
from collections.abc import Collection, Sequence
from functools import partial
from importlib import import_module
from secrets import token_hex

from celery import signals
from celery.exceptions import CPendingDeprecationWarning
from filelock import Timeout

from prooflisten.errors import UsageError
from prooflisten.recognition.slot import RecogniserSlot
from prooflisten.settings import Settings
from prooflisten.store.media import MediaStore
from prooflisten.store.migrate import open_database
from prooflisten.store.step_graph import GRAPH, POOL_QUEUES, QUEUES, RECOGNISE
from prooflisten_workers.cluster.broker import Broker
from prooflisten_workers.cluster.pauses import QueuePauses
from prooflisten_workers.cluster.supervisor import Service
from prooflisten_workers.cluster.tasks import StepRunner
from prooflisten_workers.cluster.worker_app import WorkerApp
from prooflisten_workers.scheduling.policy import recogniser_queue

log = logging.getLogger(__name__)

# Celery's cold shutdown. Running steps are handed back at once, and lose no more than the block in hand.
STOP_NOW = signal.SIGQUIT
STAND_BY_POLL_S = 0.5


def worker_services(settings: Settings, queues: Collection[str], pool_size: int | None = None) -> list[Service]:
    """Wrong settings are refused here, before anything is started."""
    if unknown := set(queues) - set(QUEUES):
        raise UsageError(f"--queues: {min(unknown)!r} is no queue; choose from {', '.join(QUEUES)}")
    Broker(settings).close()
    MediaStore(settings.media)
    open_database(settings.database).close()
    _import_ahead(queues)
    services = []
    if pooled := [queue for queue in POOL_QUEUES if queue in queues]:
        size = pool_size or settings.cluster.pool_size_for(settings.threads or os.cpu_count() or 1)
        name = f"pool-{token_hex(2)}"
        services.append(Service(name=name, run=partial(_run_pool, settings, name, pooled, size), stop_signal=STOP_NOW))
    if RECOGNISE in queues:
        RecogniserSlot(settings).lock("consumer")
        services.append(Service(name="recogniser", run=partial(_run_recogniser, settings), stop_signal=STOP_NOW))
    return services


def _import_ahead(queues: Collection[str]) -> None:
    """Once for all children. Loading a native library holds the GIL, which in a step would silence its heartbeat.

    Only running a model starts threads that a fork would lose. On macOS even the import is unsafe.
    """
    if sys.platform == "linux":
        for node in GRAPH.values():
            if node.slow_import and node.queue in queues:
                import_module(node.slow_import)


def _run_pool(settings: Settings, name: str, queues: Sequence[str], size: int) -> None:
    # The pool is parallel by its processes; the thread budget is the recogniser's.
    _consume(StepRunner(settings.model_copy(update={"threads": 1}), QueuePauses(queues)), name, queues, size)


def _run_recogniser(settings: Settings) -> None:
    """A host holds one copy of the model: a second worker's recogniser stands by until the first is gone."""
    only_one = RecogniserSlot(settings).lock("consumer")
    try:
        only_one.acquire(0)
    except Timeout:
        log.info("standing by: another worker on %s runs the recogniser", settings.host)
        only_one.acquire(poll_interval=STAND_BY_POLL_S)
    _consume(StepRunner(settings, is_recogniser=True), "recogniser", [recogniser_queue(settings.host)], 1)


def _consume(runner: StepRunner, name: str, queues: Sequence[str], size: int) -> None:
    app = WorkerApp(runner)
    signals.worker_ready.connect(lambda **_: log.info("%s takes from %s", name, ", ".join(queues)), weak=False)
    warnings.filterwarnings("ignore", category=CPendingDeprecationWarning)  # about a choice made in app.py
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # where Celery prints advice about Ctrl+C
    app.Worker(
        hostname=f"{name}@{runner.settings.host}",
        queues=list(queues),
        concurrency=size,
        pool_cls="prefork",
        quiet=True,
        without_gossip=True,
        without_mingle=True,
    ).start()
