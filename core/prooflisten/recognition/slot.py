"""The recogniser slot: one recogniser runs on a host at a time, at low priority.

The slot is an OS file lock, so a killed holder frees it. Batch work takes it for as long as one block takes.
"""

import os
import sys
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from functools import cache
from typing import TypeVar
from urllib.parse import quote

from filelock import BaseFileLock, FileLock, Timeout

from prooflisten.errors import ProoflistenError, StorageError
from prooflisten.settings import Settings

POLL_S = 0.02
LIVE_PATIENCE_S = 1.0  # far longer than another process needs to look at the live lock

T = TypeVar("T")


class SlotBusyError(ProoflistenError):
    """The host's recogniser is taken."""


class RecogniserSlot:
    def __init__(self, settings: Settings) -> None:
        self._folder = settings.slot_dir
        self._host = settings.host

    @contextmanager
    def hold(self, patience_s: float | None = None) -> Iterator[None]:
        """Take the slot in turn, never while a capture is live. With no patience given, wait for ever."""
        deadline = None if patience_s is None else time.monotonic() + patience_s
        with ExitStack() as held:
            # Whoever waits holds the turnstile, so the last holder can't take the slot straight back.
            with ExitStack() as in_line:
                self._wait_for(self.lock("turnstile"), in_line, deadline)
                self._wait_for(self.lock("slot"), held, deadline)
            yield

    @contextmanager
    def hold_live(self) -> Iterator[None]:
        """Take the slot for a whole capture, ahead of all batch work."""
        with ExitStack() as held:
            try:
                held.enter_context(self.lock("live").acquire(LIVE_PATIENCE_S, poll_interval=POLL_S))
            except Timeout as error:
                raise SlotBusyError(f"another capture is live on {self._host}: end it first") from error
            held.enter_context(self.lock("slot").acquire(poll_interval=POLL_S))
            yield

    def is_live(self) -> bool:
        # A few tries, since another process may hold the lock for a moment just to ask the same.
        return self._is_taken("live", 3 * POLL_S)

    def is_held(self) -> bool:
        return self._is_taken("slot", 0)

    def lock(self, purpose: str) -> BaseFileLock:
        """A lock that all users of this host share."""
        path = self._folder / f"{quote(self._host, safe='')}.{purpose}"
        try:
            if not self._folder.is_dir():
                self._folder.mkdir(parents=True, exist_ok=True)
                self._folder.chmod(0o777)  # not sticky: Linux would refuse to open another user's lock
        except OSError as error:
            raise StorageError(f"{self._folder}: {error.strerror}; set slot_dir to a folder you can write") from error
        return FileLock(path, mode=0o666, thread_local=False)

    def _is_taken(self, purpose: str, patience_s: float) -> bool:
        try:
            with self.lock(purpose).acquire(patience_s, poll_interval=POLL_S):
                return False
        except Timeout:
            return True

    def _wait_for(self, lock: BaseFileLock, held: ExitStack, deadline: float | None) -> None:
        while True:
            live = self.is_live()
            if not live:
                with suppress(Timeout):
                    held.enter_context(lock.acquire(0))
                    return
            if deadline is not None and (live or time.monotonic() > deadline):
                raise SlotBusyError(f"a capture is live on {self._host}" if live else "the recogniser is in use")
            time.sleep(POLL_S)


def at_low_priority(settings: Settings, work: Callable[[], T]) -> T:
    """Run `work` on this process's recogniser thread. Load the models there too: their threads inherit its priority."""
    future = _recogniser_thread(os.getpid(), settings.niceness).submit(work)
    try:
        return future.result()
    except KeyboardInterrupt:
        future.exception()  # the slot must not be given up while the recogniser still runs
        raise


@cache
def _recogniser_thread(_pid: int, niceness: int) -> ThreadPoolExecutor:
    # A thread of our own, because a caller's priority could not be raised again.
    return ThreadPoolExecutor(1, "recogniser", lower_priority, (niceness,))


def lower_priority(niceness: int) -> None:
    """Of the calling thread, for good."""
    if sys.platform == "linux":
        thread = threading.get_native_id()
        os.setpriority(os.PRIO_PROCESS, thread, max(niceness, os.getpriority(os.PRIO_PROCESS, thread)))
