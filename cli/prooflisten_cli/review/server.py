"""Puts the app together and listens."""

import socket
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.metadata import version

import uvicorn
from fastapi import FastAPI

from prooflisten.errors import UsageError
from prooflisten.settings import Settings
from prooflisten.store.media import MediaStore
from prooflisten.store.migrate import open_database
from prooflisten_cli.review import (
    api,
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
from prooflisten_cli.review.refusals import refuse_on_errors
from prooflisten_cli.terminal import say

SHORTEST_TOKEN = 16


def create_app(settings: Settings) -> FastAPI:
    context = Context(open_database(settings.database), MediaStore(settings.media))

    @asynccontextmanager
    async def lifespan(_app: FastAPI) -> AsyncIterator[None]:
        yield
        context.close()

    app = FastAPI(
        title="prooflisten",
        version=version("prooflisten"),
        openapi_url="/api/openapi.json",
        docs_url=None,  # both viewers load their scripts from another site
        redoc_url=None,
        lifespan=lifespan,
    )
    app.state.context = context
    for routes in (api, submitting, retakes, pickups, joins, narrators, comparing, listening, studio, pages):
        app.include_router(routes.router)
    app.middleware("http")(Guard(settings.serve_token))
    refuse_on_errors(app)
    return app


def run_server(settings: Settings, host: str, port: int) -> None:
    if not is_loopback(host) and not settings.serve_token:
        raise UsageError(f"--host {host} lets other machines in: set PROOFLISTEN_SERVE_TOKEN to a long secret first")
    if settings.serve_token and len(settings.serve_token) < SHORTEST_TOKEN:
        raise UsageError(f"setting serve_token is too easy to guess: use {SHORTEST_TOKEN} characters or more")
    app = create_app(settings)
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
        config = uvicorn.Config(app, log_level="warning", server_header=False, timeout_graceful_shutdown=5)
        uvicorn.Server(config).run([listener])
