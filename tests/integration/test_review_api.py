import io
import json
import socket
import zipfile

import pytest
from fastapi.testclient import TestClient

from prooflisten.errors import UsageError
from prooflisten.findings import Severity
from prooflisten.hashing import key_of_file
from prooflisten.reports.selection import find_extent
from prooflisten.reports.standalone import report_html
from prooflisten.settings import Settings
from prooflisten.store.media import MediaStore
from prooflisten.store.projects import add_to_lexicon
from prooflisten_cli.review.server import create_app, run_server
from tests.support.cli import Cli
from tests.support.review import File, Shelf, click, misread, seconds_heard, too_quiet, write_scale

TOKEN = "a-long-enough-sécret"
DISMISS = {"decision": "dismissed"}


def client_of(cli, **settings):
    return TestClient(create_app(Settings(home=cli.home, **settings)), base_url="http://127.0.0.1:8765")


def stocked(cli, url):
    shelf = Shelf(cli, url)
    shelf.add(
        File("01.wav", [misread("Maelis", "malice", 1), click(5, Severity.ERROR), too_quiet()]),
        File("02.wav", [click(7)]),
    )
    return shelf


@pytest.fixture
def shelf(cli, database_url):
    shelf = stocked(cli, database_url)
    yield shelf
    shelf.database.close()


@pytest.fixture
def client(cli, shelf, database_url):
    with client_of(cli, database_url=database_url) as client:
        yield client


@pytest.fixture(scope="module", params=["sqlite", "postgresql"])
def shared_client(request, tmp_path_factory):
    """For the tests that change nothing."""
    cli = Cli(tmp_path_factory.mktemp("api"))
    url = request.getfixturevalue("postgres").new_database() if request.param == "postgresql" else None
    stocked(cli, url).database.close()
    with client_of(cli, database_url=url) as client:
        yield client


def pages(client, name, **query):
    found, after_id = [], 0
    while after_id is not None:
        page = client.get(f"/api/{name}", params=query | {"after_id": after_id}).json()
        found.append([row["id"] for row in page[name]])
        after_id = page["next_after_id"]
    return found


def test_lists_are_paged_and_filtered(client, shelf):
    assert pages(client, "defects", limit=2) == [[1, 2], [3, 4]]
    assert pages(client, "defects", limit=3) == [[1, 2, 3], [4]]
    assert pages(client, "defects", kind=["Click", "delivery"], severity="warning", chapter="01.wav") == [[3]]
    assert pages(client, "measurements", metric="mos_score", limit=1) == [[2], [7]]
    shelf.add(File("02.wav"))
    assert pages(client, "defects", chapter="02.wav") == [[]]
    assert pages(client, "defects", chapter="02.wav", batch=1) == [[4]]
    assert pages(client, "batches", project="book", limit=1) == [[1], [2]]
    assert pages(client, "projects") == [[1]]


def test_a_defect_has_the_keys_of_defects_json_and_the_schema_covers_the_api(client, shelf):
    assert client.get("/api/defects/4").json() == shelf.defects(chapter="02.wav")[0]
    assert client.get("/api/batches/1").json()["chapters_total"] == 2
    paths = client.get("/api/openapi.json").json()["paths"]
    assert {"/api/batches", "/api/defects", "/api/measurements"} <= set(paths)
    assert all(path.startswith("/api/") for path in paths)


def test_a_decision_and_a_note_can_each_be_changed_alone(client):
    answers = [
        client.put("/api/defects/2/decision", json=review).json()
        for review in (DISMISS, {"note": "a door"}, {"decision": None})
    ]
    assert [(a["decision"], a["note"]) for a in answers] == [
        ("dismissed", None),
        ("dismissed", "a door"),
        (None, "a door"),
    ]


@pytest.mark.parametrize(
    ("method", "path", "body", "status"),
    [
        ("GET", "/api/defects/99", None, 404),
        ("GET", f"/api/batches/{10**30}", None, 422),
        ("GET", "/api/defects?kind=wobble", None, 400),
        ("GET", "/api/defects?limit=5000", None, 422),
        ("GET", "/api/measurements?project=nobody", None, 400),
        ("PUT", "/api/defects/3/decision", DISMISS, 400),
        ("PUT", "/api/defects/1/decision", {"decision": "maybe"}, 422),
        ("POST", "/api/defects/2/name-is-right", None, 400),
        ("GET", "/page/takes/99/sound?start_s=0&end_s=1", None, 404),
        ("GET", "/page/takes/1/sound?start_s=50&end_s=51", None, 404),
        ("GET", "/page/takes/1/sound?start_s=nan&end_s=1", None, 422),
        ("GET", "/page/export?form=srt", None, 404),
    ],
)
def test_a_wrong_request_is_refused_with_a_cause(shared_client, method, path, body, status):
    answer = shared_client.request(method, path, json=body)
    assert (answer.status_code, bool(answer.json()["detail"])) == (status, True)


def test_several_exported_files_come_as_a_zip(shared_client):
    answer = shared_client.get("/page/export?project=1&form=audacity")
    assert zipfile.ZipFile(io.BytesIO(answer.content)).namelist() == ["01.audacity.txt", "02.audacity.txt"]


def test_sound_comes_from_the_stored_take_and_never_from_a_file_that_took_its_place(client, shelf):
    assert seconds_heard(io.BytesIO(client.get("/page/takes/1/sound?start_s=17&end_s=99").content)) == [17, 18, 19]
    report_html(shelf.database, shelf.media, 1)
    shelf.scale.write_text("something private")
    assert seconds_heard(io.BytesIO(client.get("/page/takes/1/sound?start_s=3&end_s=6.51").content)) == [3, 4, 5]
    answer = client.get("/page/takes/1/sound?start_s=17&end_s=99")
    assert (answer.status_code, "moved or changed" in answer.text) == (410, True)


def test_sound_in_a_remote_store_is_fetched_once_and_the_report_keeps_its_excerpts_there(cli, s3, postgres_url):
    shelf, media = Shelf(cli, postgres_url), MediaStore(s3.url)
    media.put_audio(key_of_file(shelf.scale), shelf.scale)
    shelf.add(File("01.wav", [click(5)], take={"audio_in_store": True}))
    shelf.scale.unlink()
    report_html(shelf.database, media, 1)
    shelf.database.close()
    assert sorted(key.split("/")[1] for key in s3.keys()) == ["audio", "excerpts"]  # noqa: SIM118
    with client_of(cli, database_url=postgres_url, media_url=s3.url) as client:
        assert client.get("/page/takes/1").json()["waveform"]
        assert "book" in client.get("/page/books").text
        assert seconds_heard(io.BytesIO(client.get("/page/takes/1/sound?start_s=1&end_s=2").content)) == [1]
        s3.stop()
        assert seconds_heard(io.BytesIO(client.get("/page/takes/1/sound?start_s=8&end_s=9").content)) == [8]


@pytest.mark.parametrize(
    "headers",
    [
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site"},
        {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"},
        {"Origin": "http://127.0.0.1:9999"},
        {"Origin": "null"},
        {"Host": "rebound.example:8765", "Sec-Fetch-Site": "same-origin"},
    ],
)
def test_another_sites_page_can_neither_read_nor_change(shared_client, headers):
    client = shared_client
    assert client.get("/api/defects", headers=headers).status_code == 403
    assert client.get("/page/takes/1/sound?start_s=0&end_s=1", headers=headers).status_code == 403
    assert client.post("/api/defects/1/name-is-right", headers=headers).status_code == 403
    assert not any(defect["decision"] for defect in client.get("/api/defects").json()["defects"])


def test_a_link_from_elsewhere_may_open_a_page_which_cannot_be_framed(shared_client):
    answer = shared_client.get("/projects/1", headers={"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"})
    assert (answer.status_code, answer.headers["Content-Security-Policy"]) == (200, "frame-ancestors 'none'")


def test_with_a_token_every_route_needs_it_under_any_host_name(cli):
    stocked(cli, None)
    with client_of(cli, serve_token=TOKEN) as client:
        client.headers["Host"] = "studio.example"
        for path in ("/", "/api/defects", "/api/openapi.json", "/page/book?project=1"):
            for wrong in ("", "Bearer wrong", "Basic ???", "Basic a"):
                assert client.get(path, headers={"Authorization": wrong}).status_code == 401
            assert client.get(path, auth=("anyone", TOKEN)).status_code == 200
        assert client.get("/api/defects", headers={"Authorization": f"Bearer {TOKEN}".encode()}).status_code == 200


@pytest.mark.parametrize(("token", "message"), [(None, "set PROOFLISTEN_SERVE_TOKEN"), ("short", "too easy to guess")])
def test_an_open_address_is_refused_without_a_good_token(cli, monkeypatch, token, message):
    monkeypatch.setattr(socket, "create_server", lambda *_, **__: pytest.fail("it began to listen"))
    with pytest.raises(UsageError, match=message):
        run_server(Settings(home=cli.home, serve_token=token), "0.0.0.0", 0)


def test_a_port_in_use_is_one_clear_error(cli):
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(UsageError, match="already in use"):
        run_server(Settings(home=cli.home), "127.0.0.1", taken.getsockname()[1])


@pytest.mark.parametrize(
    "body",
    [
        b'{"note": NaN}',
        b'{"decision": [1e999]}',
        rb'{"note": "\ud800"}',
        rb'{"decision": "\udfff"}',
        rb'{"\ud800": 1}',
        b"\xff",
    ],
)
@pytest.mark.parametrize("content_type", ["application/json", "text/plain"])
def test_a_body_that_cannot_be_stored_is_refused(shared_client, body, content_type):
    answer = shared_client.put("/api/defects/1/decision", content=body, headers={"Content-Type": content_type})
    assert answer.status_code in (400, 422)
    assert json.loads(answer.content, parse_constant=pytest.fail)["detail"]


@pytest.mark.parametrize("value", ["%00", "%ED%A0%80", "NaN", "9" * 30])
def test_no_odd_value_in_an_address_breaks_the_server(shared_client, value):
    for name in ("project", "batch", "chapter", "kind", "stage", "metric", "after_id", "form"):
        for path in ("/api/defects", "/api/measurements", "/api/batches", "/page/book", "/page/export"):
            assert shared_client.get(f"{path}?{name}={value}").status_code < 500
    assert shared_client.delete(f"/api/projects/1/words?word={value}").status_code < 500


@pytest.mark.parametrize(("path", "status"), [("/nowhere", 404), ("/projects/99", 404), ("/batches/x", 422)])
def test_an_unknown_address_is_a_page_except_in_the_api(shared_client, path, status):
    page, api = shared_client.get(path), shared_client.get(f"/api{path}")
    assert (page.status_code, page.headers["Content-Type"]) == (status, "text/html; charset=utf-8")
    assert (api.status_code, bool(api.json()["detail"])) == (status, True)


def test_a_download_names_its_book_and_an_empty_one_is_refused(shared_client):
    answer = shared_client.get("/page/export?project=1&form=pickups&suffix=.csv")
    assert answer.headers["Content-Disposition"].endswith("''book%20-%20pickups.csv")
    for query in ("form=pickups&suffix=.csv&accepted_only=1", "form=srt&chapter=1"):
        assert shared_client.get(f"/page/export?project=1&{query}").status_code == 404


@pytest.mark.parametrize("listed", [[], ["Maelis = malice"]])
def test_undoing_a_right_name_puts_back_just_what_it_changed(client, shelf, listed):
    shelf.add(File("01.wav", [misread("Maelis", "malice", s, after=5 * s) for s in (0, 12, 18)]), project="names")
    by_hand, noted, pressed = (defect["id"] for defect in shelf.defects(project="names"))
    client.put(f"/api/defects/{by_hand}/decision", json=DISMISS)
    client.put(f"/api/defects/{noted}/decision", json={"note": "ask"})
    client.put(f"/api/defects/{pressed}/decision", json={"decision": "accepted"})
    with shelf.database.write() as session:
        add_to_lexicon(session, 2, listed)
    before = shelf.defects(project="names")
    undo = client.post(f"/api/defects/{pressed}/name-is-right").json()["undo"]
    assert client.post(f"/api/defects/{pressed}/name-is-right/undo", json=undo).json() == {"words": listed}
    assert shelf.defects(project="names") == before


def test_the_book_is_read_as_it_was_at_one_moment(client, shelf, monkeypatch):
    def select_then_retake(session, scope):
        extent = find_extent(session, scope)
        shelf.add(File("02.wav", [click(3)], audio=write_scale(shelf.scale.with_name("new.wav"), level=0.2)))
        return extent

    monkeypatch.setattr("prooflisten_cli.review.pages.find_extent", select_then_retake)
    book = client.get("/page/book?project=1").json()
    assert (book["chapters"][1]["take_id"], book["defects"][-1]["start_s"]) == (2, 7)
