"""Defects that a reviewer heard and no check raised. Each is an ordinary row, accepted from the start."""

from dataclasses import dataclass
from uuid import uuid4

from sqlalchemy import ColumnElement, delete, select, update
from sqlalchemy.orm import Session

from prooflisten.errors import UsageError
from prooflisten.findings import Context, Json, Severity
from prooflisten.kinds import MARKED
from prooflisten.store.carrying import ASPECT, IS_OWN, carry_own_defects, copies_of
from prooflisten.store.database import now
from prooflisten.store.decisions import take_turns
from prooflisten.store.queries import IS_CURRENT
from prooflisten.store.results import REVIEWER, defect_columns
from prooflisten.store.tables import Chapter, Decision, DefectRow, Take
from prooflisten.store.verdicts import refresh_verdicts

QUOTED_CHARACTERS = 60


@dataclass(frozen=True, kw_only=True)
class Passage:
    start_s: float
    end_s: float
    words: str | None  # None where nothing has listened for any
    context: Context


def add_own_defect(session: Session, take: Take, passage: Passage, severity: Severity, note: str | None) -> DefectRow:
    """The same passage again changes the defect that it has, so a repeated request doubles nothing."""
    take_turns(session, take.chapter.project_id)
    columns = _columns(passage, severity)
    alike = select(DefectRow).filter_by(take_id=take.id, start_s=columns["start_s"], end_s=columns["end_s"])
    if not (defect := session.scalar(alike.where(IS_OWN).limit(1))):
        place = {"project_id": take.chapter.project_id, "chapter_id": take.chapter_id, "batch_id": take.batch_id}
        defect = DefectRow(**columns, **place, take_id=take.id, step=REVIEWER, aspect=ASPECT, fingerprint=uuid4().hex)
        session.add(defect)
        session.flush()
    return _revised(session, defect, {"severity": severity, "note": note, "decision": Decision.ACCEPTED})


def change_own_defect(session: Session, defect: DefectRow, passage: Passage | None, values: Json) -> DefectRow:
    """`values` may hold `severity` and `note`. The passage is in the times of the defect's own take."""
    _take_turn_at(session, defect)
    if passage:
        _remove(session, copies_of(defect) & (DefectRow.id != defect.id))
        values = _columns(passage, Severity(defect.severity)) | values
    return _revised(session, defect, values)


def remove_own_defect(session: Session, defect: DefectRow) -> None:
    _take_turn_at(session, defect)
    _remove(session, copies_of(defect))


def require_own(defect: DefectRow) -> DefectRow:
    if defect.step != REVIEWER:
        raise UsageError(f"defect {defect.id} is not a reviewer's own: dismiss it instead")
    return defect


def _take_turn_at(session: Session, defect: DefectRow) -> None:
    take_turns(session, require_own(defect).project_id)
    if not session.scalar(select(DefectRow.id).filter_by(id=defect.id)):
        raise UsageError(f"defect {defect.id} was removed meanwhile: mark it again")


def _columns(passage: Passage, severity: Severity) -> Json:
    words = passage.words or ""
    quoted = words if len(words) <= QUOTED_CHARACTERS else f"{words[:QUOTED_CHARACTERS].rstrip()}…"
    message = f'The reviewer marked "{quoted}"' if words else "The reviewer marked this"
    return defect_columns(
        MARKED.defect(
            message,
            start_s=passage.start_s,
            end_s=passage.end_s,
            severity=severity,
            expected=passage.words,
            context=passage.context,
        )
    )


def _revised(session: Session, defect: DefectRow, values: Json) -> DefectRow:
    """Give all its copies these values, and return the one that stands."""
    if "note" in values:
        values = values | {"note": (values["note"] or "").strip() or None}
    changing = update(DefectRow).where(copies_of(defect)).values(**values, decided_at=now(session))
    refresh_verdicts(session, filter(None, session.scalars(changing.returning(DefectRow.take_id)).all()))
    carry_own_defects(session, defect.project_id, Chapter.id == defect.chapter_id)
    if standing := session.scalar(select(DefectRow).where(copies_of(defect), IS_CURRENT).limit(1)):
        return standing
    latest = session.scalar(select(Take).filter_by(chapter_id=defect.chapter_id, is_latest=True))
    if latest and not latest.audio_key and not latest.failure:  # it is being made, and gets its copy then
        return defect
    raise UsageError("that passage has been replaced by a new take: open the chapter again")


def _remove(session: Session, which: ColumnElement[bool]) -> None:
    take_ids = session.scalars(delete(DefectRow).where(which).returning(DefectRow.take_id)).all()
    refresh_verdicts(session, filter(None, take_ids))
