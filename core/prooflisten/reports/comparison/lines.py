"""The lines of one side, and their pairing with the other's."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from sqlalchemy import ColumnElement, case, select
from sqlalchemy.orm import Session

from prooflisten.errors import UsageError
from prooflisten.findings import Kind
from prooflisten.store.queries import IS_OPEN, Scope, find_batch, find_project, in_scope
from prooflisten.store.shortfalls import Shortfalls
from prooflisten.store.tables import Batch, Chapter, DefectRow, Standing, Take

VOICES_NAMED = 10


@dataclass(frozen=True, kw_only=True)
class Side:
    """A batch, or else a project as it now stands. With a character, only that voice's lines."""

    project: int | str | None = None
    batch: int | None = None
    character: str | None = None


class Line(NamedTuple):
    take_id: int
    chapter_id: int
    batch_id: int
    file: str
    character: str | None
    text_key: str | None
    part: str | None  # of a whole book's manuscript
    passed: bool | None


class Lines:
    def __init__(self, session: Session, side: Side) -> None:
        batch = None if side.batch is None else find_batch(session, side.batch)
        self.project = batch.project if batch else find_project(session, side.project)
        self.scope = Scope(project=self.project.id, batch=side.batch)
        self.name = f"batch {batch.id}" if batch else self.project.name
        takes, self.character = takes_of(self.scope), None
        if side.character is not None:
            spellings = self._spellings(voices_of(session, self.scope), side.character)
            takes, self.character = takes & Take.character.in_(spellings), spellings[0]
        part = case((Take.whole_book, Take.matched))
        columns = Take.id, Take.chapter_id, Take.batch_id, Take.file, Take.character, Take.text_key, part, Take.passed
        in_order = select(*columns).join(Chapter).where(takes).order_by(Chapter.position, Chapter.id)
        self.all = list(map(Line._make, session.connection().execute(in_order)))
        self.with_kind: dict[str, set[int | None]] = defaultdict(set)  # the chapters with an open defect of each kind
        defects = select(DefectRow.kind, DefectRow.chapter_id).where(*in_scope(session, self.scope))
        for kind, chapter_id in session.connection().execute(
            defects.where(IS_OPEN | (DefectRow.kind == Kind.PIPELINE))
        ):
            self.with_kind[kind].add(chapter_id)
        # That a check broke, or has not run, says nothing about the speech.
        unchecked = self.with_kind.pop(Kind.PIPELINE, set()) | (set() if batch else self._due(session))
        self.usable = [
            line for line in self.all if line.text_key and line.passed is not None and line.chapter_id not in unchecked
        ]
        self.failing: set[int | None] = (
            {line.chapter_id for line in self.usable if not line.passed}
            if batch
            else set(session.scalars(Shortfalls([self.project.id]).rows()))
        )
        batches = select(Batch).where(Batch.id.in_({line.batch_id for line in self.usable}))
        self.options = [each.options for each in session.scalars(batches)]

    def _spellings(self, voices: Sequence[str], typed: str) -> list[str]:
        if found := [voice for voice in voices if voice.casefold() == typed.casefold()]:
            return found
        known = ", ".join(voices[:VOICES_NAMED]) or "none, since no manifest named any"
        raise UsageError(f"{self.name} has no character {typed!r}; its characters are: {known}")

    def _due(self, session: Session) -> set[int]:
        standing = select(Standing.chapter_id).join(Take).join(Batch).where(Batch.project_id == self.project.id)
        return set(
            session.scalars(
                standing.where(Take.passed.is_(None) | (Standing.due.is_not(None) & Take.failure.is_(None)))
            )
        )


def takes_of(scope: Scope) -> ColumnElement[bool]:
    """For a query that joins their chapters."""
    if scope.batch is not None:
        return Take.batch_id == scope.batch
    return (Chapter.project_id == scope.project) & (Take.id == Chapter.shown_take_id)


def voices_of(session: Session, scope: Scope) -> list[str]:
    voices = select(Take.character).join(Chapter).where(takes_of(scope)).distinct()
    return sorted(filter(None, session.scalars(voices)), key=str.casefold)


def paired(a: Sequence[Line], b: Sequence[Line]) -> list[tuple[Line, Line]]:
    """In A's order. Where a text comes several times, the same file pairs off first, then the same voice."""
    likenesses: tuple[Callable[[Line], Hashable], ...] = (
        lambda line: (line.text_key, line.part, line.file, line.character),
        lambda line: (line.text_key, line.part, line.character),
        lambda line: (line.text_key, line.part),
    )
    partners: dict[int, Line] = {}
    single = a
    for likeness in likenesses:
        waiting: dict[Hashable, list[Line]] = {}
        for line in reversed(b):
            waiting.setdefault(likeness(line), []).append(line)
        partners |= {line.take_id: alike.pop() for line in single if (alike := waiting.get(likeness(line)))}
        taken = {line.take_id for line in partners.values()}
        single = [line for line in single if line.take_id not in partners]
        b = [line for line in b if line.take_id not in taken]
    return [(line, partners[line.take_id]) for line in a if line.take_id in partners]
