"""What every request works with."""

import threading
from contextlib import ExitStack
from pathlib import Path as FilePath
from typing import Annotated, TypeVar

from fastapi import Depends, HTTPException, Path, Request
from sqlalchemy.orm import Session

from prooflisten.audio.reader import Span
from prooflisten.reports.excerpts import wav_excerpt
from prooflisten.store.database import Database
from prooflisten.store.media import MediaStore
from prooflisten.store.queries import LARGEST_ID
from prooflisten.store.tables import Take

FILES_KEPT = 3
Row = TypeVar("Row")


class Context:
    def __init__(self, database: Database, media: MediaStore) -> None:
        self.database, self.media = database, media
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

    def close(self) -> None:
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
