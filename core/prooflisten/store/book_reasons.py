"""What keeps a book from passing, apart from its chapters. `gate`, the review page and the studio all ask here."""

from collections import defaultdict
from collections.abc import Collection, Iterator

from sqlalchemy import exists, func, select
from sqlalchemy.orm import Session

from prooflisten.checks.aspects import Aspect
from prooflisten.checks.pass_rule import reasons_to_fail
from prooflisten.store.joins import reasons_of_joins
from prooflisten.store.queries import IS_CURRENT, IS_OPEN
from prooflisten.store.tables import Chapter, DefectRow, Project, Standing, Take

Reasons = Iterator[tuple[int, str]]  # each with its project's id


def book_reasons(session: Session, project_ids: Collection[int]) -> dict[int, list[str]]:
    """By project. Each source asks once for all of them, since the studio lists hundreds."""
    reasons: dict[int, list[str]] = {project_id: [] for project_id in project_ids}
    for source in (_defects_of_no_take, _unnoticed_removals, _without_chapters, reasons_of_joins):
        for project_id, reason in source(session, project_ids):
            reasons[project_id].append(reason)
    return reasons


def _defects_of_no_take(session: Session, project_ids: Collection[int]) -> Reasons:
    found = select(DefectRow).where(DefectRow.project_id.in_(project_ids), DefectRow.take_id.is_(None))
    defects = defaultdict(list)
    for defect in session.scalars(found.where(IS_OPEN, IS_CURRENT).order_by(DefectRow.id)):
        defects[defect.project_id].append(defect)
    return ((project_id, reason) for project_id, own in defects.items() for reason in reasons_to_fail(own, {}))


def _unnoticed_removals(session: Session, project_ids: Collection[int]) -> Reasons:
    """Only a check against the whole book's manuscript can say whether a file that has left it is missed."""
    of_whole_book = Take.whole_book & Take.manuscript_key.is_not(None)
    removed = select(Chapter.project_id, Chapter.file, Chapter.removed_by).where(
        Chapter.project_id.in_(project_ids),
        Chapter.removed_by.is_not(None),
        exists().where(Take.chapter_id == Chapter.id, of_whole_book),
    )
    files = sorted(session.execute(removed), key=lambda row: row.file)  # ORDER BY would keep SQLite from its index
    proofed = select(Chapter.project_id, func.max(Take.batch_id)).join(Take).join(Standing, Standing.take_id == Take.id)
    proofed = proofed.where(Chapter.project_id.in_({row.project_id for row in files}), of_whole_book)
    last_proofed = dict(
        session.execute(proofed.where(Standing.aspect == Aspect.TEXT).group_by(Chapter.project_id)).all()
    )
    remedy = "check the book in audit mode"
    for project_id, file, removed_by in files:
        if removed_by and project_id in last_proofed and removed_by > last_proofed[project_id]:
            yield project_id, f"{file} has left the book since it was matched with its manuscript: {remedy}"


def _without_chapters(session: Session, project_ids: Collection[int]) -> Reasons:
    has_one = exists().where(Chapter.project_id == Project.id, Chapter.shown_take_id.is_not(None))
    empty = session.scalars(select(Project.id).where(Project.id.in_(project_ids), ~has_one))
    return ((project_id, "It has no chapters") for project_id in empty)
