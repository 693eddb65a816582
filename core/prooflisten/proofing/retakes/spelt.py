"""Speech and text as bare letters, in which a word that is broken off still matches."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import NamedTuple, Self

import numpy as np
from rapidfuzz import fuzz

from prooflisten.audio.frames import Floats
from prooflisten.manuscript.languages import sound_keys
from prooflisten.manuscript.readings import word_readings
from prooflisten.manuscript.words import Wording, without_accents
from prooflisten.proofing.places import opens_a_sentence
from prooflisten.proofing.spelling import Spellings
from prooflisten.recognition.hearing import ALPHABET, FRAME_S, Hearing, Letters
from prooflisten.recognition.transcript import Transcript

_CLUSTER_S = 0.25  # three letters in so short a time are no breath
_SPELT_SHARE = 0.9
_ALIKE = 60  # out of 100


class Piece(NamedTuple):
    start_s: float
    end_s: float
    letters: str


@dataclass(frozen=True)
class Speech:
    pieces: Sequence[Piece]
    is_by_letter: bool  # else by the word

    @classmethod
    def of(cls, hearings: Sequence[Hearing], heard: Transcript) -> Self:
        """By the second opinion if it spelt everything, and else by the recogniser."""
        letters = [each for hearing in hearings for each in hearing.letters]
        spellings = Spellings(letters)
        if letters and sum(spellings.covers(w.start_s, w.end_s) for w in heard.timed) >= _SPELT_SHARE * len(heard):
            return cls([piece for each in letters for piece in _timed(each)], is_by_letter=True)
        words = zip(heard.timed, spell(heard, range(len(heard))), strict=True)
        return cls([Piece(word.start_s, word.end_s, some) for word, some in words], is_by_letter=False)

    @property
    def sure_s(self) -> Floats:
        """Moments at which something is said, however softly."""
        times = np.array([piece.start_s for piece in self.pieces] if self.is_by_letter else [])
        return np.extract(times[2:] - times[:-2] <= _CLUSTER_S, times[1:-1])


@dataclass(frozen=True)
class Text:
    """A place in it is the number of letters that come before."""

    letters: str
    word_starts: Sequence[int]  # and the end of the last
    sentence_ends: Sequence[int]

    @classmethod
    def of(cls, words: Sequence[str], closing: Iterable[bool]) -> Self:
        starts = [0, *accumulate(map(len, words))]
        return cls("".join(words), starts, [end for end, closes in zip(starts[1:], closing, strict=True) if closes])

    @classmethod
    def of_manuscript(cls, wording: Wording, span: range) -> Self:
        return cls.of(spell(wording, span), (at == span[-1] or opens_a_sentence(wording, at + 1) for at in span))


def between(places: Sequence[int], first: int, last: int) -> Sequence[int]:
    return places[bisect_left(places, first) : bisect_right(places, last)]


def open_alike(one: str, other: str) -> bool:
    size = min(len(one), len(other))
    return size > 0 and fuzz.ratio(one[:size], other[:size]) >= _ALIKE


def spell(wording: Wording, span: range) -> list[str]:
    keys = sound_keys(wording)
    said = (keys[at] if wording.is_unspaced else word_readings(wording, at)[0] for at in span)
    return ["".join(filter(str.isalnum, without_accents(word))) for word in said]


def _timed(letters: Letters) -> Iterator[Piece]:
    columns = letters.costs().argmin(axis=1)
    for frame in np.flatnonzero((np.diff(columns, prepend=0) != 0) & (columns > 0)).tolist():
        start_s = letters.start_s + frame * FRAME_S
        yield Piece(start_s, start_s + FRAME_S, ALPHABET[columns[frame]])
