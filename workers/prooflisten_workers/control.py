"""Stopping a batch, and running its unfinished parts again."""

from sqlalchemy import delete, func, select, update

from prooflisten.errors import UsageError
from prooflisten.findings import Kind, Severity
from prooflisten.store.leases import NO_LEASE, UNDER_WAY, advance, end_batch, lock_batch
from prooflisten.store.projects import lock_project
from prooflisten.store.queries import find_batch
from prooflisten.store.results import FAILURE
from prooflisten.store.standings import restate_batch
from prooflisten.store.tables import (
    WHOLE_BATCH,
    BatchState,
    BlockRow,
    DefectRow,
    MeasurementRow,
    Runner,
    Step,
    StepKind,
    StepState,
    Take,
)
from prooflisten_workers.steps.worker import Worker
from prooflisten_workers.submission.batch import add_steps


def cancel_batch(worker: Worker, batch_id: int) -> bool:
    """False if it was over already. Running steps stop at their next commit; finished blocks are kept."""
    with worker.database.write() as session:
        batch = lock_batch(session, find_batch(session, batch_id).id)
        if batch.is_over:
            return False
        unfinished = update(Step).where(Step.batch_id == batch_id, Step.state.in_([*UNDER_WAY, StepState.WAITING]))
        session.execute(unfinished.values(state=StepState.CANCELLED, **NO_LEASE))
        end_batch(session, batch, BatchState.CANCELLED)
    worker.media.remove_blocks(batch.token)
    return True


def retry_batch(worker: Worker, batch_id: int, runner: Runner | None = None) -> int:
    """Put back what the pipeline failed on or was stopped before, and return how many chapters that concerns.

    Their parcels start again from prepare, since their blocks' audio is gone; no finished block is decoded again.
    With `runner`, the batch is that runner's from now on.
    """
    with worker.database.write() as session:
        batch = lock_batch(session, find_batch(session, batch_id).id)
        if not batch.is_over:
            raise UsageError(f"batch {batch_id} is still {batch.state}: wait for it, or cancel it first")
        lock_project(session, batch.project_id)
        its_steps, its_takes = Step.batch_id == batch_id, Take.batch_id == batch_id
        crashes = (DefectRow.batch_id == batch_id) & (DefectRow.kind == Kind.PIPELINE) & DefectRow.step.is_not(None)
        crashed = select(DefectRow.take_id).where(crashes, DefectRow.severity == Severity.CRITICAL)
        parcels = {
            *session.scalars(select(Step.parcel).where(its_steps, Step.state != StepState.DONE)),
            *session.scalars(select(Take.parcel).where(Take.id.in_(crashed))),
        }
        if batch.voice_notice and not batch.voice_model:  # no encoder could be had, so no voice was scored
            parcels.update(session.scalars(select(Take.parcel).where(its_takes)))
            its_blocks = update(BlockRow).where(BlockRow.take_id.in_(select(Take.id).where(its_takes)))
            session.execute(its_blocks.values(score=None, score_s=None, mos_score=None))
            batch.voice_notice = None
        if not parcels and not session.scalar(select(DefectRow.id).where(crashes).limit(1)):
            return 0
        given_up = Take.id.in_(crashed.where(DefectRow.step == FAILURE))
        session.execute(update(Take).where(given_up).values(failure=None))
        session.execute(delete(DefectRow).where(crashes))
        session.execute(
            delete(MeasurementRow).where(
                MeasurementRow.step == StepKind.VERDICT, MeasurementRow.take_id.in_(select(Take.id).where(its_takes))
            )
        )
        session.execute(update(Take).where(its_takes).values(passed=None, reasons=[]))
        session.execute(delete(Step).where(its_steps, Step.parcel.in_([*parcels, WHOLE_BATCH])))
        takes = session.scalars(select(Take).where(its_takes, Take.parcel.in_(parcels)).order_by(Take.id)).all()
        for take in takes:
            take.duration_s = None
        batch.state, batch.finished_at = BatchState.QUEUED, None
        batch.runner = runner or batch.runner
        add_steps(session, batch, takes)
        restate_batch(session, batch)
        advance(session, batch_id, WHOLE_BATCH)
        return len(takes) or session.scalar(select(func.count()).where(its_takes)) or 0
