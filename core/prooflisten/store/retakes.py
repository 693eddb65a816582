"""What is to be cut from a raw recording."""

from typing import NamedTuple

from sqlalchemy import select
from sqlalchemy.orm import Session

from prooflisten.proofing.kinds import RETAKE
from prooflisten.store.queries import IS_OPEN
from prooflisten.store.tables import DefectRow, Take


class Cut(NamedTuple):
    """Both ends lie inside pauses, in seconds of the take."""

    defect_id: int
    start_s: float
    end_s: float
    heard: str


def cuts_of(session: Session, take: Take) -> list[Cut]:
    """Its retakes that are not dismissed, in order. They never overlap, but attempts at one passage touch."""
    retakes = select(DefectRow).where(DefectRow.take_id == take.id, DefectRow.kind == RETAKE.name, IS_OPEN)
    return [
        Cut(row.id, row.start_s, row.end_s, row.heard or "")
        for row in session.scalars(retakes.order_by(DefectRow.start_s))
        if row.start_s is not None and row.end_s is not None
    ]
