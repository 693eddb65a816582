"""Submitting batches over HTTP, stopping and retrying them, and a project's gate."""

from typing import Annotated

from fastapi import APIRouter, Header, HTTPException, Path, Request, Response
from fastapi.concurrency import run_in_threadpool
from pydantic import BaseModel, Field
from sqlalchemy import select

from prooflisten.errors import UsageError
from prooflisten.findings import Json
from prooflisten.manuscript.lexicon_file import lexicon_in
from prooflisten.reports.documents import gate_document
from prooflisten.store.gate import project_verdict
from prooflisten.store.queries import LARGEST_ID
from prooflisten.store.tables import Batch, Project
from prooflisten_cli.review import records
from prooflisten_cli.review.api import get_batch
from prooflisten_cli.review.context import Id, Store, fetch
from prooflisten_cli.review.forms import File, Form, read_form
from prooflisten_cli.review.limits import declared_size, refuse_past_limit, refuse_without_room
from prooflisten_cli.review.refusals import refusals
from prooflisten_workers.control import cancel_batch
from prooflisten_workers.serving.intake import LONGEST_PROJECT_NAME
from prooflisten_workers.submission.choices import Choices
from prooflisten_workers.submission.submit import HIGHEST_PRIORITY
from prooflisten_workers.submission.upload import Upload

FILES_OF_A_CHAPTER = 2  # its audio and its text

router = APIRouter(prefix="/api", generate_unique_id_function=lambda route: route.name)


class BatchForm(Form, Choices):
    """An option that is left out is the book's own, or else the server's."""

    FILES = ("files", "manuscript", "reference")

    project: Annotated[str, Field(min_length=1, max_length=LONGEST_PROJECT_NAME)]
    files: Annotated[list[File], Field(default_factory=list, description="Audio, texts and manifests, by their names")]
    manuscript: Annotated[File | None, Field(description="One text for all the audio")] = None
    reference: Annotated[File | None, Field(description="The voice to compare with")] = None
    lexicon: Annotated[str, Field(description="Entries for the project's word list, one a line")] = ""
    priority: Annotated[int, Field(ge=-HIGHEST_PRIORITY, le=HIGHEST_PRIORITY, description="Higher goes first")] = 0
    afresh: Annotated[bool, Field(description="These files are the whole book, and other chapters leave it")] = False
    idempotency_key: Annotated[str | None, Field(max_length=255, description="In place of the header")] = None


class GateChapter(BaseModel):
    chapter_id: int
    file: str
    mode: Annotated[str, Field(description="Of its fullest check")]
    passed: bool
    reasons: list[str]


class Gate(BaseModel):
    project: str
    passed: bool
    reasons: Annotated[list[str], Field(description="Those that concern no one chapter")]
    to_come: Annotated[list[str], Field(description="Chapters of the manuscript that are not recorded yet")]
    chapters: list[GateChapter]


@router.post(
    "/batches",
    status_code=202,
    response_model=records.Batch,
    responses=refusals(408, 409, 413, 507),
    openapi_extra=BatchForm.as_request_body(),
)
async def submit_batch(
    store: Store,
    request: Request,
    response: Response,
    idempotency_key: Annotated[
        str | None, Header(min_length=1, max_length=255, description="A repeat with this key makes no second batch")
    ] = None,
) -> Json:
    """Store the files and queue their check. A project of that name is made, or gets them as new takes."""
    refuse_past_limit(declared_size(request), store.settings)
    refuse_without_room(declared_size(request), store.settings)
    async with store.scratch_folder() as folder:
        form = await read_form(request, BatchForm, folder, FILES_OF_A_CHAPTER * store.settings.max_batch_files)
        upload = Upload(
            project=form.project,
            files=form.files,
            manuscript=form.manuscript,
            reference=form.reference,
            choices=Choices(**form.model_dump(include=set(Choices.model_fields))),
            lexicon=lexicon_in(form.lexicon),
            priority=form.priority,
            afresh=form.afresh,
            may_adopt=True,
        )
        batch = await run_in_threadpool(store.intake.take_in, upload, idempotency_key or form.idempotency_key or None)
    response.headers["Location"] = f"/api/batches/{batch.id}"
    return await run_in_threadpool(get_batch, store, batch.id)


@router.post("/batches/{batch_id}/cancel", response_model=records.Batch)
def cancel(store: Store, batch_id: Id) -> Json:
    """Stop a batch. What is finished is kept. One that is over stays as it is."""
    with store.database.read() as session:
        fetch(session, Batch, batch_id)
    cancel_batch(store.worker, batch_id)
    return get_batch(store, batch_id)


@router.post("/batches/{batch_id}/retry", response_model=records.Batch, responses=refusals(409))
def retry(store: Store, batch_id: Id) -> Json:
    """Run a batch's failed or cancelled parts again. One that has none stays as it is."""
    with store.database.read() as session:
        fetch(session, Batch, batch_id)
    try:
        store.dispatcher.retry(batch_id)
    except UsageError as error:
        raise HTTPException(409, str(error)) from error
    return get_batch(store, batch_id)


@router.get("/projects/{project:path}/gate", response_model=Gate)
def gate(store: Store, project: Annotated[str, Path(description="Its id, or else its name")]) -> Json:
    """Whether every chapter passes, as its audio and text now are."""
    is_id = project.isdecimal() and len(project) <= len(str(LARGEST_ID)) and int(project) <= LARGEST_ID
    with store.database.read() as session:
        by_id = session.get(Project, int(project)) if is_id else None
        if not (found := by_id or session.scalar(select(Project).filter_by(name=project))):
            raise HTTPException(404, f"there is no project {project[:LONGEST_PROJECT_NAME]!r}")
        return gate_document(session, found, project_verdict(session, found.id))
