"""From files that were sent to a batch that is stored and queued, once however often they are sent."""

from collections.abc import Mapping
from contextlib import closing
from functools import partial
from pathlib import Path

from sqlalchemy import Select, select
from sqlalchemy.orm import Session, joinedload

from prooflisten.errors import UsageError
from prooflisten.hashing import key_of, key_of_file
from prooflisten.settings import Settings
from prooflisten.store.discards import reclaim_audio
from prooflisten.store.projects import ensure_project
from prooflisten.store.tables import Batch, IdempotencyKey, Runner
from prooflisten.timing.stopwatch import Stopwatch
from prooflisten_workers.serving.child import Child, CrashError
from prooflisten_workers.serving.dispatcher import Dispatcher
from prooflisten_workers.serving.scratch import Scratch
from prooflisten_workers.steps.worker import Worker
from prooflisten_workers.submission import Gathered, keep_manifest
from prooflisten_workers.submission.sent_chapters import add_to_book
from prooflisten_workers.submission.upload import Upload, gather_upload

LONGEST_PROJECT_NAME = 200
OPENED_BY_NATIVE_CODE = (".m4b", ".pdf")


class KeyReusedError(UsageError):
    """An idempotency key that came with something else before."""


class Intake:
    def __init__(self, worker: Worker, dispatcher: Dispatcher, scratch: Scratch) -> None:
        self._worker, self._dispatcher, self._scratch = worker, dispatcher, scratch

    def take_in(self, upload: Upload, key: str | None = None) -> Batch:
        """Once this returns, the batch and its audio are stored. The files stay where they are.

        A repeat with the same idempotency `key` gets the first one's batch.
        """
        if not upload.project.strip() or len(upload.project) > LONGEST_PROJECT_NAME:
            raise UsageError(f"a project needs a name of 1 to {LONGEST_PROJECT_NAME} characters")
        contents = upload.contents()
        keys = {path: key_of_file(path) for path in contents.values()}
        digest = _digest(upload, {name: keys[path] for name, path in contents.items()})
        with self._worker.database.read() as session:
            if earlier := _repeated(session, key, digest):
                return earlier
        is_risky = upload.reference or any(name.lower().endswith(OPENED_BY_NATIVE_CODE) for name in contents)
        gathered = self._gather_apart(upload, keys) if is_risky else gather_upload(self._worker, upload, keys)

        def store(session: Session, runner: Runner) -> Batch:
            sent = {audio_key: path for path, audio_key in keys.items()}
            wanted = {item.audio.key: sent.get(item.audio.key) for item in gathered.items if item.audio.key}
            reclaim_audio(session, self._worker.media, wanted)
            ensure_project(session, upload.project)  # its lock makes a repeat wait for the first
            if earlier := _repeated(session, key, digest):
                return earlier
            batch = add_to_book(session, gathered, runner)
            keep_manifest(self._worker.media, batch, gathered)
            if key is not None:
                session.add(IdempotencyKey(batch_id=batch.id, key=key, digest=digest))
            return batch

        return self._dispatcher.queue(store)

    def batch_of(self, key: str) -> Batch | None:
        """The one that an upload with this idempotency key became."""
        with self._worker.database.read() as session:
            return session.scalar(_with_key(key))

    def _gather_apart(self, upload: Upload, keys: Mapping[Path, str]) -> Gathered:
        settings, watch = self._worker.settings, Stopwatch()
        try:
            with closing(Child(self._scratch.own_folder)) as child:
                work = partial(_gather, settings, upload, keys)
                return child.call(work, lambda: watch.elapsed_s > settings.cluster.step_timeout_s)
        except CrashError as error:
            raise UsageError(f"an M4B, a PDF or the reference could not be read ({error}); save it again") from error


def _gather(settings: Settings, upload: Upload, keys: Mapping[Path, str]) -> Gathered:
    return gather_upload(Worker.connect(settings), upload, keys)


def _digest(upload: Upload, keys: Mapping[str, str]) -> str:
    return key_of(
        upload.project,
        keys,
        upload.manuscript and upload.manuscript.name,
        upload.reference and key_of_file(upload.reference.path),
        upload.choices.model_dump(mode="json", exclude_none=True),
        upload.lexicon,
        upload.priority,
        upload.afresh,
    )


def _with_key(key: str) -> Select[Batch]:
    return select(Batch).join(IdempotencyKey).where(IdempotencyKey.key == key).options(joinedload(Batch.project))


def _repeated(session: Session, key: str | None, digest: str) -> Batch | None:
    if key is None:
        return None
    if same := session.scalar(_with_key(key).where(IdempotencyKey.digest == digest).order_by(Batch.id)):
        return same
    if other := session.scalar(_with_key(key)):
        raise KeyReusedError(f"this idempotency key made batch {other.id}, from other files or options: use a new key")
    return None
