"""How the models share a process's cores."""

import os
import sys
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from functools import cache
from typing import TypeVar

T = TypeVar("T")
R = TypeVar("R")

# Held while a model loads: two threads that import the same libraries can each be handed a half-made module.
LOADING = threading.RLock()
_BUSY_CORES = 5  # that a run's ten blocks are sure to fill, if there are so many


def thread_count(setting: int | None) -> int:
    """What the setting `threads` comes to: by default, one for each core that this process may use."""
    cores = os.cpu_count() or 1
    if sys.platform == "linux":
        cores = len(os.sched_getaffinity(0))
    return setting or cores


def threads_side_by_side(threads: int) -> int:
    """For each of many jobs. A thread that helps with a job's products gets in the way, unless it has its own core."""
    return 1 + max(0, threads - _BUSY_CORES)


def in_parallel(work: Callable[[T], R], items: Sequence[T], threads: int) -> list[R]:
    """Jobs on a core each finish sooner than one after the other on all. None outlasts the call, even if one fails."""
    if min(len(items), threads) <= 1:
        return [work(item) for item in items]
    pool = _pool(os.getpid(), threading.get_ident(), threads)
    started = [pool.submit(work, item) for item in items]
    wait(started)
    return [future.result() for future in started]


@cache
def _pool(_pid: int, _caller: int, threads: int) -> ThreadPoolExecutor:
    return ThreadPoolExecutor(threads, "model")  # its threads are started by the caller, whose priority they inherit
