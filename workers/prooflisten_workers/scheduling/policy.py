"""The scheduling policy, as pure functions on plain records. The scheduler and the simulator both call these.

The broker's queues are kept nearly empty. Work waits in SQL, where it can still be overtaken.
"""

import heapq
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import count
from typing import Generic, TypeVar

from prooflisten.store.step_graph import RECOGNISE

SPARE_MESSAGES = 2

T = TypeVar("T")


@dataclass(frozen=True, kw_only=True)
class BatchLine(Generic[T]):
    """One batch's ready steps for one queue."""

    batch_id: int
    priority: int  # higher goes first
    steps: Iterable[T]  # longest waiting first; read no further than needed


@dataclass(frozen=True, kw_only=True)
class HostState:
    host: str
    is_up: bool = True
    is_live: bool = False  # a capture has the host
    is_busy: bool = False  # a decode step runs there, or a message is on its way


def recogniser_queue(host: str) -> str:
    return f"{RECOGNISE}.{host}"


def free_hosts(recognisers: Iterable[HostState]) -> list[str]:
    """The hosts that may be sent one decode step each."""
    return [one.host for one in recognisers if one.is_up and not one.is_live and not one.is_busy]


def pool_room(*, running: int, unclaimed: int) -> int:
    """How many more messages a pool's queue may take: a successor for each running step, and a few for idle workers."""
    return max(0, running + SPARE_MESSAGES - unclaimed)


def take_turns(lines: Iterable[BatchLine[T]], room: int, served: Mapping[int, int]) -> tuple[list[T], dict[int, int]]:
    """Choose up to `room` steps: the highest priority first, and within it one step of each batch in turn.

    `served` holds each batch's last turn on this queue; a batch that has had none is next. Start with an empty one,
    and pass the one that is returned to the next call.
    """
    steps = {}
    order = []
    for line in lines:
        steps[line.batch_id] = iter(line.steps)
        order.append((-line.priority, served.get(line.batch_id, 0), line.batch_id))
    heapq.heapify(order)
    chosen: list[T] = []
    served, turns = dict(served), count(max(served.values(), default=0) + 1)
    while order and len(chosen) < room:
        rank, _, batch_id = heapq.heappop(order)
        if (step := next(steps[batch_id], None)) is not None:
            chosen.append(step)
            served[batch_id] = next(turns)
            heapq.heappush(order, (rank, served[batch_id], batch_id))
    return chosen, served


def missing_from_queue(unclaimed: Sequence[T], queue_length: int) -> Sequence[T]:
    """Of a queue's unclaimed steps, oldest message first, those that the broker no longer holds.

    A queue is first in, first out, so whatever it still holds are the newest.
    """
    return unclaimed[: max(0, len(unclaimed) - queue_length)]
