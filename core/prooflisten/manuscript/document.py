"""A manuscript as plain text, whatever file it came from."""

from bisect import bisect_right
from dataclasses import dataclass
from typing import NamedTuple, Self

from prooflisten.findings import Json


class Mark(NamedTuple):
    offset: int  # in characters of the text
    label: str
    level: int = 1  # of a section: 2 lies within 1


@dataclass(frozen=True)
class Manuscript:
    text: str  # a blank line between paragraphs
    pages: tuple[Mark, ...] = ()  # where each printed page starts, if known
    sections: tuple[Mark, ...] = ()  # where each heading or chapter starts, if known; the label may be empty

    def page_at(self, offset: int) -> str | None:
        before = bisect_right(self.pages, offset, key=lambda mark: mark.offset)
        return self.pages[before - 1].label if before else None

    @property
    def headings(self) -> tuple[tuple[int, int], ...]:
        """The character range of each heading. A narrator may leave these out."""
        return tuple(
            (mark.offset, mark.offset + len(mark.label))
            for mark in self.sections
            if mark.label and self.text.startswith(mark.label, mark.offset)
        )

    def to_json(self) -> Json:
        return {
            "text": self.text,
            "pages": [list(mark) for mark in self.pages],
            "sections": [list(mark) for mark in self.sections],
        }

    @classmethod
    def from_json(cls, data: Json) -> Self:
        return cls(
            data["text"],
            tuple(Mark(*mark) for mark in data["pages"]),
            tuple(Mark(*mark) for mark in data["sections"]),
        )
