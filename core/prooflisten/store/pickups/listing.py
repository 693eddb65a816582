"""A project's pickups. They follow from its open defects; only their numbers and what came back are stored."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum
from math import inf

from rapidfuzz import fuzz
from sqlalchemy import func, select
from sqlalchemy.orm import Session

from prooflisten.errors import UsageError
from prooflisten.store.database import Database
from prooflisten.store.pickups.heard_takes import CALLS_FOR_A_PICKUP, Fault, HeardTake, heard_versions
from prooflisten.store.pickups.passages import Passage, merged
from prooflisten.store.projects import lock_project
from prooflisten.store.tables import Batch, Chapter, Decision, DefectRow, PickupAttempt, PickupRow, Take

REWORDED = 75  # a sentence this like a lost one, out of 100, is that one after a correction of the manuscript


class State(StrEnum):
    NEW = "new"  # no pack has asked for it as it is now
    MISSING = "missing"
    WRONG = "wrong"
    UNLIKE = "unlike"  # its surroundings, in voice or tone
    RECEIVED = "received"  # the next edit splices it in
    DONE = "done"  # no defect is open there any more

    @property
    def is_outstanding(self) -> bool:
        return self in (State.MISSING, State.WRONG, State.UNLIKE)


@dataclass(frozen=True, kw_only=True)
class Pickup:
    chapter: Chapter
    row: PickupRow | None  # None until it has a number
    sentence: str
    # Only one that is done lacks these.
    take: HeardTake | None = None
    passage: Passage = Passage(0, 0)  # noqa: RUF009
    faults: Sequence[Fault] = ()

    @property
    def attempts(self) -> list[PickupAttempt]:
        """At the sentence as it is now, the best first."""
        return best_first(each for each in (self.row.attempts if self.row else ()) if each.sentence == self.sentence)

    @property
    def is_accepted(self) -> bool:
        return any(fault.defect.decision == Decision.ACCEPTED for fault in self.faults)

    @property
    def state(self) -> State:
        return self._judged[0]

    @property
    def reasons(self) -> list[str]:
        """Why it is wrong or unlike."""
        return self._judged[1]

    @property
    def _judged(self) -> tuple[State, list[str]]:
        if self.take is None:
            return State.DONE, []
        tried = [each for each in self.attempts if (each.usable_after or inf) < self.take.edit_batch_id]
        best = next((each for each in self.attempts if each not in tried), None)
        if best and best.is_usable:
            return State.RECEIVED, []
        if not (self.row and self.row.is_asked_for and self.row.sentence == self.sentence):
            return State.NEW, []
        if tried and not (best and best.batch_id > tried[0].batch_id):
            return State.WRONG, [f"After the edit: {fault.defect.message}" for fault in self.faults]
        if best is None:
            return State.MISSING, []
        return (State.WRONG if best.wrong else State.UNLIKE), [*best.wrong, *best.unlike]


def best_first(attempts: Iterable[PickupAttempt]) -> list[PickupAttempt]:
    """Of equals the last is best, since a narrator goes on until they are content."""

    def merit(each: PickupAttempt) -> tuple[bool, int, int, int, int, int]:
        return each.is_usable, each.batch_id, -len(each.wrong), -len(each.unlike), -each.blemishes, each.id

    return sorted(attempts, key=merit, reverse=True)


def pickups_of(database: Database, project_id: int) -> list[Pickup]:
    """By number, and then those that have none in the book's order. It stores nothing."""
    rows = defaultdict(list)
    faulty = select(Take.chapter_id).join(DefectRow).where(DefectRow.project_id == project_id, CALLS_FOR_A_PICKUP)
    numbered = select(PickupRow.chapter_id).filter_by(project_id=project_id)
    shown = select(Take).join(Chapter).where(Chapter.project_id == project_id, Take.id == Chapter.shown_take_id)
    wanted = shown.where(Chapter.id.in_(faulty.correlate(None)) | Chapter.id.in_(numbered))
    with database.read() as session:
        takes = session.scalars(wanted.order_by(Chapter.position, Chapter.id)).all()
        for row in session.scalars(select(PickupRow).filter_by(project_id=project_id).order_by(PickupRow.number)):
            rows[row.chapter_id].append(row)
    found = [
        pickup
        for take, versions in zip(takes, heard_versions(database, takes), strict=True)
        for pickup in _of_chapter(take.chapter, versions[-1] if versions else None, rows[take.chapter_id])
    ]
    return sorted(found, key=lambda pickup: (pickup.row is None, pickup.row.number if pickup.row else 0))


def number_pickups(database: Database, project_id: int, *, accepted_only: bool = False) -> list[Pickup]:
    """Asks for every pickup, or for those with an accepted defect. Returns them all, as `pickups_of` does."""
    last_number = select(func.coalesce(func.max(PickupRow.number), 0)).filter_by(project_id=project_id)
    while True:  # until nobody else has given out a number in the meantime
        with database.read() as session:
            number = session.scalars(last_number).one()
        pickups, rows = pickups_of(database, project_id), []
        known = number
        for pickup in pickups:
            is_wanted = pickup.is_accepted or not accepted_only
            if pickup.take and (pickup.row or is_wanted):
                number += pickup.row is None
                row = pickup.row or PickupRow(project_id=project_id, chapter_id=pickup.chapter.id, number=number)
                rows.append(_as_it_is_now(row, pickup.take, pickup.passage, is_asked_for=is_wanted))
        with database.write() as session:
            lock_project(session, project_id)
            if session.scalars(last_number).one() == known:
                session.add_all(rows)
                break
    return pickups_of(database, project_id)


def attempts_at(session: Session, project_id: int, number: int) -> list[PickupAttempt]:
    """At least one, the best first."""
    row = session.scalar(select(PickupRow).filter_by(project_id=project_id, number=number))
    if row is None:
        raise UsageError(f"there is no pickup {number}: `prooflisten pickups --json` lists them")
    if not (attempts := [each for each in row.attempts if each.sentence == row.sentence]):
        raise UsageError(f"nothing has come for pickup {number}: give its recording to `prooflisten receive`")
    return best_first(attempts)


def use_attempts(database: Database, project_id: int, numbers: Iterable[int]) -> None:
    """Overrules what was found against the best attempt of each pickup's last round."""
    with database.write() as session:
        last_batch_id = session.scalar(select(func.max(Batch.id)).filter_by(project_id=project_id))
        for number in numbers:
            best = max(attempts_at(session, project_id, number), key=lambda each: each.batch_id)
            best.usable_after = best.usable_after or last_batch_id


def _as_it_is_now(row: PickupRow, take: HeardTake, passage: Passage, *, is_asked_for: bool) -> PickupRow:
    row.sentence, row.text_before = passage.sentence(take.text), passage.lead_in(take.text)
    row.text_start, row.is_asked_for = passage.start, is_asked_for
    return row


def _of_chapter(chapter: Chapter, take: HeardTake | None, rows: Sequence[PickupRow]) -> Iterator[Pickup]:
    unmatched = list(rows)
    if take and take.faults:
        places = {row: place for row in rows if (place := take.find(row.sentence, row))}
        # A pickup never shrinks, or dismissing one of its defects would waste what the narrator has recorded.
        asked = [place for place in places.values() if take.faults_in(place)]
        for passage in merged([*asked, *(fault.passage for fault in take.faults)]):
            sentence = passage.sentence(take.text)
            within = (row for row, place in places.items() if place.overlaps(passage))
            lost = (row for row in unmatched if row not in places and fuzz.ratio(row.sentence, sentence) >= REWORDED)
            widest = max(within, key=lambda row: len(row.sentence), default=None) or next(lost, None)
            unmatched = [row for row in unmatched if row is not widest]
            faults = take.faults_in(passage)
            yield Pickup(chapter=chapter, row=widest, sentence=sentence, take=take, passage=passage, faults=faults)
    yield from (Pickup(chapter=chapter, row=row, sentence=row.sentence) for row in unmatched)
