"""The joins that a book's edited audio has, and those that a reviewer has undone."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

from sqlalchemy import ColumnElement, select
from sqlalchemy.orm import Session

from prooflisten.audio.edit_list import Edit, EditList, Join
from prooflisten.store.retakes import has_audio_of
from prooflisten.store.starts import Start, starts_of
from prooflisten.store.tables import Batch, Chapter, Making, Production, Take, UndoneJoin


@dataclass(frozen=True, kw_only=True)
class JoinState:
    edit: Edit
    unedited: Take
    edited_id: int | None  # the take that `edit` made of it, if the chapter's audio comes from that
    made: Join | None  # None if that take lacks it
    undoing: UndoneJoin | None

    @property
    def is_undone(self) -> bool:
        return bool(self.undoing and not self.undoing.restored_in)

    @property
    def is_waiting(self) -> bool:
        """The audio is not what the reviewer asked for until the book is edited again."""
        return self.is_undone == (self.made is not None)


def joins_of(session: Session, chapters: ColumnElement[bool]) -> list[JoinState]:
    """Of the chapters that meet the condition, in listening order."""
    edited = select(Take.chapter_id).join(Production, Production.take_id == Take.id).join(Batch)
    edited = edited.where(Batch.makes == Making.EDIT, Production.outcome.is_not(None)).correlate(None)
    starts = starts_of(session, Making.EDIT, chapters & Chapter.id.in_(edited))
    return [join for start in starts for join in _joins(session, start)]


def set_undone(session: Session, join: JoinState, is_undone: bool) -> None:
    """Hold the project's lock from before the join is read."""
    if not join.undoing:
        if is_undone:
            session.add(UndoneJoin(take_id=join.unedited.id, edit=join.edit.model_dump(mode="json")))
    elif is_undone or (join.edited_id and not join.made):
        join.undoing.restored_in = None if is_undone else join.edited_id
    else:
        session.delete(join.undoing)
    session.flush()


def undone_edits(session: Session, unedited: Take) -> list[Edit]:
    return [Edit.model_validate(row.edit) for row in _undoings(session, unedited) if not row.restored_in]


def waiting_joins(session: Session, chapters: ColumnElement[bool]) -> list[JoinState]:
    touched = select(Take.chapter_id).join(UndoneJoin, UndoneJoin.take_id == Take.id).correlate(None)
    return [join for join in joins_of(session, chapters & Chapter.id.in_(touched)) if join.is_waiting]


def reasons_of_joins(session: Session, project_ids: Collection[int]) -> Iterator[tuple[int, str]]:
    """A book does not pass while its audio is not what the reviewer asked for. Each reason comes with its project."""
    waiting = waiting_joins(session, Chapter.project_id.in_(project_ids))
    for (chapter, is_undone), count in Counter((j.unedited.chapter, j.is_undone) for j in waiting).items():
        state = f"has {count} undone" if is_undone else f"lacks {count} restored"
        yield chapter.project_id, f"{chapter.file} still {state} join{'s' * (count > 1)}: edit the book again"


def made_joins(session: Session, start: Start) -> tuple[int | None, Sequence[Join]]:
    """The edited take that the chapter's audio comes from, and its joins."""
    edited_id = next((parent.made_id for parent in start.ancestors if parent.making == Making.EDIT), None)
    outcome = edited_id and session.scalar(select(Production.outcome).filter_by(take_id=edited_id))
    return edited_id, EditList.model_validate(outcome).joins if outcome else ()


def _joins(session: Session, start: Start) -> list[JoinState]:
    edited_id, made = made_joins(session, start)
    rows = (row for row in _undoings(session, start.take) if row.restored_in in (None, edited_id))
    undone = {Edit.model_validate(row.edit): row for row in rows}
    found: list[tuple[Edit, Join | None, UndoneJoin | None]] = [
        (join.edit, join, next((undone.pop(edit) for edit in undone if edit.is_like(join.edit)), None)) for join in made
    ]
    found += [(edit, None, row) for edit, row in undone.items()]
    return [
        JoinState(edit=edit, unedited=start.take, edited_id=edited_id, made=join, undoing=row)
        for edit, join, row in sorted(found, key=lambda each: each[0].start_s)
    ]


def _undoings(session: Session, unedited: Take) -> Sequence[UndoneJoin]:
    rows = select(UndoneJoin).join(Take, Take.id == UndoneJoin.take_id).where(has_audio_of(unedited))
    return session.scalars(rows.order_by(UndoneJoin.id)).all()
