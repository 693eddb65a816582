"""The joins that `edit` made, and undoing them."""

from typing import Annotated, Literal

from fastapi import APIRouter, HTTPException, Query
from pydantic import BaseModel, ConfigDict, Field

from prooflisten.audio.reader import Span
from prooflisten.findings import Json
from prooflisten.hashing import key_of
from prooflisten.store.joins import JoinState, joins_of, set_undone, waiting_joins
from prooflisten.store.projects import lock_project
from prooflisten.store.queries import LARGEST_ID
from prooflisten.store.tables import Batch, Chapter, Project
from prooflisten_cli.review import records
from prooflisten_cli.review.context import Id, Store, fetch
from prooflisten_workers.status import batch_status
from prooflisten_workers.submission.edits import EditRequest, plan_edits

router = APIRouter(prefix="/api", generate_unique_id_function=lambda route: route.name)


class Place(BaseModel):
    take_id: int
    start_s: float
    end_s: float


class Join(BaseModel):
    key: Annotated[str, Field(description="Names it within its chapter")]
    chapter_id: int
    file: str
    kind: Literal["retake", "pickup"]
    pickup: Annotated[int | None, Field(description="The pickup's number")]
    text: Annotated[str, Field(description="What was said in the retake, or the pickup's sentence")]
    before: Annotated[Place, Field(description="What is taken out of the unedited take")]
    after: Annotated[Place | None, Field(description="Its place in the edited take; null if that lacks it")]
    gain_db: float | None
    warnings: list[str]
    undone: bool
    waiting: Annotated[bool, Field(description="It was undone or restored, and the book has not been edited since")]


class Joins(BaseModel):
    joins: list[Join]


class Undoing(BaseModel):
    model_config = ConfigDict(extra="forbid")

    undone: bool


@router.get("/projects/{project_id}/joins")
def list_joins(
    store: Store,
    project_id: Id,
    chapter_id: Annotated[int | None, Query(ge=0, le=LARGEST_ID)] = None,
    waiting: Annotated[bool, Query(description="Only those that wait for the next edit")] = False,
) -> Joins:
    """Each retake that was cut and each pickup that was spliced in, in listening order, with those that were undone."""
    with store.database.read() as session:
        chapters = Chapter.project_id == fetch(session, Project, project_id).id
        find = waiting_joins if waiting else joins_of
        joins = find(session, chapters if chapter_id is None else chapters & (Chapter.id == chapter_id))
    return Joins(joins=list(map(_record, joins)))


@router.put("/chapters/{chapter_id}/joins/{key}")
def undo_join(store: Store, chapter_id: Id, key: str, undoing: Undoing) -> Joins:
    """Undo a join, or restore it. The audio changes at the next edit. Answers with the chapter's joins."""
    with store.database.write() as session:
        lock_project(session, fetch(session, Chapter, chapter_id).project_id)
        if not (join := next((j for j in joins_of(session, Chapter.id == chapter_id) if _key(j) == key), None)):
            raise HTTPException(404, f"chapter {chapter_id} has no such join: it may have been edited again")
        set_undone(session, join, undoing.undone)
        return Joins(joins=list(map(_record, joins_of(session, Chapter.id == chapter_id))))


@router.post("/projects/{project_id}/edit", status_code=202, response_model=records.Batch)
def edit_book(store: Store, project_id: Id) -> Json:
    """Start a batch that edits the book and checks the new files. While it runs, a repeat answers with that one."""
    with store.database.read() as session:
        fetch(session, Project, project_id)
    batch = store.dispatcher.queue_derived(plan_edits(store.worker, EditRequest(project=project_id)))
    with store.database.read() as session:
        return batch_status(session, session.get_one(Batch, batch.id))


def _key(join: JoinState) -> str:
    return key_of(join.edit.model_dump(mode="json"))[:12]


def _record(join: JoinState) -> Join:
    edit, made = join.edit, join.made
    return Join(
        key=_key(join),
        chapter_id=join.unedited.chapter_id,
        file=join.unedited.chapter.file,
        kind="pickup" if edit.pickup else "retake",
        pickup=edit.pickup.number if edit.pickup else None,
        text=edit.text,
        before=_place(join.unedited.id, made.old_s if made else (edit.start_s, edit.end_s)),
        after=_place(join.edited_id, made.new_s) if made and join.edited_id else None,
        gain_db=made.gain_db if made else None,
        warnings=list(made.warnings) if made else [],
        undone=join.is_undone,
        waiting=join.is_waiting,
    )


def _place(take_id: int, span_s: Span) -> Place:
    return Place(take_id=take_id, start_s=span_s[0], end_s=span_s[1])
