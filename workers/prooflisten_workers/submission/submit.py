"""Hands a batch to the workers, and follows it."""

import time
from collections.abc import Mapping, Sequence
from contextlib import closing, suppress
from os import PathLike
from pathlib import Path
from typing import Any

from sqlalchemy import select
from sqlalchemy.orm import Session

from prooflisten.errors import BrokerError, StorageError, UsageError
from prooflisten.findings import Json
from prooflisten.settings import load_settings
from prooflisten.store.database import Database
from prooflisten.store.discards import reclaim_audio
from prooflisten.store.media import MediaStore
from prooflisten.store.tables import Batch, Runner, Take
from prooflisten_workers.cluster.broker import Broker
from prooflisten_workers.status import batch_status
from prooflisten_workers.steps.worker import Worker
from prooflisten_workers.submission import Request, create_batch, gather, keep_manifest
from prooflisten_workers.submission.derived import Derived, create_derived_batch, share_sources
from prooflisten_workers.submission.reply import Reply, store_reply

AnyPath = str | PathLike[str]
POLL_S = 0.25
HIGHEST_PRIORITY = 1000


class SubmittedBatch:
    """A batch that is stored, and will run whether or not this object lives. It holds no connection."""

    def __init__(self, database: Database, batch_id: int, project: str, notices: Sequence[str]) -> None:
        self._database = database
        self.id = batch_id
        self.project = project
        self.notices = tuple(notices)  # about the input, and about why the batch waits

    def status(self) -> Json:
        """As one entry of `prooflisten status --json`."""
        with closing(self._database), self._database.read() as session:
            return batch_status(session, session.get_one(Batch, self.id))

    def wait(self, timeout_s: float | None = None) -> Json:
        """The status once it is done or cancelled, or else TimeoutError. A database outage is waited out."""
        started = time.monotonic()
        with closing(self._database):
            while True:
                with suppress(StorageError), self._database.read() as session:
                    if (batch := session.get_one(Batch, self.id)).is_over:
                        return batch_status(session, batch)
                if timeout_s is not None and time.monotonic() - started >= timeout_s:
                    raise TimeoutError(f"batch {self.id} is not over after {timeout_s:g} s")
                time.sleep(POLL_S)


def submit(
    *paths: AnyPath,
    manuscript: AnyPath | None = None,
    project: str | None = None,
    references: Mapping[str | None, AnyPath] | None = None,
    lexicon: AnyPath | None = None,
    priority: int = 0,
    afresh: bool = False,
    **settings: Any,
) -> SubmittedBatch:
    """Queue a batch, as `prooflisten submit` does.

    `references` maps a character, or None for all, to a clip of the voice. Any other keyword is a setting, such as
    `profile`, `mode` or `database_url`.
    """
    if not paths:
        raise UsageError("submit needs at least one audio file, folder or manifest")
    request = Request(
        paths=[Path(path) for path in paths],
        manuscript=None if manuscript is None else Path(manuscript),
        project=project,
        references={character: Path(clip) for character, clip in (references or {}).items()},
        lexicon=None if lexicon is None else Path(lexicon),
        priority=priority,
        afresh=afresh,
    )
    return submit_request(Worker.connect(load_settings(**settings)), request)


def submit_request(worker: Worker, request: Request) -> SubmittedBatch:
    if abs(request.priority) > HIGHEST_PRIORITY:
        raise UsageError(f"--priority: choose from -{HIGHEST_PRIORITY} to {HIGHEST_PRIORITY}, not {request.priority}")
    with closing(worker.database), closing(Broker(worker.settings)) as broker:
        gathered = gather(request, worker.settings, worker.media, copy_audio=True)
        with worker.database.write() as session:
            batch = create_batch(session, gathered, Runner.CLUSTER)
            keep_manifest(worker.media, batch, gathered)
        notices = [*gathered.notices, *batch.notices, *_why_it_waits(broker)]
        return SubmittedBatch(worker.database, batch.id, batch.project.name, notices)


def submit_derived(worker: Worker, derived: Derived) -> SubmittedBatch:
    with closing(worker.database), closing(Broker(worker.settings)) as broker:
        share_sources(worker.media, derived)
        with worker.database.write() as session:
            batch = queue_derived(session, worker.media, derived, Runner.CLUSTER)
        return SubmittedBatch(worker.database, batch.id, derived.project.name, _why_it_waits(broker))


def queue_derived(session: Session, media: MediaStore, derived: Derived, runner: Runner) -> Batch:
    """The batch that the same command left running, or else a new one."""
    if runner is Runner.CLUSTER:
        sources = (wanted.source for wanted in derived.takes)
        reclaim_audio(session, media, {take.audio_key: Path(take.audio_path) for take in sources if take.audio_key})
    same = select(Batch).filter_by(runner=runner, fingerprint=derived.fingerprint, finished_at=None)
    superseded = select(Take.id).where(Take.batch_id == Batch.id, ~Take.is_latest).exists()
    return session.scalar(same.where(~superseded)) or create_derived_batch(session, derived, runner)


def submit_reply(worker: Worker, reply: Reply) -> SubmittedBatch:
    with closing(worker.database), closing(Broker(worker.settings)) as broker:
        with worker.database.write() as session:
            batch = store_reply(session, worker.media, reply, Runner.CLUSTER)
        return SubmittedBatch(worker.database, batch.id, reply.project.name, _why_it_waits(broker))


def _why_it_waits(broker: Broker) -> list[str]:
    try:
        if broker.wake_schedulers():
            return []
        cause = "no scheduler is listening"
    except BrokerError as error:
        cause = str(error)
    return [f"the batch is stored and waits, since {cause}; `prooflisten up` starts all that it needs"]
