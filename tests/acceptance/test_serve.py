"""The real `serve`, with its child processes: killed, crashed and stopped."""

import io
import os
import signal
import socket
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress

import httpx
import psutil
import pytest
import soundfile

from tests.support.batches import connect, store_batch, write_tone
from tests.support.cli import wait_until
from tests.support.sending import MULTIPART, batch_form, wav
from tests.support.sounds import speech

# A plug-in, since that runs wherever audio is read. It knows a file by its length.
TRIPWIRE = """
import os, signal, time
from pathlib import Path
from prooflisten.audio.prepare import Prepared
from prooflisten.checking import check

@check(version=1)
def tripwire(prepared: Prepared):
    if prepared.duration_s == 0.25:
        os.kill(os.getpid(), signal.SIGKILL)
    while prepared.duration_s == 0.75 and Path("hold").exists():
        Path(f"held-{os.getpid()}").touch()
        time.sleep(0.05)
    yield from ()
"""
CRASHES, IS_HELD = wav(seconds=0.25), wav(seconds=0.75)


class Server:
    def __init__(self, cli):
        self.cli, self.process, self.web = cli, None, None

    def start(self, **settings):
        settings |= {"mode": "delivery", "profile": "none", "threads": 1, "max_check_minutes": 0.5}
        self.process = self.cli.start("serve", "--port", 0, stdout=subprocess.PIPE, stderr=subprocess.PIPE, **settings)
        self.web = httpx.Client(base_url=self.process.stdout.readline().strip(), timeout=300, trust_env=False)

    def end(self, send, number):
        """None of its children may outlive it."""
        children = psutil.Process(self.process.pid).children(recursive=True)
        send(self.process.pid, number)
        _, said = self.process.communicate(timeout=120)
        assert "Traceback" not in said, said
        wait_until(lambda: not any(map(is_alive, children)), what="the end of its children")

    def send(self, files, key):
        body = batch_form(files, project=key)
        return self.web.post("/api/batches", content=body, headers=MULTIPART | {"Idempotency-Key": key}).json()["id"]

    def check(self, audio, **fields):
        return self.web.post("/api/check", files={"audio": audio}, data=fields)

    def batch(self, batch_id):
        return self.web.get(f"/api/batches/{batch_id}").json()

    def passed(self, batch_id):
        is_over = "select 1 from batches where id = ? and finished_at is not null"
        wait_until(lambda: self.cli.sql(is_over, batch_id), what=f"the end of batch {batch_id}")
        return self.batch(batch_id)["passed"]

    def defects(self, batch_id):
        return self.web.get("/api/defects", params={"batch": batch_id}).json()["defects"]


def is_alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE
    return False


@pytest.fixture
def server(cli, monkeypatch):
    package = cli.folder / "site" / "tripwire-1.dist-info"
    package.mkdir(parents=True)
    (package / "METADATA").write_text("Name: tripwire\nVersion: 1\n")
    (package / "entry_points.txt").write_text("[prooflisten.checks]\ntripwire = tripwire\n")
    (package.parent / "tripwire.py").write_text(TRIPWIRE)
    monkeypatch.setenv("PYTHONPATH", str(package.parent), prepend=os.pathsep)
    (cli.folder / "hold").touch()
    server = Server(cli)
    yield server
    with suppress(ProcessLookupError):
        os.killpg(server.process.pid, signal.SIGKILL)
    server.process.wait()


def test_serve_survives_crashes_loses_nothing_to_a_kill_and_stops_on_ctrl_c(server, cli):
    """One story, since every process that it starts is dear."""
    server.start(cluster__max_attempts=1)
    crashed = server.check(CRASHES).json()
    assert (crashed["passed"], crashed["defects"][0]["severity"]) == (False, "CRITICAL")
    crashing = server.send({"1.wav": CRASHES, "2.wav": wav(440)}, "crashing")
    assert server.passed(crashing) is False
    (defect,) = server.defects(crashing)
    assert (defect["file"], defect["severity"]) == ("1.wav", "CRITICAL")

    book, cut_short = {"1.wav": wav(), "2.wav": IS_HELD, "3.wav": wav(330)}, {"1.wav": wav(seconds=20)}
    interrupted = server.send(book, "interrupted")
    wait_until_held(cli, 1)
    worker = connect(cli.folder, f"sqlite:///{cli.home / 'prooflisten.db'}")
    of_a_check = store_batch(worker, write_tone(cli.folder / "other" / "1.wav")).id
    worker.database.close()
    with half_sent(server, batch_form(cut_short, project="cut"), "cut") as half, deciding(server, defect) as notes:
        server.end(os.kill, signal.SIGKILL)

    (cli.folder / "hold").unlink()
    server.start()
    assert server.defects(crashing)[0]["note"] in (notes[-1], str(len(notes)))  # the last may have had no answer
    assert not half.exists()
    assert server.web.get("/api/projects/cut/gate").status_code == 404
    assert server.send(book, "interrupted") == interrupted
    assert server.passed(interrupted)
    assert server.passed(server.send(cut_short, "cut"))
    assert server.batch(of_a_check)["state"] == "queued"

    assert_that_lines_are_checked_on_models_that_stay_loaded(server)

    (cli.folder / "hold").touch()
    stopped = server.send({"1.wav": wav(550, seconds=0.75)}, "stopped")
    with ThreadPoolExecutor(1) as caller:
        waiting = caller.submit(server.check, IS_HELD)
        wait_until_held(cli, 3)
        server.end(os.killpg, signal.SIGINT)
    assert waiting.result().status_code == 503
    its_first_step = "select state, attempts from steps where batch_id = ? and kind = 'prepare'"
    assert cli.sql(its_first_step, stopped) == [("ready", 0)]


def wait_until_held(cli, processes):
    wait_until(lambda: len(list(cli.folder.glob("held-*"))) == processes, what="the held file's turn")


@contextmanager
def half_sent(server, body, key):
    """Gives the file that the server is writing."""
    headers = MULTIPART | {"Host": "localhost", "Content-Length": len(body), "Idempotency-Key": key}
    head = "POST /api/batches HTTP/1.1\r\n" + "".join(f"{name}: {value}\r\n" for name, value in headers.items())
    with socket.create_connection((server.web.base_url.host, server.web.base_url.port)) as upload:
        upload.sendall(f"{head}\r\n".encode() + body[: len(body) // 2])
        yield wait_until(lambda: next(server.cli.home.glob("scratch/*/*/files-0"), None), what="the upload's start")


@contextmanager
def deciding(server, defect):
    """Decides again and again until the server is gone. Gives the notes that were acknowledged."""
    notes = []

    def keep_deciding():
        with suppress(httpx.TransportError):
            while True:
                ruling = {"decision": "accepted", "note": str(len(notes))}
                notes.append(server.web.put(f"/api/defects/{defect['id']}/decision", json=ruling).json()["note"])

    with ThreadPoolExecutor(1) as reviewer:
        decisions = reviewer.submit(keep_deciding)
        wait_until(lambda: len(notes) > 2 or decisions.done(), what="some decisions")
        yield notes
        decisions.result()


def assert_that_lines_are_checked_on_models_that_stay_loaded(server):
    line = io.BytesIO()
    soundfile.write(line, speech(seconds=11.4)[round(6.5 * 16_000) :], 16_000, format="FLAC")
    text = "She carried a basket of bread for the market and a letter for her brother."
    checked = server.check(line.getvalue(), text=text, mode="audit").json()
    assert [(each["expected"], each["heard"]) for each in checked["defects"] if each["heard"]] == [("bread", "apples")]
    assert (checked["passed"], checked["metrics"]["wer_score"]) == (False, pytest.approx(1 / 15, abs=0.001))
    assert "basket of apples" in checked["transcript"]

    children = psutil.Process(server.process.pid).children()
    assert server.check(wav()).json()["passed"]
    assert server.check(wav(), text=" ").status_code == 400
    assert server.check(wav(seconds=31)).status_code == 413
    unreadable = server.check(b"no audio").json()
    assert (unreadable["passed"], unreadable["defects"][0]["kind"]) == (False, "unreadable")
    assert str(server.cli.home) not in str(unreadable)
    assert psutil.Process(server.process.pid).children() == children
