"""Who may use the server: this machine or whoever has the token, and never another site's page."""

import base64
import hmac
import ipaddress

from fastapi import Request, Response
from starlette.datastructures import MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from prooflisten_cli.review.refusals import is_for_a_script, refusal

HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "frame-ancestors 'none'",  # the page states the rest of its policy itself
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


class Guard:
    """It looks only at the headers, so nothing of a refused request's body is read."""

    def __init__(self, app: ASGIApp, token: str | None) -> None:
        self._app, self._token = app, token

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(HEADERS)
            await send(message)

        refused = self._refusal(Request(scope)) if scope["type"] == "http" else None
        await (refused or self._app)(scope, receive, send_with_headers)

    def _refusal(self, request: Request) -> Response | None:
        if _comes_from_another_site(request):
            return refusal(request, 403, "other sites' pages may not use this server")
        if self._token and not hmac.compare_digest(_token_given(request), self._token.encode()):
            challenge = {"WWW-Authenticate": 'Basic realm="prooflisten", charset="UTF-8"'}
            return refusal(request, 401, "give the token as the password, or as a Bearer token", challenge)
        # A site can point its own name at this machine, and its pages then count as ours to the browser.
        if not self._token and not is_loopback(_host_asked_for(request)):
            return refusal(request, 403, "use localhost, or set PROOFLISTEN_SERVE_TOKEN to allow other names")
        return None


def _host_asked_for(request: Request) -> str:
    host = request.headers.get("host", "")
    return host[1:].partition("]")[0] if host.startswith("[") else host.partition(":")[0]


def _comes_from_another_site(request: Request) -> bool:
    headers = request.headers
    if site := headers.get("sec-fetch-site"):
        is_link_to_a_page = (
            request.method == "GET" and headers.get("sec-fetch-dest") == "document" and not is_for_a_script(request)
        )
        return site not in ("same-origin", "none") and not is_link_to_a_page
    # Over plain HTTP to another machine, browsers send only this.
    origin = headers.get("origin")
    return origin is not None and origin.partition("://")[2] != headers.get("host")


def _token_given(request: Request) -> bytes:
    scheme, _, credentials = request.headers.get("authorization", "").partition(" ")
    if scheme.lower() == "bearer":
        return credentials.strip().encode("latin-1")  # the bytes that were sent
    try:
        return base64.b64decode(credentials).partition(b":")[2] if scheme.lower() == "basic" else b""
    except ValueError:
        return b""
