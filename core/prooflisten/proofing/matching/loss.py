"""Text that no file reads."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto

from prooflisten.proofing.matching.matter import Span
from prooflisten.proofing.matching.part import Part

LEAST_CHAPTER_WORDS = 20
PARAGRAPH_WORDS = 150  # a single paragraph up to this length is not taken for a chapter


class Fate(Enum):
    CUT_FROM_END = auto()  # of the file before it
    CUT_FROM_START = auto()  # of the file after it
    UNRECORDED = auto()


@dataclass(frozen=True)
class Loss:
    fate: Fate
    span: Span
    title: str = ""


@dataclass(frozen=True, kw_only=True)
class Gap:
    before: Part | None  # None at the front of the book
    after: Part | None  # None at its back
    absent_files: int | None = None  # how many belong in it, where the files' names or order tell


def files_between(before: str, after: str) -> int | None:
    """1 from 03.mp3 to 05.mp3; None if the names are not of one numbered series."""
    first, second = (re.fullmatch(r"(\D*)(\d{1,3})(?!\d).*", name) for name in (before, after))
    if first and second and first[1] == second[1] and (step := int(second[2]) - int(first[2])) in (1, 2):
        return step - 1
    return None


def joined(paragraphs: Sequence[Span]) -> Span:
    return Span(paragraphs[0].start, paragraphs[-1].end)
