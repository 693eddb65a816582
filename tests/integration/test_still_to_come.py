"""A book that is checked chapter by chapter, against its whole manuscript."""

import pytest

from tests.support.studio import Studio

CHAPTERS = [
    "The ferry left the harbour at dawn. Nobody on board had slept, and the cook was already shouting at the gulls.",
    "By noon a grey island rose ahead of them. Its lighthouse had been dark for thirty winters, and no chart agreed.",
    "The captain folded her map and called for tea. She would wait for the tide, whatever the owners might say of it.",
    "At dusk they rowed ashore with two lanterns. Somebody had been living in the tower, for the stove was still warm.",
]


@pytest.fixture
def studio(tmp_path, database_url):
    with Studio(tmp_path, database_url) as studio:
        studio.write("book.md", "\n\n".join(f"# Chapter {n}\n\n{text}" for n, text in enumerate(CHAPTERS, 1)))
        yield studio


def check(studio, *numbers):
    for number in numbers:
        studio.record(f"audio/{number}.wav", CHAPTERS[number - 1])
    path = "audio" if numbers[1:] else f"audio/{numbers[0]}.wav"
    return studio.check(path, manuscript=studio.folder / "book.md", project="ferry")


def test_the_book_passes_only_when_its_last_chapter_has_come(studio):
    for number in (1, 2, 3, 4):
        batch = check(studio, number)
        verdict = studio.gate()
        assert all(chapter["passed"] for chapter in verdict["chapters"])
        assert verdict["to_come"] == [f"Chapter {later}" for later in range(number + 1, 5)]
        assert verdict["passed"] == (number == 4)
        assert not [defect for defect in studio.defects("--batch", batch.id) if defect["file"] is None]


def test_a_chapter_that_is_no_part_of_the_book_stays_dismissed(studio):
    check(studio, 1)
    assert "1 of 1 chapter of ferry passed, with 3 still to come" in studio.run("gate")[1]
    (last,) = (defect for defect in studio.defects("--kind", "to_come") if "Chapter 4" in defect["message"])
    studio.decide(last, "dismissed")
    check(studio, 2)
    assert studio.gate()["to_come"] == ["Chapter 3"]
    check(studio, 3)
    assert studio.gate()["passed"]


def test_chapters_that_a_batch_reports_as_missing_are_not_listed_twice(studio):
    check(studio, 1, 2)
    assert studio.gate()["to_come"] == ["Chapter 3", "Chapter 4"]
    unread = [defect for defect in studio.defects() if defect["file"] is None]
    assert [defect["kind"] for defect in unread] == ["missing", "missing"]
    for defect in unread:
        studio.decide(defect, "dismissed")
    assert studio.gate()["passed"]
