"""With one manuscript for a whole book: whether each file belongs to it, and what is lost or doubled between them."""

from collections.abc import Iterator
from dataclasses import replace

from prooflisten.checks.book import BookChapter, SharedManuscripts
from prooflisten.checks.declaring import check
from prooflisten.checks.evidence import Placement
from prooflisten.findings import Defect
from prooflisten.kinds import MISSING
from prooflisten.proofing.kinds import OMISSION, REPEAT
from prooflisten.proofing.matching.book import gaps_and_doubles
from prooflisten.proofing.matching.defects import wrong_manuscript


@check(kinds=[MISSING], version=1)
def belonging(placement: Placement) -> Iterator[Defect]:
    if placement.part is None:
        yield wrong_manuscript(placement.heard)


@check(kinds=[OMISSION, REPEAT, MISSING], version=1)
def coverage(books: SharedManuscripts) -> Iterator[tuple[BookChapter | None, Defect]]:
    for book in books:
        found = gaps_and_doubles(list(book.files.values()), book.manuscript, is_whole=book.is_whole)
        for chapter, defects in zip(book.files, found.per_chapter, strict=True):
            yield from ((chapter, defect) for defect in defects)
        for defect in found.book if book.claims_book else ():
            yield None, replace(defect, context=defect.context | {"manuscript_key": book.key})
