"""The part of the store that a page or an export is about."""

from collections.abc import Iterable
from dataclasses import dataclass

from sqlalchemy import ColumnElement, Select, select
from sqlalchemy.orm import Session

from prooflisten.errors import UsageError
from prooflisten.store.database import in_chunks
from prooflisten.store.queries import Scope, find_batch, find_project, within
from prooflisten.store.tables import Batch, Chapter, Project, Take

IN_BOOK_ORDER = Chapter.position, Chapter.id


@dataclass(frozen=True, kw_only=True)
class Extent:
    """It has one take of each chapter: the batch's, or else the one with the fullest results."""

    project: Project
    batch: Batch | None  # None for the state of each chapter
    scope: Scope
    holds: ColumnElement[bool]  # true of those takes, in a query that joins their chapters

    def chapter_ids(self) -> Select[int]:
        if self.batch:
            return select(Chapter.id).join(Take).where(self.holds)
        return select(Chapter.id).where(Chapter.project_id == self.project.id, Chapter.shown_take_id.is_not(None))

    def is_its_take(self) -> ColumnElement[bool]:
        """`holds`, for chapters that are known to be among its own. SQLite would rather read the whole book's index."""
        return Take.batch_id + 0 == self.batch.id if self.batch else Take.id == Chapter.shown_take_id

    def takes_of(self, session: Session, chapter_ids: Iterable[int]) -> list[Take]:
        """In the book's order."""
        held = select(Take).join(Chapter).where(self.is_its_take())
        takes = [take for some in in_chunks(chapter_ids) for take in session.scalars(held.where(Chapter.id.in_(some)))]
        return sorted(takes, key=lambda take: (take.chapter.position, take.chapter_id))


@dataclass(frozen=True, kw_only=True)
class Selection(Extent):
    takes: list[Take]  # all of them


def find_extent(session: Session, scope: Scope) -> Extent:
    batch = None if scope.batch is None else find_batch(session, scope.batch)
    project = batch.project if batch and scope.project is None else find_project(session, scope.project)
    if batch and batch.project_id != project.id:
        raise UsageError(f"batch {batch.id} belongs to {batch.project.name!r}: leave out the project")
    scope = Scope(project=project.id, batch=scope.batch, chapter=scope.chapter)
    holds = Take.batch_id == batch.id if batch else Take.id == Chapter.shown_take_id
    for condition in within(session, scope, Chapter.project_id, Take.chapter_id):
        holds &= condition
    return Extent(project=project, batch=batch, scope=scope, holds=holds)


def select_takes(session: Session, scope: Scope) -> Selection:
    extent = find_extent(session, scope)
    takes = session.scalars(select(Take).join(Chapter).where(extent.holds).order_by(*IN_BOOK_ORDER))
    return Selection(**vars(extent), takes=list(takes))
