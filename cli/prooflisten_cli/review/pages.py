"""The pages, and under `/page` what their scripts fetch. None of this is part of the API."""

import io
import json
import zipfile
from collections.abc import Mapping
from dataclasses import replace
from pathlib import PurePosixPath
from typing import Annotated
from urllib.parse import quote

from fastapi import APIRouter, Depends, HTTPException, Query, Response
from fastapi.responses import HTMLResponse
from sqlalchemy import select

from prooflisten.errors import AudioError
from prooflisten.findings import Json
from prooflisten.reports.book import book_document, checks_of, revision_of
from prooflisten.reports.book.window import Wanted
from prooflisten.reports.changes import change_counts, changes_of
from prooflisten.reports.chapter import ChapterDocuments
from prooflisten.reports.excerpts import excerpt_span, stored_excerpt
from prooflisten.reports.exports import export_files
from prooflisten.reports.exports.gaps import gaps_in
from prooflisten.reports.exports.names import book_name
from prooflisten.reports.page import render_page
from prooflisten.reports.selection import find_extent, select_takes
from prooflisten.store import decisions
from prooflisten.store.queries import Scope
from prooflisten.store.tables import Batch, DefectRow, Project, Take
from prooflisten_cli.review.context import Id, Store, fetch
from prooflisten_cli.review.records import RowId, Ruling

LONGEST_SOUND_S = 60.0
MOST_CHARACTERS = 3_000_000

router = APIRouter(include_in_schema=False)
Seconds = Annotated[float, Query(ge=0, allow_inf_nan=False)]


class SharedRuling(Ruling):
    ids: list[RowId]  # of places


def _scope(project: int | None = None, batch: int | None = None) -> Scope:
    return Scope(project=project, batch=batch)


Shown = Annotated[Scope, Depends(_scope)]


@router.get("/projects/{project_id}")
def project_page(store: Store, project_id: Id) -> Response:
    with store.database.read() as session:
        return _page(fetch(session, Project, project_id).name, {"scope": {"project": project_id}})


@router.get("/batches/{batch_id}")
def batch_page(store: Store, batch_id: Id) -> Response:
    with store.database.read() as session:
        return _page(fetch(session, Batch, batch_id).project.name, {"scope": {"batch": batch_id}})


@router.get("/page/book")
def book(store: Store, scope: Shown, wanted: Annotated[Wanted, Query()]) -> Response:
    with store.database.read() as session:
        return _json(book_document(session, find_extent(session, scope), wanted))


@router.get("/page/retaken")
def retaken(store: Store, scope: Shown) -> Response:
    """Apart from the book, since it compares every new take with the last, and nothing else needs to wait for that."""
    with store.database.read() as session:
        return _json(change_counts(changes_of(session, find_extent(session, scope))))


@router.get("/page/news")
def news(store: Store, scope: Shown) -> Response:
    """What an open page keeps asking: whether its book has changed, and which batch is the project's newest."""
    with store.database.read() as session:
        project = find_extent(session, scope).project
        newest = session.scalar(select(Batch).where(checks_of(project.id)).order_by(Batch.id.desc()).limit(1))
        batch = newest and {"id": newest.id, "is_over": newest.is_over}
        return _json({"revision": revision_of(session, project.id), "newest_batch": batch})


@router.put("/page/defects/{defect_id}/decision")
def decide(store: Store, defect_id: Id, rulings: list[SharedRuling]) -> Response:
    """Unlike the API it does not answer with the defect, which may have a place in every file."""
    by_place: dict[int, decisions.Ruling] = {}
    for each in rulings:
        by_place |= dict.fromkeys(each.ids, decisions.Ruling(**each.model_dump(exclude_unset=True, exclude={"ids"})))
    with store.database.write() as session:
        decisions.decide_places(session, fetch(session, DefectRow, defect_id), by_place)
    return _json({})


@router.get("/page/takes/{take_id}")
def chapter(store: Store, take_id: Id) -> Response:
    with store.database.read() as session:
        return _json(ChapterDocuments(session).document(fetch(session, Take, take_id), MOST_CHARACTERS))


@router.get("/page/takes/{take_id}/sound")
def sound(store: Store, take_id: Id, start_s: Seconds, end_s: Seconds) -> Response:
    """No request names a file: all that can be heard is a stored take, decoded and written anew."""
    with store.database.read() as session:
        take = fetch(session, Take, take_id)
    if not start_s < min(end_s, take.duration_s or 0):
        raise HTTPException(404, f"{take.chapter.file} has no audio at {start_s:g} s")
    try:
        return Response(store.sound(take, (start_s, min(end_s, start_s + LONGEST_SOUND_S))), media_type="audio/wav")
    except AudioError:
        if kept := stored_excerpt(store.media, take, excerpt_span(start_s, end_s)):
            return Response(kept, media_type="audio/mpeg")
        raise


@router.get("/page/export")
def export(
    store: Store, scope: Shown, form: str, chapter: int | None = None, suffix: str = "", accepted_only: bool = False
) -> Response:
    """One file as it is, and several in a ZIP. What the export lacks goes with it, for the page to say."""
    with store.database.read() as session:
        selection = select_takes(session, replace(scope, chapter=chapter))
        files = [
            f
            for f in export_files(session, selection, form, accepted_only=accepted_only, media=store.media)
            if f.name.endswith(suffix)
        ]
        gaps = gaps_in(session, selection, form, accepted_only=accepted_only, media=store.media)
        book = book_name(session, selection.project)
    if all(file.is_empty for file in files):
        raise HTTPException(404, "; ".join(["there is nothing to list", *gaps]))
    if len(files) == 1:
        return _download(f"{book} - {PurePosixPath(files[0].name).name}", files[0].content, gaps)
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for file in files:
            if not file.is_empty:
                archive.writestr(file.name, file.content)
    return _download(f"{book} - {form}.zip", packed.getvalue(), gaps)


def _page(title: str, data: Json) -> Response:
    return HTMLResponse(render_page(title, data))


def _json(document: Mapping[str, object]) -> Response:
    # FastAPI's own encoder walks every value, which is slow on a book of 10,000 files.
    return Response(json.dumps(document, separators=(",", ":"), allow_nan=False), media_type="application/json")


def _download(name: str, content: bytes, gaps: list[str]) -> Response:
    headers = {
        "Content-Disposition": f"attachment; filename*=UTF-8''{quote(name, safe='')}",
        "Export-Gaps": quote(json.dumps(gaps)),
    }
    return Response(content, media_type="application/octet-stream", headers=headers)
