"""What counts for a chapter after several checks."""

import shutil

import pytest
import soundfile
from sqlalchemy import event
from sqlalchemy.orm import Session

from prooflisten import Store
from tests.support.batches import connect, store_batch
from tests.support.book_model import SKIPPED, STORIES, said
from tests.support.studio import Studio

TALES = [
    "The ferry left the harbour at dawn. Nobody on board had slept, and the cook was already shouting at the gulls.",
    "By noon a grey island rose ahead of them. Its lighthouse had been dark for thirty winters, and no chart agreed.",
    "At night they dropped anchor in a narrow bay. Someone sang below deck until the wind took the last candle.",
]


@pytest.fixture
def studio(tmp_path):
    with Studio(tmp_path) as studio:
        yield studio


def put(studio, reading, name="1", folder="book", **flags):
    studio.write(f"{folder}/{name}.txt", STORIES[name])
    return studio.record(f"{folder}/{name}.wav", said(name, reading), **flags)


def reasons(studio):
    verdict = studio.gate()
    return [reason for chapter in verdict["chapters"] for reason in chapter["reasons"]] + verdict["reasons"]


def check_lesser(studio, path="book"):
    for mode in ("delivery", "generate", "generate"):
        studio.check(path, mode=mode, profile="none")


def whole_book(studio, *numbers):
    for number in numbers:
        studio.record(f"audio/{number}.wav", TALES[number - 1])
    text = "".join(f"# Chapter {number}\n\n{tale}\n\n" for number, tale in enumerate(TALES, 1))
    return {"manuscript": studio.write("tales.md", text)}


def test_lesser_checks_erase_nothing_of_an_audit(studio):
    put(studio, "skips", quiet=True)
    studio.check("book")

    def state():
        exports = [studio.run("export", "--format", form, "--out", "-") for form in ("pickups", "srt")]
        return studio.defects(), exports, studio.gate(), studio.page()["chapters"][0]["metrics"]

    before = state()
    assert [defect["kind"] for defect in before[0]] == ["delivery", "omission"]
    check_lesser(studio)
    assert state() == before


def test_an_audit_without_the_manuscript_or_the_profile_erases_neither(studio):
    put(studio, "skips", quiet=True)
    studio.check("book")
    (studio.folder / "book/1.txt").unlink()
    studio.check("book", profile="none")
    assert [defect["kind"] for defect in studio.defects()] == ["delivery", "omission"]
    studio.check("book", profile="none", afresh=True)
    assert (studio.defects(), reasons(studio)) == ([], [])


def test_new_audio_or_text_does_not_pass_on_a_lesser_check(studio):
    put(studio, "right")
    studio.check("book")
    studio.write("book/1.txt", STORIES["1"] + " The end.")
    check_lesser(studio)
    assert [reason.partition(":")[0] for reason in reasons(studio)] == ["Not proofed since its text changed"]
    put(studio, "skips")
    put(studio, "right", "2")
    check_lesser(studio)
    assert [reason.partition(":")[0] for reason in reasons(studio)] == [
        "Not held to the profile level since its audio changed",
        "Not listened to since its audio changed",
        "Not proofed since its audio changed",
        "Not listened to, unlike the rest of the book",
    ]


@pytest.mark.parametrize("mode", ["generate", "delivery"])
def test_dismissing_a_missing_file_does_not_pass_it(studio, mode):
    put(studio, "right")
    studio.write("book/2.txt", STORIES["2"])
    for _ in range(2):
        studio.check("book", mode=mode)
    [missing] = studio.defects()
    studio.decide(missing, "dismissed")
    assert [chapter["passed"] for chapter in studio.gate()["chapters"]] == [True, False]


def test_a_missing_chapter_is_remembered_until_it_comes(studio):
    book = whole_book(studio, 1, 3)
    studio.check("audio", **book)
    check_lesser(studio, "audio")
    studio.check("audio", mode="test", crash_after=20, **book)
    check_lesser(studio, "audio")
    studio.check("audio", mode="test", **book)
    assert [defect["context"]["section"] for defect in studio.defects()] == ["Chapter 2"]
    studio.check("audio/2.wav", **whole_book(studio, 2))
    assert (studio.defects(), reasons(studio)) == ([], [])


def test_a_file_that_leaves_a_whole_book_is_missed_in_any_mode(studio):
    book = whole_book(studio, 1, 2, 3)
    studio.check("audio", **book)
    (studio.folder / "audio/2.wav").unlink()
    assert "2.wav: no longer listed" in studio.check("audio", mode="generate").notices[0]
    to_come, has_left = reasons(studio)
    assert (to_come, "2.wav has left the book" in has_left) == ("Still to come: Chapter 2", True)
    (studio.folder / "audio/3.wav").unlink()
    studio.check("audio", **book)
    assert [defect["context"]["section"] for defect in studio.defects()] == ["Chapter 2", "Chapter 3"]


def test_the_wrong_file_sent_alone_leaves_its_chapter_missing(studio):
    book = whole_book(studio, 1, 2, 3)
    studio.check("audio", **book)
    studio.record("audio/2.wav", TALES[2])
    studio.check("audio/2.wav", **book)
    assert [defect["context"]["section"] for defect in studio.defects()] == ["Chapter 2"]


def test_a_logged_defect_outlives_a_lesser_check(studio):
    put(studio, "right")
    studio.check("book")
    with Store() as store:
        store.log_defect("book", "mastering", "ERROR", "Wrong intro", chapter_id=1)
    check_lesser(studio)
    assert reasons(studio) == ["Wrong intro"]


def test_a_master_is_a_new_take_of_its_chapter(studio):
    raw = put(studio, "right", folder="raw", quiet=True)
    first = studio.check("raw", mode="delivery", project="book")
    soundfile.write(studio.write("final/1.mp3", ""), 10 * soundfile.read(raw)[0], 16_000)
    studio.check("final", mode="delivery", project="book")
    assert [(c["chapter_id"], c["file"], c["passed"]) for c in studio.gate()["chapters"]] == [(1, "1.mp3", True)]
    assert [defect["file"] for defect in studio.defects("--batch", first.id, "--chapter", "1.wav")] == ["1.wav"]


def test_a_decision_follows_its_audio_to_another_name(studio):
    put(studio, "skips")
    studio.check("book")
    studio.decide(studio.defects()[0], "dismissed", "Cut by the author")
    for suffix in ("wav", "txt"):
        shutil.move(studio.folder / f"book/1.{suffix}", studio.folder / f"book/one.{suffix}")
    studio.check("book")
    assert [(d["file"], d["expected"], d["note"]) for d in studio.defects()] == [
        ("one.wav", SKIPPED, "Cut by the author")
    ]
    assert studio.gate()["passed"]


def test_a_removed_word_opens_its_defects_and_calls_for_proofing_what_it_excused(studio):
    put(studio, "misnames")
    put(studio, "right", "3")
    studio.check("book")

    def confirm():
        return studio.web.post(f"/api/defects/{studio.defects()[0]['id']}/name-is-right").json()["words"][0]

    studio.web.delete("/api/projects/1/words", params={"word": confirm()})
    assert [(defect["decision"], defect["note"]) for defect in studio.defects()] == [(None, None)]
    word = confirm()
    studio.check("book")
    assert (studio.defects(), reasons(studio)) == ([], [])
    studio.web.delete("/api/projects/1/words", params={"word": word})
    assert reasons(studio) == [f'Proofed with "{word}", which has left the word list: check it in audit mode']


def test_a_manifest_of_missing_files_costs_no_statement_for_each(tmp_path, database_url):
    """Each statement that the session looks over costs time for every take that it holds."""
    worker, statements = connect(tmp_path, database_url), []
    (tmp_path / "lines.csv").write_text("audio,text\n" + "".join(f"{n}.wav,Line {n}\n" for n in range(600)))
    event.listen(Session, "do_orm_execute", count := statements.append)
    try:
        store_batch(worker, tmp_path / "lines.csv")
    finally:
        event.remove(Session, "do_orm_execute", count)
        worker.database.close()
    assert len(statements) < 60
    with Store(database_url) as store:
        assert len(store.defects(kind="missing")) == 600
