"""The API for defects that a reviewer marks."""

from typing import Annotated, Literal, Self

from fastapi import APIRouter, HTTPException
from pydantic import BaseModel, ConfigDict, Field, model_validator
from sqlalchemy.orm import Session

from prooflisten.errors import UsageError
from prooflisten.findings import Context as DefectContext
from prooflisten.findings import Severity
from prooflisten.reports.listen.timed_text import timed_text
from prooflisten.store.items import item_of
from prooflisten.store.own_defects import Passage, add_own_defect, change_own_defect, remove_own_defect, require_own
from prooflisten.store.records import ItemRecord
from prooflisten.store.tables import Chapter, DefectRow, Take
from prooflisten_cli.review import records
from prooflisten_cli.review.context import Context, Id, Store, fetch

router = APIRouter(prefix="/api", generate_unique_id_function=lambda route: route.name)
Seconds = Annotated[float, Field(ge=0, allow_inf_nan=False)]
Offset = Annotated[int | None, Field(ge=0, description="in characters of the manuscript, or else of the transcript")]


class OwnDefectChange(BaseModel):
    """Its place is given by characters or by times, and the other follows. A key that is left out keeps its value."""

    model_config = ConfigDict(extra="forbid")

    text_start: Offset = None
    text_end: Offset = None
    start_s: Seconds | None = None
    end_s: Seconds | None = None
    severity: Annotated[Literal["ERROR", "WARNING"], Field(description="an ERROR fails its chapter")] = "ERROR"
    note: Annotated[str | None, Field(max_length=records.LONGEST_NOTE)] = None

    @model_validator(mode="after")
    def _has_one_place(self) -> Self:
        given = [
            pair for pair in ((self.text_start, self.text_end), (self.start_s, self.end_s)) if pair != (None, None)
        ]
        if len(given) > 1 or any(start is None or end is None or end < start for start, end in given):
            raise ValueError("give text_start and text_end, or start_s and end_s, with the start first")
        return self


class OwnDefect(OwnDefectChange):
    """Its place is given by characters or by times, and the other follows."""

    take_id: Annotated[records.RowId | None, Field(description="that was heard, if not the current one")] = None


@router.post("/chapters/{chapter_id}/defects", response_model=records.Defect, status_code=201)
def mark_defect(store: Store, chapter_id: Id, wanted: OwnDefect) -> ItemRecord:
    """Add an accepted defect of the kind `marked`. The same place again changes the one that is there."""
    with store.database.read() as session:
        take = shown_take(session, chapter_id) if wanted.take_id is None else fetch(session, Take, wanted.take_id)
    if take.chapter_id != chapter_id:
        raise UsageError(f"take {take.id} is of another chapter: leave out take_id")
    if not (passage := _passage(store, take, wanted)):
        raise UsageError("say where the defect is: give text_start and text_end, or start_s and end_s")
    with store.database.write() as session:
        return item_of(session, add_own_defect(session, take, passage, Severity(wanted.severity), wanted.note))


@router.patch("/defects/{defect_id}", response_model=records.Defect)
def change_marked_defect(store: Store, defect_id: Id, wanted: OwnDefectChange) -> ItemRecord:
    with store.database.read() as session:
        take = session.get_one(Take, require_own(fetch(session, DefectRow, defect_id)).take_id)
    passage, values = _passage(store, take, wanted), wanted.model_dump(include={"severity", "note"}, exclude_unset=True)
    with store.database.write() as session:
        return item_of(session, change_own_defect(session, fetch(session, DefectRow, defect_id), passage, values))


@router.delete("/defects/{defect_id}", status_code=204)
def remove_marked_defect(store: Store, defect_id: Id) -> None:
    """A defect that a check raised can only be dismissed."""
    with store.database.write() as session:
        remove_own_defect(session, fetch(session, DefectRow, defect_id))


def shown_take(session: Session, chapter_id: int) -> Take:
    chapter = fetch(session, Chapter, chapter_id)
    if chapter.shown_take_id is None:
        raise HTTPException(404, f"{chapter.file} is no longer part of its book")
    return session.get_one(Take, chapter.shown_take_id)


def _passage(store: Context, take: Take, wanted: OwnDefectChange) -> Passage | None:
    if wanted.text_start is not None and wanted.text_end is not None:
        if not (text := timed_text(store.database, take.id)):
            raise UsageError(f"no words have been heard in {take.file}: give start_s and end_s")
        return text.passage_at(wanted.text_start, wanted.text_end)
    if wanted.start_s is None or wanted.end_s is None:
        return None
    if not take.duration_s or wanted.start_s > take.duration_s:
        raise UsageError(f"{take.file} has no audio at {wanted.start_s:g} s: give a time within the chapter")
    text, end_s = timed_text(store.database, take.id), min(wanted.end_s, take.duration_s)
    context = text.context_during(wanted.start_s, end_s) if text else DefectContext()
    return Passage(start_s=wanted.start_s, end_s=end_s, words=None, context=context)
