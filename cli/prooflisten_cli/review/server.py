"""Puts the app together and listens."""

import gc
import socket
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.metadata import version

import uvicorn
from fastapi import FastAPI

from prooflisten.errors import UsageError
from prooflisten.findings import Json
from prooflisten.settings import Settings
from prooflisten_cli.review import (
    api,
    checking,
    comparing,
    joins,
    listening,
    narrators,
    pages,
    pickups,
    retakes,
    studio,
    submitting,
)
from prooflisten_cli.review.context import Context
from prooflisten_cli.review.guard import Guard, is_loopback
from prooflisten_cli.review.limits import BodyLimits
from prooflisten_cli.review.refusals import OF_ANY_ROUTE, refusals, refuse_on_errors
from prooflisten_cli.terminal import say

SHORTEST_TOKEN = 16
STOP_PATIENCE_S = 2  # for requests that are under way


def create_app(settings: Settings, workers: bool | None = None) -> FastAPI:
    """`workers` settles whether batches are left to the workers."""
    context = Context(settings, workers)

    @asynccontextmanager
    async def lifespan(_app: FastAPI) -> AsyncIterator[None]:
        with context.at_work():
            yield

    app = FastAPI(
        title="prooflisten",
        version=version("prooflisten"),
        openapi_url="/api/openapi.json",
        docs_url=None,  # both viewers load their scripts from another site
        redoc_url=None,
        responses=refusals(*OF_ANY_ROUTE),
        lifespan=lifespan,
    )
    app.state.context = context
    for routes in (api, submitting, checking, retakes, pickups, joins, narrators, comparing, listening, studio, pages):
        app.include_router(routes.router)
    app.add_middleware(BodyLimits, settings=settings)
    app.add_middleware(Guard, token=settings.serve_token)  # the last to be added is the first to be met
    refuse_on_errors(app, settings.home.expanduser().resolve())
    return app


def run_server(settings: Settings, host: str, port: int, workers: bool | None = None) -> None:
    if not is_loopback(host) and not settings.serve_token:
        raise UsageError(f"--host {host} lets other machines in: set PROOFLISTEN_SERVE_TOKEN to a long secret first")
    if settings.serve_token and len(settings.serve_token) < SHORTEST_TOKEN:
        raise UsageError(f"setting serve_token is too easy to guess: use {SHORTEST_TOKEN} characters or more")
    app = create_app(settings, workers)
    is_ipv6 = ":" in host
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if is_ipv6 else socket.AF_INET)
    except OSError as error:
        cause = str(error.strerror).partition(" (")[0]
        raise UsageError(f"cannot listen on {host} port {port} ({cause}): choose another --host or --port") from error
    with listener:
        print(f"http://{f'[{host}]' if is_ipv6 else host}:{listener.getsockname()[1]}/", flush=True)
        sign_in = " Sign in with any name, and the token as the password." if settings.serve_token else ""
        say(f"Open that address to review.{sign_in} Ctrl-C stops the server.")
        gc.collect()
        gc.freeze()  # or every large answer pays for a collection that walks all that was imported
        # Decoding gives up the interpreter for every frame. Beside a busy request, each return would wait 5 ms.
        sys.setswitchinterval(0.0005)
        _Server(app).run([listener])


class _Server(uvicorn.Server):
    def __init__(self, app: FastAPI) -> None:
        options: Json = {"log_level": "warning", "server_header": False, "ws": "none"}
        super().__init__(uvicorn.Config(app, timeout_graceful_shutdown=STOP_PATIENCE_S, **options))
        self._context: Context = app.state.context

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        self._context.stop_work()  # first, so that callers who wait for a check get an answer
        await super().shutdown(sockets)
