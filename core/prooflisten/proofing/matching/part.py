"""The part of a book that one audio file reads."""

from dataclasses import asdict, dataclass
from typing import Self

from prooflisten.findings import Json


@dataclass(frozen=True, kw_only=True)
class Part:
    start: int  # in characters of the manuscript's text
    end: int
    start_s: float | None = None  # when its first word is spoken, if the transcript had times
    end_s: float | None = None
    spare_before: int = 0  # words heard before it, such as a title
    spare_after: int = 0

    @property
    def is_credits(self) -> bool:
        """The file holds only a title or credits, and none of the book."""
        return self.start == self.end

    def to_json(self) -> Json:
        return asdict(self)

    @classmethod
    def from_json(cls, data: Json) -> Self:
        return cls(**data)


@dataclass(frozen=True)
class PlacedFile:
    name: str
    duration_s: float
    part: Part | None  # None if the file was unreadable or matched nothing, which is reported elsewhere
