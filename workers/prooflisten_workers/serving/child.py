"""Running functions in a child process, so that one that crashes or hogs the interpreter does the server no harm."""

import logging
import multiprocessing
import os
import signal
import tempfile
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from pathlib import Path
from threading import Lock, Thread
from typing import Any, TypeVar

from prooflisten.errors import ProoflistenError, StorageError, typed_line

log = logging.getLogger(__name__)

WATCH_S = 2.0
LOGGERS = ("", "prooflisten", "prooflisten_workers")

T = TypeVar("T")


class CrashError(ProoflistenError):
    """A child process died or hung, or met a fault that nobody foresaw."""


class StoppedError(ProoflistenError):
    """The server is stopping."""


class Child:
    """One call at a time. The process starts with the first, and keeps whatever they load."""

    def __init__(self, scratch: Callable[[], Path]) -> None:
        """Its temporary files go to `scratch`, since a process that is killed cannot remove them."""
        self._scratch = scratch
        self._running: tuple[BaseProcess, Connection] | None = None
        self._is_closed = False
        self._lock = Lock()

    def call(self, work: Callable[[], T], is_overdue: Callable[[], bool]) -> T:
        """`work` and its result are pickled. `is_overdue` is asked now and then, and the process is ended if so."""
        process, pipe = self._started()
        try:
            pipe.send(work)
            while not pipe.poll(WATCH_S):
                if is_overdue():
                    raise CrashError("its process hung, and was stopped")
            answer: tuple[T, ProoflistenError | None] = pipe.recv()
        except (EOFError, OSError) as error:
            self.rest()
            self._refuse_if_closed()
            raise CrashError(f"its process died with status {process.exitcode}") from error
        except BaseException:
            self.rest()
            raise
        if answer[1]:
            raise answer[1]
        return answer[0]

    def rest(self) -> None:
        """End the process. The next call starts another."""
        with self._lock:
            if self._running:
                self._running[0].kill()
                self._running[0].join()
            self._running = None

    def close(self) -> None:
        """From any thread: a call that is under way raises StoppedError."""
        self._is_closed = True
        self.rest()

    def _started(self) -> tuple[BaseProcess, Connection]:
        with self._lock:
            self._refuse_if_closed()
            if not (self._running and self._running[0].is_alive()):
                ours, theirs = multiprocessing.Pipe()
                levels = {name: logging.getLogger(name).level for name in LOGGERS}
                # Not forked: neither threads nor connections survive that.
                process = multiprocessing.get_context("spawn").Process(
                    target=_answer_calls, args=(theirs, self._scratch(), levels), daemon=True
                )
                with theirs:
                    process.start()
                self._running = process, ours
            return self._running

    def _refuse_if_closed(self) -> None:
        if self._is_closed:
            raise StoppedError("the server is stopping; try again once it is back")


def _answer_calls(pipe: Connection, scratch: Path, levels: dict[str, int]) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches a terminal's every process, and the server ends ours
    Thread(target=_die_with_parent, daemon=True).start()
    tempfile.tempdir = str(scratch)
    logging.basicConfig(format="%(message)s")
    for name, level in levels.items():
        logging.getLogger(name).setLevel(level)
    with suppress(EOFError, ConnectionError):
        while True:
            pipe.send(_outcome(pipe.recv()))


def _outcome(work: Callable[[], Any]) -> tuple[Any, ProoflistenError | None]:
    try:
        return work(), None
    except ProoflistenError as error:
        return None, error
    except OSError as error:
        return None, StorageError(f"the server's disk: {error.strerror or error}; put that right")
    except Exception as error:
        log.debug("raised by", exc_info=True)
        return None, CrashError(typed_line(error))


def _die_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
