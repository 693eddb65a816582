"""How the server says no: with a page to a person, and with JSON to a script."""

import json
from collections.abc import Callable, Mapping

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse
from starlette.exceptions import HTTPException

from prooflisten.errors import AudioError, ProoflistenError, UsageError
from prooflisten.reports.page import render_page

STATUSES = {UsageError: 400, AudioError: 410, ProoflistenError: 503}


def is_for_a_script(request: Request) -> bool:
    return bool(request.scope["path"].startswith(("/api/", "/page/")))


def refusal(request: Request, status: int, detail: object, headers: Mapping[str, str] | None = None) -> Response:
    if is_for_a_script(request):
        return Response(json.dumps({"detail": detail}), status, headers, "application/json")
    title = "There is no such page" if status in (404, 422) else "This page cannot be shown"
    cause = detail if isinstance(detail, str) and detail != "Not Found" else "check the address"
    return HTMLResponse(render_page(title, {"problem": {"title": title, "cause": cause}}), status, headers)


def refuse_on_errors(app: FastAPI) -> None:
    for error, status in STATUSES.items():
        app.add_exception_handler(error, _refuse_with(status))
    app.exception_handler(HTTPException)(_refuse_as_raised)
    app.exception_handler(RequestValidationError)(_refuse_invalid)


def _refuse_with(status: int) -> Callable[[Request, Exception], Response]:
    return lambda request, error: refusal(request, status, str(error))


def _refuse_as_raised(request: Request, error: HTTPException) -> Response:
    return refusal(request, error.status_code, error.detail, error.headers)


def _refuse_invalid(request: Request, error: RequestValidationError) -> Response:
    # The errors quote the input, which may be what JSON cannot hold: bytes, NaN or infinity.
    return refusal(request, 422, json.loads(json.dumps(error.errors(), default=str), parse_constant=str))
