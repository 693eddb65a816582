"""Checking one line while its caller waits."""

from typing import Annotated, Any

from fastapi import APIRouter, HTTPException, Request
from fastapi.concurrency import run_in_threadpool
from pydantic import BaseModel, ConfigDict, Field

from prooflisten.findings import Severity, Status
from prooflisten.manuscript.lexicon_file import lexicon_in
from prooflisten.recognition.slot import SlotBusyError
from prooflisten_cli.review.context import Store
from prooflisten_cli.review.forms import File, Form, read_form
from prooflisten_cli.review.refusals import refusals
from prooflisten_workers.serving.checker import Line, TooLongError, check_in
from prooflisten_workers.submission.choices import Choices

AFTER_A_CAPTURE_S = 60
ABANDONED = 499  # nobody is left to read it

router = APIRouter(prefix="/api", generate_unique_id_function=lambda route: route.name)


class CheckForm(Form, Choices):
    """An option that is left out is the server's. With no profile, no delivery rules apply."""

    FILES = ("audio", "reference")

    audio: File
    text: Annotated[str | None, Field(description="The words to be read. Without it, you get a transcript")] = None
    reference: Annotated[File | None, Field(description="The voice to compare with")] = None
    lexicon: Annotated[str, Field(description="Invented names, one a line")] = ""


class _FromAttributes(BaseModel):
    model_config = ConfigDict(from_attributes=True)


class CheckedPlace(_FromAttributes):
    stage: str
    severity: Severity
    kind: str
    message: str
    start_s: float | None
    end_s: float | None
    expected: str | None
    heard: str | None
    confidence: float | None
    context: dict[str, Any]


class CheckedDefect(CheckedPlace):
    """One cause. It has the values of its first place, and the worst severity."""

    places: list[CheckedPlace]


class CheckedMeasurement(_FromAttributes):
    metric: str
    value: float | None
    status: Status
    note: str | None
    model: str | None
    settings: dict[str, Any]


class Announcement(_FromAttributes):
    edge: str
    start_s: float
    end_s: float
    heard: str
    known_by: list[str]


class Checked(_FromAttributes):
    passed: bool
    reasons: Annotated[list[str], Field(description="Why it does not pass")]
    defects: list[CheckedDefect]
    metrics: dict[str, float | None]
    measurements: list[CheckedMeasurement]
    transcript: str | None
    announcements: Annotated[list[Announcement], Field(description="Spoken credits, which are no defect")]
    duration_s: Annotated[float | None, Field(description="Null if the audio could not be read")]


@router.post("/check", responses=refusals(408, 413, 429, 507), openapi_extra=CheckForm.as_request_body())
async def check(store: Store, request: Request) -> Checked:
    """Check one file and answer with the result. Nothing is stored. Audio that cannot be read is a defect."""
    with store.check_queue.place():
        async with store.scratch_folder() as folder:
            form = await read_form(request, CheckForm, folder)
            settings = form.applied_to(store.settings)
            reference = form.reference and form.reference.path
            line = Line(audio=form.audio.path, text=form.text, reference=reference, lexicon=lexicon_in(form.lexicon))
            async with store.check_queue.turn():
                if await request.is_disconnected():
                    raise HTTPException(ABANDONED, "the caller has gone")
                try:
                    return Checked.model_validate(await run_in_threadpool(check_in, store.checker, settings, line))
                except TooLongError as error:
                    raise HTTPException(413, str(error)) from error
                except SlotBusyError as error:
                    raise HTTPException(503, str(error), {"Retry-After": str(AFTER_A_CAPTURE_S)}) from error
