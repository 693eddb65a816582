"""What export and import both do."""

import hashlib
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import IO, Any

from sqlalchemy import URL, ColumnElement, Connection, Table, select, true

from prooflisten.findings import Json
from prooflisten.store.database import Database
from prooflisten.store.ownership import NEVER_EXPORTED, TABLES, project_tables

ROWS_AT_ONCE = 500


def archived_tables() -> list[Table]:
    """In an order in which they can be filled."""
    return [TABLES["manuscripts"], *(table for table in project_tables() if table.name not in NEVER_EXPORTED)]


def database_in(file: Path) -> Database:
    return Database(URL.create("sqlite", database=str(file)).render_as_string())


def read_rows(connection: Connection, table: Table, where: ColumnElement[Any] | None = None) -> Iterator[list[Json]]:
    rows = select(table).where(true() if where is None else where).order_by(*table.primary_key)
    names = table.columns.keys()
    with connection.execute(rows.execution_options(yield_per=ROWS_AT_ONCE)) as result:
        for some in result.partitions():
            yield [dict(zip(names, row, strict=True)) for row in some]


def copy_hashing(pieces: Iterable[bytes], target: IO[bytes] | None) -> str:
    """Gives the key of what was read."""
    digest = hashlib.sha256()
    for piece in pieces:
        digest.update(piece)
        if target:
            target.write(piece)
    return digest.hexdigest()
