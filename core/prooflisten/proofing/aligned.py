"""Compares a whole chapter with its manuscript."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from math import ceil, floor

from prooflisten.manuscript.script import Script
from prooflisten.proofing.alignment import Difference
from prooflisten.proofing.confidence import confidence, is_passage
from prooflisten.proofing.credits.ends import Ends, OwnWordings
from prooflisten.proofing.defects import Fault
from prooflisten.proofing.differences import PASSAGE_WORDS, Comparer, in_words
from prooflisten.proofing.evidence import Evidence, Witness
from prooflisten.proofing.mishearing import Mishearing, Tolerance, sounds_related
from prooflisten.proofing.names.misheard import ChapterNames
from prooflisten.proofing.skips import skip_within
from prooflisten.proofing.slip_rate import leanings
from prooflisten.proofing.squeezed import without_squeezed
from prooflisten.proofing.suspicions import Suspicion, suspicions
from prooflisten.proofing.wordless import is_performed
from prooflisten.recognition.hearing import Hearing, Stretch
from prooflisten.recognition.transcript import Transcript

_FEWEST_TO_BE_UNRELATED = 12  # words; a shorter text that is all wrong is one ordinary defect
_RELATED_SHARE = 0.15  # of the shorter side, in runs of three matching words or more
_LONGEST_UNWRITTEN_S = 1.5  # of voice with no words, within an announcement
_SAME_FAULT_WORDS, _SAME_FAULT_S = 2, 2.0  # no more than this lies between the pieces of one fault


class AlignedText:
    def __init__(
        self,
        hearings: Sequence[Hearing],
        script: Script,
        part: tuple[int, int] | None,
        own: OwnWordings | None = None,
        tolerance: Tolerance | None = None,
    ) -> None:
        self.hearings, self.script, self._part, self._own = hearings, script, part, own or OwnWordings()
        self.heard = Transcript([word for hearing in hearings for word in hearing.words], script.wording.language)
        self.words = script.words_within(part) if part else range(len(script.wording))
        self._whole = Difference(self.words, range(len(self.heard)))
        self._comparer, self._tolerance = Comparer(script.wording, self.heard), tolerance or Tolerance()

    def heard_as(self, hearings: Sequence[Hearing]) -> "AlignedText":
        return AlignedText(hearings, self.script, self._part, self._own, self._tolerance)

    @cached_property
    def ends(self) -> Ends:
        return Ends(self.script, self.heard, self.words, self._all_unmatched, self._own)

    @cached_property
    def _all_unmatched(self) -> list[Difference]:
        return self._comparer.unmatched(self._whole)

    @cached_property
    def _proofed(self) -> list[tuple[list[Difference], Difference]]:
        """Each stretch between the announcements is lined up anew, since words of theirs may have matched by chance."""
        if self.ends.proofed == [self._whole]:
            return [(self._all_unmatched, self._whole)]
        return [(self._comparer.unmatched(stretch), stretch) for stretch in self.ends.proofed]

    @cached_property
    def _unmatched(self) -> list[Difference]:
        """With the announcements, so that every heard word has its place in the manuscript."""
        found, written, said = [], self.words.start, 0
        nothing_more = Difference(range(self.words.stop, self.words.stop), range(len(self.heard), len(self.heard)))
        for unmatched, (expected, heard) in [*self._proofed, ([], nothing_more)]:
            if (heard.start, expected.start) != (said, written):
                found.append(Difference(range(written, expected.start), range(said, heard.start)))
            found += unmatched
            written, said = expected.stop, heard.stop
        return found

    @cached_property
    def differences(self) -> list[Difference]:
        """Every place that is no acceptable reading and no announcement, before any evidence is weighed."""
        return [difference for each in self._proofed for difference in self._comparer.audible(*each)]

    @cached_property
    def is_unrelated(self) -> bool:
        reading = max((stretch.heard for stretch in self.ends.proofed), key=len)
        shorter = min(self.script.wording.size(self.words), self.heard.size(reading))
        if shorter < _FEWEST_TO_BE_UNRELATED:
            return not self.heard and not any(hearing.unworded for hearing in self.hearings)
        gaps = [gap.heard for gap in self.differences if reading.start <= gap.heard.start <= reading.stop]
        starts, stops = [reading.start, *(gap.stop for gap in gaps)], [*(gap.start for gap in gaps), reading.stop]
        runs = map(self.heard.size, map(range, starts, stops))
        if sum(run for run in runs if run >= 3) >= _RELATED_SHARE * shorter:
            return False
        return self.heard.language == "en" or not sounds_related(self.script.wording, self.words, self.heard, reading)

    @cached_property
    def mishearing(self) -> Mishearing | None:
        """Not in English, where the second opinion clears the recogniser's mistakes."""
        if self.heard.language == "en" or not self.heard or self.is_unrelated:
            return None
        words = min(self.script.wording.size(self.words), self.heard.size(self._whole.heard))
        return Mishearing.of((evidence for _, evidence in self.weighed()), words)

    @property
    def too_much_mishearing(self) -> Mishearing | None:
        """The book's or the chapter's own, if single words cannot be proofed."""
        return self.mishearing and self._tolerance.exceeded_by(self.mishearing, self.heard.language)

    @cached_property
    def names(self) -> ChapterNames:
        return ChapterNames((one for each in self.hearings for one in each.names), self.script.wording, self.heard)

    def weighed(self) -> Iterator[tuple[Suspicion, Evidence]]:
        return iter(self._weighed)

    @cached_property
    def _weighed(self) -> list[tuple[Suspicion, Evidence]]:
        unworded = without_squeezed([one for hearing in self.hearings for one in hearing.unworded], self.heard)
        unworded = [one for one in unworded if not self._is_announced(one)]
        differences = [one for one in self.differences if not self._is_heading(one)]
        found = suspicions(self.heard, differences, unworded, self._unmatched, self._whole)
        weighed = zip(found, Witness(self.script, self.heard, self.hearings, found).testify(), strict=True)
        return [each for each in weighed if not is_performed(self.script.wording, *each)]

    def faults(self, least_confidence: float) -> list[Fault]:
        faults: list[Fault] = []
        for (suspicion, evidence), leaning in zip(self._weighed, leanings(self._weighed, len(self.heard)), strict=True):
            fault = Fault(**vars(suspicion), confidence=confidence(evidence, leaning))
            if fault.confidence >= least_confidence and (is_passage(evidence) or not self.too_much_mishearing):
                fault = self._without_misheard(fault)
                goes_on = faults and self._are_one(faults[-1], fault) and not self._is_parted(faults[-1], fault)
                faults.append(faults.pop().through(fault) if goes_on else fault)
        return faults

    def _without_misheard(self, fault: Fault) -> Fault:
        skip = None if fault.unworded_s else skip_within(fault.difference, self.script.wording, self.heard)
        if skip is None:
            return fault
        start_s, end_s = self.heard.times(skip.heard)
        return replace(fault, difference=skip, start_s=start_s, end_s=end_s)

    def words_during(self, start_s: float, end_s: float) -> range:
        """The manuscript's words that were being read then; in a pause, the nearest. Something must have been heard."""
        timed = self.heard.timed
        first, stop = (bisect_left(timed, 2 * at_s, key=lambda w: w.start_s + w.end_s) for at_s in (start_s, end_s))
        if first == stop:
            beside = range(max(0, first - 1), min(first + 1, len(timed)))
            first = min(beside, key=lambda at: max(timed[at].start_s - start_s, start_s - timed[at].end_s))
            stop = first + 1
        return range(self._written_at(first), self._written_at(stop - 1) + 1)

    def times_of(self, written: range) -> tuple[float, float]:
        """When these words of the manuscript were read, with whatever was said in their place or added among them.

        For words that were all skipped, it is the pause in which they belong.
        """
        first = self._said_at(written.start).start
        return self.heard.times(range(first, self._said_at(written[-1]).stop))

    def times_of_only(self, written: range) -> tuple[float, float]:
        """As `times_of`, less any heard word that may stand for a neighbour of these, and so must not be cut."""
        first, stop = self._said_at(written.start).start, self._said_at(written[-1]).stop
        if written.start > self.words.start:
            first = max(first, self._said_at(written.start - 1).stop)
        if written.stop < self.words.stop:
            stop = min(stop, self._said_at(written.stop).start)
        return self.heard.times(range(first, max(first, stop)))

    def _said_at(self, written: int) -> range:
        """The heard words for one of the manuscript's. Those of a difference are shared out evenly."""
        passed = bisect_right(self._unmatched, written, key=lambda gap: gap.expected.start)
        if not passed:
            return range(written - self.words.start, written - self.words.start + 1)
        expected, heard = self._unmatched[passed - 1]
        if written >= expected.stop:
            return range(said := heard.stop + written - expected.stop, said + 1)
        share = len(heard) / len(expected)
        at = written - expected.start
        return range(heard.start + floor(at * share), min(heard.stop, heard.start + ceil((at + 1) * share)))

    def _written_at(self, said: int) -> int:
        """The manuscript's word for a heard one; for an added one, the last before it."""
        passed = bisect_right(self._unmatched, said, key=lambda gap: gap.heard.start)
        if not passed:
            return self.words.start + said
        expected, heard = self._unmatched[passed - 1]
        if said >= heard.stop:
            return expected.stop + said - heard.stop
        return max(self.words.start, min(expected.start + said - heard.start, expected.stop - 1))

    @cached_property
    def _headings(self) -> set[int]:
        return {index for heading in self.script.manuscript.headings for index in self.script.words_within(heading)}

    def _is_heading(self, difference: Difference) -> bool:
        """A heading may go unread."""
        return not difference.heard and self._headings.issuperset(difference.expected)

    def _is_announced(self, stretch: Stretch) -> bool:
        """The recogniser often leaves a syllable of a name or an address unwritten."""
        return stretch.voiced_s <= _LONGEST_UNWRITTEN_S and self.ends.is_announcing(stretch.start_s, stretch.end_s)

    def _is_parted(self, first: Fault, second: Fault) -> bool:
        """By an announcement."""
        a, b = first.difference.heard.stop, second.difference.heard.start
        return not any(each.heard.start <= a and b <= each.heard.stop for each in self.ends.proofed)

    def _are_one(self, first: Fault, second: Fault) -> bool:
        between = self.heard.size(range(first.difference.heard.stop, second.difference.heard.start))
        size = max(in_words(each.difference, self.script.wording, self.heard).size for each in (first, second))
        has_passage = size >= PASSAGE_WORDS or first.unworded_s or second.unworded_s
        return between <= (_SAME_FAULT_WORDS if has_passage else 1) and second.start_s - first.end_s <= _SAME_FAULT_S
