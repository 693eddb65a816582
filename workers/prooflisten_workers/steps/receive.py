"""Receive: finds the attempts in a reply's files, and holds each against the place that it is meant for."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from sqlalchemy import delete, select

from prooflisten.checks.chapter import ChapterEvidence
from prooflisten.checks.reply.attempts import Attempt, attempts_in
from prooflisten.checks.reply.likeness import unlike_in_background, unlike_in_tone, unlike_in_voice
from prooflisten.errors import AudioError
from prooflisten.findings import Kind
from prooflisten.scoring.voice_print import VoicePrint, voice_print
from prooflisten.store.pickups.heard_takes import HeardTake, heard_versions
from prooflisten.store.recorded import WITH_EVIDENCE, StoredTake
from prooflisten.store.tables import Chapter, PickupAttempt, PickupRow, Take
from prooflisten_workers.steps.worker import Job

CHAPTERS_KEPT = 3  # a narrator mostly reads in the book's order


def run_receive(job: Job) -> None:
    readable = select(Take).filter_by(batch_id=job.batch.id, failure=None).options(*WITH_EVIDENCE)
    rows = defaultdict(list)
    with job.worker.database.read() as session:
        files = {take.audio_key: take for take in session.scalars(readable.order_by(Take.id))}
        for row in session.scalars(select(PickupRow).filter_by(project_id=job.batch.project_id)):
            rows[row.sentence].append(row)
    receiver = _Receiver(job, rows)
    for take in files.values():
        _store(job, take, list(receiver.attempts(take)))
    with job.lease.finish():
        pass


class _Receiver:
    def __init__(self, job: Job, rows: dict[str, list[PickupRow]]) -> None:
        self._job, self._rows, self._database = job, rows, job.worker.database
        self._recording = lru_cache(CHAPTERS_KEPT)(self._recording_of)

    def attempts(self, take: Take) -> Iterator[PickupAttempt]:
        batch = self._job.batch
        reply = StoredTake(self._database, take, batch).evidence()
        with self._job.worker.media.audio_of(take) as path:
            for attempt in attempts_in(reply):
                self._job.stop_if_unwanted()
                # Where two pickups have the same words, an attempt serves both, unless its slate names one.
                rows = self._rows[attempt.sentence]
                number = attempt.slated_as([row.number for row in rows]) if len(rows) > 1 else None
                for row in (row for row in rows if number in (None, row.number)):
                    unlike = self._unlike(attempt, reply, path, row)
                    yield PickupAttempt(
                        pickup_id=row.id,
                        audio_key=take.audio_key,
                        file=take.file,
                        sentence=attempt.sentence,
                        heard=attempt.heard,
                        start_s=attempt.edges.speech_s[0],
                        end_s=attempt.edges.speech_s[1],
                        quiet_from_s=attempt.edges.quiet_s[0],
                        quiet_to_s=attempt.edges.quiet_s[1],
                        wrong=attempt.wrong,
                        unlike=unlike,
                        blemishes=attempt.blemishes,
                        usable_after=None if attempt.wrong or unlike else batch.id,
                    )

    def _unlike(self, attempt: Attempt, reply: ChapterEvidence, path: Path, row: PickupRow) -> list[str]:
        """Another voice has another tone too, which is not worth saying."""
        recording = self._recording(row.chapter_id)
        if not (recording and (passage := recording.find(row.sentence, row))):
            return []
        chapter, place, speech_s = recording.evidence, recording.times_of(passage), attempt.edges.speech_s
        if chapter.voice_track and isinstance(chapter.voice_print, VoicePrint):
            was_in_voice = all(fault.defect.kind != Kind.VOICE_CHANGE for fault in recording.faults_in(passage))
            with suppress(AudioError):  # too little speech to have a voice
                # Not from the stored scores: their windows take in slates, and a slow encoder's skip most speech.
                voice = voice_print(path, self._job.settings, chapter.voice_print.model, span_s=speech_s)
                if unlike := list(unlike_in_voice(voice, chapter.voice_track, place, was_in_voice=was_in_voice)):
                    return unlike
        unlike = list(unlike_in_background(attempt.background, chapter))
        if reply.narration and chapter.narration:
            unlike += unlike_in_tone(reply.narration.pieces, speech_s, chapter.narration, place)
        return unlike

    def _recording_of(self, chapter_id: int) -> HeardTake | None:
        shown = select(Take).join(Chapter).where(Chapter.id == chapter_id, Take.id == Chapter.shown_take_id)
        with self._database.read() as session:
            takes = session.scalars(shown).all()
        versions = [version for versions in heard_versions(self._database, takes) for version in versions]
        return min(versions, key=lambda version: version.edit_batch_id, default=None)


def _store(job: Job, take: Take, attempts: Sequence[PickupAttempt]) -> None:
    """A file that comes again is judged afresh, but is no new round, and what was usable stays so."""
    of_project = PickupAttempt.pickup_id.in_(select(PickupRow.id).filter_by(project_id=job.batch.project_id))
    its_own = of_project & (PickupAttempt.audio_key == take.audio_key)
    with job.lease.commit() as session:
        earlier = session.scalars(select(PickupAttempt).where(its_own)).all()
        for attempt in attempts:
            attempt.batch_id = min((each.batch_id for each in earlier), default=job.batch.id)
            for each in (each for each in earlier if each.pickup_id == attempt.pickup_id):
                if each.start_s < attempt.end_s and attempt.start_s < each.end_s:
                    attempt.usable_after = each.usable_after or attempt.usable_after
        # Those at an earlier wording stay, since an edit may be using them.
        current = select(PickupRow.sentence).where(PickupRow.id == PickupAttempt.pickup_id).scalar_subquery()
        session.execute(delete(PickupAttempt).where(its_own, PickupAttempt.sentence == current))
        session.add_all(attempts)
