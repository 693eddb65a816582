"""When two defects in the same audio are one fault, so that a reviewer's decision holds for both.

A message is no guide: its figures and file names move when a limit or another chapter changes.
"""

from collections.abc import Iterable
from typing import TypeVar

from sqlalchemy import Select, select

from prooflisten.findings import TEXT_KINDS, Defect
from prooflisten.hashing import key_of
from prooflisten.store.tables import DefectRow, Take

# Another recogniser or block length moves a word's time far more than a click's.
WORD_DRIFT_S, SOUND_DRIFT_S = 1.0, 0.1
_SUBJECT_KEYS = ("rule", "metric", "cause", "dead_channel", "inverted_channel", "words")

AnyDefect = Defect | DefectRow
Other = TypeVar("Other", bound=AnyDefect)


def on_same_audio(project_id: int, take: Take | None) -> Select[DefectRow]:
    """What any batch raised on this chapter with this take's audio; with no take, on the book as a whole."""
    raised = select(DefectRow).where(DefectRow.project_id == project_id, DefectRow.step.is_not(None))
    if take is None:
        return raised.where(DefectRow.take_id.is_(None))
    return raised.join(Take).where(
        DefectRow.chapter_id == take.chapter_id,
        Take.audio_key == take.audio_key,
        Take.span_start_s == take.span_start_s,
        Take.span_end_s == take.span_end_s,
    )


def subject_of(defect: AnyDefect) -> str:
    """All that tells one fault from another, except its time."""
    details = [(key, defect.context[key]) for key in _SUBJECT_KEYS if key in defect.context]
    wording = defect.message if defect.start_s is None and not details else [defect.expected, defect.heard]
    return key_of(defect.kind, details, wording)


def fingerprint_of(defect: AnyDefect, chapter_id: int | None, audio: object) -> str:
    return key_of(chapter_id, audio, subject_of(defect), defect.start_s and round(defect.start_s, 1))


def nearest_twin(defect: AnyDefect, alike: Iterable[Other]) -> Other | None:
    """Of defects with its subject, the one at its time. Among equals, the first."""
    most_s = WORD_DRIFT_S if defect.kind in TEXT_KINDS else SOUND_DRIFT_S

    def drift_s(other: AnyDefect) -> float:
        return abs((other.start_s or 0.0) - (defect.start_s or 0.0))

    return min((other for other in alike if drift_s(other) <= most_s), key=drift_s, default=None)
