"""What is to be cut from a raw recording."""

from typing import NamedTuple

from sqlalchemy import ColumnElement, select
from sqlalchemy.orm import Session

from prooflisten.proofing.kinds import RETAKE
from prooflisten.store.queries import IS_OPEN
from prooflisten.store.tables import ChosenReading, DefectRow, Take


class Cut(NamedTuple):
    """Both ends lie inside pauses, in seconds of the take."""

    defect_id: int
    start_s: float
    end_s: float
    heard: str
    pause_before: tuple[float, float]  # in which it starts: from the sound before it to its own first
    pause_after: tuple[float, float]


def cuts_of(session: Session, take: Take) -> list[Cut]:
    """Its retakes that are not dismissed, in order. They never overlap, but attempts at one passage touch."""
    retakes = select(DefectRow).where(DefectRow.take_id == take.id, DefectRow.kind == RETAKE.name, IS_OPEN)
    return [
        Cut(row.id, row.start_s, row.end_s, row.heard or "", *map(tuple, row.context["details"]["pauses"]))
        for row in session.scalars(retakes.where(DefectRow.step.is_not(None)).order_by(DefectRow.start_s))
        if row.start_s is not None and row.end_s is not None
    ]


def chosen_times(session: Session, take: Take) -> tuple[float, ...]:
    """A moment in each reading that a reviewer chose to keep, the latest choice last."""
    chosen = select(ChosenReading.at_s).join(Take).where(has_audio_of(take))
    return tuple(session.scalars(chosen.order_by(ChosenReading.id)))


def has_audio_of(take: Take) -> ColumnElement[bool]:
    """True of its chapter's takes that are the same recording."""
    same_span = Take.span_start_s.is_not_distinct_from(take.span_start_s)
    return (Take.chapter_id == take.chapter_id) & (Take.audio_key == take.audio_key) & same_span
