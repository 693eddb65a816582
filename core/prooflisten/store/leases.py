"""Claiming steps and committing their results.

Every write of a step's holder is fenced: it happens in a transaction that first proves the lease is still its own.
Such transactions lock the batch's row before the step's, which orders them and makes the fan-in free of races.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import timedelta
from typing import Any
from uuid import uuid4

from sqlalchemy import Select, select, update
from sqlalchemy.orm import Session

from prooflisten.errors import UsageError
from prooflisten.store.database import Database, now
from prooflisten.store.step_graph import GRAPH, WAVES
from prooflisten.store.tables import WHOLE_BATCH, Batch, BatchState, Step, StepState
from prooflisten.store.webhook import announce

UNDER_WAY = (StepState.READY, StepState.RUNNING)
NO_LEASE = {"lease_token": None, "lease_expires_at": None, "sent_at": None, "sent_to": None}


class LeaseLostError(Exception):
    """The step was cancelled or given to another worker. Whatever was computed is dropped."""


@dataclass(frozen=True, kw_only=True)
class Lease:
    database: Database
    step: Step  # as it stood when claimed
    batch: Batch
    lease_s: float

    @contextmanager
    def commit(self, **changes: Any) -> Iterator[Session]:
        """A transaction for results. If they bring the step nearer its end, earlier attempts are forgiven."""
        forgiven = {"attempts": 1} if GRAPH[self.step.kind].resumes else {}
        with self.fenced(**forgiven, **changes) as session:
            yield session

    @contextmanager
    def fenced(self, **changes: Any) -> Iterator[Session]:
        with self.database.write() as session:
            session.execute(_locking(self.batch.id).with_only_columns(Batch.id))  # it may have been deleted
            self._renew(session, **changes)
            yield session

    @contextmanager
    def finish(self) -> Iterator[Session]:
        """A transaction for the last results, which also ends the step and readies what waited for it."""
        with self.fenced() as session:
            yield session
            end_step(session, self.step, StepState.DONE)

    def renew(self, **changes: Any) -> None:
        with self.database.write() as session:
            self._renew(session, **changes)

    def release(self, **changes: Any) -> None:
        """Hand the step back unharmed: this claim does not count as an attempt."""
        with self.fenced(attempts=Step.attempts - 1, **changes) as session:
            make_ready(session, self.step.id)

    def _renew(self, session: Session, **changes: Any) -> None:
        mine = update(Step).where(Step.id == self.step.id, Step.lease_token == self.step.lease_token)
        expires = now(session) + timedelta(seconds=self.lease_s)
        if session.scalar(mine.values(lease_expires_at=expires, **changes).returning(Step.id)) is None:
            raise LeaseLostError(f"step {self.step.id} is no longer this worker's")


def claim(database: Database, step_id: int, host: str, lease_s: float) -> Lease | None:
    """Take a ready step. Of any number of callers, one gets it."""
    with database.write() as session:
        moment = now(session)
        step = session.scalar(
            update(Step)
            .where(Step.id == step_id, Step.state == StepState.READY)
            .values(
                state=StepState.RUNNING,
                attempts=Step.attempts + 1,
                lease_token=uuid4().hex,
                lease_expires_at=moment + timedelta(seconds=lease_s),
                host=host,
                take_in_hand=None,
                started_at=moment,
            )
            .returning(Step)
        )
        if step is None:
            return None
        batch = session.get_one(Batch, step.batch_id)
    if batch.state == BatchState.QUEUED:
        with database.write() as session:  # apart, so that the batch is never locked after the step
            queued = update(Batch).where(Batch.id == batch.id, Batch.state == BatchState.QUEUED)
            session.execute(queued.values(state=BatchState.RUNNING))
    return Lease(database=database, step=step, batch=batch, lease_s=lease_s)


def lock_batch(session: Session, batch_id: int) -> Batch:
    """On SQLite the writing transaction is the lock."""
    if batch := session.scalar(_locking(batch_id).execution_options(populate_existing=True)):
        return batch
    raise UsageError(f"batch {batch_id} has just been deleted with its project: check the book again")


def _locking(batch_id: int) -> Select[Batch]:
    return select(Batch).where(Batch.id == batch_id).with_for_update(key_share=True)


def make_ready(session: Session, step_id: int, **changes: Any) -> None:
    session.execute(update(Step).where(Step.id == step_id).values(state=StepState.READY, **NO_LEASE, **changes))


def end_step(session: Session, step: Step, state: StepState, **changes: Any) -> None:
    """The caller holds the batch's lock."""
    ended = update(Step).where(Step.id == step.id)
    session.execute(ended.values(state=state, finished_at=now(session), **NO_LEASE, **changes))
    advance(session, step.batch_id, step.parcel)


def advance(session: Session, batch_id: int, parcel: int) -> None:
    """The fan-in: once nothing is under way in a parcel, and then in the batch, ready the next wave that waits."""
    in_batch = Step.batch_id == batch_id
    # The steps of the whole batch wait for every parcel, so its scope replaces that of their own.
    for whose_turn, scope in {parcel: in_batch & (Step.parcel == parcel), WHOLE_BATCH: in_batch}.items():
        if session.scalar(select(Step.id).where(scope, Step.state.in_(UNDER_WAY)).limit(1)):
            return
        its_own = select(Step.id, Step.kind).where(in_batch, Step.parcel == whose_turn)
        waiting = session.execute(its_own.where(Step.state == StepState.WAITING)).all()
        for wave in WAVES:
            if step_ids := [step_id for step_id, kind in waiting if kind in wave]:
                for step_id in step_ids:
                    make_ready(session, step_id, ready_at=now(session))
                return
    end_batch(session, lock_batch(session, batch_id), BatchState.DONE)


def end_batch(session: Session, batch: Batch, state: BatchState) -> None:
    """The caller holds its lock."""
    batch.state, batch.finished_at = state, now(session)
    announce(session, batch)
