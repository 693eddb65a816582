import io
import os
import shutil
import tracemalloc
import zipfile
from contextlib import closing
from functools import partial
from random import Random
from types import SimpleNamespace

import pytest
from fastapi.testclient import TestClient
from sqlalchemy import select

from prooflisten.settings import Settings
from prooflisten.store.tables import Batch, Take
from prooflisten_cli.review.server import create_app
from prooflisten_cli.review.studio.downloads import zipped
from prooflisten_cli.review.studio.inbox import PIECE_BYTES
from tests.support.cli import wait_until
from tests.support.uploading import arrived, send

CONTENT = Random(1).randbytes(2 * PIECE_BYTES + 100)


@pytest.fixture
def client(tmp_path):
    """Outside a `with` block it runs no batch."""
    app = create_app(Settings(home=tmp_path, mode="delivery", max_upload_mb=50))
    with closing(app.state.context):
        yield TestClient(app, base_url="http://localhost")


def start(client, *files, name="The Ferry", key="first", **more):
    return client.post("/page/books", json={"key": key, "name": name, "files": files, **more})


def stored(client):
    """By name, the audio of every take."""
    context = client.app.state.context
    with context.database.read() as session:
        keys = session.execute(select(Take.file, Take.audio_key)).all()
    return {file: (context.settings.home / "media" / "audio" / key).read_bytes() for file, key in keys}


def waiting(tmp_path):
    return sorted((tmp_path / "uploads").glob("*.bytes"))


def test_what_a_crash_left_after_the_last_acknowledged_piece_is_dropped(client, tmp_path):
    send(client, "01.wav", CONTENT, pieces=1)
    (content,) = waiting(tmp_path)
    for path in (content, content.with_suffix(".seals")):
        path.write_bytes(path.read_bytes() + b"torn")
    assert arrived(client, "01.wav", CONTENT)["size"] == PIECE_BYTES
    start(client, send(client, "01.wav", CONTENT)).raise_for_status()
    assert stored(client) == {"01.wav": CONTENT}
    assert not waiting(tmp_path)


def test_a_piece_is_taken_only_from_whoever_knows_what_is_there(client):
    file = send(client, "01.wav", CONTENT, pieces=1)
    put = partial(client.put, "/page/uploads")
    assert put(params=file | {"seal": ""}, content=CONTENT[:PIECE_BYTES]).status_code == 409  # sent twice
    assert put(params=file | {"seal": "0" * 64}, content=bytes(PIECE_BYTES)).status_code == 409
    assert put(params=file, content=b"too short").status_code == 400
    assert put(params=file, content=bytes(PIECE_BYTES + 1)).status_code == 413
    assert start(client, file).status_code == 409  # it is not whole
    whole = send(client, "01.wav", CONTENT)
    assert put(params=whole, content=b"").status_code == 409
    start(client, whole).raise_for_status()
    assert stored(client) == {"01.wav": CONTENT}


def test_a_file_that_took_the_place_of_a_namesake_is_not_started_for_it(client):
    mine = send(client, "01.wav", b"mine")
    client.post("/page/uploads", json={"files": [], "unwanted": [mine]})
    send(client, "01.wav", b"ours")
    assert start(client, mine).status_code == 409


def test_audio_that_a_batch_has_taken_is_never_written_to(client, tmp_path):
    start(client, send(client, "01.wav", b"mine")).raise_for_status()
    send(client, "01.wav", b"ours")
    (content,) = waiting(tmp_path)
    content.unlink()  # as if a crash had come between removing the first one's seals and its bytes
    content.with_suffix(".seals").unlink()
    content.hardlink_to(next((tmp_path / "media" / "audio").iterdir()))
    send(client, "01.wav", b"ours")
    assert stored(client) == {"01.wav": b"mine"}


def test_too_much_is_refused_by_its_size_alone(client, tmp_path, monkeypatch):
    def announce(*sizes):
        files = [{"name": f"{at}.wav", "size": size} for at, size in enumerate(sizes)]
        return client.post("/page/uploads", json={"files": files})

    assert "max_upload_mb" in announce(30_000_000, 30_000_000).json()["detail"]
    assert client.put("/page/uploads", params={"name": "a.wav", "size": 10**9}, content=b"x").status_code == 413
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=130_000_000))
    assert announce(20_000_000).status_code == 200
    assert announce(40_000_000).status_code == 507  # which would leave the database too little
    assert not waiting(tmp_path)


def test_a_name_is_no_path(client, tmp_path):
    names = "../../outside.wav", f"{tmp_path.parent}/rooted.wav", "book/<b>ü</b>\0.wav"
    files = [send(client, name, name.encode()) for name in names]
    assert len(waiting(tmp_path)) == 3
    start(client, *files, folder="book/").raise_for_status()
    assert {"outside.wav", "<b>ü</b> .wav"} < set(stored(client))
    assert not list(tmp_path.parent.rglob("*rooted.wav")) + list(tmp_path.parent.rglob("outside.wav"))


def test_starting_twice_makes_one_batch_and_a_refusal_costs_no_upload(client):
    file = send(client, "01.wav", b"audio")
    assert "unknown profile" in start(client, file, choices={"profile": "mine.toml"}).json()["detail"]
    first = start(client, file).json()
    assert start(client, file).json() == first
    again = send(client, "01.wav", b"audio")
    assert "there is a book named The Ferry" in start(client, again, key="second").json()["detail"]
    with client.app.state.context.database.read() as session:
        assert session.scalars(select(Batch.id)).all() == [first["batch_id"]]


def test_only_what_was_left_for_long_is_cleared(client, tmp_path):
    for name in ("left.wav", "asked about.wav"):
        send(client, name, b"audio")
    for path in waiting(tmp_path):
        os.utime(path, (0, 0))
    arrived(client, "asked about.wav", b"audio")
    send(client, "empty.txt", b"")
    with client:
        wait_until(lambda: len(waiting(tmp_path)) < 3, what="the clearing")
        assert not arrived(client, "left.wav", b"audio")["seal"]
        assert arrived(client, "asked about.wav", b"audio")["seal"]
        assert arrived(client, "empty.txt", b"")["seal"]


def test_a_zip_is_sent_as_it_is_written(tmp_path):
    with (tmp_path / "long.wav").open("wb") as file:
        file.truncate(size := 64 << 20)
    files = ("a/ü.wav", partial((tmp_path / "long.wav").open, "rb")), ("list.csv", partial(io.BytesIO, b"edits"))
    tracemalloc.start()
    with (tmp_path / "out.zip").open("wb") as out:
        out.writelines(zipped(files))
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < size / 8
    with zipfile.ZipFile(tmp_path / "out.zip") as archive:
        assert archive.testzip() is None
        assert {each.filename: each.file_size for each in archive.infolist()} == {"a/ü.wav": size, "list.csv": 5}
