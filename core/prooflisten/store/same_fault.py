"""When two defects in the same audio are one fault, so that a reviewer's decision holds for both.

A message is no guide: its figures and file names move when a limit or another chapter changes.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from sqlalchemy import exists, select
from sqlalchemy.orm import Session, aliased

from prooflisten.findings import TEXT_KINDS, Defect, Json
from prooflisten.hashing import key_of
from prooflisten.store.tables import DefectRow, Take

REVIEW_COLUMNS = ("decision", "note", "name_is_right", "decided_at")
# Another recogniser or block length moves a word's time far more than a click's.
WORD_DRIFT_S, SOUND_DRIFT_S = 1.0, 0.1
_SUBJECT_KEYS = ("rule", "metric", "cause", "dead_channel", "inverted_channel", "words")

_latest = aliased(Take)
_IS_STILL_THERE = exists().where(
    _latest.chapter_id == Take.chapter_id, _latest.is_latest, _latest.audio_key == Take.audio_key
)

AnyDefect = Defect | DefectRow


class Review:
    """The decisions and notes so far on the audio of some takes; with None, on the book as a whole."""

    def __init__(self, session: Session, project_id: int, takes: Sequence[Take] | None) -> None:
        self._decided: dict[object, list[tuple[DefectRow, bool]]] = defaultdict(list)
        if takes is not None and not takes:
            return
        reviewed = select(DefectRow, Take, _IS_STILL_THERE).outerjoin(Take, Take.id == DefectRow.take_id)
        reviewed = reviewed.where(
            DefectRow.project_id == project_id, DefectRow.step.is_not(None), DefectRow.decided_at.is_not(None)
        )
        if takes is None:
            reviewed = reviewed.where(DefectRow.take_id.is_(None))
        else:
            same_chapter = Take.chapter_id.in_([take.chapter_id for take in takes])
            reviewed = reviewed.where(same_chapter | Take.audio_key.in_([take.audio_key for take in takes]))
        for defect, take, is_there in session.execute(reviewed.order_by(DefectRow.decided_at.desc())):
            self._decided[_audio_of(take), _subject_of(defect)].append((defect, is_there))

    def of(self, defect: Defect, take: Take | None) -> Json:
        """A decision follows its audio to another name, but does not spread to a second copy of it."""
        alike = self._decided[_audio_of(take), _subject_of(defect)]
        chapter_id = take and take.chapter_id
        twin = _nearest(defect, (old for old, is_there in alike if old.chapter_id == chapter_id or not is_there))
        return {name: twin and getattr(twin, name) for name in REVIEW_COLUMNS}


def twins_of(session: Session, defect: DefectRow) -> list[DefectRow]:
    """The defect, and the same fault as other batches found it in this chapter."""
    if defect.step is None:  # a caller logged it
        return [defect]
    own_take = session.get_one(Take, defect.take_id) if defect.take_id else None
    fault = _audio_of(own_take), _subject_of(defect)
    others = select(DefectRow, Take).outerjoin(Take, Take.id == DefectRow.take_id)
    others = others.where(
        DefectRow.project_id == defect.project_id,
        DefectRow.chapter_id == defect.chapter_id,
        DefectRow.kind == defect.kind,
        DefectRow.batch_id != defect.batch_id,
        DefectRow.step.is_not(None),
    )
    by_batch = defaultdict(list)
    for other, take in session.execute(others):
        if (_audio_of(take), _subject_of(other)) == fault:
            by_batch[other.batch_id].append(other)
    return [defect, *filter(None, (_nearest(defect, alike) for alike in by_batch.values()))]


def fingerprint_of(defect: Defect, take: Take | None) -> str:
    start_s = defect.start_s and round(defect.start_s, 1)
    return key_of(take and take.chapter_id, _audio_of(take), _subject_of(defect), start_s)


def _audio_of(take: Take | None) -> object:
    return take and (take.audio_key, take.span_s)


def _subject_of(defect: AnyDefect) -> str:
    """All that tells one fault from another, except its time."""
    details = [(key, defect.context.get(key)) for key in _SUBJECT_KEYS if key in defect.context]
    wording = defect.message if defect.start_s is None and not details else [defect.expected, defect.heard]
    return key_of(defect.kind, details, wording)


def _nearest(defect: AnyDefect, alike: Iterable[DefectRow]) -> DefectRow | None:
    """Of defects with its subject, the one at its time. Among equals, the first."""
    most_s = WORD_DRIFT_S if defect.kind in TEXT_KINDS else SOUND_DRIFT_S

    def drift_s(other: DefectRow) -> float:
        return abs((other.start_s or 0.0) - (defect.start_s or 0.0))

    return min((other for other in alike if drift_s(other) <= most_s), key=drift_s, default=None)
