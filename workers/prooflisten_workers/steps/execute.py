"""Runs one step under a lease. This is all that `check` and a Celery task do."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from enum import StrEnum
from threading import Event, Thread

from sqlalchemy import select

from prooflisten.errors import ModelError, ProoflistenError, StorageError, UnwritableError, one_line, typed_line
from prooflisten.recognition.slot import SlotBusyError
from prooflisten.store.database import now
from prooflisten.store.leases import LeaseLostError, claim
from prooflisten.store.step_graph import GRAPH
from prooflisten.store.tables import Batch, Runner, Step, StepKind, Take
from prooflisten_workers.steps import host_faults
from prooflisten_workers.steps.blame import host_needs_mending, stops_check
from prooflisten_workers.steps.consistency import run_consistency
from prooflisten_workers.steps.decode import run_decode
from prooflisten_workers.steps.failures import give_up, retry_or_give_up
from prooflisten_workers.steps.package import run_package
from prooflisten_workers.steps.prepare import run_prepare
from prooflisten_workers.steps.produce import run_produce
from prooflisten_workers.steps.proof import run_proof
from prooflisten_workers.steps.receive import run_receive
from prooflisten_workers.steps.score import run_score
from prooflisten_workers.steps.verdict import run_verdict
from prooflisten_workers.steps.worker import Job, Worker

log = logging.getLogger(__name__)

BEATS_PER_LEASE = 6
HANDLERS: dict[str, Callable[[Job], None]] = {
    StepKind.PRODUCE: run_produce,
    StepKind.PREPARE: run_prepare,
    StepKind.DECODE: run_decode,
    StepKind.SCORE: run_score,
    StepKind.PROOF: run_proof,
    StepKind.CONSISTENCY: run_consistency,
    StepKind.PACKAGE: run_package,
    StepKind.RECEIVE: run_receive,
    StepKind.VERDICT: run_verdict,
}


class Outcome(StrEnum):
    DONE = "done"
    NOT_READY = "not ready"  # a message that came twice, or late
    GAVE_WAY = "gave way"  # the recogniser is taken; the step is ready again
    LEASE_LOST = "lease lost"
    SET_ASIDE = "host set aside"  # the fault is this host's; the step is ready again
    FAILED = "failed"  # it will be tried again, or has been given up


def run_step(worker: Worker, step_id: int) -> Outcome:
    """Raises StorageError when nothing could be recorded; the step is then ready again once its lease ends."""
    lease = claim(worker.database, step_id, worker.settings.host, worker.settings.cluster.lease_s)
    if lease is None:
        return Outcome.NOT_READY
    job = Job(worker, lease)
    try:
        with _heartbeat(job):
            return _attempt(job)
    except LeaseLostError:
        _remove_late_blocks(job)
        return Outcome.LEASE_LOST


def _attempt(job: Job) -> Outcome:
    in_cluster = job.batch.runner == Runner.CLUSTER
    try:
        HANDLERS[job.step.kind](job)
    except LeaseLostError:
        raise
    except SlotBusyError:
        job.lease.release()
        return Outcome.GAVE_WAY
    except BaseException as error:
        if isinstance(error, UnwritableError) and job.step.kind == StepKind.PREPARE:
            with suppress(StorageError):
                _remove_unfinished_blocks(job)
        if not isinstance(error, Exception) or (not in_cluster and stops_check(error)):
            with suppress(StorageError, LeaseLostError):
                job.lease.release(error=one_line(error) if isinstance(error, Exception) else None)
            raise
        is_expected = isinstance(error, ProoflistenError)
        cause = one_line(error) if is_expected else typed_line(error)
        ids = {"batch_id": job.batch.id, "step_id": job.step.id}
        log.info("%s %s failed: %s", job.step.kind, job.step.label, cause, exc_info=not is_expected, extra=ids)
        if in_cluster:
            return _leave_to_another_try(job, error, cause)
        with job.lease.fenced() as session:  # another host may succeed; the same process would only fail again
            give_up(session, session.get_one(Step, job.step.id), cause)
        return Outcome.FAILED
    if in_cluster:
        with suppress(StorageError), job.worker.database.write() as session:
            host_faults.take_back(session, job.step)
    return Outcome.DONE


def _leave_to_another_try(job: Job, error: Exception, cause: str) -> Outcome:
    lease_s = job.lease.lease_s
    with job.worker.database.read() as session:
        again_at = now(session) + host_faults.retry_pause(lease_s, job.step.attempts)
        others_may_recognise = (
            GRAPH[job.step.kind].recognises
            and isinstance(error, ModelError)
            and host_faults.another_recogniser_may_succeed(session, job.step, lease_s)
        )
    if others_may_recognise or host_needs_mending(job, error):  # however long that lasts, it is no chapter's fault
        with job.lease.fenced() as session:
            host_faults.set_aside(session, job.step, cause, lease_s)
        job.lease.release(error=cause)
        return Outcome.SET_ASIDE
    with job.lease.fenced(ready_at=again_at) as session:
        host_faults.suspect(session, job.step, cause, lease_s)
        retry_or_give_up(session, session.get_one(Step, job.step.id), cause, job.worker.settings.cluster.max_attempts)
    return Outcome.FAILED


def _remove_unfinished_blocks(job: Job) -> None:
    """A store that filled up with the beginnings of chapters would never have room to finish one."""
    unfinished = select(Take.id).filter_by(batch_id=job.batch.id, parcel=job.step.parcel, duration_s=None)
    with job.lease.fenced() as session:
        take_ids = session.scalars(unfinished).all()
    for take_id in take_ids:
        job.worker.media.remove_blocks(job.batch.token, take_id)


def _remove_late_blocks(job: Job) -> None:
    """A step stores blocks until it learns of a cancellation, or on waking from a freeze: after the tidying up."""
    with job.worker.database.read() as session:
        batch = session.get(Batch, job.batch.id)
    if batch is None or batch.is_over or batch.token != job.batch.token:  # its project may have been deleted
        job.worker.media.remove_blocks(job.batch.token)


@contextmanager
def _heartbeat(job: Job) -> Iterator[None]:
    over = Event()

    def beat() -> None:
        while not over.wait(job.lease.lease_s / BEATS_PER_LEASE):
            try:
                job.lease.renew()
            except StorageError:
                continue  # the database may be back before the lease ends
            except LeaseLostError:
                job.lease_lost.set()
                return

    Thread(target=beat, name="heartbeat", daemon=True).start()
    try:
        yield
    finally:
        over.set()
