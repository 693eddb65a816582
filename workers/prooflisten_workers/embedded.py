"""Runs a batch's steps in this process, with no broker."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress

from filelock import BaseFileLock, FileLock, Timeout
from sqlalchemy import ColumnElement, select
from sqlalchemy.orm import Session, joinedload

from prooflisten.hashing import key_of
from prooflisten.store.leases import lock_batch, make_ready
from prooflisten.store.queries import IS_UNFINISHED
from prooflisten.store.tables import Batch, Runner, Step, StepState, Take
from prooflisten_workers.control import cancel_batch
from prooflisten_workers.lanes import run_in_lanes
from prooflisten_workers.steps.failures import WORKER_DIED, retry_or_give_up
from prooflisten_workers.steps.worker import Worker
from prooflisten_workers.submission import Gathered, create_batch, keep_manifest
from prooflisten_workers.submission.derived import Derived, create_derived_batch


@contextmanager
def start_or_resume(worker: Worker, gathered: Gathered | Derived) -> Iterator[Batch]:
    """The batch that the same command left unfinished, or else a new one. It is this process's until the block ends."""
    fingerprint = key_of(
        gathered.fingerprint, worker.settings.host, str(worker.settings.home.resolve()), worker.settings.media
    )
    with run_lock(worker, fingerprint):
        with worker.database.write() as session:
            unfinished = select(Batch).where(Batch.runner == Runner.EMBEDDED, IS_UNFINISHED)
            superseded = select(Take.id).where(Take.batch_id == Batch.id, ~Take.is_latest).exists()
            same = unfinished.where(Batch.fingerprint == fingerprint, ~superseded)
            batch = session.scalar(same.options(joinedload(Batch.project)))
            if isinstance(gathered, Derived):
                batch = batch or create_derived_batch(session, gathered, Runner.EMBEDDED, fingerprint)
            elif batch:
                _note_new_stamps(session, batch, gathered)
            else:
                batch = create_batch(session, gathered, Runner.EMBEDDED, fingerprint)
                keep_manifest(worker.media, batch, gathered)
            has_latest = select(Take.id).where(Take.batch_id == Batch.id, Take.is_latest).exists()
            still_wanted = has_latest | Batch.is_reply.is_(True)  # a reply's takes are no chapter's latest
            abandoned = session.scalars(unfinished.where(Batch.project_id == batch.project_id, ~still_wanted)).all()
        for other in abandoned:
            if other.fingerprint == fingerprint or not is_being_run(worker, other):
                cancel_batch(worker, other.id)
        yield batch


def run_lock(worker: Worker, fingerprint: str) -> BaseFileLock:
    """Held by the process that runs a batch. That it is free proves that a lease's holder is dead."""
    return FileLock(worker.settings.home.expanduser() / "locks" / fingerprint)


def is_being_run(worker: Worker, batch: Batch) -> bool:
    with suppress(Timeout), run_lock(worker, batch.fingerprint).acquire(0):
        return False
    return True


def run_batch(worker: Worker, batch_id: int) -> None:
    """Run the batch until it is done or cancelled. The caller holds its run lock."""
    take_over_leases(worker, Step.batch_id == batch_id)
    run_in_lanes(worker, Batch.id == batch_id)


def take_over_leases(worker: Worker, which: ColumnElement[bool], *, has_crashed: bool = True) -> None:
    """End the leases of steps whose holder is gone. One that was stopped on purpose has used up no attempt."""
    running = select(Step).join(Batch).where(which, Step.state == StepState.RUNNING)
    with worker.database.read() as session:
        batch_ids = {step.batch_id for step in session.scalars(running)}
    for batch_id in batch_ids:
        with worker.database.write() as session:
            lock_batch(session, batch_id)
            for step in session.scalars(running.where(Step.batch_id == batch_id)).all():
                if has_crashed:
                    retry_or_give_up(session, step, WORKER_DIED, worker.settings.cluster.max_attempts)
                else:
                    make_ready(session, step.id, attempts=Step.attempts - 1)


def _note_new_stamps(session: Session, batch: Batch, gathered: Gathered) -> None:
    """The files have the same content, but may have been copied or touched since."""
    takes = session.scalars(select(Take).where(Take.batch_id == batch.id).order_by(Take.id))
    for take, item in zip(takes, gathered.items, strict=True):
        take.audio_stamp = item.audio.stamp
