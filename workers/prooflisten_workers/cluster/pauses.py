"""Lets a pool leave a queue for a while. All hosts share that queue, so the scheduler cannot keep its steps away."""

import time
from collections.abc import Sequence
from typing import Any

from billiard.sharedctypes import RawValue
from celery import Celery, bootsteps

LOOK_EVERY_S = 0.1


class QueuePauses:
    """Shared with Celery's processes: one that runs steps asks for the pause, and the consumer keeps it."""

    def __init__(self, queues: Sequence[str]) -> None:
        self._ends = {queue: RawValue("d", 0.0) for queue in queues}  # on the monotonic clock

    def pause(self, queue: str, seconds: float) -> None:
        if queue in self._ends:
            self._ends[queue].value = time.monotonic() + seconds

    def register(self, app: Celery) -> None:
        apply = self._apply

        class KeepPauses(bootsteps.StartStopStep):  # type: ignore[misc]
            """Celery stops and starts it with each connection to the broker."""

            requires = ("celery.worker.consumer.tasks:Tasks",)
            timer: Any = None

            def start(self, consumer: Any) -> None:
                self.timer = consumer.timer.call_repeatedly(LOOK_EVERY_S, apply, (consumer,))

            def stop(self, _consumer: Any) -> None:
                if self.timer:
                    self.timer.cancel()

            shutdown = stop

        app.steps["consumer"].add(KeepPauses)

    def _apply(self, consumer: Any) -> None:
        for queue, end in self._ends.items():
            is_wanted = time.monotonic() >= end.value
            if is_wanted != consumer.task_consumer.consuming_from(queue):
                (consumer.add_task_queue if is_wanted else consumer.cancel_task_queue)(queue)
