"""Every file that an edit or a mastering gives, to be copied to a folder or packed for a download."""

import io
import os
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from functools import partial
from pathlib import Path, PurePosixPath
from typing import BinaryIO, NamedTuple

from sqlalchemy import select
from sqlalchemy.orm import aliased

from prooflisten.audio.edit_list import EditList
from prooflisten.findings import Json
from prooflisten.production.editing.reaper import can_name, reaper_project
from prooflisten.reports.edits import edits_csv
from prooflisten.store.media import stamp
from prooflisten.store.tables import Batch, Extra, Making, Production, Take
from prooflisten_workers.steps.worker import Worker
from prooflisten_workers.submission.derived import path_in

LIST_NAME, PROJECT_SUFFIX, MEDIA_FOLDER = "edits.csv", ".rpp", "reaper-media"
LONGEST_STEM = 40


class MadeFile(NamedTuple):
    name: str  # a relative path that stays inside its folder
    audio_key: str | None  # None for the list of edits, and for a REAPER project
    open: Callable[[], AbstractContextManager[BinaryIO]]


def files_of(worker: Worker, batch_id: int, out: Path | None = None) -> Iterator[MadeFile]:
    """Of a finished batch, less what could not be made. The files that a REAPER project plays come with it, except
    for originals that are on this disk, if it is to be written to `out`."""
    source = aliased(Take)
    made = select(Take, source, Production.outcome).join(Production, Production.take_id == Take.id)
    made = made.join(source, source.id == Production.source_take_id)
    extras = select(Extra.file, Extra.audio_key).filter_by(batch_id=batch_id).order_by(Extra.kind.desc())
    with worker.database.read() as session:
        is_edit = session.get_one(Batch, batch_id).makes == Making.EDIT
        chapters = session.execute(made.where(Take.batch_id == batch_id, Take.duration_s > 0).order_by(Take.id)).all()
        audio = [*((take.file, take.audio_key) for take, _, _ in chapters), *session.execute(extras)]
    for name, key in audio:
        if key:
            yield MadeFile(_inside(name), key, partial(_opened, partial(worker.media.audio, key)))
    if is_edit:
        yield from _papers(worker, [(take, source, outcome) for take, source, outcome in chapters], out)


def _papers(worker: Worker, chapters: Sequence[tuple[Take, Take, Json | None]], out: Path | None) -> Iterator[MadeFile]:
    edited = [(take, source, EditList.model_validate(outcome)) for take, source, outcome in chapters if outcome]
    joins = ((take.file, source.file, join) for take, source, edit_list in edited for join in edit_list.joins)
    yield MadeFile(LIST_NAME, None, partial(io.BytesIO, edits_csv(joins)))
    media: dict[str, MadeFile] = {}

    def copy_of(file: str, key: str, fetch: Callable[[], AbstractContextManager[Path]], folder: PurePosixPath) -> str:
        name = media.setdefault(key, MadeFile(_media_name(file, key), key, partial(_opened, fetch))).name
        return "../" * len(folder.parts) + name

    for take, source, edit_list in edited:
        name = PurePosixPath(_inside(take.file)).with_suffix(PROJECT_SUFFIX)
        paths: dict[str | None, str] = {
            None: (out and _original_from(out / name.parent, source))
            or copy_of(source.file, source.audio_key or "", partial(worker.media.audio_of, source), name.parent)
        }
        for pickup in filter(None, (item.pickup for item in edit_list.items)):
            fetch = partial(worker.media.audio, pickup.audio_key)
            paths[pickup.audio_key] = copy_of(pickup.file, pickup.audio_key, fetch, name.parent)
        project = reaper_project(edit_list, name.stem, paths, source.span_start_s or 0)
        yield MadeFile(str(name), None, partial(io.BytesIO, project))
    yield from media.values()


def _original_from(folder: Path, take: Take) -> str | None:
    with suppress(OSError, ValueError):  # it is gone, or on another drive
        if stamp(path := Path(take.audio_path)) == take.audio_stamp:
            relative = Path(os.path.relpath(path.resolve(), folder)).as_posix()
            return relative if can_name(relative) else None
    return None


def _media_name(file: str, key: str) -> str:
    """Files of different rounds may share a name. REAPER needs the extension."""
    path = PurePosixPath(re.sub(r"[^\w./-]", "_", re.sub(r"(#\d+)+$", "", file)))
    return f"{MEDIA_FOLDER}/{path.stem[:LONGEST_STEM]}-{key[:8]}{path.suffix[:LONGEST_STEM]}"


def _inside(file: str) -> str:
    return path_in(Path(), file).as_posix()


@contextmanager
def _opened(fetch: Callable[[], AbstractContextManager[Path]]) -> Iterator[BinaryIO]:
    with fetch() as path, path.open("rb") as file:
        yield file
