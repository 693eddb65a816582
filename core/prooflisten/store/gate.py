"""The pass rule, applied to the state of every chapter of a project."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from sqlalchemy import select
from sqlalchemy.orm import Session

from prooflisten.causes import with_count
from prooflisten.checks.pass_rule import reasons_to_fail
from prooflisten.store.book_reasons import book_reasons
from prooflisten.store.shortfalls import Shortfalls
from prooflisten.store.tables import Batch, Chapter, DefectRow, Take

ByChapter = dict[int | None, list[DefectRow]]


@dataclass(frozen=True, kw_only=True)
class ChapterVerdict:
    chapter_id: int
    file: str
    mode: str  # of its fullest check
    reasons: tuple[str, ...]  # none, if it passes


@dataclass(frozen=True, kw_only=True)
class SharedCause:
    """One cause that fails several chapters."""

    message: str
    reasons: Mapping[int, str]  # by chapter, that reason of its own which names this cause


@dataclass(frozen=True, kw_only=True)
class ProjectVerdict:
    chapters: tuple[ChapterVerdict, ...]
    reasons: tuple[str, ...]  # those that belong to no chapter
    shared: tuple[SharedCause, ...] = ()

    @property
    def passed(self) -> bool:
        return not self.reasons and not any(chapter.reasons for chapter in self.chapters)


def project_verdict(session: Session, project_id: int) -> ProjectVerdict:
    shortfalls = Shortfalls([project_id])
    defects = shortfalls.defects(session)
    reasons = shortfalls.reasons(session, defects)
    modes = {batch.id: batch.mode for batch in session.scalars(select(Batch).filter_by(project_id=project_id))}
    shown = select(Chapter.id, Chapter.file, Take.batch_id).join(Take, Take.id == Chapter.shown_take_id)
    in_order = shown.where(Chapter.project_id == project_id).order_by(Chapter.position, Chapter.id)
    chapters = tuple(
        ChapterVerdict(chapter_id=number, file=file, mode=modes[batch_id], reasons=tuple(reasons.get(number, ())))
        for number, file, batch_id in session.execute(in_order)
    )
    return ProjectVerdict(
        chapters=chapters,
        reasons=tuple(book_reasons(session, [project_id])[project_id]),
        shared=tuple(_shared_causes(chapters, defects)),
    )


def _shared_causes(chapters: Sequence[ChapterVerdict], defects: ByChapter) -> Iterator[SharedCause]:
    causes: dict[str, dict[int, list[DefectRow]]] = defaultdict(lambda: defaultdict(list))
    for chapter in chapters:
        for defect in defects.get(chapter.chapter_id, ()):
            if defect.cause_key:
                causes[defect.cause_key][chapter.chapter_id].append(defect)
    for by_chapter in causes.values():
        if len(by_chapter) > 1:
            places = [place for own in by_chapter.values() for place in own]
            yield SharedCause(
                message=with_count(places[0].message, len(places), len(by_chapter)),
                reasons={number: reasons_to_fail(own, {})[0] for number, own in by_chapter.items()},
            )
