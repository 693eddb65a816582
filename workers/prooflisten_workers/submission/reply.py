"""Stores a narrator's reply as a batch.

Its files are takes, so that they are read, recognised, resumed and reused like any other. But no take of a reply is
its chapter's latest, so that chapter is never in the book, and the batch has no checks, so it raises no defects.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from os.path import lexists
from pathlib import Path

from natsort import natsorted
from sqlalchemy import select
from sqlalchemy.orm import Session

from prooflisten.checks.profiles import load_profile
from prooflisten.errors import AudioError, UsageError
from prooflisten.hashing import key_of, key_of_file
from prooflisten.inputs.files import is_audio, is_junk, refuse_too_many, shown
from prooflisten.manuscript.document import Manuscript
from prooflisten.proofing import lines
from prooflisten.settings import Mode
from prooflisten.store.batch_options import BatchOptions
from prooflisten.store.columns import storable
from prooflisten.store.database import now, upsert
from prooflisten.store.discards import reclaim_audio
from prooflisten.store.media import MediaStore
from prooflisten.store.pickups import number_pickups
from prooflisten.store.projects import lexicon_of, lock_project
from prooflisten.store.queries import find_project
from prooflisten.store.tables import Batch, Chapter, ManuscriptRow, PickupRow, Project, Runner, Take
from prooflisten_workers.steps.worker import Worker
from prooflisten_workers.submission.batch import add_steps, parcels_of, voice_model_of_the_rest
from prooflisten_workers.submission.sources import INHERITED

RECEIVED = "{} (received)"  # names the chapter of a reply's file, as no file of a book is named


@dataclass(frozen=True, kw_only=True)
class ReceivedFile:
    name: str
    audio_key: str | None  # in the media store
    path: Path | None = None  # where it came from, if that is still there
    failure: str | None = None  # why it has no key


@dataclass(frozen=True, kw_only=True)
class Reply:
    project: Project
    files: Sequence[ReceivedFile]
    pickups: Manuscript  # a paragraph for each
    options: BatchOptions
    folder: str | None  # where the book lies, which stays so

    @property
    def fingerprint(self) -> str:
        files = [(file.name, file.audio_key) for file in self.files]
        return key_of("reply", self.project.name, files, self.pickups.text, self.options.model_dump(mode="json"))


def files_of(paths: Sequence[Path], media: MediaStore, most: int) -> list[ReceivedFile]:
    """Puts each file, and the audio in each folder, in the media store."""
    named = dict(_named(paths))
    refuse_too_many(len(named), most, paths[0])
    return [_kept(path, name, media) for path, name in named.items()]


def plan_reply(worker: Worker, project: int | str | None) -> Reply:
    """All but its files. If no pack was ever made, the pickups get their numbers now."""
    with worker.database.read() as session:
        found = find_project(session, project)
        batches = session.scalars(select(Batch).filter_by(project_id=found.id).order_by(Batch.id.desc())).all()
    sentences = _sentences(worker, found) or (number_pickups(worker.database, found.id) and _sentences(worker, found))
    if not sentences:
        raise UsageError(f"{found.name} has no pickups to receive: `prooflisten defects` lists what is wrong with it")
    heard = next(batch.options for batch in batches if batch.mode.uses_models)
    inherited = {name: getattr(heard, name) for name in INHERITED} | {"mode": Mode.AUDIT, "raw": False}
    options = BatchOptions.of(
        worker.settings.model_copy(update=inherited), load_profile("none", {}), utterances=heard.utterances
    )
    pickups = lines.Lines.manuscript_of(sentences)
    return Reply(project=found, files=(), pickups=pickups, options=options, folder=batches[0].folder)


def store_reply(session: Session, media: MediaStore, reply: Reply, runner: Runner, fingerprint: str = "") -> Batch:
    """The batch that the same reply left unfinished, or else a new one."""
    reclaim_audio(session, media, {file.audio_key: file.path for file in reply.files if file.audio_key})
    project_id, fingerprint = reply.project.id, fingerprint or reply.fingerprint
    lock_project(session, project_id)
    project = session.get_one(Project, project_id)
    same = select(Batch).filter_by(project_id=project_id, runner=runner, fingerprint=fingerprint, finished_at=None)
    if batch := session.scalar(same):
        return batch
    batch = Batch(
        project=project,
        runner=runner,
        is_reply=True,
        source="\n".join(str(file.path or file.name) for file in reply.files),
        folder=reply.folder,
        fingerprint=fingerprint,
        options=reply.options,
        lexicon=lexicon_of(session, project_id),
        created_at=now(session),
    )
    session.add(batch)
    session.flush()
    batch.voice_model = voice_model_of_the_rest(session, batch)
    text_key = key_of("lines", lines.VERSION, reply.pickups.text)
    session.execute(upsert(session, ManuscriptRow).on_conflict_do_nothing(), {"key": text_key, **vars(reply.pickups)})
    sizes = [(file.audio_key and media.size_of_audio(file.audio_key)) or 0 for file in reply.files]
    takes = [
        Take(
            chapter=_chapter_for(session, project_id, file.name),
            batch_id=batch.id,
            file=file.name,
            is_latest=False,
            parcel=parcel,
            audio_path=str(file.path or file.name),
            audio_key=file.audio_key,
            audio_stamp=f"{size}:0",
            audio_in_store=True,
            manuscript_key=text_key,
            failure=file.failure,
        )
        for file, size, parcel in zip(reply.files, sizes, parcels_of(sizes), strict=True)
    ]
    session.add_all(takes)
    session.flush()
    add_steps(session, batch, takes)
    return batch


def _named(paths: Sequence[Path]) -> Iterator[tuple[Path, str]]:
    for path in (path.expanduser() for path in paths):
        if not lexists(path):
            raise UsageError(f"{path}: no such file or folder; check the path")
        if not path.is_dir():
            yield path.absolute(), shown(path.name)
            continue
        inside = (each.relative_to(path) for each in path.rglob("*") if is_audio(each) and not each.is_dir())
        if not (names := natsorted(each for each in inside if not any(map(is_junk, each.parts)))):
            raise UsageError(f"{path}: holds no audio files; give the narrator's recordings, or a folder of them")
        yield from ((path.absolute() / name, shown(name.as_posix())) for name in names)


def _kept(path: Path, name: str, media: MediaStore) -> ReceivedFile:
    failure = f"{name}: no such audio file; check its name and folder"
    try:
        if path.is_file():
            media.put_audio(key := key_of_file(path), path)
            return ReceivedFile(name=name, audio_key=key, path=path)
    except OSError as error:
        failure = f"{name}: cannot be read ({error.strerror}); check the file"
    except AudioError as error:
        failure = str(error)
    return ReceivedFile(name=name, audio_key=None, path=path, failure=failure)


def _sentences(worker: Worker, project: Project) -> Sequence[str]:
    """Those that are done too: the text then stays the same, and a file that comes again is not decoded again."""
    with worker.database.read() as session:
        in_order = select(PickupRow.sentence).filter_by(project_id=project.id).order_by(PickupRow.number)
        return session.scalars(in_order).all()


def _chapter_for(session: Session, project_id: int, name: str) -> Chapter:
    its = {"project_id": project_id, "file": storable(RECEIVED.format(name))}
    if not (chapter := session.scalar(select(Chapter).filter_by(**its))):
        session.add(chapter := Chapter(**its, position=-1, source=""))
    return chapter
