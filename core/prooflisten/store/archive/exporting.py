"""Writes a project's archive. Its rows are those of one moment, whatever goes on meanwhile."""

import json
import tempfile
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from importlib.metadata import version
from os.path import lexists
from pathlib import Path
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile, ZipInfo

from sqlalchemy import insert, select
from sqlalchemy.orm import Session

from prooflisten.atomic import write_atomically
from prooflisten.errors import AudioError, LostMediaError, UsageError
from prooflisten.hashing import key_of_file
from prooflisten.store.archive import FORMAT, HEADER, ROWS
from prooflisten.store.archive.copying import archived_tables, copy_hashing, database_in, read_rows
from prooflisten.store.columns import utc_now
from prooflisten.store.database import Database
from prooflisten.store.media import COPIED_AT_ONCE, Folder, MediaStore
from prooflisten.store.migrate import upgrade
from prooflisten.store.ownership import manuscripts_of, rows_of, stored_audio
from prooflisten.store.queries import find_project
from prooflisten.store.tables import Batch, Project, Take


@dataclass(frozen=True, kw_only=True)
class Exported:
    project: str
    audio_files: int
    lacking: Sequence[str]  # the files of current takes whose audio is nowhere to be had
    old_lacking: int  # likewise of old takes, and of what is no take


def export_project(database: Database, media: MediaStore, name: str, out: Path) -> Exported:
    _refuse_to_overwrite(out)
    with tempfile.TemporaryDirectory(prefix="prooflisten-") as scratch:
        with closing(database_in(rows := Path(scratch, ROWS))) as copy:
            upgrade(copy)
            with database.read() as snapshot, copy.write() as session:
                project = find_project(snapshot, name)
                _copy_rows(snapshot, session, project)
                stored, originals, current = _audio_of(session)
                tokens = session.scalars(select(Batch.token)).all()
        with write_atomically(out) as file, ZipFile(file, "w", strict_timestamps=False) as archive:
            about = {"project": project.name, "written_by": version("prooflisten"), "at": utc_now().isoformat()}
            archive.writestr(HEADER, json.dumps({"format": FORMAT, **about}, indent=1))
            archive.write(rows, ROWS, ZIP_DEFLATED, compresslevel=1)
            keys = sorted({*stored, *originals})
            lacking = {key for key in keys if not _add_audio(archive, media, key, key in stored, originals[key])}
            _add_small_files(archive, media, set(keys), tokens)
    return Exported(
        project=project.name,
        audio_files=len(keys) - len(lacking),
        lacking=[file for file, key in current if key in lacking],
        old_lacking=len(lacking - {key for _, key in current}),
    )


def _refuse_to_overwrite(out: Path) -> None:
    """It may be a recording, or the database itself."""
    if lexists(out):
        with suppress(OSError, BadZipFile), ZipFile(out) as archive:
            if HEADER in archive.namelist():
                return
        raise UsageError(
            f"--out would overwrite {out}, which is no exported project: name a new file, such as book.zip"
        )


def _copy_rows(snapshot: Session, copy: Session, project: Project) -> None:
    manuscripts, *tables = archived_tables()
    wanted = {manuscripts: manuscripts.c.key.in_(manuscripts_of(project.id))}
    for table, where in (wanted | {table: rows_of(table, project.id) for table in tables}).items():
        for rows in read_rows(snapshot.connection(), table, where):
            copy.connection().execute(insert(table), rows)


def _audio_of(copy: Session) -> tuple[set[str], dict[str, list[str]], list[tuple[str, str]]]:
    """The keys in the media store; by key, where it was submitted; and each current take's file and key."""
    originals: dict[str, list[str]] = defaultdict(list)
    current = []
    takes = select(Take.audio_key, Take.audio_path, Take.file, Take.is_latest).order_by(Take.id.desc())
    for key, path, file, is_latest in copy.execute(takes):
        if key:
            originals[key] += [] if path in originals[key] else [path]
            current += [(file, key)] if is_latest else []
    return stored_audio(copy), originals, current[::-1]


def _add_audio(archive: ZipFile, media: MediaStore, key: str, is_stored: bool, originals: Sequence[str]) -> bool:
    with _intact_audio(media, key, is_stored, originals) as path:
        if path is None:
            return False
        member = ZipInfo.from_file(path, f"{Folder.AUDIO}/{key}", strict_timestamps=False)
        with path.open("rb") as audio, archive.open(member, "w") as packed:
            if copy_hashing(iter(partial(audio.read, COPIED_AT_ONCE), b""), packed) != key:
                raise AudioError(f"{path}: changed while it was being exported; export again once it is saved")
        return True


@contextmanager
def _intact_audio(media: MediaStore, key: str, is_stored: bool, originals: Sequence[str]) -> Iterator[Path | None]:
    """It is hashed before it is packed as well as while, since nothing can be taken out of a ZIP file again."""
    with suppress(LostMediaError):
        if is_stored:
            with media.audio(key) as path:
                if _holds(path, key):
                    yield path
                    return
    yield next((path for path in map(Path, originals) if _holds(path, key)), None)


def _holds(path: Path, key: str) -> bool:
    with suppress(OSError):
        return path.is_file() and key_of_file(path) == key
    return False


def _add_small_files(archive: ZipFile, media: MediaStore, keys: Collection[str], tokens: Sequence[str]) -> None:
    for name in media.sizes(Folder.EXCERPTS):
        if name.partition("/")[0] in keys and (sound := media.excerpt(name)):
            archive.writestr(f"{Folder.EXCERPTS}/{name}", sound)
    for token in tokens:
        if lines := media.manifest(token):
            archive.writestr(f"{Folder.MANIFESTS}/{token}", lines)
