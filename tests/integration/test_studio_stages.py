import io
import zipfile
from contextlib import closing
from types import SimpleNamespace

import pytest
import soundfile
from fastapi.testclient import TestClient
from sqlalchemy import event

from prooflisten.findings import Severity
from prooflisten.settings import Settings
from prooflisten_cli.review.server import create_app
from prooflisten_workers.embedded import run_batch
from tests.support.review import File, Shelf, click, misread, too_quiet
from tests.support.sounds import speech
from tests.support.uploading import send


@pytest.fixture
def studio(cli, database_url):
    """Its batches wait until the test runs them."""
    app = create_app(Settings(home=cli.home, database_url=database_url, mode="delivery", threads=1))
    with closing(app.state.context) as context, closing((shelf := Shelf(cli, database_url)).database):
        yield SimpleNamespace(web=TestClient(app, base_url="http://localhost"), shelf=shelf, context=context)


def stages(studio):
    return {book["name"]: book["stage"] for book in studio.web.get("/page/books").json()}


def test_each_book_has_its_stage_from_the_same_few_queries(studio):
    def queries():
        asked = []
        event.listen(studio.context.database.engine, "before_cursor_execute", lambda *_: asked.append(1))
        stages(studio)
        return len(asked)

    studio.shelf.add(File("1.wav", [too_quiet()]), project="quiet")
    for_one = queries()
    studio.shelf.add(project="nothing")
    studio.shelf.add(File("1.wav", [click(2)]), project="unheard")
    studio.shelf.add(File("1.wav", [click(2)]), project="harmless")
    studio.shelf.add(File("1.wav", [misread("house", "horse", 3, severity=Severity.ERROR)]), project="misread")
    for project, decision in {"harmless": "dismissed", "misread": "accepted"}.items():
        (defect,) = studio.shelf.defects(project=project)
        studio.web.put(f"/api/defects/{defect['id']}/decision", json={"decision": decision})
    assert stages(studio) == {
        "quiet": "ready_to_master",
        "nothing": "empty",
        "unheard": "in_review",
        "harmless": "ready_to_master",
        "misread": "pack_due",
    }
    assert queries() == for_one


def test_masters_are_made_stopped_downloaded_and_outdated(studio):
    web = studio.web

    def recording(seconds):
        soundfile.write(content := io.BytesIO(), speech(seconds=seconds) / 10, 16_000, format="WAV")
        return send(web, "01.wav", content.getvalue())

    def order(path, key, *files, **fields):
        return web.post(f"/page/books{path}", json={"key": key, "files": files, **fields})

    def run(answer):
        run_batch(studio.context.worker, batch_id := answer.raise_for_status().json()["batch_id"])
        return batch_id

    def masters():
        return web.get("/page/books/1/results").json()["masters"]

    first = order("", "book", recording(3), name="The Ferry")
    assert stages(studio) == {"The Ferry": "checking"}
    web.post("/api/batches/1/cancel")
    assert [batch["state"] for batch in web.get("/page/books/1").json()["batches"]] == ["cancelled"]
    assert stages(studio) == {"The Ferry": "stopped"}
    web.post("/api/batches/1/retry")
    run(first)

    no_picture = order("/1/masters", "a", send(web, "my cover.png", b"text"), profile="acx")
    assert no_picture.json()["detail"].startswith("my cover.png: the cover is not")
    assert "unknown profile" in order("/1/masters", "b", profile="rules.toml").json()["detail"]
    batch_id = run(order("/1/masters", "c", profile="podcast", author="A. Writer"))
    assert (masters()["changed"], masters()["order"]["author"]) == ([], "A. Writer")
    with zipfile.ZipFile(io.BytesIO(web.get(f"/page/batches/{batch_id}/files").content)) as archive:
        assert archive.namelist() == ["01.mp3", "retail-sample.mp3"]
    assert web.get("/page/batches/1/files").status_code == 404

    run(order("/1/takes", "take", recording(4)))
    assert masters()["changed"] == ["01.wav"]
    assert stages(studio) != {"The Ferry": "mastered"}
