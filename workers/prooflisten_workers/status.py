"""A batch's status, as `status --json` gives it."""

from sqlalchemy import select
from sqlalchemy.orm import Session

from prooflisten.findings import Json
from prooflisten.store.progress import block_lag, progress_of
from prooflisten.store.tables import Batch, BatchState, Take
from prooflisten.store.verdicts import batch_reasons
from prooflisten_workers.forecast import time_left_s


def batch_status(session: Session, batch: Batch) -> Json:
    return {
        **vars(progress_of(session, batch)),
        "project_id": batch.project_id,
        "passed": _has_passed(session, batch) if batch.is_over and not batch.is_reply else None,
        "is_reply": bool(batch.is_reply),
        "notices": batch.notices,
        "time_left_s": None if batch.is_over else time_left_s(session, batch),
        **block_lag(session, batch),
    }


def _has_passed(session: Session, batch: Batch) -> bool:
    failed = select(Take.id).where(Take.batch_id == batch.id, Take.passed.is_not(True)).limit(1)
    return batch.state == BatchState.DONE and not session.scalar(failed) and not batch_reasons(session, batch)
