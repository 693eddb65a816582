import re

import numpy as np
import pytest
from sqlalchemy import text

from prooflisten import Store, UsageError
from prooflisten.store.columns import Base
from prooflisten.store.gate import project_verdict
from tests.support.batches import check_batch, connect, store_batch, write_tone
from tests.support.cli import ROOT

QUIET = 0.01


@pytest.fixture
def worker(tmp_path, database_url):
    worker = connect(tmp_path, database_url)
    yield worker
    worker.database.close()


@pytest.fixture
def store(database_url):
    with Store(database_url) as store:
        yield store


@pytest.fixture
def book(tmp_path):
    write_tone(tmp_path / "book" / "1.wav")
    write_tone(tmp_path / "book" / "2.wav", level=QUIET)
    return tmp_path / "book"


def test_queries_and_the_gate_speak_of_the_latest_take(worker, store, book):
    first = check_batch(worker, book)
    [defect] = store.defects("book")
    assert (defect["file"], defect["kind"], store.gate("book")) == ("2.wav", "delivery", False)

    check_batch(worker, write_tone(book / "2.wav"))
    assert (store.defects("book"), store.gate("book")) == ([], True)
    assert store.defects(batch=first.id) == [defect]
    levels = store.measurements("book", metric="RMS_dB")
    assert [(row["chapter_id"], round(row["value"])) for row in levels] == [(1, -23), (defect["chapter_id"], -23)]


def test_a_chapter_that_left_its_folder_stops_counting(worker, store, book):
    check_batch(worker, book)
    (book / "2.wav").unlink()
    check_batch(worker, book)
    assert store.gate("book")
    assert {row["file"] for row in store.measurements()} == {"1.wav"}


def test_the_gate_stays_shut_while_a_take_is_unchecked(worker, store, book):
    write_tone(book / "2.wav")
    check_batch(worker, book)
    store_batch(worker, book / "1.wav")
    with worker.database.read() as session:
        reasons = [chapter.reasons for chapter in project_verdict(session, 1).chapters]
    assert reasons == [("Not checked: batch 2 is queued",), ()]


def test_a_quicker_mode_does_not_open_the_gate_for_unchanged_audio(worker, store, book, tmp_path, database_url):
    check_batch(worker, book)
    check_batch(connect(tmp_path, database_url, mode="generate"), book)
    assert not store.gate("book")


def test_filters_combine_and_take_any_letter_case(worker, store, book):
    check_batch(worker, book)
    store.log_defect("book", "synthesis", "warning", "slow")
    assert [row["message"] for row in store.defects(stage="synthesis", severity="Warning")] == ["slow"]
    assert len(store.defects(kind="DELIVERY", chapter="2.wav")) == 1
    assert store.defects(kind="delivery", chapter=1) == []


@pytest.mark.parametrize(
    "query", [{"project": "other"}, {"batch": 10**20}, {"chapter": "9.wav"}, {"kind": "typo"}, {"severity": "bad"}]
)
def test_a_filter_that_names_nothing_is_an_error_not_an_empty_list(worker, store, book, query):
    check_batch(worker, book)
    with pytest.raises(UsageError, match=str(*query.values())):
        store.defects(**query)


def test_a_logged_error_fails_its_chapter_until_the_next_take(worker, store, book):
    write_tone(book / "2.wav")
    project_id = check_batch(worker, book).project_id
    store.log_defect(project_id, "mastering", "ERROR", "wrong intro", chapter_id=1)
    assert not store.gate(project_id)
    check_batch(worker, book)
    assert store.gate(project_id)
    with pytest.raises(UsageError, match="no chapter 99"):
        store.log_defect(project_id, "mastering", "ERROR", "lost", chapter_id=99)


def test_a_caller_may_number_its_projects_and_log_any_text_or_context(store):
    message = "'); DROP TABLE defects; -- 100% \0 é"
    store.log_defect(2, "tts", "CRITICAL", message, {"score": np.float32(0.5), "ratio": float("nan")})
    for name in "abc":
        store.log_defect(name, "tts", "WARNING", "numbered by the store")
    [defect] = store.defects(2)
    assert (defect["message"], defect["context"]) == (message.replace("\0", " "), {"score": 0.5, "ratio": None})
    assert len({row["project_id"] for row in store.defects()}) == 4


def test_the_documented_queries_run(worker, book):
    check_batch(worker, book)
    queries = re.findall(r"```sql\n(.*?)```", (ROOT / "docs" / "database.md").read_text(), re.DOTALL)
    with worker.database.read() as session:
        open_defects, loudness, *_ = [session.execute(text(query)).all() for query in queries]
    assert [row.file for row in open_defects] == ["2.wav"]
    assert [round(row.rms_db) for row in loudness] == [-23, -43]


def test_every_table_and_column_is_documented():
    page = (ROOT / "docs" / "database.md").read_text()
    names = [name for table in Base.metadata.tables.values() for name in (table.name, *table.columns.keys())]
    assert [name for name in names if f"`{name}`" not in page] == []
