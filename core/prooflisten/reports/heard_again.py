"""Whether a new take holds the place of an old defect. If it does not, the defect is gone but not fixed."""

import re
from collections.abc import Sequence
from functools import cached_property

from rapidfuzz import fuzz
from sqlalchemy import select
from sqlalchemy.orm import Session

from prooflisten.findings import TEXT_KINDS, Context
from prooflisten.reports.chapter import transcript_of
from prooflisten.reports.page_data import Metrics
from prooflisten.store.records import DefectRecord
from prooflisten.store.tables import ManuscriptRow, Take, TranscriptLine

UNCHANGED_CHARACTERS = 30  # either side of a defect's words: an edit this near may be what made it go
SAME_LINE = 75  # likeness of two transcripts of one line, out of 100
NEARBY_S = 3.0
LINES_SAMPLED = 20
MOST_OF_IT = 0.8


class Retake:
    """`defects` and `measured` are the new take's."""

    def __init__(
        self, session: Session, old: Take, new: Take, defects: Sequence[DefectRecord], measured: Metrics
    ) -> None:
        self._session, self._old, self._new, self._defects, self._measured = session, old, new, defects, measured

    def has_fixed(self, defect: DefectRecord) -> bool:
        """`defect` is the old take's, and the new one has none like it."""
        if (self._old.audio_key, self._old.span_s) == (self._new.audio_key, self._new.span_s):
            return False
        if defect["kind"] in TEXT_KINDS:
            return "wer_score" in self._measured and self._reads_right(defect["context"])
        if (start_s := defect["start_s"]) is not None:
            return "artifact_score" in self._measured and self._holds_the_moment(start_s, defect["end_s"] or start_s)
        metric = defect["context"].get("metric")
        return (not isinstance(metric, str) or metric in self._measured) and self._is_the_whole_chapter

    def _reads_right(self, context: Context) -> bool:
        if not (place := self._place_in_new_text(context["text_start"], context["text_end"])):
            return False
        start, end = place
        if self._new.whole_book and not (
            self._new.part and self._new.part["start"] <= end <= self._new.part["end"] + 2
        ):
            return False
        wrong = (other["context"] for other in self._defects if other["kind"] in TEXT_KINDS)
        return not any(other["text_start"] <= end and start <= other["text_end"] for other in wrong)

    def _place_in_new_text(self, start: int, end: int) -> tuple[int, int] | None:
        if self._old.manuscript_key == self._new.manuscript_key:
            return start, end
        old_text, new_text = self._texts
        first = max(0, start - UNCHANGED_CHARACTERS)
        passage = re.escape(old_text[first : end + UNCHANGED_CHARACTERS])
        shift = min((match.start() - first for match in re.finditer(passage, new_text)), key=abs, default=None)
        return None if shift is None else (start + shift, end + shift)

    def _holds_the_moment(self, start_s: float, end_s: float) -> bool:
        if not self._old_lines:
            return start_s < (self._new.duration_s or 0)

        def distance_s(line: TranscriptLine) -> float:
            return max(0.0, line.start_s - end_s, start_s - line.end_s)

        nearest_s = min(map(distance_s, self._old_lines))
        return self._says_most_of([line for line in self._old_lines if distance_s(line) <= nearest_s + NEARBY_S])

    @cached_property
    def _is_the_whole_chapter(self) -> bool:
        wer = self._measured.get("wer_score")
        if wer is not None and (wer > 1 - MOST_OF_IT or not self._new.whole_book):
            return wer <= 1 - MOST_OF_IT  # which also holds where it is the old take that was the wrong file
        if self._old_lines:
            return self._says_most_of(self._old_lines)
        return (self._new.duration_s or 0) >= MOST_OF_IT * (self._old.duration_s or 0)

    def _says_most_of(self, lines: Sequence[TranscriptLine]) -> bool:
        sample = lines[:: 1 + len(lines) // LINES_SAMPLED]
        said = [line for line in sample if self._says(line.text.casefold())]
        return len(said) >= MOST_OF_IT * len(sample)

    def _says(self, line: str) -> bool:
        return len(self._new_transcript) >= len(line) and fuzz.partial_ratio(line, self._new_transcript) >= SAME_LINE

    @cached_property
    def _texts(self) -> list[str]:
        keys = self._old.manuscript_key, self._new.manuscript_key
        return [self._session.scalar(select(ManuscriptRow.text).filter_by(key=key)) or "" for key in keys]

    @cached_property
    def _old_lines(self) -> Sequence[TranscriptLine]:
        return transcript_of(self._session, self._old)

    @cached_property
    def _new_transcript(self) -> str:
        return " ".join(line.text for line in transcript_of(self._session, self._new)).casefold()
