"""The routes by which a page sends files, a piece at a time."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from pathlib import PurePosixPath
from typing import Annotated

from fastapi import APIRouter, FastAPI, HTTPException, Query, Request
from fastapi.concurrency import run_in_threadpool
from pydantic import BaseModel
from starlette.requests import ClientDisconnect

from prooflisten.inputs.files import is_audio, refuse_too_many
from prooflisten.inputs.uploaded import plain_name
from prooflisten.settings import Settings
from prooflisten_cli.review.context import Store
from prooflisten_cli.review.limits import declared_size, refuse_past_limit, refuse_without_room
from prooflisten_cli.review.studio.inbox import PIECE_BYTES, Arrived, Inbox, Incoming

CLEAR_EVERY_S = 3600


class Listing(BaseModel):
    files: list[Incoming]
    unwanted: list[Incoming] = []


def inbox_of(settings: Settings) -> Inbox:
    return Inbox(settings.home.expanduser().resolve() / "uploads")


@asynccontextmanager
async def _clearing(app: FastAPI) -> AsyncIterator[None]:
    settings: Settings = app.state.context.settings

    async def keep_clearing() -> None:
        while True:
            with suppress(OSError):  # the next round may do better
                await run_in_threadpool(inbox_of(settings).clear_abandoned, 3600 * settings.upload_keep_hours)
            await asyncio.sleep(CLEAR_EVERY_S)

    task = asyncio.create_task(keep_clearing())
    yield
    task.cancel()


router = APIRouter(prefix="/page/uploads", lifespan=_clearing)


@router.post("")
def announce(store: Store, listing: Listing) -> list[Arrived]:
    """How much of each file is here. What would be refused at its end is refused now."""
    settings, inbox = store.settings, inbox_of(store.settings)
    inbox.remove(listing.unwanted)
    refuse_past_limit(size := sum(file.size for file in listing.files), settings)
    audio_files = sum(is_audio(PurePosixPath(plain_name(file.name))) for file in listing.files)
    refuse_too_many(audio_files, settings.max_batch_files, "the upload")
    arrived = list(map(inbox.arrived, listing.files))
    refuse_without_room(size - sum(each.size for each in arrived), settings)
    return arrived


@router.put("")
async def append(store: Store, incoming: Annotated[Incoming, Query()], request: Request) -> Arrived:
    if "content-length" not in request.headers or declared_size(request) > PIECE_BYTES:
        raise HTTPException(413, f"a piece must state its length, which is at most {PIECE_BYTES} bytes")
    refuse_past_limit(incoming.size, store.settings)
    refuse_without_room(declared_size(request), store.settings)
    try:
        piece = await request.body()
    except ClientDisconnect as error:
        raise HTTPException(408, "the piece stopped coming") from error
    return await run_in_threadpool(inbox_of(store.settings).append, incoming, piece)
