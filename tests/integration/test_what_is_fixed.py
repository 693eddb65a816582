"""Fixed means that the place was heard again and is right."""

import pytest

from prooflisten.findings import Severity
from prooflisten.reports.book import book_document
from prooflisten.reports.selection import select_takes
from prooflisten.store.queries import Scope
from tests.support.review import TEXT, File, Shelf, click, misread, too_quiet, write_scale

LINES = [
    (0, 2, "Maelis crossed the yard."),
    (3, 6, "The old horse was dark."),
    (11, 13, "Nobody had lit the lump."),
    (14, 19, "Maelis knocked, and Maelis waited."),
]
FAULTS = [too_quiet(), click(1), misread("house", "horse", 5), misread("lamp", "lump", 12), click(17)]


@pytest.fixture
def after(cli, tmp_path):
    def changes(defects=(), *, seconds=None, lines=LINES, **file):
        shelf = Shelf(cli)
        shelf.add(File("01.wav", FAULTS, lines=LINES))
        audio = seconds and write_scale(tmp_path / "new.wav", seconds, level=0.2)
        shelf.add(File("01.wav", defects, audio=audio, lines=lines, **file))
        with shelf.database.read() as session:
            book = book_document(session, select_takes(session, Scope()))
        shelf.database.close()
        return [old["start_s"] for old in book["chapters"][0]["fixed"]], [new["change"] for new in book["defects"]]

    return changes


def test_a_whole_new_take_fixes_all_that_it_gets_right(after):
    assert after(seconds=20) == ([None, 1, 5, 12, 17], [])


def test_a_take_that_is_cut_short_fixes_only_what_it_reaches(after):
    cut = misread(TEXT[TEXT.index("Nobody") :], "", 6, severity=Severity.ERROR)
    assert after([cut], seconds=7, lines=LINES[:2], metrics={"wer_score": 0.5}) == ([1, 5], ["new"])


def test_the_wrong_file_fixes_nothing(after):
    unrelated = misread(TEXT, "Quarterly revenue rose", 0, severity=Severity.ERROR)
    lines = [(0, 19, "Quarterly revenue rose sharply across all of the northern regions.")]
    assert after([unrelated], seconds=20, lines=lines, metrics={"wer_score": 1.0}) == ([], ["new"])


def test_an_edit_to_the_manuscript_fixes_nothing(after):
    assert after(text=TEXT.replace("house", "horse"))[0] == []


def test_with_new_audio_and_new_text_only_the_unedited_places_are_fixed(after):
    assert after(seconds=20, text="Prologue. " + TEXT.replace("old house", "old horse"))[0] == [None, 1, 12, 17]
