"""The pack, the edit and the masters, each as a ZIP that is written as it is sent."""

import io
import os
import zipfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager
from functools import partial
from itertools import chain
from typing import BinaryIO
from urllib.parse import quote

from fastapi import APIRouter, HTTPException, Response
from fastapi.responses import StreamingResponse

from prooflisten.errors import UsageError
from prooflisten.findings import Json
from prooflisten.reports.exports.names import book_name
from prooflisten.reports.pickup_pack.files import pack_files
from prooflisten.store.pickups import number_pickups, pickups_of
from prooflisten.store.tables import Batch, BatchState, Making, Project
from prooflisten_cli.review.context import Id, Store, fetch
from prooflisten_workers.made_files import files_of

SENT_AT_ONCE = 1 << 20
LABELS: dict[str | None, str] = {Making.EDIT: "edited", Making.MASTER: "masters"}

Opener = Callable[[], AbstractContextManager[BinaryIO]]

router = APIRouter(prefix="/page")


@router.post("/books/{project_id}/pack")
def make_pack(store: Store, project_id: Id, accepted_only: bool = False) -> Json:
    """Numbers the pickups, which count as asked for from then on."""
    with store.database.read() as session:
        fetch(session, Project, project_id)
    pickups = number_pickups(store.database, project_id, accepted_only=accepted_only)
    if not (count := sum(pickup.state.is_outstanding for pickup in pickups)):
        remedy = "accept the defects that need a pickup" if accepted_only else "no open defect needs a pickup"
        raise UsageError(f"the pack would be empty: {remedy}")
    return {"pickups": count}


@router.get("/books/{project_id}/pack")
def pack(store: Store, project_id: Id) -> Response:
    with store.database.read() as session:
        project = fetch(session, Project, project_id)
        name = f"{book_name(session, project)} - pickups"
    files = pack_files(project.name, pickups_of(store.database, project_id), store.media)
    return _download(name, ((file, partial(io.BytesIO, content)) for file, content in files))


@router.get("/batches/{batch_id}/files")
def made(store: Store, batch_id: Id) -> Response:
    with store.database.read() as session:
        batch = fetch(session, Batch, batch_id)
        if not batch.makes or batch.state != BatchState.DONE:
            raise HTTPException(404, f"batch {batch_id} has made no files")
        name = f"{book_name(session, batch.project)} - {LABELS[batch.makes]}"
    return _download(name, ((file.name, file.open) for file in files_of(store.worker, batch_id)))


def _download(name: str, files: Iterable[tuple[str, Opener]]) -> Response:
    pieces = zipped(files)
    first = next(pieces)  # what fails at once is refused in words; later, the connection can only be broken off
    headers = {"Content-Disposition": f"attachment; filename*=UTF-8''{quote(name, safe='')}.zip"}
    return StreamingResponse(chain([first], pieces), media_type="application/zip", headers=headers)


class _Outlet:
    """It cannot seek, so zipfile writes each file's size after its bytes."""

    def __init__(self) -> None:
        self._written = bytearray()

    def write(self, content: bytes, /) -> int:
        self._written += content
        return len(content)

    def drained(self) -> bytes:
        written, self._written = self._written, bytearray()
        return bytes(written)

    def flush(self) -> None: ...

    def close(self) -> None: ...


def zipped(files: Iterable[tuple[str, Opener]]) -> Iterator[bytes]:
    outlet = _Outlet()
    # Audio does not shrink. But a reader that streams cannot find the end of a stored file whose size comes after it.
    with zipfile.ZipFile(outlet, "w", zipfile.ZIP_DEFLATED, compresslevel=0) as archive:
        for name, opened in files:
            with opened() as source:
                is_huge = source.seek(0, os.SEEK_END) > zipfile.ZIP64_LIMIT // 2
                source.seek(0)
                with archive.open(name, "w", force_zip64=is_huge) as entry:
                    while piece := source.read(SENT_AT_ONCE):
                        entry.write(piece)
                        yield outlet.drained()
    yield outlet.drained()
