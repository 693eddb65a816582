"""Who reads which chapter, as a reviewer has said."""

from sqlalchemy import select
from sqlalchemy.orm import Session

from prooflisten.store.tables import Chapter, NarratorRow

NARRATORS = "narrators"  # in place of a step's kind: found when the voices were compared again


def narrators_of(session: Session, project_id: int) -> dict[int, str]:
    """By chapter."""
    named = select(NarratorRow.chapter_id, NarratorRow.name).join(Chapter).where(Chapter.project_id == project_id)
    return dict(session.execute(named).all())
