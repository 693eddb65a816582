"""The line for single checks: first come, first served, and of a bounded length."""

import asyncio
import math
import statistics
from collections import deque
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager

from fastapi import HTTPException

from prooflisten.timing.stopwatch import Stopwatch

CHECKS_TIMED = 9


class CheckQueue:
    """For the event loop's thread alone. Whoever waits here holds no thread, so pages are served meanwhile."""

    def __init__(self, most_waiting: int) -> None:
        self._most_waiting, self._present = most_waiting, 0
        self._turn = asyncio.Lock()
        self._recent_s: deque[float] = deque([1.0], maxlen=CHECKS_TIMED)

    @contextmanager
    def place(self) -> Iterator[None]:
        """Taken before the body is read."""
        if self._present > self._most_waiting:
            until_a_place_s = max(1, math.ceil(statistics.median(self._recent_s)))
            full = f"{self._present} checks are under way, which is the limit; try again, or raise max_waiting_checks"
            raise HTTPException(429, full, {"Retry-After": str(until_a_place_s)})
        self._present += 1
        try:
            yield
        finally:
            self._present -= 1

    @asynccontextmanager
    async def turn(self) -> AsyncIterator[None]:
        async with self._turn:
            watch = Stopwatch()
            yield
            self._recent_s.append(watch.elapsed_s)
