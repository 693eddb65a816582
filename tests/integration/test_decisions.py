from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from prooflisten.errors import UsageError
from prooflisten.findings import Defect, Kind, Severity
from prooflisten.reports.book import book_document
from prooflisten.reports.selection import select_takes
from prooflisten.store import decisions
from prooflisten.store.gate import project_verdict
from prooflisten.store.projects import lexicon_of
from prooflisten.store.queries import Scope
from prooflisten.store.tables import Decision, DefectRow
from tests.support.review import File, Shelf, click, misread, too_quiet, write_scale

SKIP = misread("Nobody had lit the lamp.", "", 9, severity=Severity.ERROR)


@pytest.fixture
def shelf(cli, database_url):
    shelf = Shelf(cli, database_url)
    yield shelf
    shelf.database.close()


def decide(shelf, defect, decision, note=None):
    with shelf.database.write() as session:
        decisions.decide(session, session.get_one(DefectRow, defect["id"]), decision, note)


def passes(shelf):
    with shelf.database.read() as session:
        return project_verdict(session, 1).passed


def book(shelf):
    with shelf.database.read() as session:
        return book_document(session, select_takes(session, Scope()))


def test_only_dismissing_lets_a_chapter_pass_and_it_can_be_taken_back(shelf):
    shelf.add(File("01.wav", [SKIP]))
    outcomes = []
    for decision in (Decision.ACCEPTED, Decision.DISMISSED, None):
        decide(shelf, shelf.defects()[0], decision)
        outcomes.append(passes(shelf))
    assert outcomes == [False, True, False]


def test_a_missed_delivery_rule_cannot_be_dismissed(shelf):
    shelf.add(File("01.wav", [too_quiet()]))
    with pytest.raises(UsageError, match="shop would reject"):
        decide(shelf, shelf.defects()[0], Decision.DISMISSED)
    assert not passes(shelf)


def test_a_decision_outlives_a_recheck_but_not_new_audio(shelf, tmp_path):
    shelf.add(File("01.wav", [SKIP]))
    decide(shelf, shelf.defects()[0], Decision.DISMISSED, " cut by the author ")
    shelf.add(File("01.wav", [SKIP]))
    assert [(d["decision"], d["note"]) for d in shelf.defects()] == [("dismissed", "cut by the author")]
    assert passes(shelf)
    shelf.add(File("01.wav", [SKIP], audio=write_scale(tmp_path / "new.wav", level=0.2)))
    assert not passes(shelf)


def test_a_decision_that_was_taken_back_does_not_return_with_a_recheck(shelf):
    for decision in (Decision.DISMISSED, None):
        shelf.add(File("01.wav", [SKIP]))
        decide(shelf, shelf.defects()[0], decision)
    shelf.add(File("01.wav", [SKIP]))
    assert not passes(shelf)


def test_a_decision_made_on_an_older_batch_counts_for_the_same_audio_but_not_another_chapter(shelf):
    first = shelf.add(File("01.wav", [SKIP]), File("02.wav", [SKIP]))
    shelf.add(File("01.wav", [SKIP]), File("02.wav", [SKIP]))
    decide(shelf, shelf.defects(batch=first)[0], Decision.DISMISSED)
    assert [chapter["passed"] for chapter in book(shelf)["chapters"]] == [True, False]


def test_decisions_made_at_once_all_count(shelf):
    shelf.add(*(File(f"{n}.wav", [click(second, Severity.ERROR) for second in range(4)]) for n in range(5)))
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda defect: decide(shelf, defect, Decision.DISMISSED), shelf.defects()))
    assert passes(shelf)


def test_a_confirmed_name_is_listed_and_dismissed_only_where_it_was_heard_alike(shelf):
    shelf.add(File("01.wav", [misread("Maelis", "malice", 1)]), project="other")
    shelf.add(
        File("01.wav", [misread("Maelis", "malice", 1), misread("Maelis", "Peter", 12, after=9)]),
        File("02.wav", [misread("Maelis", "Malice,", 15, after=9)]),
    )
    with shelf.database.write() as session:
        decisions.confirm_name(session, session.get_one(DefectRow, shelf.defects(project="book")[0]["id"]))
        assert (lexicon_of(session, 1), lexicon_of(session, 2)) == ([], ["Maelis = malice"])
    assert [defect["decision"] for defect in shelf.defects()] == [None, "dismissed", None, "dismissed"]


def test_a_new_take_shows_what_was_fixed_what_remains_and_what_is_new(shelf, tmp_path):
    shelf.add(File("01.wav", [click(1), misread("house", "horse", 5), SKIP]), File("02.wav", [click(3)]))
    decide(shelf, shelf.defects()[0], Decision.DISMISSED)
    retake = File("01.wav", [misread("house", "mouse", 8), click(15)], audio=write_scale(tmp_path / "new.wav", 22))
    for _ in range(2):  # a recheck of the new take still compares it with the old one
        shelf.add(retake, File("02.wav", [click(3)]))
        found = book(shelf)
        assert [[old["kind"] for old in chapter["fixed"]] for chapter in found["chapters"]] == [["omission"], []]
        assert [defect["change"] for defect in found["defects"]] == ["remaining", "new", None]


def test_a_fault_is_not_called_fixed_when_its_check_did_not_run(shelf, tmp_path):
    shelf.add(File("01.wav", [SKIP]))
    shelf.add(File("01.wav", audio=write_scale(tmp_path / "a.wav", 3)), mode="delivery")
    assert book(shelf)["chapters"][0]["since_batch"] is None
    shelf.add(File("01.wav", audio=tmp_path / "a.wav", text=None, metrics={"wer_score": None}))
    assert (book(shelf)["chapters"][0]["since_batch"], book(shelf)["chapters"][0]["fixed"]) == (1, [])


def test_a_dismissal_holds_when_a_figure_in_its_message_moves(shelf):
    def other_voice(value, reference):
        message = f"The voice differs from {reference}: similarity {value}"
        context = {"metric": "speaker_similarity", "value": value, "reference": reference}
        return Defect(kind=Kind.CONSISTENCY, severity=Severity.ERROR, message=message, context=context)

    shelf.add(File("03.wav", [other_voice(0.659, "01.wav"), SKIP, click(3), click(3.5)]))
    for defect in shelf.defects():
        decide(shelf, defect, None if defect["start_s"] == 3.5 else Decision.DISMISSED)
    shelf.add(File("03.wav", [other_voice(0.671, "02.wav"), replace(SKIP, start_s=9.3), click(3.5)]))
    assert [defect["decision"] for defect in shelf.defects()] == ["dismissed", None, "dismissed"]


def test_taking_a_confirmed_name_back_takes_it_off_the_list_and_spares_other_dismissals(shelf):
    shelf.add(File("01.wav", [misread("Maelis", "malice", 1), misread("Maelis", "malice", 12, after=9)]))
    by_hand, confirmed = shelf.defects()
    decide(shelf, by_hand, Decision.DISMISSED)
    with shelf.database.write() as session:
        decisions.confirm_name(session, session.get_one(DefectRow, confirmed["id"]))
    decide(shelf, confirmed, None)
    with shelf.database.read() as session:
        assert lexicon_of(session, 1) == []
    assert [defect["decision"] for defect in shelf.defects()] == ["dismissed", None]
