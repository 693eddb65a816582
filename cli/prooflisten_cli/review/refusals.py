"""How the server says no: with a page to a person, and with JSON to a script."""

import json
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse
from pydantic import BaseModel
from starlette.exceptions import HTTPException

from prooflisten.errors import AudioError, ProoflistenError, UsageError
from prooflisten.reports.page import render_page
from prooflisten_workers.serving.intake import KeyReusedError

STATUSES = {UsageError: 400, KeyReusedError: 409, AudioError: 410, ProoflistenError: 503}
MEANINGS = {
    400: "The request is wrong",
    401: "The token is missing or wrong",
    403: "It came from another site's page, or under a host name that needs a token",
    404: "There is nothing with that id",
    408: "The body stopped coming",
    409: "It does not go with what is stored",
    413: "It is past a limit",
    429: "The queue is full",
    503: "The server cannot do that now, as when its database is away",
    507: "The server's disk has no room for it",
}
OF_ANY_ROUTE = 400, 401, 403, 404, 503


class Refusal(BaseModel):
    detail: str


def refusals(*statuses: int) -> dict[int | str, dict[str, Any]]:
    """For OpenAPI."""
    headers = {429: {"headers": {"Retry-After": {"description": "Seconds to wait", "schema": {"type": "integer"}}}}}
    return {each: {"model": Refusal, "description": MEANINGS[each], **headers.get(each, {})} for each in statuses}


def is_for_a_script(request: Request) -> bool:
    return bool(request.scope["path"].startswith(("/api/", "/page/")))


def refusal(request: Request, status: int, detail: object, headers: Mapping[str, str] | None = None) -> Response:
    if is_for_a_script(request):
        return Response(json.dumps({"detail": detail}), status, headers, "application/json")
    title = "There is no such page" if status in (404, 422) else "This page cannot be shown"
    cause = detail if isinstance(detail, str) and detail != "Not Found" else "check the address"
    return HTMLResponse(render_page(title, {"problem": {"title": title, "cause": cause}}), status, headers)


def refuse_on_errors(app: FastAPI, home: Path) -> None:
    for error, status in STATUSES.items():
        app.add_exception_handler(error, _refuse_with(status, home))
    app.exception_handler(HTTPException)(_refuse_as_raised)
    app.exception_handler(RequestValidationError)(_refuse_invalid)


def _refuse_with(status: int, home: Path) -> Callable[[Request, Exception], Response]:
    """Where the home lies on the server is no caller's business."""
    return lambda request, error: refusal(request, status, str(error).replace(str(home), home.name))


def _refuse_as_raised(request: Request, error: HTTPException) -> Response:
    return refusal(request, error.status_code, error.detail, error.headers)


def _refuse_invalid(request: Request, error: RequestValidationError) -> Response:
    # The errors quote the input, which may be what JSON cannot hold: bytes, NaN or infinity.
    return refusal(request, 422, json.loads(json.dumps(error.errors(), default=str), parse_constant=str))
