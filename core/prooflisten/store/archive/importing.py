"""Brings an archive's project into this home, whole or not at all.

The audio goes in first, already marked for removal. The rows then go in with one transaction, and from there on no
sweep takes it. So whatever stops an import leaves no row, and no file that the next sweep will not remove.
"""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from sqlalchemy import insert, select
from sqlalchemy.exc import DataError, IntegrityError
from sqlalchemy.orm import Session

from prooflisten.errors import StorageError, UsageError, one_line
from prooflisten.settings import Settings
from prooflisten.store.archive.adopting import Adoption
from prooflisten.store.archive.content_keys import ContentKeys, content_keys
from prooflisten.store.archive.copying import archived_tables
from prooflisten.store.archive.numbering import Numbering
from prooflisten.store.archive.opening import Archive, as_damage, damaged, open_archive, require_room
from prooflisten.store.database import Database, upsert
from prooflisten.store.discards import discard, hold_off_submissions, sweep, swept_audio
from prooflisten.store.media import Folder, MediaStore
from prooflisten.store.tables import ManuscriptRow, Project


@dataclass(frozen=True, kw_only=True)
class Imported:
    project: str
    audio_files: int
    cancelled: Sequence[int]  # the batches that were unfinished
    models_replaced: Sequence[str]


def import_project(database: Database, media: MediaStore, settings: Settings, file: Path, name: str | None) -> Imported:
    with open_archive(file) as archive:
        name = archive.project.name if name is None else name
        with database.read() as home:
            _require_free(home, name)
            keys = content_keys(archive, home)
        # Nothing can prove an excerpt right, so none is taken for audio that another project plays.
        excerpts = {each for each in archive.names(Folder.EXCERPTS) if each.partition("/")[0] in keys.new_audio}
        with database.write() as home:
            hold_off_submissions(home)
            discard(home, Folder.AUDIO, keys.audio)
            discard(home, Folder.EXCERPTS, (each.partition("/")[0] for each in excerpts))
        try:
            _put_audio(archive, media, sorted(keys.audio))
            for excerpt in excerpts:
                media.put_excerpt(excerpt, archive.excerpt(excerpt))
            with database.write() as home:
                hold_off_submissions(home)
                _require_free(home, name)
                _put_audio(archive, media, swept_audio(home, media, keys.audio))
                adoption = _put_rows(archive, home, name, keys, settings)
                _put_manifests(archive, media, adoption.tokens)
        finally:
            with suppress(StorageError):  # the next sweep will do
                sweep(database, media)
    return Imported(
        project=name,
        audio_files=len(keys.audio),
        cancelled=adoption.cancelled,
        models_replaced=sorted(adoption.models_replaced),
    )


def _require_free(home: Session, name: str) -> None:
    if not (isinstance(name, str) and name.strip()):
        raise UsageError("a project needs a name: give one with --name")
    if home.scalar(select(Project.id).filter_by(name=name)) is not None:
        raise UsageError(f"there is a project {name!r} already: give this one another name with --name")


def _put_audio(archive: Archive, media: MediaStore, keys: Sequence[str]) -> None:
    absent = {key for key in keys if media.size_of_audio(key) != archive.size_of_audio(key)}
    if "://" not in media.name:
        require_room(archive.file, Path(media.name), sum(map(archive.size_of_audio, absent)))
    for key in keys:
        if key in absent:
            with media.create(Folder.AUDIO, key) as stored:
                archive.copy_audio(key, stored)
        else:
            archive.copy_audio(key, None)  # to name another project's audio, the archive must hold it too


def _put_rows(archive: Archive, home: Session, name: str, keys: ContentKeys, settings: Settings) -> Adoption:
    with archive.database.read() as archived:
        adoption = Adoption(archive, name, keys, Numbering(archived, home), settings)
    for table in archived_tables():
        is_shared = table is ManuscriptRow.__table__
        adding = upsert(home, ManuscriptRow).on_conflict_do_nothing() if is_shared else insert(table)
        for rows in archive.rows(table):
            with as_damage(archive.file):
                try:
                    adoption.adopt(table, rows)
                except KeyError as error:
                    raise ValueError(f"{table.name} refer to {error}, which it does not hold") from error
            try:
                home.connection().execute(adding, rows)
            except (IntegrityError, DataError) as error:
                raise damaged(archive.file, one_line(error.orig or error)) from error
    return adoption


def _put_manifests(archive: Archive, media: MediaStore, tokens: dict[str, str]) -> None:
    manifests = {tokens[old]: archive.manifest(old) for old in archive.names(Folder.MANIFESTS) & tokens.keys()}
    for token, lines in manifests.items():
        media.put_manifest(token, lines)
