"""How the models share a process's cores."""

import os
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from functools import cache
from typing import ParamSpec, TypeVar

P = ParamSpec("P")
T = TypeVar("T")
R = TypeVar("R")

# Held while a model loads: two threads that import the same libraries can each be handed a half-made module.
LOADING = threading.RLock()


@cache
def _torchs_own_count() -> int:
    import torch

    return torch.get_num_threads()


def use_threads(count: int | None) -> int:
    """Set how many threads torch gives the calling thread's work; None for one a core."""
    import torch

    default = _torchs_own_count()  # asked before anything is set
    if torch.get_num_threads() != (count or default):
        torch.set_num_threads(count or default)
    return count or default


class SpareThread:
    """A thread that takes half of the budget and some of the work.

    Two jobs on a core each finish sooner than one after the other on both: between its products, a job uses one core.
    """

    def __init__(self, threads: int) -> None:
        self._threads, self._started = threads // 2, list[Future[object]]()
        self._thread = _thread(os.getpid(), threading.get_ident())

    def start(self, work: Callable[P, R], *arguments: P.args, **keywords: P.kwargs) -> Future[R]:
        def run() -> R:
            use_threads(self._threads)
            return work(*arguments, **keywords)

        future = self._thread.submit(run)
        self._started.append(future)  # type: ignore[arg-type]
        return future

    def map(self, work: Callable[[T], R], items: Sequence[T]) -> list[R]:
        """The spare thread takes items from the front once it is free, and the caller from the back."""
        queued = [self.start(work, item) for item in items]
        own = {at: work(items[at]) for at in reversed(range(len(items))) if queued[at].cancel()}
        return [own[at] if at in own else future.result() for at, future in enumerate(queued)]

    def wait(self) -> None:
        wait(self._started)


@contextmanager
def spare_thread(threads: int | None, *, wanted: bool) -> Iterator[SpareThread | None]:
    """None if the budget is one thread. It is idle when the block ends, so it never outlasts the slot."""
    budget = use_threads(threads)
    if not wanted or budget == 1:
        yield None
        return
    spare = SpareThread(budget)
    use_threads(budget - budget // 2)
    try:
        yield spare
    finally:
        spare.wait()
        use_threads(budget)


@cache
def _thread(_pid: int, _caller: int) -> ThreadPoolExecutor:
    # Started by its caller, whose priority it inherits, and kept, since torch's kernels are cached by thread.
    return ThreadPoolExecutor(1, "recogniser-spare")
