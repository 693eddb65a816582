"""The part of the store that a page or an export is about."""

from dataclasses import dataclass

from sqlalchemy import ColumnElement, select
from sqlalchemy.orm import Session

from prooflisten.errors import UsageError
from prooflisten.store.queries import Scope, find_batch, find_project, within
from prooflisten.store.tables import Batch, Chapter, Project, Take


@dataclass(frozen=True, kw_only=True)
class Selection:
    project: Project
    batch: Batch | None  # None for the state of each chapter
    scope: Scope
    takes: list[Take]  # in the book's order; of each chapter, the one with its fullest results
    holds: ColumnElement[bool]  # true of those takes, in a query that joins their chapters


def select_takes(session: Session, scope: Scope) -> Selection:
    batch = None if scope.batch is None else find_batch(session, scope.batch)
    project = batch.project if batch and scope.project is None else find_project(session, scope.project)
    if batch and batch.project_id != project.id:
        raise UsageError(f"batch {batch.id} belongs to {batch.project.name!r}: leave out the project")
    scope = Scope(project=project.id, batch=scope.batch, chapter=scope.chapter)
    holds = Take.batch_id == batch.id if batch else Take.id == Chapter.shown_take_id
    for condition in within(session, scope, Chapter.project_id, Take.chapter_id):
        holds &= condition
    takes = session.scalars(select(Take).join(Chapter).where(holds).order_by(Chapter.position, Chapter.id))
    return Selection(project=project, batch=batch, scope=scope, takes=list(takes), holds=holds)
