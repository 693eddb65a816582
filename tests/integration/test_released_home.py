"""What a release stored opens whole. Every migration must pass this."""

import json
import shutil

import pytest
from fastapi.testclient import TestClient

from prooflisten import Store
from prooflisten.reports.documents import batch_defects_document, report_document
from prooflisten.reports.files import to_json
from prooflisten.settings import Settings
from prooflisten.store import migrate
from prooflisten.store.queries import find_batch
from prooflisten_cli.review.server import create_app
from tests.support.cli import EXAMPLE_BOOK, Cli
from tests.support.released import RELEASED, restore, rows_by_table

HINTS = {"superseded"}  # columns that only speed a query up


@pytest.fixture(params=["sqlite", "postgresql"])
def home(request, tmp_path):
    url = request.getfixturevalue("postgres_url") if request.param == "postgresql" else None
    home = Cli(tmp_path, **({"database_url": url} if url else {}))
    home.url = url or f"sqlite:///{home.home / 'prooflisten.db'}"
    home.database = restore(home.home, url)
    home.released_rows = rows_by_table(home.database)
    if url:  # a SQLite file is upgraded when it is opened
        migrate.upgrade(home.database)
    yield home
    home.database.close()


def released(name):
    return json.loads((RELEASED / name).read_bytes())


def cut_to(value, model):
    """`value` without the keys that `model` lacks, since a later release may add some."""
    if isinstance(model, dict):
        return {key: cut_to(value[key], model[key]) for key in model}
    if isinstance(model, list) and len(model) == len(value):
        return [cut_to(*pair) for pair in zip(value, model, strict=True)]
    return value


def test_every_stored_value_is_kept(home):
    migrate.open_database(home.url).close()
    before = {
        table: [{column: value for column, value in row.items() if column not in HINTS} for row in rows]
        for table, rows in home.released_rows.items()
    }
    assert all(before[table] for table in ("defects", "lexicon_words", "transcripts", "blocks", "measurements"))
    assert cut_to(rows_by_table(home.database), before) == before


def test_the_commands_answer_as_the_release_did(home):
    for command, status in (("defects", 0), ("measurements", 0), ("gate", 1)):
        answer = released(f"answers/{command}.json")
        assert cut_to(home.json(command, "--project", "book", status=status), answer) == answer
    for name, flags in (("pickups.csv", ["--format", "pickups"]), ("01.srt", ["--format", "srt", "--chapter", 1])):
        home.run("export", "--project", "book", *flags, "--out", name)
        now, then = ((folder / name).read_text("utf-8").splitlines() for folder in (home.folder, RELEASED / "answers"))
        assert [line[: len(old)] for line, old in zip(now, then, strict=True)] == then


def test_the_reports_are_written_again_with_all_that_they_had(home):
    migrate.open_database(home.url).close()
    with home.database.read() as session:
        batch = find_batch(session, released("home/report.json")["batch_id"])
        for name, document in (("report", report_document), ("defects", batch_defects_document)):
            written = released(f"home/{name}.json")
            assert cut_to(json.loads(to_json(document(session, batch))), written) == written


def test_the_page_has_the_review_and_plays_the_kept_excerpts(home):
    app = create_app(Settings(home=home.home, database_url=home.url))
    with TestClient(app, base_url="http://localhost") as client:
        book = client.get("/page/book?project=1").json()
        assert client.get("/api/projects/1/words").json()["words"] == ["Maelis = may-liss", "Orrin", "bread = apples"]
        notes = [defect["note"] for defect in released("answers/defects.json")["defects"]]
        assert [defect["note"] for defect in book["defects"]] == notes
        take_id, (start_s, end_s) = book["chapters"][0]["take_id"], book["defects"][1]["play"]
        assert "basket of" in client.get(f"/page/takes/{take_id}").text
        assert client.get(f"/page/takes/{take_id}/sound?start_s={start_s}&end_s={end_s}").status_code == 200


def test_the_review_carries_on_to_a_new_audit(home):
    if "postgres" in home.url:  # one real audit is enough
        home.settings["mode"] = "delivery"
    shutil.copytree(EXAMPLE_BOOK, home.folder / "book")
    assert "Checking book " in home.run("check", "book").stderr  # known by its audio, though it has moved
    with Store(home.url) as store:
        review = {row["kind"]: (row["decision"], row["note"]) for row in store.defects("book")}
    assert review["omission"] == ("accepted", "Pick up from “The children”")
    assert review["consistency"] == ("dismissed", "A second narrator reads this chapter")
    assert review["threshold"] == (None, "Goes with the pickup")


def test_an_audit_that_lesser_checks_had_hidden_counts_again(home):
    with Store(home.url) as store:
        kinds = [defect["kind"] for defect in store.defects("hasty")]
        assert kinds == ["substitution", "delivery", "threshold", "omission", "consistency"]
        assert not store.gate("hasty")
