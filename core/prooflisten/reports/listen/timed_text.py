"""A chapter's text with the time of each word: the manuscript, or failing that the transcript."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import accumulate
from typing import TypedDict

from prooflisten.errors import UsageError
from prooflisten.findings import Context
from prooflisten.manuscript.script import Script
from prooflisten.proofing.places import LONGEST_TEXT, opens_a_sentence, place_in_text, sentence_and_page
from prooflisten.store.database import Database
from prooflisten.store.own_defects import Passage
from prooflisten.store.recorded import WITH_EVIDENCE, StoredTake
from prooflisten.store.retakes import cuts_of
from prooflisten.store.tables import Batch, Take

# A browser lays out only the paragraphs in view, so a long one is parted: at the end of a sentence, or else anywhere.
LONG_PARAGRAPH_WORDS, LONGEST_PARAGRAPH_WORDS = 150, 400
OPENING_MARKS = "\"'“‘«‹„([{¿¡「『（"


class Paragraph(TypedDict):
    """It comes cut into words, because a browser counts characters in another way."""

    start: int  # in characters of the text
    pieces: list[str]  # the words, with what lies before, between and after them
    starts_s: list[float]  # of the words
    page: str | None


@dataclass(frozen=True)
class TimedText:
    script: Script
    words: range
    starts_s: list[float]  # they never fall
    ends_s: list[float]
    is_manuscript: bool

    @cached_property
    def paragraphs(self) -> list[Paragraph]:
        return list(self._paragraphs())

    def passage_at(self, text_start: int, text_end: int) -> Passage:
        """All the words that these characters touch."""
        words = self.script.wording.words
        first = bisect_right(words, text_start, self.words.start, self.words.stop, key=lambda word: word.end)
        stop = bisect_left(words, text_end, self.words.start, self.words.stop, key=lambda word: word.start)
        if not (span := range(first, stop)):
            raise UsageError(f"characters {text_start} to {text_end} hold no word of this chapter: select some words")
        start_s, end_s = self.starts_s[first - self.words.start], self.ends_s[stop - 1 - self.words.start]
        return Passage(
            start_s=start_s,
            end_s=max(start_s, end_s),
            words=self.script.wording.written(span)[:LONGEST_TEXT],
            context=(place_in_text if self.is_manuscript else sentence_and_page)(self.script, span),
        )

    def context_during(self, start_s: float, end_s: float) -> Context:
        first, last = (self.words[max(0, bisect_right(self.starts_s, at_s) - 1)] for at_s in (start_s, end_s))
        return sentence_and_page(self.script, range(first, last + 1))

    def _paragraphs(self) -> Iterator[Paragraph]:
        text, words = self.script.manuscript.text, self.script.wording.words
        first = self.words.start
        start = at = self._parting(first) if first else 0
        pieces: list[str] = []
        for index in self.words:
            pieces += [text[at : words[index].start], text[words[index].start : words[index].end]]
            at, stop = words[index].end, index + 1
            if stop == self.words.stop or self._opens_a_paragraph(stop, stop - first):
                end = self._parting(stop) if stop < len(words) else len(text)
                yield Paragraph(
                    start=start,
                    pieces=[*pieces, text[at:end].rstrip()],
                    starts_s=self.starts_s[first - self.words.start : stop - self.words.start],
                    page=self.script.manuscript.page_at(words[first].start) if self.is_manuscript else None,
                )
                first, start, at, pieces = stop, end, end, []

    def _opens_a_paragraph(self, index: int, words_so_far: int) -> bool:
        text, words = self.script.manuscript.text, self.script.wording.words
        gap = words[index - 1].end, words[index].start
        if text.find("\n\n", *gap) >= 0 or words_so_far >= LONGEST_PARAGRAPH_WORDS:
            return True
        return words_so_far >= LONG_PARAGRAPH_WORDS and opens_a_sentence(self.script.wording, index)

    def _parting(self, index: int) -> int:
        """Where, between this word and the one before, a paragraph would start."""
        words = self.script.wording.words
        gap = self.script.manuscript.text[words[index - 1].end : words[index].start]
        closing, blank_line, _ = gap.rpartition("\n\n")
        return words[index - 1].end + len(closing + blank_line if blank_line else gap.rstrip(OPENING_MARKS))


class _NotHeardError(Exception):
    """Unlike an answer, it is not remembered."""


def timed_text(database: Database, take_id: int) -> TimedText | None:
    """None if no words were heard, or not yet."""
    with database.read() as session:
        take = session.get_one(Take, take_id)
        # A deleted take's id may be used again, and a reviewer may choose another reading.
        version = session.get_one(Batch, take.batch_id).token, tuple(cuts_of(session, take))
    try:
        return _aligned(database, take_id, version)
    except _NotHeardError:
        return None


@lru_cache(maxsize=4)
def _aligned(database: Database, take_id: int, _version: object) -> TimedText:
    with database.read() as session:
        take = session.get_one(Take, take_id, options=WITH_EVIDENCE)
        stored = StoredTake(database, take, session.get_one(Batch, take.batch_id))
    read = stored.evidence().being_read
    if not (read.heard and read.words):
        raise _NotHeardError
    starts_s, ends_s = zip(*(read.times_of(range(index, index + 1)) for index in read.words), strict=True)
    return TimedText(
        script=read.script,
        words=read.words,
        starts_s=[round(start_s, 2) for start_s in accumulate(starts_s, max)],
        ends_s=list(ends_s),
        is_manuscript=stored.script is not None and stored.script.manuscript.text == read.script.manuscript.text,
    )
