"""What every request works with."""

import threading
from collections.abc import Iterator
from contextlib import AbstractAsyncContextManager, ExitStack, closing, contextmanager
from pathlib import Path as FilePath
from typing import Annotated, TypeVar

from fastapi import Depends, HTTPException, Path, Request
from fastapi.concurrency import contextmanager_in_threadpool
from sqlalchemy.orm import Session

from prooflisten.audio.reader import Span
from prooflisten.reports.excerpts import wav_excerpt
from prooflisten.settings import Settings
from prooflisten.store.media import MediaStore
from prooflisten.store.migrate import open_database
from prooflisten.store.queries import LARGEST_ID
from prooflisten.store.tables import Take
from prooflisten_cli.review.check_queue import CheckQueue
from prooflisten_workers.serving.child import Child
from prooflisten_workers.serving.dispatcher import Dispatcher
from prooflisten_workers.serving.intake import Intake
from prooflisten_workers.serving.runner import BatchRunner
from prooflisten_workers.serving.scratch import Scratch
from prooflisten_workers.steps.worker import Worker
from prooflisten_workers.webhook import sending_calls

FILES_KEPT = 3
Row = TypeVar("Row")


class Context:
    def __init__(self, settings: Settings, workers: bool | None = None) -> None:
        self.settings = settings
        self.database, self.media = open_database(settings.database), MediaStore(settings.media)
        self.worker = Worker(settings=settings, database=self.database, media=self.media)
        self.scratch = Scratch(settings.home)
        self._runner = BatchRunner(self.worker, Child(self.scratch.own_folder))
        self.dispatcher = Dispatcher(self.worker, self._runner.wake, workers)
        self.intake = Intake(self.worker, self.dispatcher, self.scratch)
        self.checker, self.check_queue = Child(self.scratch.own_folder), CheckQueue(settings.max_waiting_checks)
        self._fetched: dict[str, tuple[FilePath, ExitStack]] = {}  # the last used comes last
        self._lock = threading.Lock()

    def sound(self, take: Take, span: Span) -> bytes:
        if not (take.audio_in_store and take.audio_key):
            with self.media.audio_of(take) as path:
                return wav_excerpt(path, take, span)
        # A remote store sends the whole file, which must not happen again for each of its defects.
        with self._lock:
            if not (fetched := self._fetched.pop(take.audio_key, None)):
                stack = ExitStack()
                fetched = stack.enter_context(self.media.audio_of(take)), stack
            self._fetched[take.audio_key] = fetched
            if len(self._fetched) > FILES_KEPT:
                self._fetched.pop(next(iter(self._fetched)))[1].close()
            return wav_excerpt(fetched[0], take, span)

    def scratch_folder(self) -> AbstractAsyncContextManager[FilePath]:
        return contextmanager_in_threadpool(self.scratch.folder())

    @contextmanager
    def at_work(self) -> Iterator[None]:
        """Within this block batches are run and the webhook is called."""
        with closing(self), sending_calls(self.settings, self.database):
            self.scratch.sweep()
            self._runner.start()
            yield

    def stop_work(self) -> None:
        self.checker.close()
        self._runner.stop()

    def close(self) -> None:
        self.stop_work()
        self.scratch.close()
        for _, stack in self._fetched.values():
            stack.close()
        self.database.close()


def _context(request: Request) -> Context:
    context: Context = request.app.state.context
    return context


Store = Annotated[Context, Depends(_context)]
Id = Annotated[int, Path(ge=0, le=LARGEST_ID)]


def fetch(session: Session, table: type[Row], row_id: int) -> Row:
    if row := session.get(table, row_id):
        return row
    raise HTTPException(404, f"there is no {table.__name__.removesuffix('Row').lower()} {row_id}")
