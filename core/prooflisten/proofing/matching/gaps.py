"""Text that no file reads: lost from a file's start or end, a chapter with no audio, or never meant to be read."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import dropwhile, takewhile

from prooflisten.manuscript.document import Manuscript
from prooflisten.manuscript.headings import names_chapter
from prooflisten.proofing.matching.index import index_of
from prooflisten.proofing.matching.loss import LEAST_CHAPTER_WORDS, Fate, Gap, Loss, joined
from prooflisten.proofing.matching.matter import Span, is_label, is_matter, paragraphs
from prooflisten.proofing.matching.outline import Division, division_at, outline
from prooflisten.proofing.matching.part import Part
from prooflisten.proofing.matching.unheaded import Unheaded

_FRONT_WORDS = 600  # a dedication stands within so many of the book's start
_WHOLE_BOOK = Gap(before=None, after=None)


class Book:
    def __init__(self, manuscript: Manuscript, parts: Sequence[Part], *, alone: bool) -> None:
        """`alone`: one file was submitted, so the other chapters are not expected."""
        self._text, self._index, self._alone = manuscript.text, index_of(manuscript.text), alone
        self._unheaded = Unheaded(self._index, parts, alone=alone)
        if alone and not any(names_chapter(mark.label) for mark in manuscript.sections):
            # One file cannot show whether breaks with no title part chapters or scenes.
            manuscript = replace(manuscript, sections=tuple(mark for mark in manuscript.sections if mark.label))
        self._divisions = outline(manuscript, [part.start for part in parts])
        own = {division_at(self._divisions, part.start) for part in parts}
        self._numbered = sum(division.is_numbered for division in own) > len(own) / 2
        story = [each for each in self._divisions if each.title and not each.is_matter and self._is_sizeable(each)]
        # Whether headings mark this book's chapters, and not just its title and matter.
        self._headed = (self._numbered or len(story) > 1 or len(own) > 1) and len(own) >= len(parts) / 2

    def losses(self, gap: Gap) -> list[Loss]:
        start, end = gap.before.end if gap.before else 0, gap.after.start if gap.after else len(self._text)
        within = [each for each in self._divisions if each.end > start and each.start < end]
        ending = within.pop(0) if gap.before and within and within[0].start < start else None
        if ending and gap.after and ending.end > end:
            return list(self._unheaded.losses(self._story(Span(start, end), gap), gap))
        opening = within.pop() if gap.after and within and within[-1].end > end else None
        last_scene = self._last_scene(within, gap)
        losses: list[Loss] = []
        if ending or last_scene:
            stop = last_scene.end if last_scene else ending.end if ending else start
            losses += self._edge(Span(start, stop), gap, Fate.CUT_FROM_END)
        if not self._alone and not last_scene:
            losses += self._unrecorded(within, gap)
        if opening:
            losses += self._edge(Span(opening.body, end), gap, Fate.CUT_FROM_START)
        return losses

    def _last_scene(self, within: list[Division], gap: Gap) -> Division | None:
        """Untitled text between two files that is too short for a chapter."""
        if not (gap.before and gap.after and within) or gap.absent_files or any(each.title for each in within):
            return None
        return within[-1] if self._index.count(within[0].start, within[-1].end) < self._unheaded.least_chapter else None

    def _edge(self, span: Span, gap: Gap, fate: Fate) -> list[Loss]:
        story = self._story(span, gap)
        if self._headed:
            return [Loss(fate, joined(story))] if story else []
        side = Gap(before=gap.before, after=None) if fate is Fate.CUT_FROM_END else Gap(before=None, after=gap.after)
        return list(self._unheaded.losses(story, side))

    def _unrecorded(self, divisions: list[Division], gap: Gap) -> list[Loss]:
        # Whatever lies beyond the front or back matter is matter too, such as a sample of the next book.
        if gap.after is None:
            divisions = list(takewhile(lambda each: not each.is_matter, divisions))
        if gap.before is None:
            divisions = list(takewhile(lambda each: not each.is_matter, divisions[::-1]))[::-1]
        inside = bool(gap.before and gap.after)
        found: list[Loss] = []
        for division in divisions:
            story = self._story(Span(division.body, division.end), gap)
            if division.is_matter or not story:
                continue
            words = self._index.count(*joined(story))
            if division.is_numbered:
                expected = inside or words >= min(LEAST_CHAPTER_WORDS, self._unheaded.shortest / 2)
            else:
                expected = (inside or not self._numbered) and words >= self._unheaded.least_chapter
            if found and not division.title and found[-1].span.end + 2 >= division.start:  # the same chapter goes on
                found[-1] = replace(found[-1], span=Span(found[-1].span.start, story[-1].end))
            elif expected or (gap.absent_files and not found and division is divisions[-1]):
                found.append(Loss(Fate.UNRECORDED, joined(story), division.title))
        return found

    def _story(self, span: Span, gap: Gap) -> list[Span]:
        """The paragraphs of a range, less the matter and the bare labels at its two ends."""
        text = self._text
        story = list(paragraphs(text, span))
        if gap.before is None:
            story = list(takewhile(lambda each: not self._is_front_matter(each), story[::-1]))[::-1]
        if gap.after is None:
            story = list(takewhile(lambda each: not is_matter(text, each), story))
        for _ in range(2):
            story = list(dropwhile(lambda each: is_label(text, each) or is_matter(text, each), story))[::-1]
        return story

    def _is_front_matter(self, paragraph: Span) -> bool:
        near_front = self._index.word_at(paragraph.start) < _FRONT_WORDS
        in_chapter = division_at(self._divisions, paragraph.start).is_numbered
        return is_matter(self._text, paragraph, in_front=near_front and not in_chapter)

    def _is_sizeable(self, division: Division) -> bool:
        story = self._story(Span(division.body, division.end), _WHOLE_BOOK)
        return bool(story) and self._index.count(*joined(story)) >= LEAST_CHAPTER_WORDS
