"""A cluster in simulated time.

Steps that run at once on a host share it equally. A step's work is therefore the time that it would take with the
host to itself, and `costs` reads recorded timings by the same rule.
"""

from collections import Counter, deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from prooflisten.store.step_graph import GRAPH, POOL_QUEUES, QUEUES, RECOGNISE
from prooflisten_workers.scheduling import policy

POOL_SIZE = 2  # a worker's default. As steps share their host anyway, a larger pool only changes their order.


class Task(NamedTuple):
    kind: str
    work_s: float


Waves = Sequence[Sequence[Task]]  # each wave waits for all of the one before


@dataclass(frozen=True, kw_only=True)
class Plan:
    """What is left of one batch."""

    batch_id: int = 0
    priority: int = 0
    parcels: Sequence[Waves]
    tail: Waves = ()  # waits for every parcel
    load_s: float = 0.0  # what a host spends on loading models, once

    @property
    def work_s(self) -> float:
        return sum(task.work_s for waves in (*self.parcels, self.tail) for wave in waves for task in wave)


def finish_times(plans: Sequence[Plan], recognisers: Sequence[policy.HostState]) -> dict[int, float]:
    """Seconds from now for each batch, leaving out one that can't finish."""
    return _Cluster(plans, recognisers).run()


def idle_hosts(count: int) -> list[policy.HostState]:
    return [policy.HostState(host=str(number)) for number in range(count)]


@dataclass(eq=False)
class _Chain:
    plan: Plan
    waves: Iterator[Sequence[Task]]
    is_tail: bool = False
    under_way: int = 0


@dataclass(eq=False)
class _Step:
    chain: _Chain
    queue: str
    left_s: float


@dataclass
class _Host:
    idle: policy.HostState
    load_s: float
    running: list[_Step] = field(default_factory=list)

    @property
    def pool_steps(self) -> int:
        return sum(step.queue != RECOGNISE for step in self.running)


class _Cluster:
    def __init__(self, plans: Sequence[Plan], recognisers: Sequence[policy.HostState]) -> None:
        self._now = 0.0
        load_s = max((plan.load_s for plan in plans), default=0.0)
        self._hosts = {one.host: _Host(one, load_s) for one in recognisers if one.is_up}
        self._priorities = {plan.batch_id: plan.priority for plan in plans}
        self._ready: dict[str, dict[int, deque[_Step]]] = {queue: {} for queue in QUEUES}
        self._served: dict[str, dict[int, int]] = {queue: {} for queue in QUEUES}
        self._sent: deque[_Step] = deque()  # in the broker, for whichever pool is free
        self._parcels_left = {plan.batch_id: len(plan.parcels) or 1 for plan in plans}
        self._finished: dict[int, float] = {}
        for plan in plans:
            for waves in plan.parcels or [()]:
                self._advance(_Chain(plan, iter(waves)))

    def run(self) -> dict[int, float]:
        while True:
            self._feed_recognisers()
            self._feed_pools()
            if not (busy := [host for host in self._hosts.values() if host.running]):
                return self._finished
            passed_s = min(step.left_s * len(host.running) for host in busy for step in host.running)
            self._now += passed_s
            for host in busy:
                share_s = passed_s / len(host.running)
                for step in list(host.running):
                    step.left_s -= share_s
                    if step.left_s <= 1e-6:
                        host.running.remove(step)
                        step.chain.under_way -= 1
                        self._advance(step.chain)

    def _feed_recognisers(self) -> None:
        free = policy.free_hosts(host.idle for host in self._hosts.values() if host.pool_steps == len(host.running))
        for name, step in zip(free, self._choose(RECOGNISE, len(free)), strict=False):
            host = self._hosts[name]
            step.left_s, host.load_s = step.left_s + host.load_s, 0
            host.running.append(step)

    def _feed_pools(self) -> None:
        while True:
            running = Counter(step.queue for host in self._hosts.values() for step in host.running)
            unclaimed = Counter(step.queue for step in self._sent)
            for queue in POOL_QUEUES:
                self._sent += self._choose(queue, policy.pool_room(running=running[queue], unclaimed=unclaimed[queue]))
            free = [host for host in self._hosts.values() if host.pool_steps < POOL_SIZE]
            if not (free and self._sent):
                return
            for host in sorted(free, key=lambda host: len(host.running))[: len(self._sent)]:
                host.running.append(self._sent.popleft())

    def _choose(self, queue: str, room: int) -> list[_Step]:
        ready = self._ready[queue]
        if not (room and ready):
            return []
        lines = [
            policy.BatchLine(batch_id=id_, priority=self._priorities[id_], steps=steps) for id_, steps in ready.items()
        ]
        chosen, self._served[queue] = policy.take_turns(lines, room, self._served[queue])
        for step in chosen:
            batch_id = step.chain.plan.batch_id
            ready[batch_id].remove(step)
            if not ready[batch_id]:
                del ready[batch_id]
        return chosen

    def _advance(self, chain: _Chain) -> None:
        if chain.under_way:
            return
        plan = chain.plan
        if wave := next(filter(None, chain.waves), None):
            chain.under_way = len(wave)
            for task in wave:
                queue = GRAPH[task.kind].queue
                self._ready[queue].setdefault(plan.batch_id, deque()).append(_Step(chain, queue, task.work_s))
        elif chain.is_tail:
            self._finished[plan.batch_id] = self._now
        else:
            self._parcels_left[plan.batch_id] -= 1
            if not self._parcels_left[plan.batch_id]:
                self._advance(_Chain(plan, iter(plan.tail), is_tail=True))
