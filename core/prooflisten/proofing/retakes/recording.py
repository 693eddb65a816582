"""A raw recording's retakes, and what is heard once they are cut."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from prooflisten.proofing.aligned import AlignedText
from prooflisten.proofing.places import opens_a_sentence
from prooflisten.proofing.retakes.bursts import Burst, Sound, find_bursts, nearest
from prooflisten.proofing.retakes.following import follow
from prooflisten.proofing.retakes.holes import Holes
from prooflisten.proofing.retakes.passages import Passage, Passages, Reading, Retake
from prooflisten.proofing.retakes.repeats import abandoned
from prooflisten.proofing.retakes.spelt import Speech, Text
from prooflisten.recognition.hearing import FRAME_S, HeardWord, Hearing, Letters, Stretch

Span = tuple[float, float]


@dataclass(frozen=True)
class RawRecording:
    hearings: Sequence[Hearing]  # of all of it
    bursts: Sequence[Burst] = ()
    passages: Sequence[Passage] = ()

    @classmethod
    def of(cls, sound: Sound, rough: AlignedText, *, has_text: bool) -> "RawRecording":
        """`rough` lines up all that was heard with the manuscript, or with itself if there is none."""
        hearings = rough.hearings
        if not (rough.heard and len(sound.has_pitch)) or not (
            bursts := find_bursts(sound, Speech.of(hearings, rough.heard))
        ):
            return cls(hearings)
        text, near = (_manuscript if has_text else _own_text)(bursts, rough)
        found = follow([burst.letters for burst in bursts], text, near)
        places = {at: place for at, place in enumerate(found) if place}
        holes = list(Holes(bursts, places, len(text.letters), rough.heard.language))
        return cls(hearings, bursts, list(Passages(bursts, places, text).of(holes)))

    def keeping(self, readings: Sequence[int]) -> "RawRecording":
        """With these readings kept, one for each passage."""
        return replace(self, passages=[replace(p, kept=kept) for p, kept in zip(self.passages, readings, strict=True)])

    def retakes(self) -> Iterator[tuple[Passage, Retake]]:
        reached_s = 0.0
        for passage in self.passages:
            for retake in passage.retakes(self.bursts):
                if retake.start_s < reached_s:  # it follows another passage's at once
                    retake = retake._replace(before=retake.before._replace(quiet_s=reached_s))
                reached_s = retake.end_s
                yield passage, retake

    def times(self, reading: Reading) -> Span:
        return self.bursts[reading.bursts[0]].start_s, self.bursts[reading.bursts[-1]].end_s

    def heard(self, start_s: float, end_s: float) -> str:
        first, stop = (bisect_left(self._words, at_s, key=lambda pair: pair[0]) for at_s in (start_s, end_s))
        return "".join(word.text for _, word in self._words[first:stop]).strip()

    def is_cut(self, start_s: float, end_s: float) -> bool:
        """Whether most of this stretch lies in one cut, or in the pauses at its ends."""
        return bool(self._holes) and nearest(self._holes, start_s, end_s)[1] >= (end_s - start_s) / 2

    @cached_property
    def kept(self) -> Sequence[Hearing]:
        """The hearings as though the retakes were cut, in the recording's own times."""
        if not self.passages:
            return self.hearings
        return [
            replace(
                hearing,
                words=tuple(self._outside(word) for word in hearing.words if self._is_kept(word.start_s, word.end_s)),
                unworded=tuple(part for stretch in hearing.unworded for part in self._left_of(stretch)),
                letters=tuple(map(self._silenced, hearing.letters)),
                names=tuple(name for name in hearing.names if self._is_kept(name.start_s, name.end_s)),
            )
            for hearing in self.hearings
        ]

    @cached_property
    def _holes(self) -> list[Span]:
        """From the last sound that is kept to the next."""
        holes: list[Span] = []
        for _, retake in self.retakes():
            start_s = holes.pop()[0] if holes and retake.before.start_s < holes[-1][1] else retake.before.start_s
            holes.append((start_s, retake.after.end_s))
        return holes

    @cached_property
    def _sounding(self) -> list[Span]:
        return [(burst.start_s, burst.end_s) for burst in self.bursts]

    @cached_property
    def _words(self) -> list[tuple[float, HeardWord]]:
        words = (word for hearing in self.hearings for word in hearing.words)
        return sorted(((self._burst_of(w.start_s, w.end_s)[0], w) for w in words), key=lambda pair: pair[0])

    def _burst_of(self, start_s: float, end_s: float) -> Span:
        """A word's times may reach across a pause."""
        return self._sounding[nearest(self._sounding, start_s, end_s)[0]]

    def _is_kept(self, start_s: float, end_s: float) -> bool:
        return not self.is_cut(*self._burst_of(start_s, end_s))

    def _outside(self, word: HeardWord) -> HeardWord:
        at, overlap_s = nearest(self._holes, word.start_s, word.end_s)
        if overlap_s <= 0:
            return word
        start_s, end_s = self._holes[at]
        if self._burst_of(word.start_s, word.end_s)[0] < start_s:
            return word._replace(start_s=min(word.start_s, start_s), end_s=start_s)
        return word._replace(start_s=end_s, end_s=max(word.end_s, end_s))

    def _left_of(self, stretch: Stretch) -> Iterator[Stretch]:
        start_s, end_s = self._holes[nearest(self._holes, stretch.start_s, stretch.end_s)[0]]
        for first_s, last_s in (
            (stretch.start_s, min(stretch.end_s, start_s)),
            (max(stretch.start_s, end_s), stretch.end_s),
        ):
            if last_s > first_s and not self.is_cut(first_s, last_s):
                yield Stretch(first_s, last_s, min(stretch.voiced_s, last_s - first_s))

    def _silenced(self, letters: Letters) -> Letters:
        costs = letters.costs()
        times_s = letters.start_s + FRAME_S * np.arange(len(costs))
        is_cut = np.searchsorted(self._cut_edges, times_s, "right") % 2 == 1
        if not is_cut.any():
            return letters
        costs[is_cut], costs[is_cut, 0] = np.inf, 0
        return Letters.pack(letters.start_s, costs)

    @cached_property
    def _cut_edges(self) -> np.ndarray:
        return np.ravel([(retake.start_s, retake.end_s) for _, retake in self.retakes()])


def _manuscript(bursts: Sequence[Burst], rough: AlignedText) -> tuple[Text, list[int]]:
    text = Text.of_manuscript(rough.script.wording, rough.words)
    words = (rough.words_during(burst.start_s, burst.end_s).start - rough.words.start for burst in bursts)
    return text, [text.word_starts[word] for word in words]


def _own_text(bursts: Sequence[Burst], rough: AlignedText) -> tuple[Text, list[int]]:
    """With no manuscript, the text is what is left without the attempts that are plainly abandoned."""
    said, heard = [burst.letters for burst in bursts], rough.heard
    for attempt in list(abandoned(said, heard.language, lambda likeness: likeness.is_certain)):
        said[attempt.start : attempt.stop] = [""] * len(attempt)
    text = Text.of(said, (opens_a_sentence(heard, heard.first_after(burst.end_s - 0.1)) for burst in bursts))
    return text, list(text.word_starts[:-1])
