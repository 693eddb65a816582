"""Finding projects, batches, defects and measurements. Unless a batch is named, only standing results count."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from sqlalchemy import ColumnElement, Select, exists, or_, select
from sqlalchemy.orm import InstrumentedAttribute, Session, aliased

from prooflisten.checks.registry import registry
from prooflisten.errors import UsageError
from prooflisten.store.records import DefectRecord, MeasurementRecord
from prooflisten.store.tables import (
    Batch,
    BatchState,
    Chapter,
    Decision,
    DefectRow,
    MeasurementRow,
    Project,
    Standing,
    Take,
)

LARGEST_ID = 2**31 - 1

_take, _standing = aliased(Take), aliased(Standing)


def _is_current(row: type[DefectRow]) -> ColumnElement[bool]:
    its_aspect = or_(row.aspect.is_(None), _standing.aspect == row.aspect)
    by_batch = _standing.take_id == _take.id
    return or_(
        exists().where(_standing.take_id == row.take_id, its_aspect),
        row.batch_id.is_(None),  # logged against the project
        # A defect of a whole batch stands while that batch's results do for any chapter.
        row.take_id.is_(None)
        & exists().where(by_batch, _take.batch_id == row.batch_id, its_aspect)
        & ~exists().where(by_batch, _take.batch_id == row.replaced_by, its_aspect),
    )


IS_UNFINISHED = Batch.state.in_([BatchState.QUEUED, BatchState.RUNNING])
IS_OPEN = DefectRow.decision.is_distinct_from(Decision.DISMISSED)
IS_CURRENT = _is_current(DefectRow)
IS_CURRENT_MEASUREMENT = exists().where(
    _standing.take_id == MeasurementRow.take_id,
    _standing.aspect == MeasurementRow.aspect,
)

IN_BOOK_AND_TIME_ORDER = (
    Chapter.position.asc().nulls_first(),
    DefectRow.chapter_id,
    DefectRow.start_s.asc().nulls_first(),
    DefectRow.kind,
    DefectRow.id,
)

DEFECT_COLUMNS = (
    DefectRow.id,
    DefectRow.stage,
    DefectRow.severity,
    DefectRow.kind,
    DefectRow.message,
    DefectRow.chapter_id,
    select(_take.file).where(_take.id == DefectRow.take_id).scalar_subquery().label("file"),
    DefectRow.start_s,
    DefectRow.end_s,
    DefectRow.expected,
    DefectRow.heard,
    DefectRow.confidence,
    DefectRow.context,
    DefectRow.project_id,
    DefectRow.batch_id,
    DefectRow.decision,
    DefectRow.note,
)
MEASUREMENT_COLUMNS = (
    MeasurementRow.id,
    Take.chapter_id,
    Take.file,
    MeasurementRow.metric,
    MeasurementRow.value,
    MeasurementRow.status,
    MeasurementRow.note,
    MeasurementRow.model,
    MeasurementRow.settings,
    Chapter.project_id,
    Take.batch_id,
)


@dataclass(frozen=True, kw_only=True)
class Scope:
    project: int | str | None = None  # its id or its name
    batch: int | None = None
    chapter: int | str | None = None  # its id or its file


@dataclass(frozen=True, kw_only=True)
class Page:
    """Paging by id costs the same on the last page as on the first."""

    after_id: int = 0
    size: int = 100


def find_project(session: Session, project: int | str | None) -> Project:
    """By name, then by id. With neither, the only project there is."""
    if project is not None:
        named = session.scalar(select(Project).where(Project.name == project)) if isinstance(project, str) else None
        if found := named or session.get(Project, as_id(project)):
            return found
    known = session.scalars(select(Project).order_by(Project.id.desc()).limit(10)).all()
    if project is None and len(known) == 1:
        return known[0]
    problem = "name a project with --project" if project is None else f"there is no project {project!r}"
    names = ", ".join(repr(other.name) for other in known)
    raise UsageError(
        f"{problem}: the latest are {names}" if known else "this database has no project: check a book first"
    )


def find_batch(session: Session, batch_id: int) -> Batch:
    if batch := session.get(Batch, as_id(batch_id)):
        return batch
    raise UsageError(f"there is no batch {batch_id}: `prooflisten status` lists them")


def find_defects(
    session: Session, scope: Scope, *, where: Sequence[ColumnElement[bool]] = ()
) -> Iterator[DefectRecord]:
    """A record for each place, in listening order."""
    query = select(*DEFECT_COLUMNS).outerjoin(Chapter, Chapter.id == DefectRow.chapter_id)
    order = DefectRow.project_id, *IN_BOOK_AND_TIME_ORDER
    return _rows(session, query.where(*where, *in_scope(session, scope)), DefectRow.id, order, None)


def in_scope(session: Session, scope: Scope, row: type[DefectRow] = DefectRow) -> list[ColumnElement[bool]]:
    stands = row.superseded.is_(None) & _is_current(row)
    counts = stands if scope.batch is None else row.batch_id == find_batch(session, scope.batch).id
    return [counts, *within(session, scope, row.project_id, row.chapter_id)]


def is_among(session: Session, kinds: Sequence[str], stages: Sequence[str]) -> list[ColumnElement[bool]]:
    """An empty list lets every defect through."""
    wanted = (DefectRow.kind, _known(session, kinds, registry().kinds, DefectRow.kind)), (DefectRow.stage, stages)
    return [column.in_(values) for column, values in wanted if values]


def find_measurements(
    session: Session, scope: Scope, *, metrics: Sequence[str] = (), page: Page | None = None
) -> Iterator[MeasurementRecord]:
    query = select(*MEASUREMENT_COLUMNS).select_from(MeasurementRow).join(Take).join(Chapter)
    query = query.where(
        IS_CURRENT_MEASUREMENT if scope.batch is None else Take.batch_id == find_batch(session, scope.batch).id
    )
    query = query.where(*within(session, scope, Chapter.project_id, Take.chapter_id))
    if wanted := _known(session, metrics, registry().metrics, MeasurementRow.metric):
        query = query.where(MeasurementRow.metric.in_(wanted))
    order = Chapter.project_id, Chapter.position, Chapter.id, MeasurementRow.metric
    return _rows(session, query, MeasurementRow.id, order, page)


def within(session: Session, scope: Scope, project_id: Any, chapter_id: Any) -> Iterator[ColumnElement[bool]]:
    chapters = select(Chapter.id)
    if scope.project is not None:
        project = find_project(session, scope.project)
        chapters = chapters.where(Chapter.project_id == project.id)
        yield project_id == project.id
    if scope.chapter is not None:
        once_named = Chapter.id.in_(select(Take.chapter_id).where(Take.file == str(scope.chapter)))
        by_file = session.scalars(chapters.where(Chapter.file == str(scope.chapter))).all()
        by_file = by_file or session.scalars(chapters.where(once_named)).all()
        found = by_file or session.scalars(chapters.where(Chapter.id == as_id(scope.chapter))).all()
        if not found:
            raise UsageError(f"there is no chapter {scope.chapter!r}: give its id or its file as the report has it")
        yield chapter_id.in_(found)


def _known(
    session: Session, typed: Sequence[str], declared: Collection[str], column: InstrumentedAttribute[str]
) -> list[str]:
    """What a check declares, or what one that has since been removed left in the store."""
    names = [name.strip().lower() for name in typed]
    for name, as_typed in zip(names, typed, strict=True):
        if name not in declared and session.scalar(select(column).where(column == name).limit(1)) is None:
            raise UsageError(f"unknown {column.key} {as_typed!r}: use one of {', '.join(declared)}")
    return names


def _rows(
    session: Session, query: Select[*tuple[Any, ...]], row_id: Any, order: Sequence[Any], page: Page | None
) -> Iterator[Any]:
    query = query.where(row_id > page.after_id).order_by(row_id).limit(page.size) if page else query.order_by(*order)
    return (row._asdict() for row in session.execute(query))


def as_id(value: int | str) -> int:
    """0, which no row has, for anything that cannot be an id."""
    text = str(value)
    return int(text) if text.isdecimal() and len(text) <= 10 and int(text) <= LARGEST_ID else 0
