"""Pickups as JSON. The keys are public."""

from collections import Counter
from collections.abc import Iterable

from pydantic import BaseModel, ConfigDict, Field
from sqlalchemy import func, select
from sqlalchemy.orm import Session, undefer

from prooflisten.audio.damage import by_cause, describe_damage
from prooflisten.audio.prepare import Prepared
from prooflisten.store.pickups import Pickup, State
from prooflisten.store.tables import Batch, BatchState, DefectRow, PickupAttempt, PickupRow, Take


class _Record(BaseModel):
    model_config = ConfigDict(from_attributes=True, frozen=True)


class PickupDefect(_Record):
    id: int
    kind: str
    severity: str
    message: str
    start_s: float
    end_s: float
    decision: str | None
    note: str | None


class AttemptRecord(_Record):
    file: str
    start_s: float
    end_s: float
    heard: str
    wrong: list[str]
    unlike: list[str]
    is_usable: bool


class PickupRecord(_Record):
    number: int | None = Field(description="Null until a pack has asked for it")
    state: State
    reasons: list[str] = Field(description="Why it is wrong or unlike its surroundings")
    chapter_id: int
    file: str
    page: str | None
    start_s: float | None = Field(description="Of its first defect; null once it is done")
    sentence: str
    defects: list[PickupDefect]
    attempts: list[AttemptRecord] = Field(description="The best first")


class Pickups(_Record):
    pickups: list[PickupRecord]
    summary: dict[State, int]


class ReplyFile(_Record):
    file: str
    duration_s: float | None
    attempts: int


class ReplyOutcome(_Record):
    batch_id: int
    files: list[ReplyFile]
    errors: list[str] = Field(description="What kept any part of the files from being listened to")


def record_of(pickup: Pickup) -> PickupRecord:
    defects = [fault.defect for fault in pickup.faults]
    return PickupRecord(
        number=pickup.row.number if pickup.row else None,
        state=pickup.state,
        reasons=pickup.reasons,
        chapter_id=pickup.chapter.id,
        file=pickup.chapter.file,
        page=defects[0].context.get("page") if defects else None,
        start_s=defects[0].start_s if defects else None,
        sentence=pickup.sentence,
        defects=list(map(PickupDefect.model_validate, defects)),
        attempts=list(map(AttemptRecord.model_validate, pickup.attempts)),
    )


def records_of(pickups: Iterable[Pickup]) -> Pickups:
    records = list(map(record_of, pickups))
    counts = Counter(record.state for record in records)
    return Pickups(pickups=records, summary={state: counts[state] for state in State})


def outcome_of_reply(session: Session, batch: Batch) -> ReplyOutcome:
    its_pickups = select(PickupRow.id).filter_by(project_id=batch.project_id)
    found = select(func.count(PickupAttempt.start_s.distinct())).where(
        PickupAttempt.audio_key == Take.audio_key, PickupAttempt.pickup_id.in_(its_pickups)
    )
    takes = select(Take, found.scalar_subquery()).where(Take.batch_id == batch.id).options(undefer(Take.prepared))
    files, errors = [], []
    for take, attempts in session.execute(takes.order_by(Take.id)):
        files.append(ReplyFile(file=take.file, duration_s=take.duration_s, attempts=attempts))
        damage = Prepared.from_json(take.prepared).damage if take.prepared else ()
        errors += [f"{take.file}: the file {describe_damage(each)}" for each in by_cause(damage)]
        if take.failure:
            errors.append(take.failure if take.file in take.failure else f"{take.file}: {take.failure}")
    errors += session.scalars(select(DefectRow.message).filter_by(batch_id=batch.id, take_id=None))
    if batch.state == BatchState.CANCELLED:
        errors.append(f"batch {batch.id} was cancelled; the same command resumes it")
    return ReplyOutcome(batch_id=batch.id, files=files, errors=errors)
