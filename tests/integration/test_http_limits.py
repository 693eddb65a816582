"""What the server refuses, and how much of a request it has read by then."""

import asyncio
import json
from contextlib import closing
from threading import Event

import pytest

from prooflisten.api.one_file import CheckResult
from prooflisten_cli.review import checking
from tests.support.sending import MULTIPART, Desk, batch_form, multipart, wav

TOKEN = "a-long-enough-secret"
PIECE = 100_000
LINE = multipart(("audio", "a.wav", b"sound"), ("text", None, "Hello."))


@pytest.fixture(scope="module")
def desk(tmp_path_factory):
    limits = {"max_upload_mb": 1, "max_check_mb": 0.5, "max_batch_files": 2, "max_waiting_checks": 1}
    with closing(Desk(tmp_path_factory.mktemp("desk"), serve_token=TOKEN, **limits)) as desk:
        desk.web.headers["Authorization"] = f"Bearer {TOKEN}"
        yield desk


class Call:
    """One request, made as uvicorn makes it."""

    def __init__(self, app, request, body, *, is_chunked=False, token=TOKEN):
        method, path = request.split()
        headers = MULTIPART | {"Host": "localhost", "Authorization": f"Bearer {token}"}
        headers |= {} if is_chunked else {"Content-Length": str(len(body))}
        encoded = [(name.lower().encode(), value.encode()) for name, value in headers.items()]
        scope = {"type": "http", "method": method, "path": path, "query_string": b"", "headers": encoded}
        self._body, self.bytes_read, self.has_left = body, 0, False
        self.answered = app(scope, self._receive, self._send)

    async def _receive(self):
        if self.bytes_read == len(self._body):
            return {"type": "http.disconnect"} if self.has_left else await asyncio.Future()
        piece = self._body[self.bytes_read : self.bytes_read + PIECE]
        self.bytes_read += len(piece)
        return {"type": "http.request", "body": piece, "more_body": self.bytes_read < len(self._body)}

    async def _send(self, message):
        if "status" in message:
            self.status, self.headers = message["status"], dict(message["headers"])
        else:
            self.answer = json.loads(message["body"])


def made(*arguments, **options):
    call = Call(*arguments, **options)
    asyncio.run(call.answered)
    return call


@pytest.mark.parametrize(
    ("request_line", "field", "limit", "remedy"),
    [
        ("POST /api/batches", "files", 1_000_000, "max_upload_mb"),
        ("POST /api/check", "audio", 500_000, "max_check_mb"),
        ("PUT /api/defects/1/decision", "note", 16_000_000, "send less"),
    ],
)
def test_a_body_past_its_limit_is_refused_unread_or_as_soon_as_it_passes(desk, request_line, field, limit, remedy):
    body = multipart((field, "a.wav", bytes(limit + 5 * PIECE)))
    declared, chunked = made(desk.app, request_line, body), made(desk.app, request_line, body, is_chunked=True)
    assert (declared.status, declared.bytes_read) == (413, 0)
    assert (chunked.status, chunked.bytes_read) == (413, limit + PIECE)
    assert remedy in declared.answer["detail"]
    stranger = made(desk.app, request_line, LINE, token="wrong")
    assert (stranger.status, stranger.bytes_read) == (401, 0)
    assert not any(desk.context.scratch.own_folder().iterdir())


def test_an_upload_that_the_disk_has_no_room_for_is_refused_unread(desk, monkeypatch):
    monkeypatch.setattr("prooflisten_cli.review.limits.KEPT_FREE_MB", 10**12)
    call = made(desk.app, "POST /api/batches", batch_form({"a.wav": wav()}, project="book"))
    assert (call.status, call.bytes_read) == (507, 0)


def test_a_sender_that_falls_silent_gives_up_its_place(desk, monkeypatch):
    monkeypatch.setattr("prooflisten_cli.review.forms.SILENCE_S", 0.01)
    assert made(desk.app, "POST /api/check", b"").status == 408


def test_checks_queue_up_to_the_bound_and_one_that_was_abandoned_is_not_run(desk, monkeypatch):
    may_end, checked = Event(), []

    def check_in(_child, _settings, line):
        checked.append(line.text)
        assert may_end.wait(60)
        return CheckResult(measurements=(), defects=())

    async def calls():
        running, waiting, refused, later = (Call(desk.app, "POST /api/check", LINE) for _ in range(4))
        under_way = [asyncio.create_task(running.answered)]
        while not checked:
            await asyncio.sleep(0.01)
        under_way.append(asyncio.create_task(waiting.answered))
        while not waiting.bytes_read:
            await asyncio.sleep(0.01)
        await refused.answered
        waiting.has_left = True
        may_end.set()
        await asyncio.gather(*under_way)
        await later.answered
        return running, refused, later

    monkeypatch.setattr(checking, "check_in", check_in)
    running, refused, later = asyncio.run(calls())
    assert (refused.status, refused.bytes_read, refused.headers[b"retry-after"]) == (429, 0, b"1")
    assert (running.status, later.status, len(checked)) == (200, 200, 2)


@pytest.mark.parametrize(
    ("path", "body", "status", "cause"),
    [
        ("check", LINE[:-12], 400, "ends before its last boundary"),
        ("check", b"no boundary at all", 400, "multipart/form-data|last boundary"),
        ("check", multipart(("text", None, "Hello.")), 422, "audio"),
        ("check", multipart(("audio", "a", b"1"), ("audio", "b", b"2")), 400, "audio is given twice"),
        ("check", multipart(("audio", "a", b"1"), ("txt", None, "Hello.")), 400, "'txt' is not a field"),
        ("check", multipart(("audio", "a", b"1"), ("text", None, b"a\0b")), 400, "text: holds NUL bytes"),
        ("check", multipart(("audio", "a", b"1"), ("sensitivity", None, "nan")), 422, "sensitivity"),
        ("check", multipart(("audio", "a", b"1"), ("language", None, "English")), 422, "use a code such as en"),
        ("check", multipart(("audio", "a", b"1"), ("profile", None, "~nobody/x.toml")), 400, "unknown profile"),
        ("batches", batch_form({"a.wav": b"1"}), 422, "project"),
        ("batches", batch_form({"a.wav": b"1"}, project=" "), 400, "needs a name"),
        ("batches", batch_form({"a.wav": b"1"}, project="p", priority=10**30), 422, "priority"),
        ("batches", batch_form({f"{n}.wav": b"1" for n in range(3)}, project="p"), 400, "limit of 2 files"),
        ("batches", batch_form({f"{n}.wav": b"1" for n in range(9)}, project="p"), 413, "max_batch_files"),
    ],
    ids=lambda value: "" if isinstance(value, bytes) else None,
)
def test_a_wrong_form_is_refused_with_its_cause(desk, path, body, status, cause):
    answer = desk.web.post(f"/api/{path}", content=body, headers=MULTIPART)
    assert answer.status_code == status
    assert any(words in answer.text for words in cause.split("|"))
    assert "scratch" not in answer.text


def test_the_schema_has_the_forms_and_the_refusals(desk):
    paths = desk.web.get("/api/openapi.json").json()["paths"]
    check, submit = paths["/api/check"]["post"], paths["/api/batches"]["post"]
    form = submit["requestBody"]["content"]["multipart/form-data"]["schema"]
    assert (form["required"], form["properties"]["files"]["items"]["format"]) == (["project"], "binary")
    assert "Retry-After" in check["responses"]["429"]["headers"]
    assert {"202", "401", "409", "413"} <= submit["responses"].keys()
    assert {"/api/batches/{batch_id}/cancel", "/api/batches/{batch_id}/retry", "/api/projects/{project}/gate"} <= {
        *paths
    }
