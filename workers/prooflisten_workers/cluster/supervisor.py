"""Runs a few services as child processes: restarts one that dies, and stops all of them cleanly.

Services are forked, so they share the imports. The caller must hold no connection, thread or model.
"""

# Not for Windows, which lacks these signals and process groups.
# mypy: disable-error-code="attr-defined"

import logging
import multiprocessing
import os
import signal
import sys
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass

from celery.platforms import set_pdeathsig

from prooflisten.errors import ProoflistenError
from prooflisten_workers.cluster.stopping import exit_on

log = logging.getLogger(__name__)

STOP_SIGNALS = (signal.SIGTERM, signal.SIGINT, signal.SIGHUP, signal.SIGQUIT)
POLL_S = 0.2
SHORTEST_LIFE_S = 5.0  # a service that cannot start is tried no more often than this
STOP_PATIENCE_S = 8.0


@dataclass(frozen=True, kw_only=True)
class Service:
    name: str
    run: Callable[[], None]
    stop_signal: signal.Signals = signal.SIGTERM


def supervise(services: Sequence[Service]) -> None:
    """Returns once told to stop. Services are started in order, and stopped in reverse."""
    told_to_stop: list[int] = []
    for number in STOP_SIGNALS:
        if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:  # respect nohup
            signal.signal(number, lambda received, _frame: told_to_stop.append(received))
    children = [_Child(service) for service in services]
    try:
        while not told_to_stop:
            for index, child in enumerate(children):
                if child.process.exitcode is not None and time.monotonic() > child.started + SHORTEST_LIFE_S:
                    log.warning("%s ended with status %s: restarting it", child.service.name, child.process.exitcode)
                    child.stop()
                    children[index] = _Child(child.service)
            time.sleep(POLL_S)
    finally:
        log.info("stopping")
        for child in reversed(children):
            child.stop()


class _Child:
    def __init__(self, service: Service) -> None:
        self.service = service
        self.started = time.monotonic()
        self.process = multiprocessing.get_context("fork").Process(target=_run, args=(service, os.getpid()))
        self.process.start()

    def stop(self) -> None:
        pid = self.process.pid
        assert pid is not None
        if self.process.exitcode is None:
            os.kill(pid, self.service.stop_signal)
            self.process.join(STOP_PATIENCE_S)
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(pid, signal.SIGKILL)  # and whatever it leaves behind
        self.process.kill()
        self.process.join()


def _run(service: Service, supervisor_pid: int) -> None:
    os.setpgid(0, 0)  # Ctrl+C then reaches only the supervisor, which stops the services in order
    set_pdeathsig("SIGKILL")
    if os.getppid() != supervisor_pid:
        return
    exit_on(*STOP_SIGNALS)
    try:
        service.run()
    except (ProoflistenError, OSError) as error:
        log.error("%s: %s", service.name, error)
        sys.exit(1)
    except Exception:
        log.exception("%s crashed", service.name)
        sys.exit(1)
