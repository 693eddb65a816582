"""What a check can ask for about the whole book."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar, cast, get_args, get_origin

from prooflisten.checks.aspects import Aspect
from prooflisten.checks.chapter import ChapterEvidence, Lacking
from prooflisten.checks.profiles import Profile
from prooflisten.manuscript.document import Manuscript
from prooflisten.proofing.matching.part import PlacedFile
from prooflisten.scoring.voice_print import VoicePrint
from prooflisten.settings import Options

Need = TypeVar("Need")


@dataclass(frozen=True, kw_only=True, eq=False)
class BookChapter:
    name: str
    character: str | None = None
    is_settled: bool = False  # an earlier batch found it to be like the rest of the book
    evidence: Callable[[], ChapterEvidence] = field(repr=False)  # made anew each time: a book need not fit in memory


class Book(Generic[Need]):
    """Each chapter that has the evidence, in the book's order: `for chapter, words in book`."""

    def __init__(self, chapters: Sequence[BookChapter], need: type[Need]) -> None:
        self._chapters, self._need = chapters, need
        self.lacking: dict[BookChapter, Lacking] = {}  # those that were passed over

    def __iter__(self) -> Iterator[tuple[BookChapter, Need]]:
        for chapter in self._chapters:
            found = chapter.evidence().get(self._need)
            if isinstance(found, Lacking):
                self.lacking[chapter] = found
            elif found is not None:
                yield chapter, cast(Need, found)


@dataclass(frozen=True, kw_only=True)
class ReferenceVoices:
    model: str  # the encoder that measures this batch
    # By character. The one under None is for chapters that name no character, or for all if there is only one.
    clips: Mapping[str | None, VoicePrint] = field(default_factory=dict)


@dataclass(frozen=True, kw_only=True)
class SharedManuscript:
    """One manuscript for a whole book, and the files that read it."""

    key: str
    manuscript: Manuscript
    files: Mapping[BookChapter, PlacedFile]
    is_whole: bool  # even a single file is all that there is of the book
    claims_book: bool  # a chapter that has no file is a defect


class SharedManuscripts(tuple[SharedManuscript, ...]):
    """A batch may hold several books."""


BOOK_NEEDS: dict[type, tuple[str, Aspect]] = {
    Profile: ("profile", Aspect.DELIVERY),
    ReferenceVoices: ("voices", Aspect.SOUND),
    SharedManuscripts: ("manuscripts", Aspect.TEXT),
}


@dataclass(frozen=True, kw_only=True)
class BookEvidence:
    chapters: Sequence[BookChapter]
    options: Options
    profile: Profile
    voices: ReferenceVoices | Lacking | None = None
    manuscripts: SharedManuscripts | None = None

    def get(self, need: Any) -> object:
        return Book(self.chapters, *get_args(need)) if get_origin(need) is Book else getattr(self, BOOK_NEEDS[need][0])
