"""How much a request may send. What is past a limit is refused before it is read."""

import shutil

from fastapi import HTTPException, Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from prooflisten.manuscript.readers.limit import MB
from prooflisten.settings import Settings

LARGEST_BODY_MB = 16  # of any request that brings no whole files
KEPT_FREE_MB = 100  # so that an upload leaves the database room to write
SETTING_OF_PATH = {"/api/batches": "max_upload_mb", "/api/check": "max_check_mb"}


def refuse_past_limit(size: int, settings: Settings, setting: str | None = "max_upload_mb") -> None:
    limit_mb = getattr(settings, setting) if setting else LARGEST_BODY_MB
    if size > limit_mb * MB:
        remedy = f"send less at once, or raise {setting}" if setting else "send less at once"
        raise HTTPException(413, f"this is past the limit of {limit_mb:,g} MB; {remedy}")


def refuse_without_room(size: int, settings: Settings) -> None:
    home = settings.home.expanduser()
    home.mkdir(parents=True, exist_ok=True)
    if size + KEPT_FREE_MB * MB > shutil.disk_usage(home).free:
        raise HTTPException(507, "the server's disk has no room for this; free some, or delete a project")


def declared_size(request: Request) -> int:
    """0 for a body that is sent in chunks."""
    length = request.headers.get("content-length", "")
    return int(length) if length.isdecimal() else 0


class BodyLimits:
    """Refuses when a route first asks for a body that is declared too large, or once one has grown so."""

    def __init__(self, app: ASGIApp, settings: Settings) -> None:
        self._app, self._settings = app, settings

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        setting, declared, received = SETTING_OF_PATH.get(scope["path"]), declared_size(Request(scope)), 0

        async def counted() -> Message:
            nonlocal received
            refuse_past_limit(declared, self._settings, setting)
            message = await receive()
            received += len(message.get("body", b""))
            refuse_past_limit(received, self._settings, setting)
            return message

        return await self._app(scope, counted, send)
