"""What the screen knows of a chapter, apart from its text and sound."""

from typing import NamedTuple, TypedDict

from sqlalchemy import Select, func, select, tuple_
from sqlalchemy.orm import Session

from prooflisten.audio.reader import Span
from prooflisten.checks.registry import registry
from prooflisten.store.listening import IS_OF_SHOWN_TAKE, progress_in
from prooflisten.store.queries import IS_OPEN, Scope, in_scope
from prooflisten.store.results import REVIEWER
from prooflisten.store.retakes import cuts_of
from prooflisten.store.tables import Chapter, DefectRow, Listened, Project, Take

NEIGHBOURS = 60  # chapters listed on either side


class ListedChapter(NamedTuple):
    id: int
    take_id: int
    file: str
    duration_s: float | None
    played_s: float


class ShownDefect(TypedDict):
    id: int
    key: str | None  # by which the review page knows it
    severity: str
    label: str
    message: str
    note: str | None
    start_s: float
    end_s: float
    characters: tuple[int, int] | None  # of the manuscript
    is_own: bool
    is_cut: bool


class ChapterToPlay(TypedDict):
    id: int
    take_id: int
    file: str
    project: str
    project_id: int
    duration_s: float | None
    is_checked: bool
    failure: str | None
    position_s: float
    played: list[Span]
    defects: list[ShownDefect]  # the open ones that have a time
    chapters: list[dict[str, object]]  # each a `ListedChapter`


def chapter_to_play(session: Session, take: Take) -> ChapterToPlay:
    chapter, progress = take.chapter, progress_in(session, take)
    return {
        "id": chapter.id,
        "take_id": take.id,
        "file": take.file,
        "project": session.get_one(Project, chapter.project_id).name,
        "project_id": chapter.project_id,
        "duration_s": take.duration_s,
        "is_checked": take.passed is not None,
        "failure": take.failure,
        "position_s": progress.position_s,
        "played": list(progress.spans),
        "defects": _defects(session, take),
        "chapters": [each._asdict() for each in _neighbours(session, chapter)],
    }


def chapter_to_go_on_with(session: Session, project_id: int) -> int | None:
    """The one last listened to, unless that is finished: then the first that is not."""
    playable = _listed(project_id).where(Take.duration_s > 0).with_only_columns(Chapter.id).limit(1)
    unfinished = playable.where(func.coalesce(Listened.played_s, 0) < Take.duration_s)
    last = playable.where(Listened.take_id.is_not(None)).order_by(Listened.listened_at.desc())
    in_order = Chapter.position, Chapter.id
    choices = unfinished.where(Chapter.id == session.scalar(last)), unfinished, _listed(project_id).limit(1)
    return next(filter(None, (session.scalar(choice.order_by(*in_order)) for choice in choices)), None)


def _listed(project_id: int) -> Select[int, int, str, float | None, float]:
    listed = select(Chapter.id, Take.id, Take.file, Take.duration_s, func.coalesce(Listened.played_s, 0.0))
    listed = listed.select_from(Chapter).join(Take, Take.id == Chapter.shown_take_id)
    return listed.outerjoin(Listened, IS_OF_SHOWN_TAKE).where(Chapter.project_id == project_id)


def _neighbours(session: Session, chapter: Chapter) -> list[ListedChapter]:
    listed, place = _listed(chapter.project_id).limit(NEIGHBOURS), tuple_(Chapter.position, Chapter.id)
    here = chapter.position, chapter.id
    before = session.execute(listed.where(place < here).order_by(Chapter.position.desc(), Chapter.id.desc())).all()
    after = session.execute(listed.where(place >= here).order_by(Chapter.position, Chapter.id)).all()
    return [ListedChapter._make(row) for row in (*reversed(before), *after)]


def _defects(session: Session, take: Take) -> list[ShownDefect]:
    cut = {each.defect_id for each in cuts_of(session, take)}
    standing = select(DefectRow).where(DefectRow.chapter_id == take.chapter_id, *in_scope(session, Scope()), IS_OPEN)
    return [
        {
            "id": row.id,
            "key": row.fingerprint and row.fingerprint[:16],
            "severity": row.severity,
            "label": registry().kind(row.kind).label,
            "message": row.message,
            "note": row.note,
            "start_s": row.start_s,
            "end_s": row.end_s or row.start_s,
            "characters": (row.context["text_start"], row.context["text_end"]) if "text_start" in row.context else None,
            "is_own": row.step == REVIEWER,
            "is_cut": row.id in cut,
        }
        for row in session.scalars(standing.order_by(DefectRow.start_s, DefectRow.id))
        if row.start_s is not None
    ]
