"""Produce: makes each take of a parcel from its source take, and puts it in the media store to be checked."""

import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, nullcontext
from pathlib import Path
from typing import NamedTuple

import av
from sqlalchemy import select, update

from prooflisten.audio.time_map import SAME, TimeMap
from prooflisten.errors import AudioError
from prooflisten.findings import Json
from prooflisten.hashing import key_of, key_of_file
from prooflisten.kinds import audio_defect
from prooflisten.production import editing, mastering
from prooflisten.store.discards import reclaim_audio
from prooflisten.store.lineage import audio_of
from prooflisten.store.results import fail_take
from prooflisten.store.tables import Making, Production, Take
from prooflisten_workers.steps.worker import Job


class Maker(NamedTuple):
    version: int
    make: Callable[[Job, mastering.Original, Json, Path], tuple[TimeMap, Json]]  # writes the path, from a recipe


def _master(job: Job, original: mastering.Original, stored: Json, path: Path) -> tuple[TimeMap, Json]:
    recipe = mastering.Recipe.model_validate(stored)
    with cover_of(job, recipe.cover) as cover:
        made = mastering.master(original, recipe, path, job.settings, cover=cover, on_chunk=job.stop_if_unwanted)
    return made.time_map, made.outcome


def _edit(job: Job, original: mastering.Original, stored: Json, path: Path) -> tuple[TimeMap, Json]:
    recipe = editing.Recipe.model_validate(stored)
    with ExitStack() as stack:
        keys = {edit.pickup.audio_key for edit in recipe.edits if edit.pickup}
        pickups = {key: stack.enter_context(job.worker.media.audio(key)) for key in keys}
        edit_list = editing.edit(original, recipe, pickups, path, on_chunk=job.stop_if_unwanted)
    return (edit_list.time_map, edit_list.model_dump(mode="json", exclude_defaults=True)) if edit_list else (SAME, {})


MAKERS: dict[str | None, Maker] = {
    Making.EDIT: Maker(editing.VERSION, _edit),
    Making.MASTER: Maker(mastering.VERSION, _master),
}


def run_produce(job: Job) -> None:
    for take in job.one_by_one([take for take in job.takes if take.failure is None and take.audio_key is None]):
        try:
            _produce(job, take)
        except AudioError as error:
            with job.lease.commit() as session:
                fail_take(session, take, audio_defect(error))
    with job.lease.finish():
        pass


def _produce(job: Job, take: Take) -> None:
    maker = MAKERS[job.batch.makes]
    with job.worker.database.read() as session:
        production = session.get_one(Production, take.id)
        source = session.get_one(Take, production.source_take_id)
        key = key_of(audio_of(source), job.batch.makes, maker.version, av.__version__, production.recipe)
        alike = select(Take.audio_key, Production.time_map, Production.outcome).where(Production.key == key)
        lent = session.execute(alike.join(Take, Take.id == Production.take_id).limit(1)).first()
    if lent and lent.audio_key and job.worker.media.size_of_audio(lent.audio_key):
        audio_key, kept, outcome = lent
    else:
        with scratch_file() as path:
            with original_of(job, source) as original:
                time_map, outcome = maker.make(job, original, production.recipe, path)
            audio_key, kept = keep(job, path), time_map.to_json()
    assert audio_key
    stamp = f"{job.worker.media.size_of_audio(audio_key)}:0"
    with job.lease.commit() as session:
        reclaim_audio(session, job.worker.media, {audio_key: None})
        made = {"key": key, "time_map": kept, "outcome": outcome or None}
        session.execute(update(Production).where(Production.take_id == take.id).values(made))
        audio = {"audio_key": audio_key, "audio_stamp": stamp, "audio_in_store": True}
        session.execute(update(Take).where(Take.id == take.id).values(audio))


@contextmanager
def original_of(job: Job, take: Take) -> Iterator[mastering.Original]:
    with job.worker.media.audio_of(take) as path:
        yield mastering.Original(path=path, name=take.file, span_s=take.span_s)


@contextmanager
def cover_of(job: Job, key: str | None) -> Iterator[Path | None]:
    with job.worker.media.audio(key) if key else nullcontext() as path:
        yield path


@contextmanager
def scratch_file() -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="prooflisten-") as folder:
        yield Path(folder, "audio")


def keep(job: Job, path: Path) -> str:
    job.worker.media.put_audio(key := key_of_file(path), path)
    return key
