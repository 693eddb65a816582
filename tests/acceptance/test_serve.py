"""The real `serve`, with its child processes: killed, crashed and stopped."""

import io
import os
import signal
import socket
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import httpx
import psutil
import pytest
import soundfile

from tests.support.batches import connect, store_batch, write_tone
from tests.support.cli import EXAMPLE_BOOK, wait_until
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
        Path("held").touch()
        time.sleep(0.05)
    yield from ()
"""
CRASHES, IS_HELD = wav(seconds=0.25), wav(seconds=0.75)


class Server:
    def __init__(self, cli):
        self.cli, self.process, self.web = cli, None, None

    def start(self):
        settings = {"mode": "delivery", "profile": "none", "threads": 1, "cluster__max_attempts": 2}
        self.process = self.cli.start("serve", "--port", 0, stdout=subprocess.PIPE, stderr=subprocess.PIPE, **settings)
        self.web = httpx.Client(base_url=self.process.stdout.readline().strip(), timeout=300, trust_env=False)

    def end(self, send, number):
        """None of its children may outlive it."""
        children = psutil.Process(self.process.pid).children(recursive=True)
        send(self.process.pid, number)
        _, said = self.process.communicate(timeout=120)
        assert "Traceback" not in said, said
        wait_until(lambda: not any(map(is_alive, children)), what="the end of its children")

    def send(self, files, key, **fields):
        body = batch_form(files, **{"project": key} | fields)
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
    server.start()
    yield server
    with suppress(ProcessLookupError):
        os.killpg(server.process.pid, signal.SIGKILL)
    server.process.wait()


def wait_until_held(cli):
    (cli.folder / "held").unlink(missing_ok=True)
    wait_until((cli.folder / "held").exists, what="the held file's turn")


def test_nothing_that_was_acknowledged_is_lost_to_a_kill_a_crash_or_ctrl_c(server, cli):
    reviewed = server.send({"1.wav": b"no audio"}, "reviewed")
    assert server.passed(reviewed) is False
    (defect,) = server.defects(reviewed)
    book = {"1.wav": wav(), "2.wav": IS_HELD, "3.wav": wav(330)}
    interrupted = server.send(book, "interrupted")
    wait_until_held(cli)
    worker = connect(cli.folder, f"sqlite:///{cli.home / 'prooflisten.db'}")
    of_a_check = store_batch(worker, write_tone(cli.folder / "other" / "1.wav")).id
    worker.database.close()

    notes = []

    def keep_deciding(web):
        with suppress(httpx.TransportError):
            while True:
                ruling = {"decision": "accepted", "note": str(len(notes))}
                notes.append(web.put(f"/api/defects/{defect['id']}/decision", json=ruling).json()["note"])

    cut_short = {"1.wav": wav(seconds=20)}
    body, address = batch_form(cut_short, project="cut"), server.web.base_url
    head = f"POST /api/batches HTTP/1.1\r\nHost: localhost\r\nContent-Length: {len(body)}\r\nIdempotency-Key: cut\r\n"
    with socket.create_connection((address.host, address.port)) as upload, ThreadPoolExecutor(1) as reviewer:
        upload.sendall(f"{head}Content-Type: {MULTIPART['Content-Type']}\r\n\r\n".encode() + body[: len(body) // 2])
        (half,) = wait_until(lambda: list(cli.home.glob("scratch/*/*/files-0")), what="the upload's start")
        deciding = reviewer.submit(keep_deciding, server.web)
        wait_until(lambda: len(notes) > 2, what="some decisions")
        server.end(os.kill, signal.SIGKILL)
        deciding.result()

    server.start()
    assert server.defects(reviewed)[0]["note"] in (notes[-1], str(len(notes)))
    assert not half.exists()
    assert [project["name"] for project in server.web.get("/api/projects").json()["projects"]][-1] != "cut"
    assert server.send(book, "interrupted") == interrupted
    wait_until_held(cli)
    server.end(os.killpg, signal.SIGINT)  # the step is on its last attempt, which Ctrl-C must not use up

    (cli.folder / "hold").unlink()
    server.start()
    assert server.passed(interrupted)
    assert server.passed(server.send(cut_short, "cut"))
    assert server.batch(of_a_check)["state"] == "queued"

    crashing = server.send({"1.wav": CRASHES, "2.wav": wav(440)}, "crashing")
    assert server.passed(crashing) is False
    assert [(each["file"], each["severity"]) for each in server.defects(crashing)] == [("1.wav", "CRITICAL")]


def test_a_line_is_checked_on_models_that_stay_loaded_and_a_crash_is_a_defect(server, cli):
    line = io.BytesIO()
    soundfile.write(line, speech(seconds=11.4), 16_000, format="FLAC")
    text = (EXAMPLE_BOOK / "01.txt").read_text().partition(" The captain")[0]
    checked = server.check(line.getvalue(), text=text, mode="audit").json()
    assert [(each["expected"], each["heard"]) for each in checked["defects"] if each["heard"]] == [("bread", "apples")]
    assert checked["metrics"]["wer_score"] > 0.02
    assert "basket of apples" in checked["transcript"]

    children = psutil.Process(server.process.pid).children()
    assert server.check(wav()).json()["passed"]
    assert server.check(wav(), text=" ").status_code == 400
    unreadable = server.check(b"no audio").json()
    assert (unreadable["passed"], unreadable["defects"][0]["kind"]) == (False, "unreadable")
    assert str(cli.home) not in str(unreadable)
    assert psutil.Process(server.process.pid).children() == children

    crashed = server.check(CRASHES).json()
    assert (crashed["passed"], crashed["defects"][0]["severity"]) == (False, "CRITICAL")
    with ThreadPoolExecutor(1) as caller:
        waiting = caller.submit(server.check, IS_HELD)
        wait_until_held(cli)
        server.end(os.killpg, signal.SIGINT)
    assert waiting.result().status_code == 503
