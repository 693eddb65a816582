"""Whether what a page shows passes. For a project it is what `gate` says, and a batch has verdicts of its own."""

from collections.abc import Sequence

from sqlalchemy import Select, func, select
from sqlalchemy.orm import Session

from prooflisten.reports.selection import Extent
from prooflisten.store.database import in_chunks
from prooflisten.store.shortfalls import MAY_FAIL, Shortfalls, not_checked
from prooflisten.store.tables import Take
from prooflisten.store.tally import Verdict, verdicts
from prooflisten.store.verdicts import batch_reasons


def verdict_of(session: Session, extent: Extent) -> Verdict:
    if not extent.batch:
        return verdicts(session, [extent.project.id])[extent.project.id]
    takes, failing = select(Take.id).where(Take.batch_id == extent.batch.id), failing_chapters(extent)
    counts = [session.scalars(select(func.count()).select_from(each.subquery())).one() for each in (takes, failing)]
    return Verdict(chapters=counts[0], failing=counts[1], reasons=tuple(batch_reasons(session, extent.batch)))


def failing_chapters(extent: Extent) -> Select[int]:
    if extent.batch:
        failing = select(Take.chapter_id).where(Take.batch_id == extent.batch.id, MAY_FAIL, Take.passed.is_not(True))
        return failing.correlate(None)
    return select(Shortfalls([extent.project.id]).rows().subquery().c.chapter_id)


def reasons_of(session: Session, extent: Extent, takes: Sequence[Take]) -> dict[int, list[str]]:
    """By chapter. One that passes may be absent."""
    if extent.batch:
        unfinished = [not_checked(extent.batch.id, extent.batch.state)]
        return {take.chapter_id: unfinished if take.passed is None else take.reasons for take in takes}
    reasons: dict[int, list[str]] = {}
    for some in in_chunks(take.chapter_id for take in takes):
        shortfalls = Shortfalls([extent.project.id], some)
        reasons |= shortfalls.reasons(session, shortfalls.defects(session))
    return reasons
