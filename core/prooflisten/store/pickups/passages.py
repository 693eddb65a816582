"""Stretches of a chapter's text, in characters."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from rapidfuzz import fuzz

LEAD_IN_CHARACTERS = 60


class Passage(NamedTuple):
    start: int
    end: int

    def overlaps(self, other: "Passage") -> bool:
        return self.start < other.end and other.start < self.end

    def sentence(self, text: str) -> str:
        """On one line."""
        return " ".join(text[self.start : self.end].split())

    def lead_in(self, text: str) -> str:
        return text[max(0, self.start - LEAD_IN_CHARACTERS) : self.start]


def trimmed(text: str, start: int, end: int) -> Passage:
    """Without the spaces at its ends, which it would share with its neighbours."""
    piece = text[start:end]
    return Passage(start + len(piece) - len(piece.lstrip()), start + len(piece.rstrip()))


def copies_of(sentence: str, text: str) -> list[Passage]:
    return [Passage(*match.span()) for match in re.finditer(r"\s+".join(map(re.escape, sentence.split())), text)]


def find_again(sentence: str, text: str, lead_in: str, near: int) -> Passage | None:
    """Of a sentence that recurs: the copy that follows the same words, and of several such the nearest."""
    return min(
        copies_of(sentence, text),
        key=lambda copy: (-fuzz.ratio(copy.lead_in(text), lead_in), abs(copy.start - near)),
        default=None,
    )


def merged(passages: Iterable[Passage]) -> list[Passage]:
    """In order, with those that overlap made one."""
    apart: list[Passage] = []
    for passage in sorted(passages):
        if apart and apart[-1].overlaps(passage):
            apart[-1] = Passage(apart[-1].start, max(apart[-1].end, passage.end))
        else:
            apart.append(passage)
    return apart
