"""The scheduler's reads and writes of steps. None reads more rows because more steps are queued."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cache
from typing import Any

from sqlalchemy import Executable, Select, bindparam, case, select, update
from sqlalchemy.orm import Session

from prooflisten.store.database import NO_SYNC, now
from prooflisten.store.queries import IS_UNFINISHED
from prooflisten.store.step_graph import GRAPH, KINDS_OF_QUEUE, RECOGNISE
from prooflisten.store.tables import Batch, HostFault, Runner, Step, StepState
from prooflisten_workers.scheduling.policy import BatchLine

IS_SCHEDULED = (Batch.runner == Runner.CLUSTER) & IS_UNFINISHED


@dataclass(frozen=True)
class Sent:
    step_id: int
    at: datetime


@dataclass(frozen=True, kw_only=True)
class InFlight:
    running: Counter[str]  # by queue
    decoding_hosts: set[str]
    unclaimed: Mapping[str, list[Sent]]  # by the queue that they were sent to, oldest first


def in_flight(session: Session) -> InFlight:
    # Sent first: a step that is claimed between the two reads is then counted twice, not missed.
    unclaimed = defaultdict(list)
    sent = select(Step.sent_to, Step.id, Step.sent_at).where(Step.state == StepState.READY, Step.sent_at.is_not(None))
    for queue, step_id, sent_at in session.execute(sent.order_by(Step.sent_at, Step.id)):
        if queue and sent_at:
            unclaimed[queue].append(Sent(step_id, sent_at))
    claimed = select(Step.kind, Step.host).join(Batch).where(Step.state == StepState.RUNNING, IS_SCHEDULED)
    running = session.execute(claimed).all()
    return InFlight(
        running=Counter(GRAPH[kind].queue for kind, _ in running),
        decoding_hosts={host for kind, host in running if host and GRAPH[kind].recognises},
        unclaimed=unclaimed,
    )


def barred_batches(session: Session, moment: datetime) -> Mapping[str, frozenset[int]]:
    """By host, the batches from which its recogniser is set aside."""
    barred: dict[str, frozenset[int]] = defaultdict(frozenset)
    paused = HostFault.queue == RECOGNISE, HostFault.set_aside_until > moment
    for host, batch_id in session.execute(select(HostFault.host, HostFault.batch_id).where(*paused)):
        barred[host] |= {batch_id}
    return barred


def lines(session: Session, queue: str, room: int, moment: datetime) -> list[BatchLine[int]]:
    """Each batch's unsent steps for a queue. All but the first are fetched only if the policy asks for them."""

    def steps(batch_id: int, firsts: Sequence[int | None]) -> Iterator[int]:
        for kind, first in zip(KINDS_OF_QUEUE[queue], firsts, strict=True):
            if first is not None:
                yield first
                more = _unsent(kind).where(Step.batch_id == batch_id, Step.id != first).limit(room)
                yield from session.scalars(more, {"moment": moment}).all()

    return [
        BatchLine(batch_id=batch_id, priority=priority, steps=steps(batch_id, firsts))
        for batch_id, priority, *firsts in session.execute(_heads(queue), {"moment": moment})
        if any(firsts)
    ]


def mark_sent(session: Session, queue_of_step: Mapping[int, str]) -> Sequence[Step]:
    """Returns those that this caller may send. Another scheduler may have been first."""
    unsent = _unlocked(list(queue_of_step)).where(Step.sent_at.is_(None))
    marks = {"sent_at": now(session), "sent_to": case(dict(queue_of_step), value=Step.id)}
    marking = update(Step).where(Step.id.in_(unsent)).values(marks).returning(Step)
    marked = {step.id: step for step in session.scalars(marking, execution_options=NO_SYNC)}
    return [marked[step_id] for step_id in queue_of_step if step_id in marked]


def mark_unsent(session: Session, step_ids: Sequence[int], sent_before: datetime) -> Sequence[Step]:
    lost = _unlocked(step_ids).where(Step.sent_at < sent_before)
    marking = update(Step).where(Step.id.in_(lost)).values(sent_at=None, sent_to=None).returning(Step)
    return session.scalars(marking, execution_options=NO_SYNC).all()


def _unlocked(step_ids: Sequence[int]) -> Select[Any]:
    """Never waiting for a row, the scheduler can neither deadlock nor be held up by a frozen worker."""
    return select(Step.id).where(Step.id.in_(step_ids), Step.state == StepState.READY).with_for_update(skip_locked=True)


def _unsent(kind: str) -> Select[Any]:
    # A step that has failed is ready only from some time on. Only one index gives this order, whatever the statistics.
    is_due = Step.state == StepState.READY, Step.ready_at <= bindparam("moment"), Step.sent_at.is_(None)
    return select(Step.id).where(Step.kind == kind, *is_due).order_by(Step.ready_at, Step.id)


@cache
def _heads(queue: str) -> Executable:
    firsts = [
        _unsent(kind).where(Step.batch_id == Batch.id).limit(1).scalar_subquery() for kind in KINDS_OF_QUEUE[queue]
    ]
    return select(Batch.id, Batch.priority, *firsts).where(IS_SCHEDULED)
