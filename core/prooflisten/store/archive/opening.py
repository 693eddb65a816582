"""Opens an archive, which anyone may have written. No name in it becomes a path."""

import gzip
import json
import math
import re
import shutil
import sqlite3
import tempfile
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import IO, Any
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile

from sqlalchemy import JSON, Column, Float, Integer, Table, select

from prooflisten.errors import UsageError, one_line
from prooflisten.findings import Json
from prooflisten.inputs.listing import pack, unpack
from prooflisten.store import migrate
from prooflisten.store.archive import FORMAT, HEADER, ROWS
from prooflisten.store.archive.copying import copy_hashing, database_in, read_rows
from prooflisten.store.columns import AnyText
from prooflisten.store.database import Database
from prooflisten.store.gate import project_verdict
from prooflisten.store.media import COPIED_AT_ONCE, Folder
from prooflisten.store.tables import Project

MOST_GROWTH = 100  # in unpacking. Audio is not compressed, and rows shrink to a tenth at best
LARGEST_SMALL_FILE = 256 << 20  # what is read into memory, and what any archive may unpack to
_MEDIA = re.compile(r"audio/[0-9a-f]{64}|excerpts/[0-9a-f]{64}/[0-9a-f]{64}|manifests/[0-9a-f]{32}")


class ArchiveError(UsageError):
    """An archive that is refused."""


@contextmanager
def as_damage(file: Path) -> Iterator[None]:
    """For reading only: no library says what it raises on a file that was made to break it."""
    try:
        yield
    except (ArchiveError, MemoryError):
        raise
    except Exception as error:
        raise damaged(file, one_line(getattr(error, "orig", None) or error)) from error


def damaged(file: Path, cause: str) -> ArchiveError:
    return ArchiveError(f"{file} is damaged, or is no exported project ({cause[:200]}): export it or copy it again")


@dataclass(frozen=True, kw_only=True)
class Archive:
    file: Path
    zip: ZipFile
    database: Database  # at this release's schema
    project: Project

    def names(self, folder: Folder) -> set[str]:
        found = (name.split("/", 1) for name in self.zip.namelist() if _MEDIA.fullmatch(name))
        return {name for its_folder, name in found if its_folder == folder}

    def size_of_audio(self, key: str) -> int:
        return self.zip.getinfo(f"{Folder.AUDIO}/{key}").file_size

    def copy_audio(self, key: str, target: IO[bytes] | None) -> None:
        """Raises unless the content is the key's."""
        if copy_hashing(_pieces(self.file, self.zip, f"{Folder.AUDIO}/{key}"), target) != key:
            raise damaged(self.file, f"the audio {key[:12]} is not what its name says")

    def excerpt(self, name: str) -> bytes:
        with as_damage(self.file), self.zip.open(f"{Folder.EXCERPTS}/{name}") as sound:
            return _whole(sound)

    def manifest(self, token: str) -> bytes:
        """Its paths no longer start from any folder, and its name is a bare one."""
        with as_damage(self.file), self.zip.open(f"{Folder.MANIFESTS}/{token}") as member:
            with gzip.open(member) as unpacked:
                listed = unpack(gzip.compress(_whole(unpacked), 0))
            layouts = {each.layout for each in listed.values()}
            bare = {each: replace(each, folder="", name=bare_name(each.name)) for each in layouts}
            return pack({file: each._replace(layout=bare[each.layout]) for file, each in listed.items()})

    def rows(self, table: Table) -> Iterator[list[Json]]:
        """SQLite holds any value in any column, so each is looked at."""
        tests = [(column.name, test) for column in table.columns if (test := _test_for(column))]
        with as_damage(self.file), self.database.engine.connect() as connection:
            for rows in read_rows(connection, table):
                for name, fits in tests:
                    if not all(row[name] is None or fits(row[name]) for row in rows):
                        raise ValueError(f"{table.name}.{name} holds a value of the wrong kind")
                yield rows


def bare_name(path: str) -> str:
    return re.split(r"[/\\:\0]", path)[-1].lstrip(".") or "file"


@contextmanager
def open_archive(file: Path) -> Iterator[Archive]:
    with file.open("rb") as opened, tempfile.TemporaryDirectory(prefix="prooflisten-") as scratch:
        with as_damage(file):
            packed = ZipFile(opened)
            _check_outside(file, packed)
            rows_size = packed.getinfo(ROWS).file_size
        require_room(file, Path(scratch), rows_size)
        with (rows := Path(scratch, ROWS)).open("wb") as unpacked:
            unpacked.writelines(_pieces(file, packed, ROWS))
        with closing(database_in(rows)) as database:
            with as_damage(file):
                _check_rows(rows)
                project = _upgraded(file, database)
            yield Archive(file=file, zip=packed, database=database, project=project)


def require_room(file: Path, folder: Path, size: int) -> None:
    free = shutil.disk_usage(next(each for each in (folder, *folder.parents) if each.exists())).free
    if size > free:
        raise ArchiveError(
            f"{file} needs {size / 1e6:,.0f} MB in {folder}, which has {free / 1e6:,.0f}: free some room"
        )


def _check_outside(file: Path, packed: ZipFile) -> None:
    """No more than a member's stated size is ever unpacked, so the stated sizes can be trusted."""
    if any(member.compress_type not in (ZIP_STORED, ZIP_DEFLATED) for member in packed.infolist()):
        raise ValueError("it is compressed in an unknown way")
    unpacked = sum(member.file_size for member in packed.infolist())
    if unpacked > max(LARGEST_SMALL_FILE, MOST_GROWTH * file.stat().st_size):
        raise ArchiveError(
            f"{file} would unpack to {unpacked / 1e6:,.0f} MB, over {MOST_GROWTH} times its size: "
            "import a file as `project export` wrote it"
        )
    if HEADER not in packed.namelist():
        raise ValueError(f"it holds no {HEADER}")
    with packed.open(HEADER) as header:
        if json.loads(_whole(header))["format"] > FORMAT:
            raise _newer(file)


def _check_rows(rows: Path) -> None:
    """A trigger, a view or a computed column would run the writer's own SQL."""
    with closing(sqlite3.connect(rows)) as database:
        for kind, name, first_page in database.execute("SELECT type, name, rootpage FROM sqlite_master").fetchall():
            computed = (
                database.execute("SELECT 1 FROM pragma_table_xinfo(?) WHERE hidden", [name]) if first_page else ()
            )
            if kind not in ("table", "index") or not first_page or any(computed):
                raise ValueError("its database holds more than plain tables")
        database.execute("PRAGMA ignore_check_constraints = ON")
        if database.execute("PRAGMA quick_check(1)").fetchall() != [("ok",)]:
            raise ValueError("its database is malformed")


def _upgraded(file: Path, database: Database) -> Project:
    if (found := migrate.revision(database) or "") > migrate.HEAD:
        raise _newer(file)
    if found < migrate.HEAD:
        migrate.upgrade(database)
    with database.read() as session:
        projects = session.scalars(select(Project).limit(2)).all()
        if len(projects) != 1:
            raise ValueError("it does not hold just one project")
        project_verdict(session, projects[0].id)  # rows that `gate` cannot read would break the list of all books
        return projects[0]


def _newer(file: Path) -> ArchiveError:
    return ArchiveError(f"{file} was exported by a newer prooflisten: upgrade this one")


def _pieces(file: Path, packed: ZipFile, name: str) -> Iterator[bytes]:
    with as_damage(file), packed.open(name) as member:
        while piece := member.read(COPIED_AT_ONCE):
            yield piece


def _whole(stream: IO[bytes] | gzip.GzipFile) -> bytes:
    pieces: list[bytes] = []
    while piece := stream.read(COPIED_AT_ONCE):
        pieces.append(piece)
        if len(pieces) * COPIED_AT_ONCE > LARGEST_SMALL_FILE:
            raise ValueError(f"a file in it that should be small is over {LARGEST_SMALL_FILE >> 20} MB")
    return b"".join(pieces)


def _test_for(column: Column[Any]) -> Callable[[object], bool] | None:
    if isinstance(column.type, AnyText):
        return lambda value: isinstance(value, str)
    if isinstance(column.type, Integer):
        return lambda value: isinstance(value, int)
    if isinstance(column.type, Float):
        return lambda value: isinstance(value, float | int) and math.isfinite(value)
    return (lambda value: isinstance(value, dict | list)) if isinstance(column.type, JSON) else None
