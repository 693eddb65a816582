"""Listening through a chapter: the screen, and what its script fetches. None of this is part of the API."""

import re
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing
from typing import Annotated

from fastapi import APIRouter, FastAPI, Header, HTTPException, Request, Response
from fastapi.responses import HTMLResponse, JSONResponse, RedirectResponse
from pydantic import BaseModel, Field

from prooflisten.reports.listen import LISTEN
from prooflisten.reports.listen.chapters import chapter_to_go_on_with, chapter_to_play
from prooflisten.reports.listen.timed_text import timed_text
from prooflisten.store.listening import Progress, note_played
from prooflisten.store.tables import Project, Take
from prooflisten_cli.review import own_defects
from prooflisten_cli.review.context import Id, Store, fetch
from prooflisten_cli.review.own_defects import Seconds, shown_take
from prooflisten_cli.review.tapes import Tapes

MOST_SPANS = 10_000
_RANGE = re.compile(r"bytes=([0-9]{1,15})-([0-9]{0,15})")


@asynccontextmanager
async def _with_tapes(app: FastAPI) -> AsyncIterator[None]:
    with closing(Tapes()) as app.state.tapes:
        yield


_page = APIRouter(include_in_schema=False, lifespan=_with_tapes)


class Played(BaseModel):
    position_s: Seconds
    spans: Annotated[list[tuple[Seconds, Seconds]], Field(max_length=MOST_SPANS)]


@_page.get("/projects/{project_id}/listen")
def go_on(store: Store, project_id: Id) -> Response:
    with store.database.read() as session:
        project = fetch(session, Project, project_id)
        if chapter_id := chapter_to_go_on_with(session, project.id):
            return RedirectResponse(f"/listen/{chapter_id}")
    raise HTTPException(404, f"{project.name} has no chapter to listen to")


@_page.get("/listen/{chapter_id}")
def screen(store: Store, chapter_id: Id) -> Response:
    with store.database.read() as session:
        return HTMLResponse(LISTEN.render(shown_take(session, chapter_id).file, {}))


@_page.get("/page/listen/{chapter_id}")
def chapter(store: Store, chapter_id: Id) -> Response:
    with store.database.read() as session:
        return JSONResponse(chapter_to_play(session, shown_take(session, chapter_id)))


@_page.get("/page/takes/{take_id}/text")
def text(store: Store, take_id: Id) -> Response:
    with store.database.read() as session:
        fetch(session, Take, take_id)
    timed = timed_text(store.database, take_id)
    return JSONResponse(timed and {"is_manuscript": timed.is_manuscript, "paragraphs": timed.paragraphs})


@_page.get("/page/takes/{take_id}/tape")
def tape(
    store: Store, request: Request, take_id: Id, wanted: Annotated[str, Header(alias="range")] = "bytes=0-"
) -> Response:
    """A few seconds at a time, after which a browser asks for the rest. So no connection waits on a paused player."""
    with store.database.read() as session:
        take = fetch(session, Take, take_id)
    asked = _RANGE.fullmatch(wanted)
    start = int(asked[1]) if asked else 0
    sound, size = request.app.state.tapes.read(store, take, start)
    if asked and asked[2]:
        sound = sound[: max(0, int(asked[2]) + 1 - start)]
    if not (asked and sound):
        raise HTTPException(416, "ask for one range of bytes, by its start", {"Content-Range": f"bytes */{size}"})
    headers = {"Accept-Ranges": "bytes", "Content-Range": f"bytes {start}-{start + len(sound) - 1}/{size}"}
    return Response(sound, 206, headers, "audio/wav")


@_page.post("/page/takes/{take_id}/played")
def played(store: Store, take_id: Id, news: Played) -> Response:
    with store.database.write() as session:
        progress = note_played(session, fetch(session, Take, take_id), Progress(news.position_s, news.spans))
    return JSONResponse(progress.spans)


router = APIRouter()
router.include_router(own_defects.router)
router.include_router(_page)
