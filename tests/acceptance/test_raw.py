"""`check --raw` on the raw example, with the real models, and keeping another reading of its last retake."""

import shutil

import pytest
import soundfile
from fastapi.testclient import TestClient
from playwright.sync_api import expect
from sqlalchemy import select

import prooflisten
from prooflisten.settings import Settings
from prooflisten.store.migrate import open_database
from prooflisten.store.retakes import cuts_of
from prooflisten.store.tables import Take
from prooflisten_cli.review.server import create_app
from tests.support.browser import chromium, serving
from tests.support.cli import ROOT, Cli

RAW = ROOT / "examples" / "raw"
FIRST_SENTENCE_S = 8.2
CHECK = "check", RAW, "--raw", "--profile", "none"


@pytest.fixture(scope="module")
def checked(tmp_path_factory):
    cli = Cli(tmp_path_factory.mktemp("raw"))
    cli.output = cli.run(*CHECK)
    return cli


@pytest.fixture
def client(checked, cli):
    shutil.copytree(checked.home, cli.home)
    with TestClient(create_app(Settings(home=cli.home)), base_url="http://127.0.0.1:8765") as client:
        yield client


def listed(client, kind):
    return sorted(client.get("/api/defects", params={"kind": kind}).json()["defects"], key=lambda d: d["start_s"])


def misread(client):
    return {defect["heard"]: defect["decision"] for defect in listed(client, "substitution")}


def keep(client, defect, number):
    return client.put(f"/api/defects/{defect['id']}/kept-reading", json={"reading": number})


def cuts(cli):
    database = open_database(f"sqlite:///{cli.home / 'prooflisten.db'}")
    with database.read() as session:
        found = cuts_of(session, session.scalars(select(Take).where(Take.is_latest)).one())
    database.close()
    return found


def test_the_retakes_are_cut_in_silence_and_only_the_misread_word_is_left(checked):
    defects = [defect for defect in checked.read("defects.json")["defects"] if defect["start_s"] is not None]
    samples, rate = soundfile.read(RAW / "01.mp3")

    assert [defect["kind"] for defect in defects] == ["retake", "substitution", "retake", "retake"]
    assert defects[1]["expected"] == "bread"
    assert not checked.read("report.json")["passed"]
    assert "3 retakes must be cut before upload: run `prooflisten edit`" in checked.output.stderr
    for cut, opening in zip(cuts(checked), ("The f", "The captain knew", "The captain started"), strict=True):
        assert cut.heard.startswith(opening)
        for at_s in cut.start_s, cut.end_s:
            assert abs(samples[round((at_s - 0.03) * rate) : round((at_s + 0.03) * rate)]).max() < 0.003


def test_another_reading_is_kept_with_its_own_faults_also_after_a_check(cli, client):
    first, _, retake = listed(client, "retake")
    earlier, later = retake["context"]["details"]["readings"]

    moved = keep(client, retake, 0).json()
    client.put(f"/api/defects/{first['id']}/decision", json={"decision": "dismissed"})

    assert moved["id"] == retake["id"]
    assert earlier["end_s"] < moved["start_s"] < later["start_s"] < later["end_s"] < moved["end_s"]
    assert misread(client) == {"apples": None, "started": None}
    before = [cut[1:] for cut in cuts(cli)]
    assert [start_s for start_s, *_ in before][1:] == [moved["start_s"]]

    cli.run(*CHECK)

    assert [cut[1:] for cut in cuts(cli)] == before
    assert misread(client) == {"apples": None, "started": None}
    assert keep(client, listed(client, "retake")[-1], 1).json()["start_s"] == retake["start_s"]
    assert misread(client) == {"apples": None, "started": "dismissed"}
    keep(client, listed(client, "retake")[-1], 0)
    assert misread(client) == {"apples": None, "started": None}


def test_only_a_complete_reading_of_a_retake_can_be_kept(cli, client):
    (false_start, *_), (substitution,), before = listed(client, "retake"), listed(client, "substitution"), cuts(cli)

    for defect, number, why in (
        (false_start, 0, "unfinished"),
        (false_start, -1, "no reading"),
        (substitution, 0, "only"),
    ):
        refusal = keep(client, defect, number)
        assert (refusal.status_code, why in refusal.json()["detail"]) == (400, True)
    assert keep(client, {"id": 999}, 0).status_code == 404
    assert cuts(cli) == before
    assert "put" in client.app.openapi()["paths"]["/api/defects/{defect_id}/kept-reading"]


def test_a_reviewer_hears_the_readings_and_keeps_one_by_keyboard(cli, client):
    retake = listed(client, "retake")[-1]
    with serving(cli) as address, chromium() as browser:
        page = browser.new_page()
        page.goto(f"{address}/projects/{retake['project_id']}#chapter={retake['chapter_id']}")
        page.get_by_role("option").filter(has_text="The captain started").click()
        with page.expect_response(lambda response: "/sound" in response.url) as played:
            page.get_by_role("button", name="Play reading 2").click()
        earlier = page.get_by_role("button", name="Keep reading 1")
        earlier.press("Enter")

        expect(earlier).to_have_attribute("aria-pressed", "true", timeout=60_000)
        expect(earlier).to_be_focused()
        assert played.value.ok
    assert cuts(cli)[-1].heard.endswith("stopped the engine and asked everyone to be quiet.")


@pytest.mark.parametrize("second_opinion", ["facebook/wav2vec2-base-960h", "none"])
def test_the_python_api_finds_a_retake_with_either_listener(second_opinion, monkeypatch):
    monkeypatch.setenv("PROOFLISTEN_RECOGNISER__SECOND_OPINION", second_opinion)
    monkeypatch.setenv("PROOFLISTEN_SPEAKER__MODEL", "ge2e")
    samples, rate = soundfile.read(RAW / "01.mp3", frames=round(FIRST_SENTENCE_S * 44_100))
    text = (RAW / "01.txt").read_text().split(". ")[0]

    result = prooflisten.check((samples, rate), text, raw=True)

    assert [defect.kind for defect in result.defects if defect.start_s is not None] == ["retake"]
    assert result.metrics["wer_score"] == 0
