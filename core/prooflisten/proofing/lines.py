"""Finds lines that are read in any order, any number of times, among other talk: a narrator's pickups."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from math import sqrt
from typing import NamedTuple

from rapidfuzz import fuzz

from prooflisten.manuscript.document import Manuscript
from prooflisten.manuscript.languages import sound_keys
from prooflisten.manuscript.readings import phrase_readings
from prooflisten.manuscript.script import Script
from prooflisten.manuscript.words import Wording
from prooflisten.proofing.alignment import Difference
from prooflisten.recognition.transcript import Transcript

VERSION = 1  # of where lines are found, on which a reply's stored evidence depends

_PAUSE_S = 0.12  # between two words, where a line may start or end
_PUNCTUATION = re.compile(r"[^\s\-'’]|-\s")
_FULL_STOP = re.compile(r"[.!?。！？]")
_COST_OF_A_FULL_STOP = 1.5  # in letters, where the line has none
_ENDS_TRIED = 4  # on either side of where a line should end
# Likenesses are out of 1. Unrelated wordings reach about 0.45, and more the shorter they are.
_CHANCE, _LEAST_LIKENESS, _MORE_IF_SHORT = 0.5, 0.55, 0.6


@dataclass(frozen=True, eq=False)
class Lines(Script):
    """A script whose every paragraph stands alone."""

    @staticmethod
    def manuscript_of(lines: Iterable[str]) -> Manuscript:
        return Manuscript("\n\n".join(dict.fromkeys(lines)))

    @cached_property
    def spans(self) -> list[tuple[int, int]]:
        """Each line's characters."""
        return [match.span() for match in re.finditer(r"[^\n]+", self.manuscript.text)]

    @cached_property
    def letters(self) -> list[str]:
        return ["".join(_spelt(self.wording, self.words_within(span))) for span in self.spans]

    @cached_property
    def full_stops(self) -> list[int]:
        """Within each line."""
        return [sum(_ends_a_sentence(self.wording, at) for at in self.words_within(span)[1:]) for span in self.spans]


class Found(NamedTuple):
    line: int
    heard: range
    gain: float  # roughly, how many more letters match than would by chance


def place_lines(lines: Lines, heard: Transcript) -> list[Difference]:
    """For one block, at whose edges a line may be cut."""
    found = find_lines(lines, heard, may_be_cut=True)
    return [Difference(lines.words_within(lines.spans[each.line]), each.heard) for each in found]


def find_lines(
    lines: Lines, heard: Transcript, pauses_s: Iterable[float] = (), *, may_be_cut: bool = False
) -> list[Found]:
    """Every reading of a line, right or wrong, in order. No word belongs to two.

    `pauses_s` are moments of silence in the waveform, which the times of the words may hide.
    """
    paused = {bisect_left(heard.timed, 2 * at_s, key=lambda word: word.start_s + word.end_s) for at_s in pauses_s}
    breaks = [at for at in range(len(heard) + 1) if at in paused or _is_break(heard, at)]
    spelt = _spelt(heard, range(len(heard)))
    offsets = [0, *accumulate(map(len, spelt))]
    said, edges = "".join(spelt), [offsets[at] for at in breaks]
    full_stops = [0, *accumulate(_ends_a_sentence(heard, at) for at in breaks)]
    candidates = []
    for line, letters in enumerate(lines.letters):
        for first, last, gain in (*_whole(letters, said, edges), *(_cut(letters, said, edges) if may_be_cut else ())):
            # Or a slate would be taken in for the sake of a few letters that a misheard word lacks.
            too_many = full_stops[last] - full_stops[first + 1] - lines.full_stops[line]
            if (net := gain - _COST_OF_A_FULL_STOP * max(0, too_many)) > 0:
                candidates.append(Found(line, range(breaks[first], breaks[last]), net))
    return _best_apart(candidates)


def _ends_a_sentence(wording: Wording, at: int) -> bool:
    return bool(_FULL_STOP.search(wording.before(at)))


def _spelt(wording: Wording, words: range) -> list[str]:
    """Letters match where words do not, as in "a fence" and "offence". A number is spelt as it is said."""
    keys = sound_keys(wording)
    return [phrase_readings(wording, range(at, at + 1))[0] if keys[at].isdecimal() else keys[at] for at in words]


def _is_break(heard: Transcript, at: int) -> bool:
    if at in (0, len(heard)):
        return True
    return heard.timed[at].start_s - heard.timed[at - 1].end_s >= _PAUSE_S or bool(
        _PUNCTUATION.search(heard.before(at))
    )


def _whole(letters: str, said: str, edges: list[int]) -> Iterator[tuple[int, int, float]]:
    for first, start in enumerate(edges[:-1]):
        if fuzz.ratio(letters, said[start : start + len(letters)]) >= 100 * _CHANCE:
            due = bisect_left(edges, start + len(letters))
            for last in range(max(first + 1, due - _ENDS_TRIED), min(len(edges), due + _ENDS_TRIED)):
                piece = said[start : edges[last]]
                yield first, last, _gain(fuzz.ratio(letters, piece) / 100, (len(letters) + len(piece)) / 2)


def _cut(letters: str, said: str, edges: list[int]) -> Iterator[tuple[int, int, float]]:
    end = len(edges) - 1
    for first, last in (*((0, at) for at in range(1, end + 1)), *((at, end) for at in range(1, end))):
        piece = said[edges[first] : edges[last]]
        if len(piece) < len(letters):
            yield first, last, _gain(fuzz.partial_ratio(piece, letters) / 100, len(piece))


def _gain(likeness: float, letters: float) -> float:
    is_alike = letters and likeness >= min(1.0, _LEAST_LIKENESS + _MORE_IF_SHORT / sqrt(letters))
    return letters * (likeness - _CHANCE) if is_alike else 0.0


def _best_apart(candidates: list[Found]) -> list[Found]:
    """Weighted interval scheduling."""
    candidates = sorted(candidates, key=lambda each: each.heard.stop)
    stops = [each.heard.stop for each in candidates]
    fitting = [bisect_left(stops, each.heard.start + 1) for each in candidates]  # how many end before each starts
    totals = [0.0]
    for each, earlier in zip(candidates, fitting, strict=True):
        totals.append(max(totals[-1], totals[earlier] + each.gain))
    chosen, count = [], len(candidates)
    while count:
        if totals[count] > totals[count - 1]:
            chosen.append(candidates[count - 1])
            count = fitting[count - 1]
        else:
            count -= 1
    return chosen[::-1]
