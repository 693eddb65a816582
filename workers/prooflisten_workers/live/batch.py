"""A capture in the store: a batch with one take for each track, whose audio is only known at the end."""

import shutil
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from sqlalchemy import select, update

from prooflisten.checks.profiles import load_profile
from prooflisten.checks.registry import registry
from prooflisten.errors import UsageError
from prooflisten.findings import Json
from prooflisten.hashing import key_of_file
from prooflisten.inputs.entry import Entry
from prooflisten.inputs.files import common_folder
from prooflisten.kinds import MISSING
from prooflisten.settings import Mode, Settings
from prooflisten.store.batch_options import BatchOptions
from prooflisten.store.media import stamp
from prooflisten.store.results import fail_take
from prooflisten.store.tables import Batch, BatchState, BlockRow, Runner, Take
from prooflisten_workers.control import cancel_batch
from prooflisten_workers.steps.worker import Worker
from prooflisten_workers.submission import Gathered, create_batch
from prooflisten_workers.submission.gather import AudioFile, Item, Text


@dataclass(frozen=True, kw_only=True)
class StoredCapture:
    batch: Batch
    takes: Sequence[Take]  # in the order of the tracks

    @property
    def is_sealed(self) -> bool:
        """The capture has ended, and only its final pass is left."""
        return any(take.audio_key for take in self.takes)


def describe(paths: Sequence[Path], project: str | None, settings: Settings) -> Gathered:
    files = [path.resolve() for path in paths]
    if len(set(files)) < len(files):
        raise UsageError(f"{paths[0]} is given twice: name a file of its own for each track")
    names = [file.name for file in files]
    if len(set(names)) < len(names):
        folder = common_folder(files)
        names = [(file.relative_to(folder) if file.is_relative_to(folder) else file).as_posix() for file in files]
    profile = load_profile(settings.profile or "none", settings.profiles)
    return Gathered(
        project=files[0].stem if project is None else project,
        project_was_named=project is not None,
        is_capture=True,
        folder=str(files[0]),
        source="\n".join(map(str, files)),
        priority=0,
        # Each track is its own character: the room is not expected to sound like the call.
        items=tuple(
            Item(entry=Entry(name=name, audio=file, character=name), audio=AudioFile(path=file), text=Text())
            for name, file in zip(names, files, strict=True)
        ),
        is_whole_source=True,
        options=BatchOptions.of(settings.model_copy(update={"mode": Mode.AUDIT, "raw": False}), profile),
        checks=registry().stamps(settings),
        reference_clips=[],
        lexicon=[],
        notices=(),
        audio_in_store=False,
    )


def find_unfinished(worker: Worker, fingerprint: str) -> StoredCapture | None:
    unfinished = select(Batch).filter_by(runner=Runner.LIVE, fingerprint=fingerprint, state=BatchState.RUNNING)
    with worker.database.read() as session:
        batch = session.scalar(unfinished.order_by(Batch.id.desc()).limit(1))
        if batch is None:
            return None
        takes = session.scalars(select(Take).where(Take.batch_id == batch.id).order_by(Take.id)).all()
    if all(take.is_latest for take in takes):
        return StoredCapture(batch=batch, takes=takes)
    cancel_batch(worker, batch.id)
    return None


def start(worker: Worker, gathered: Gathered, fingerprint: str) -> StoredCapture:
    with worker.database.write() as session:
        batch = create_batch(session, gathered, Runner.LIVE, fingerprint)
        batch.state = BatchState.RUNNING
        takes = session.scalars(select(Take).where(Take.batch_id == batch.id).order_by(Take.id)).all()
    return StoredCapture(batch=batch, takes=takes)


def stored_blocks(worker: Worker, take: Take) -> Sequence[BlockRow]:
    with worker.database.read() as session:
        return session.scalars(select(BlockRow).where(BlockRow.take_id == take.id).order_by(BlockRow.index)).all()


def files_are_as_sealed(capture: StoredCapture) -> bool:
    paths = [Path(take.audio_path) for take in capture.takes]
    stamps = [stamp(path) if path.is_file() else None for path in paths]
    return stamps == [take.audio_stamp for take in capture.takes]


def seal(worker: Worker, capture: StoredCapture, played_s: Sequence[float | None] | None) -> None:
    """Fix each take's audio, so that the ordinary steps can run. `played_s` is where a replay of each was stopped."""
    changes: dict[int, Json] = {}
    for number, take in enumerate(capture.takes):
        path = Path(take.audio_path)
        if not path.is_file():
            continue
        changes[take.id] = {"audio_stamp": stamp(path)}
        if played_s is None:
            changes[take.id] |= {"audio_key": _keep_copy(worker, path), "audio_in_store": True}
        else:
            span = {} if played_s[number] is None else {"span_start_s": 0.0, "span_end_s": played_s[number]}
            changes[take.id] |= {"audio_key": key_of_file(path), **span}
    with worker.database.write() as session:
        for take in capture.takes:
            if take.id in changes:
                session.execute(update(Take).where(Take.id == take.id).values(changes[take.id]))
            else:
                message = f"{take.audio_path}: no such audio file; check where the recorder writes this track"
                fail_take(session, take, MISSING.defect(message))


def _keep_copy(worker: Worker, path: Path) -> str:
    """The recorder may write on, or overwrite the file tomorrow."""
    with tempfile.TemporaryDirectory(prefix="capture-", dir=worker.settings.home.expanduser()) as folder:
        copy = Path(shutil.copyfile(path, Path(folder, "audio")))
        key = key_of_file(copy)
        worker.media.put_audio(key, copy)
    return key
