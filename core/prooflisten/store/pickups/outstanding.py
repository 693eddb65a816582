"""How many pickups each project waits for. SQL alone says so, which keeps it quick for a whole studio."""

from collections.abc import Iterable

from sqlalchemy import exists, func, select
from sqlalchemy.orm import Session, aliased

from prooflisten.store.database import in_chunks
from prooflisten.store.pickups.heard_takes import CALLS_FOR_A_PICKUP
from prooflisten.store.tables import Batch, Chapter, DefectRow, PickupAttempt, PickupRow, Take


def outstanding_pickups(session: Session, project_ids: Iterable[int]) -> dict[int, int]:
    """Those that were asked for and are missing, wrong or unlike. A project with none is left out."""
    edited, edit = aliased(Take), aliased(Batch)
    was_edited_since = exists().where(
        edited.chapter_id == PickupRow.chapter_id,
        edited.batch_id == edit.id,
        edit.makes == "edit",
        edit.id > PickupAttempt.usable_after,
        Batch.makes.is_not(None),
    )
    is_received = exists().where(
        PickupAttempt.pickup_id == PickupRow.id,
        PickupAttempt.sentence == PickupRow.sentence,
        PickupAttempt.usable_after.is_not(None),
        ~was_edited_since.correlate(PickupRow, PickupAttempt, Batch),
    )
    holds_the_defect = (
        func.replace(PickupRow.sentence, DefectRow.context["sentence"].as_string(), "") != PickupRow.sentence
    )
    is_faulty = exists().where(DefectRow.take_id == Take.id, holds_the_defect, CALLS_FOR_A_PICKUP)
    counts = (
        select(PickupRow.project_id, func.count())
        .join(Chapter, Chapter.id == PickupRow.chapter_id)
        .join(Take, Take.id == Chapter.shown_take_id)
        .join(Batch, Batch.id == Take.batch_id)
        .where(PickupRow.is_asked_for, ~is_received, is_faulty)
        .group_by(PickupRow.project_id)
    )
    rows = (session.execute(counts.where(PickupRow.project_id.in_(some))) for some in in_chunks(project_ids))
    return {project_id: count for of_some in rows for project_id, count in of_some}
