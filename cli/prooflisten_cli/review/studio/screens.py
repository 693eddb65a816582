"""The three screens, and what they keep asking for."""

from fastapi import APIRouter, Response
from fastapi.responses import HTMLResponse
from sqlalchemy import exists, select

from prooflisten.checks.profiles import load_profile, profile_names
from prooflisten.findings import Json
from prooflisten.inputs.files import AUDIO_SUFFIXES
from prooflisten.inputs.folder import TEXT_SUFFIXES
from prooflisten.inputs.manifest import JSON_SUFFIXES, TABLE_SUFFIXES
from prooflisten.manuscript.readers.subtitles import SUBTITLE_SUFFIXES
from prooflisten.reports.page.screen import Screen
from prooflisten.settings import Settings
from prooflisten.store.database import in_chunks, now
from prooflisten.store.tables import Batch, Project, Runner, Step
from prooflisten_cli.review.context import Id, Store, fetch
from prooflisten_cli.review.studio.inbox import PIECE_BYTES
from prooflisten_cli.review.studio.stages import IS_OVER, situations
from prooflisten_cli.review.studio.workflow import progress_document, results_document
from prooflisten_workers.forecast import time_left_s

PAGE = f"{__package__}.page"
UPLOADING = ("common.js", "sha256.js", "sender.js", "files.js", "drop.js", "forms.js")
STUDIO = Screen(
    package=PAGE,
    body="studio.html",
    scripts=("common.js", "stages.js", "studio.js"),
    styles=("common.css", "studio.css"),
)
NEW_BOOK = Screen(package=PAGE, body="new.html", scripts=(*UPLOADING, "new.js"), styles=("common.css", "forms.css"))
BOOK = Screen(
    package=PAGE,
    body="book.html",
    scripts=(*UPLOADING, "stages.js", "progress.js", "pickups.js", "made.js", "book.js"),
    styles=("common.css", "forms.css", "book.css"),
)

router = APIRouter()


@router.get("/")
@router.get("/projects")
def studio() -> Response:
    return HTMLResponse(STUDIO.render("Studio", {}))


@router.get("/new")
def new_book(store: Store) -> Response:
    return HTMLResponse(NEW_BOOK.render("New book", _for_forms(store.settings)))


@router.get("/books/{project_id}")
def book(store: Store, project_id: Id) -> Response:
    with store.database.read() as session:
        name = fetch(session, Project, project_id).name
    return HTMLResponse(BOOK.render(name, _for_forms(store.settings) | {"id": project_id, "name": name}))


@router.get("/page/books")
def books(store: Store) -> list[Json]:
    with store.database.read() as session:
        projects = session.scalars(select(Project)).all()
        return [situation.to_json() for some in in_chunks(projects) for situation in situations(session, some)]


@router.get("/page/time-left")
def time_left(store: Store) -> dict[int, float | None]:
    """By project. It is asked for apart, since a forecast for each running batch must not hold up the list."""
    with store.database.read() as session:
        is_alive = exists().where(Step.batch_id == Batch.id, Step.lease_expires_at > now(session))
        goes_on = Batch.runner.in_([Runner.SERVER, Runner.CLUSTER]) | is_alive  # a `check` may have been killed
        running = session.scalars(select(Batch).where(~IS_OVER, goes_on).order_by(Batch.id)).all()
        return {batch.project_id: time_left_s(session, batch) for batch in running}


@router.get("/page/books/{project_id}")
def progress(store: Store, project_id: Id) -> Json:
    with store.database.read() as session:
        return progress_document(session, fetch(session, Project, project_id))


@router.get("/page/books/{project_id}/results")
def results(store: Store, project_id: Id) -> Json:
    with store.database.read() as session:
        project = fetch(session, Project, project_id)
    return results_document(store.worker, project)


def _for_forms(settings: Settings) -> Json:
    names = profile_names(settings.profiles)
    return {
        "piece_bytes": PIECE_BYTES,
        "kept_hours": settings.upload_keep_hours,
        "audio_suffixes": AUDIO_SUFFIXES,
        "manuscript_suffixes": TEXT_SUFFIXES,
        "book_suffixes": (*AUDIO_SUFFIXES, *TEXT_SUFFIXES, *SUBTITLE_SUFFIXES, *TABLE_SUFFIXES, *JSON_SUFFIXES),
        "profiles": names,
        "profiles_with_rules": [name for name in names if load_profile(name, settings.profiles).has_rules],
        "options": settings.model_dump(include={"profile", "language", "raw"}),
    }
