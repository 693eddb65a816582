"""What an edit is to splice into a chapter."""

from dataclasses import dataclass

from sqlalchemy import select

from prooflisten.store.database import Database
from prooflisten.store.lineage import audio_of
from prooflisten.store.pickups.heard_takes import HeardTake, heard_versions
from prooflisten.store.pickups.listing import best_first
from prooflisten.store.pickups.passages import Passage
from prooflisten.store.tables import PickupAttempt, PickupRow, Take

Times = tuple[float, float]


@dataclass(frozen=True, kw_only=True)
class Splice:
    number: int
    sentence: str

    # The received file, which is in the media store.
    audio_key: str
    name: str
    speech_s: Times  # of the best attempt, found in the waveform
    quiet_s: Times  # how far the pauses on either side of it reach

    # The take. These are the recogniser's times, which may be a few tenths of a second out.
    replaced_s: Times  # the faulty reading, with what was added at its ends; of a skipped sentence, the pause for it
    between_s: Times  # from the end of the last word that stays to the start of the next
    is_skipped: bool  # nothing was said in its place


def splices_of(database: Database, take: Take) -> list[Splice]:
    """For a chapter's unedited take, in order of time. Two may be neighbours, but none overlap in the text."""
    with database.read() as session:
        rows = {row.id: row for row in session.scalars(select(PickupRow).filter_by(chapter_id=take.chapter_id))}
    if not (usable := best_first(each for row in rows.values() for each in row.attempts if each.is_usable)):
        return []
    (versions,) = heard_versions(database, [take])
    if not (recording := next((each for each in versions if audio_of(each.take) == audio_of(take)), None)):
        return []
    chosen: dict[Passage, Splice] = {}
    for attempt in usable:
        row = rows[attempt.pickup_id]
        passage = recording.find(attempt.sentence, row)
        # A defect of any version counts: an edit makes it go, and the next edit must not bring it back.
        is_needed = any(each.faults_in(place) for each in versions if (place := each.find(attempt.sentence, row)))
        if passage and is_needed and not any(map(passage.overlaps, chosen)):
            chosen[passage] = _splice(recording, passage, row.number, attempt)
    return [chosen[passage] for passage in sorted(chosen)]


def _splice(recording: HeardTake, passage: Passage, number: int, attempt: PickupAttempt) -> Splice:
    reading, words = recording.reading, recording.words_in(passage)
    start_s, end_s = recording.times_of(passage)
    before, after = range(reading.words.start, words.start), range(words.stop, reading.words.stop)
    earliest_s = reading.times_of(before)[1] if before else 0.0
    latest_s = reading.times_of(after)[0] if after else recording.take.duration_s or end_s
    earliest_s, latest_s = min(earliest_s, start_s), max(latest_s, end_s)
    for fault in recording.faults_in(passage):
        start_s = max(earliest_s, min(start_s, fault.defect.start_s or 0.0))
        end_s = min(latest_s, max(end_s, fault.defect.end_s or 0.0))
    stays = [word for word in reading.heard.timed if not start_s <= (word.start_s + word.end_s) / 2 <= end_s]
    return Splice(
        number=number,
        sentence=attempt.sentence,
        audio_key=attempt.audio_key,
        name=attempt.file,
        speech_s=(attempt.start_s, attempt.end_s),
        quiet_s=(attempt.quiet_from_s, attempt.quiet_to_s),
        replaced_s=(start_s, end_s),
        between_s=(
            max((word.end_s for word in stays if word.start_s < start_s), default=0.0),
            min((word.start_s for word in stays if word.start_s >= start_s), default=latest_s),
        ),
        is_skipped=len(stays) == len(reading.heard.timed),
    )
