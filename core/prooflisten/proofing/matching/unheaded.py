"""Unread text with no heading to go by: its length and where it breaks off decide whose it is."""

from collections.abc import Iterator, Sequence
from statistics import median

from prooflisten.proofing.matching.index import WordIndex
from prooflisten.proofing.matching.loss import LEAST_CHAPTER_WORDS, PARAGRAPH_WORDS, Fate, Gap, Loss, joined
from prooflisten.proofing.matching.matter import Span, closes_paragraph, opens_paragraph, paragraphs
from prooflisten.proofing.matching.part import Part

_KINSHIP_CHARACTERS = 10_000


class Unheaded:
    def __init__(self, index: WordIndex, parts: Sequence[Part], *, alone: bool) -> None:
        self._index, self._text, self._alone = index, index.text, alone
        sizes = [index.count(part.start, part.end) for part in parts]
        self._typical, self.shortest = median(sizes), min(sizes)
        self.least_chapter = max(LEAST_CHAPTER_WORDS, min(self._typical / 4, max(self.shortest / 2, PARAGRAPH_WORDS)))
        inner = [part for part in parts if index.word_at(part.start) > 0]
        # A manuscript may have lost its paragraph breaks, or be read in pieces of a fixed length.
        self._splits_at_paragraphs = sum(opens_paragraph(self._text, part.start) for part in inner) >= len(inner) / 2
        self._has_paragraphs = median(self._text.count("\n\n", part.start, part.end) for part in parts) > 0

    def losses(self, story: list[Span], gap: Gap) -> Iterator[Loss]:
        if not story:
            return
        whole = joined(story)
        torn_end = gap.before is not None and self._is_torn(whole.start, opens_paragraph(self._text, whole.start))
        torn_start = gap.after is not None and self._is_torn(whole.end, closes_paragraph(self._text, whole.end))
        if not self._is_other_chapter(story, gap, torn=torn_end or torn_start):
            at_end = gap.after is None or torn_end
            if gap.before and gap.after and not (torn_end or torn_start):
                at_end = self._leans_back(whole, gap.before, gap.after)
            yield Loss(Fate.CUT_FROM_END if at_end else Fate.CUT_FROM_START, whole)
            return
        start, end = whole
        if torn_end and (start := self._torn_to(story[0], 1)) > whole.start:
            yield Loss(Fate.CUT_FROM_END, Span(whole.start, start))
        if torn_start and (end := max(start, self._torn_to(story[-1], -1))) < whole.end:
            yield Loss(Fate.CUT_FROM_START, Span(end, whole.end))
        if not self._alone and (rest := list(paragraphs(self._text, Span(start, end)))):
            yield Loss(Fate.UNRECORDED, joined(rest))

    def _is_torn(self, offset: int, at_paragraph_break: bool) -> bool:
        """Whether a file breaks off here, where none would end by design."""
        at_sentence_break = self._index.opens_sentence(self._index.word_at(offset))
        return not at_paragraph_break and (self._splits_at_paragraphs or not at_sentence_break)

    def _is_other_chapter(self, story: list[Span], gap: Gap, *, torn: bool) -> bool:
        words = self._index.count(*joined(story))
        if self._alone:  # the manuscript is this file's own if the file reads half of it
            return len(self._index) > 2 * self._typical
        if gap.absent_files and (len(story) > 1 or not torn):
            return True
        if torn or gap.absent_files == 0:
            return words > max(self._typical * (1 if torn else 0.75), PARAGRAPH_WORDS)
        several = len(story) > 1 or not (self._splits_at_paragraphs and self._has_paragraphs)
        return words >= self.least_chapter and (several or words > PARAGRAPH_WORDS)

    def _torn_to(self, paragraph: Span, step: int) -> int:
        """How far the paragraph in which a file breaks off still belongs to it; if it is very long, the sentence."""
        first, stop = self._index.word_at(paragraph.start), self._index.word_at(paragraph.end)
        if stop - first <= PARAGRAPH_WORDS:
            return paragraph.end if step > 0 else paragraph.start
        words = range(first, stop) if step > 0 else range(stop, first, -1)
        word = next(filter(self._index.opens_sentence, words), words[0])
        if word == words[0]:
            return paragraph.start if step > 0 else paragraph.end
        return self._index.ends[word - 1] + 1 if step > 0 else self._index.starts[word]

    def _leans_back(self, span: Span, before: Part, after: Part) -> bool:
        """Whether a paragraph between two files shares more of its rare words with the first."""
        reach = min(before.end - before.start, after.end - after.start, _KINSHIP_CHARACTERS)
        earlier, later = (
            sum(1 / int(self._index.uses[word]) for word in sorted(self._ids(*span) & self._ids(start, start + reach)))
            for start in (before.end - reach, after.start)
        )
        return earlier >= later

    def _ids(self, start: int, end: int) -> set[int]:
        return set(self._index.ids[self._index.word_at(start) : self._index.word_at(end)])
