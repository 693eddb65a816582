"""A book's chapters, as far as its headings show them."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import mode

from prooflisten.manuscript.document import Manuscript, Mark
from prooflisten.manuscript.headings import names_chapter, names_matter
from prooflisten.proofing.matching.index import WORD


@dataclass(frozen=True, kw_only=True)
class Division:
    """A heading, or several in a row, and the text under it."""

    title: str  # may be empty
    start: int  # in characters
    body: int  # where the headings end
    end: int
    is_numbered: bool
    is_matter: bool


def outline(manuscript: Manuscript, starts: Sequence[int]) -> list[Division]:
    """Divisions that cover the text. Headings deeper than those at which the files start divide nothing."""
    text, marks = manuscript.text, manuscript.sections
    offsets = [mark.offset for mark in marks]
    opening = [marks[at - 1].level for start in starts if (at := bisect_right(offsets, start))]
    level = mode(opening) if opening else 1
    groups: list[list[Mark]] = [[Mark(0, "")]]
    for mark in marks:
        if not WORD.search(text, _heading_end(text, groups[-1][-1]), mark.offset):
            groups[-1].append(mark)
        elif mark.level <= level or names_matter(mark.label):
            groups.append([mark])
    ends = [group[0].offset for group in groups[1:]] + [len(text)]
    divisions = [_division(text, group, end) for group, end in zip(groups, ends, strict=True)]
    return [
        replace(division, is_numbered=False, is_matter=True) if _is_contents(group, marks) else division
        for division, group in zip(divisions, groups, strict=True)
    ]


def division_at(divisions: Sequence[Division], offset: int) -> Division:
    return divisions[bisect_right(divisions, offset, key=lambda division: division.start) - 1]


def _division(text: str, marks: list[Mark], end: int) -> Division:
    labels = [mark.label for mark in marks if mark.label]
    # A table of contents is a run of headings too, so the last telling one counts.
    telling = max((at for at, label in enumerate(labels) if names_chapter(label) or names_matter(label)), default=None)
    named = labels[-2:] if telling is None else labels[telling : telling + 2]
    is_numbered = telling is not None and names_chapter(named[0])
    return Division(
        title=": ".join(label.rstrip(":") for label in named),
        start=marks[0].offset,
        body=_heading_end(text, marks[-1]),
        end=end,
        is_numbered=is_numbered,
        is_matter=telling is not None and not is_numbered,
    )


def _is_contents(group: list[Mark], marks: Sequence[Mark]) -> bool:
    """A list of chapters whose last entry heads a chapter further on, and not the text that follows the list."""
    listed = [_number(mark) for mark in group if names_chapter(mark.label)]
    if len(listed) < 3 or listed[-1] in listed[:-1]:
        return False
    return any(_number(mark) == listed[-1] for mark in marks if mark.offset > group[-1].offset)


def _number(mark: Mark) -> list[str]:
    return WORD.findall(mark.label.casefold())[:2]


def _heading_end(text: str, mark: Mark) -> int:
    return mark.offset + (len(mark.label) if text.startswith(mark.label, mark.offset) else 0)
