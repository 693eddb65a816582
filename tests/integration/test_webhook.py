"""The webhook, against a receiver on a loopback port."""

import json
import re
import time
from contextlib import closing
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Event, Thread
from types import SimpleNamespace

import pytest
from sqlalchemy import update

from prooflisten import UsageError
from prooflisten.settings import load_settings
from prooflisten.store import webhook as calls
from prooflisten.store.columns import utc_now
from prooflisten.store.leases import end_batch, lock_batch
from prooflisten.store.tables import BatchState, WebhookCall
from prooflisten_workers import webhook
from prooflisten_workers.control import cancel_batch, retry_batch
from prooflisten_workers.embedded import run_batch
from prooflisten_workers.health import examine
from tests.support.batches import check_batch, connect, rows, store_batch, write_tone
from tests.support.cli import ROOT, wait_until
from tests.support.studio import Studio


def is_genuine(*arguments):
    """The lines that the manual gives."""
    names = {}
    exec(re.search(r"```python\n(.*?)```", (ROOT / "docs/webhook.md").read_text(), re.DOTALL)[1], names)
    return names["is_genuine"](*arguments)


@pytest.fixture
def receiver():
    """Gives its `answers` in turn, and then 204. None is no answer at all."""
    got, answers, over = [], [], Event()

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers["content-length"]))
            got.append(SimpleNamespace(path=self.path, headers=self.headers, body=body, **json.loads(body)))
            if (status := answers.pop(0) if answers else 204) is None:
                over.wait()
                return
            self.send_response(status)
            self.send_header("location", "/elsewhere")
            self.end_headers()

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield SimpleNamespace(url=f"http://127.0.0.1:{server.server_port}/hook?k=private", got=got, answers=answers)
        over.set()
        server.shutdown()


@pytest.fixture
def worker(tmp_path, receiver):
    write_tone(tmp_path / "book/01.wav")
    worker = connect(tmp_path, webhook_url=receiver.url)
    with closing(worker.database):
        yield worker


def send_all(worker):
    """As if every pause were over."""
    with worker.database.write() as session:
        session.execute(update(WebhookCall).where(WebhookCall.due_at.is_not(None)).values(due_at=utc_now()))
    webhook.send_due_calls(worker.settings, worker.database)


def test_each_end_is_announced_whoever_ran_the_batch_but_none_from_before_the_setting(tmp_path, database_url, receiver):
    book, plain = write_tone(tmp_path / "book/01.wav").parent, connect(tmp_path, database_url)
    check_batch(plain, book)
    sender = connect(tmp_path, database_url, webhook_url=receiver.url)
    batch = store_batch(plain, book)
    cancel_batch(plain, batch.id)
    retry_batch(plain, batch.id)
    run_batch(plain, batch.id)
    with webhook.sending_calls(sender.settings, sender.database):
        wait_until(lambda: all(call.delivered_at for call in rows(plain, WebhookCall)))
    assert [
        (call.type, call.data["id"], call.data["passed"], call.data["chapters_passed"]) for call in receiver.got
    ] == [
        ("batch.cancelled", batch.id, False, 0),
        ("batch.done", batch.id, True, 1),
    ]
    assert len({call.headers["webhook-id"] for call in receiver.got}) == 2
    assert {call.path for call in receiver.got} == {"/hook?k=private"}
    for each in (plain, sender):
        each.database.close()


@pytest.mark.parametrize("secret", [None, "a pass phrase, é"], ids=["made", "given"])
def test_check_sends_a_call_that_the_manuals_lines_verify(tmp_path, receiver, monkeypatch, secret):
    monkeypatch.setenv("PROOFLISTEN_WEBHOOK_URL", receiver.url.replace("//", "//me:p%40ss@"))
    monkeypatch.setenv("PROOFLISTEN_WEBHOOK_SECRET", secret or "")
    with Studio(tmp_path) as studio:
        studio.run("check", write_tone(tmp_path / "book/01.wav"), "--mode", "delivery")
        wait_until(lambda: receiver.got)
        shown = studio.run("doctor", "--webhook-secret")[1].strip()
    (call,) = receiver.got
    assert call.data["passed"] is False
    assert call.headers["authorization"] == "Basic bWU6cEBzcw=="
    assert is_genuine(secret or shown, call.headers, call.body)
    assert not is_genuine("another", call.headers, call.body)
    assert not is_genuine(shown, call.headers, call.body.replace(b"false", b"true"))
    later = time.time() + 1000
    monkeypatch.setattr(time, "time", lambda: later)
    assert not is_genuine(shown, call.headers, call.body)


def test_a_failed_call_waits_longer_each_time_and_comes_again_unchanged(tmp_path, worker, receiver, monkeypatch):
    monkeypatch.setattr(calls, "FIRST_PAUSE_S", 600)
    check_batch(worker, tmp_path / "book")
    receiver.answers += [500, 307]
    for pause_s, cause in ((600, "answered 500"), (1200, "no redirect is followed")):
        before = utc_now()
        send_all(worker)
        webhook.send_due_calls(worker.settings, worker.database)  # too soon
        (call,) = rows(worker, WebhookCall)
        assert (call.due_at - utc_now()).total_seconds() <= pause_s <= (call.due_at - before).total_seconds()
        assert cause in call.error
        assert "private" not in call.error
    send_all(worker)
    send_all(worker)
    assert len(receiver.got) == 3
    assert len({(call.path, call.headers["webhook-id"], call.body) for call in receiver.got}) == 1


def test_a_call_is_stored_with_the_end_of_its_batch_and_outlives_its_sender(tmp_path, worker, receiver):
    batch = store_batch(worker, tmp_path / "book")
    with pytest.raises(KeyboardInterrupt), worker.database.write() as session:
        end_batch(session, lock_batch(session, batch.id), BatchState.DONE)
        session.flush()
        raise KeyboardInterrupt
    assert rows(worker, WebhookCall) == []
    run_batch(worker, batch.id)
    assert calls.claim_call(worker.database, 3600)  # by a sender that then dies
    assert not calls.claim_call(worker.database, 3600)
    send_all(worker)
    assert len(receiver.got) == 1


def test_doctor_tells_of_calls_that_fail_until_a_later_one_arrives(tmp_path, worker, receiver, monkeypatch):
    def told():
        return next(each for each in examine(worker.settings, models=False) if each.part == "webhook").detail

    monkeypatch.setattr("prooflisten_workers.health._broker", lambda _: "not asked")
    monkeypatch.setattr(calls, "MOST_ATTEMPTS", 2)
    check_batch(worker, tmp_path / "book")
    receiver.answers += [503, None]
    send_all(worker)
    assert "1 is failing: 127.0.0.1 answered 503" in told()
    with monkeypatch.context() as patch:
        patch.setattr(webhook, "PATIENCE_S", 1.0)
        send_all(worker)
    assert "1 is given up: 127.0.0.1 did not answer" in told()
    wait_until(lambda: not receiver.answers)
    check_batch(worker, tmp_path / "book")
    send_all(worker)
    assert "no call" in told()


@pytest.mark.parametrize(
    "wrong",
    [
        {"webhook_url": "file:///hook"},
        {"webhook_url": "localhost/x"},
        {"webhook_url": "http://localhost:x/"},
        {"webhook_secret": "whsec_%"},
    ],
)
def test_a_wrong_setting_is_refused(wrong):
    with pytest.raises(UsageError, match="webhook"):
        load_settings(**wrong)
