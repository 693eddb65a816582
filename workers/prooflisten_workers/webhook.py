"""Sends the calls that the webhook is owed, signed as Standard Webhooks has it. Any number of processes may do so."""

import hmac
import logging
import time
from base64 import b64encode
from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import closing, contextmanager, suppress
from http.client import HTTPConnection, HTTPSConnection
from threading import Event, Thread
from urllib.parse import unquote, urlsplit

from prooflisten.errors import StorageError, one_line
from prooflisten.settings import Settings
from prooflisten.settings.webhook import signing_key
from prooflisten.store.database import Database
from prooflisten.store.tables import WebhookCall
from prooflisten.store.webhook import claim_call, enrol, settle_call

PATIENCE_S = 10.0  # for one call, from looking up the host to its answer
CLAIM_S = 15.0  # a call whose sender dies is due again after this
LOOK_EVERY_S = 1.0

log = logging.getLogger(__name__)


def secret_of(settings: Settings, database: Database) -> str:
    made = enrol(database)
    return settings.webhook_secret.get_secret_value() if settings.webhook_secret else made


def send_due_calls(settings: Settings, database: Database) -> None:
    """For a command that is about to end, and so starts no call after PATIENCE_S. What fails stays owed."""
    if not settings.webhook_url:
        return
    deadline = time.monotonic() + PATIENCE_S
    with suppress(StorageError):
        while time.monotonic() < deadline and (call := claim_call(database, CLAIM_S)):
            error = _send(settings.webhook_url, secret_of(settings, database), call)
            settle_call(database, call, error)
            if error:
                log.warning("the webhook was not told of batch %d yet: %s", call.batch_id, error)
                return


@contextmanager
def sending_calls(settings: Settings, database: Database) -> Iterator[None]:
    """For a service: a thread sends them until the block ends."""
    over = Event()

    def keep_sending() -> None:
        while not over.wait(LOOK_EVERY_S):
            try:
                send_due_calls(settings, database)
            except Exception:  # the service goes on, so this must too
                log.exception("could not send the webhook's calls")

    if settings.webhook_url:
        enrol(database)
        Thread(target=keep_sending, name="webhook", daemon=True).start()
    try:
        yield
    finally:
        over.set()


def _send(url: str, secret: str, call: WebhookCall) -> str | None:
    """Why it failed, if it did. Only the host is named, since the rest of an address is often a secret."""
    status: Future[int] = Future()

    def post() -> None:
        try:
            status.set_result(_post(url, _signed(secret, call), call.body.encode()))
        except Exception as error:
            status.set_exception(error)

    # A socket's timeout covers neither the name's look-up nor an answer that comes a byte at a time.
    Thread(target=post, name="webhook call", daemon=True).start()
    host = urlsplit(url).hostname
    try:
        code = status.result(PATIENCE_S)
    except TimeoutError:
        return f"{host} did not answer within {PATIENCE_S:g} s"
    except Exception as error:
        return f"{host}: {one_line(error)}"
    redirect = ", and no redirect is followed" if code // 100 == 3 else ""
    return None if code // 100 == 2 else f"{host} answered {code}{redirect}"


def _signed(secret: str, call: WebhookCall) -> dict[str, str]:
    sent_at = str(int(time.time()))
    digest = hmac.digest(signing_key(secret), f"{call.message_id}.{sent_at}.{call.body}".encode(), "sha256")
    return {
        "content-type": "application/json",
        "user-agent": "prooflisten",
        "webhook-id": call.message_id,
        "webhook-timestamp": sent_at,
        "webhook-signature": f"v1,{b64encode(digest).decode()}",
    }


def _post(address: str, headers: dict[str, str], body: bytes) -> int:
    url = urlsplit(address)
    credentials, _, host = url.netloc.rpartition("@")
    if credentials:
        headers = headers | {"authorization": f"Basic {b64encode(unquote(credentials).encode()).decode()}"}
    connect = HTTPSConnection if url.scheme == "https" else HTTPConnection
    with closing(connect(host, timeout=PATIENCE_S)) as connection:
        connection.request("POST", (url.path or "/") + (url.query and f"?{url.query}"), body, headers)
        with connection.getresponse() as response:
            return response.status
