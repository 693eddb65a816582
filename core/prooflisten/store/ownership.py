"""Which rows and which audio are a project's. Export, import and delete read it from the tables' metadata."""

import re
from collections.abc import Collection, Iterator
from functools import cache
from typing import Any

from sqlalchemy import Column, ColumnElement, Select, Table, Text, cast, or_, select, true, union
from sqlalchemy.orm import Session

from prooflisten.store.columns import Base
from prooflisten.store.tables import Chapter, Project, Take

KEY = re.compile(r"\b[0-9a-f]{64}\b")

# What the metadata cannot say. A test fails for a table, or a column of numbers or JSON, that nobody has thought of.
LOOSE_IDS = {  # with no foreign key, and the table of each
    "chapters.shown_take_id": "takes",
    "chapters.removed_by": "batches",
    "defects.replaced_by": "batches",
    "steps.take_in_hand": "takes",
    "steps.takes_given_up": "takes",  # a list
}
AUDIO_KEYS_IN_JSON = (
    "batches.reference_clips",
    "productions.recipe",
    "productions.outcome",
    "extras.recipe",
    "undone_joins.edit",
)
NEVER_EXPORTED = ("host_faults", "webhook_calls")  # they mean something only in this home

TABLES = Base.metadata.tables


def project_tables() -> list[Table]:
    """Each comes after those that it refers to. Manuscripts are not among them, since projects share those."""
    return [table for table in Base.metadata.sorted_tables if _steps_to_project(table) is not None]


def rows_of(table: Table, project_id: int) -> ColumnElement[bool]:
    if table is Project.__table__:
        return Project.id == project_id
    links = _links(table)
    return or_(*(_leads_to(column, project_id) for column in (links if links[0].nullable else links[:1])))


def manuscripts_of(project_id: int) -> Select[Any]:
    """Their keys. A take that was not proofed names its text too, which a later take of it may be proofed against."""
    keys = (select(column.label("key")).join(Chapter) for column in (Take.manuscript_key, Take.text_key))
    return select(union(*(each.where(Chapter.project_id == project_id) for each in keys)).subquery().c.key)


def audio_key_columns() -> list[Column[Any]]:
    """Besides that of a take, whose audio may lie outside the media store."""
    tables = (table for table in TABLES.values() if table is not Take.__table__)
    return [column for table in tables for column in table.columns if column.name.endswith("audio_key")]


def stored_audio(session: Session, project_id: int | None = None, among: Collection[str] | None = None) -> set[str]:
    """The keys that a project, or any project, expects in the media store."""
    of_takes = select(Take.audio_key).where(Take.audio_in_store, _only(TABLES["takes"], project_id))
    found = session.scalars(of_takes if among is None else of_takes.where(Take.audio_key.in_(among)))
    keys = {*filter(None, found), *other_audio(session, project_id)}
    return keys if among is None else keys.intersection(among)


def other_audio(session: Session, project_id: int | None, but: Column[Any] | None = None) -> Iterator[str]:
    """The keys of what is no take: pickups, reference clips, covers, samples and the like."""
    for column in (*audio_key_columns(), *map(column_named, AUDIO_KEYS_IN_JSON)):
        if column is not but:
            texts = select(cast(column, Text)).where(column.is_not(None), _only(column.table, project_id))
            for text in session.scalars(texts.execution_options(yield_per=1000)):
                yield from KEY.findall(text)


def column_named(name: str) -> Column[Any]:
    table, _, column = name.partition(".")
    return TABLES[table].c[column]


def referred_table(column: Column[Any]) -> Table | None:
    """The project's table whose ids the column holds, with a foreign key or without."""
    if loose := LOOSE_IDS.get(str(column)):
        return TABLES[loose]
    tables = (key.column.table for key in column.foreign_keys if key.column.name == "id")
    return next(tables, None)


def _only(table: Table, project_id: int | None) -> ColumnElement[bool]:
    return true() if project_id is None else rows_of(table, project_id)


def _leads_to(column: Column[Any], project_id: int) -> ColumnElement[bool]:
    (parent,) = (key.column for key in column.foreign_keys)
    if parent.table is Project.__table__:
        return column == project_id
    return column.in_(select(parent).where(rows_of(parent.table, project_id)).correlate(None))


@cache
def _links(table: Table) -> list[Column[Any]]:
    """Its foreign keys that lead to a project: first those that are never null, and of those the most direct."""
    steps = {
        key.parent: _steps_to_project(key.column.table) for key in table.foreign_keys if key.column.table is not table
    }
    leading = [column for column, count in steps.items() if count is not None]
    return sorted(leading, key=lambda column: (column.nullable, steps[column], column.name))


def _steps_to_project(table: Table) -> int | None:
    if table is Project.__table__:
        return 0
    parents = [key.column.table for column in _links(table)[:1] for key in column.foreign_keys]
    return 1 + (_steps_to_project(parents[0]) or 0) if parents else None
