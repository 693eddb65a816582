"""What the review page is given of a book that is too large to send whole, or that is still being checked."""

import pytest

from prooflisten.reports.book import book_document, window
from prooflisten.reports.book.window import Wanted
from prooflisten.reports.changes import change_counts, changes_of
from prooflisten.reports.selection import find_extent
from prooflisten.store.queries import Scope
from tests.support.book_model import STORIES, said
from tests.support.cli import Cli
from tests.support.large_book import add_book
from tests.support.review import File, Shelf, click, misread, write_scale
from tests.support.studio import Studio

SCOPES = {"project": Scope(project="clips"), "batch": Scope(batch=1)}


@pytest.fixture(scope="module", params=["sqlite", "postgresql"])
def shelf(request, tmp_path_factory):
    url = request.getfixturevalue("postgres").new_database() if request.param == "postgresql" else None
    shelf = Shelf(Cli(tmp_path_factory.mktemp("window")), url)
    add_book(shelf, "clips", clips=60, defects=40)
    yield shelf
    shelf.database.close()


@pytest.fixture(autouse=True)
def _small_pages(monkeypatch):
    for name, size in {"SMALL_BOOK_CHAPTERS": 1, "PAGE_SIZE": 8, "PLACES_NEARBY": 1}.items():
        monkeypatch.setattr(window, name, size)


def book(shelf, scope=SCOPES["project"], **wanted):
    with shelf.database.read() as session:
        return book_document(session, find_extent(session, scope), Wanted(**wanted) if wanted else None)


def without(records, key):
    return {record["id"]: record | {key: None} for record in records}


def listed(found):
    return [defect for defect in found["defects"] if defect["in_list"] and defect["number"] == 1]


@pytest.mark.parametrize("scope", SCOPES.values(), ids=SCOPES)
def test_the_windows_together_are_the_whole_book(shelf, scope):
    whole, tabled, keys = book(shelf, scope), [], {}
    for page in range(8):
        part = book(shelf, scope, list_page=page, table_page=page)
        assert not part["is_whole"] and len(part["chapters"]) < 60
        assert (part["overview"], part["item_count"]) == (whole["overview"], 37)
        assert without(part["chapters"], "in_table").items() <= without(whole["chapters"], "in_table").items()
        assert without(part["defects"], "in_list").items() <= without(whole["defects"], "in_list").items()
        tabled += [chapter["id"] for chapter in part["chapters"] if chapter["in_table"]]
        keys |= dict(enumerate((defect["key"] for defect in listed(part)), start=part["queue"]["before"]))
    assert tabled == [chapter["id"] for chapter in whole["chapters"]]
    assert list(keys.values()) == [defect["key"] for defect in listed(whole)]


def test_a_cause_names_the_places_that_the_window_lacks(shelf):
    places = {defect["id"] for defect in book(shelf)["defects"] if defect["cause"]}
    part = book(shelf, list_page=0, overview=False)
    (cause,) = part["causes"].values()
    held = {defect["id"] for defect in part["defects"] if defect["cause"]}
    assert (cause["count"], cause["files"]) == (4, 4)
    assert held < places and sorted([*held, *cause["absent"][""]]) == sorted(places)


@pytest.mark.parametrize(
    ("wanted", "in_hand"),
    [
        ({"chapter": 30, "turn": "next"}, 31),
        ({"chapter": 30, "turn": "previous"}, 29),
        ({"chapter": 60, "turn": "next"}, 60),
        ({"turn": "next"}, 1),
        ({"chapter": 9999, "defect": "gone"}, None),
        ({"defect": "40"}, 59),
    ],
)
def test_the_window_goes_to_what_is_asked_for(shelf, wanted, in_hand):
    part = book(shelf, overview=False, **wanted)
    assert part["in_hand"]["chapter_id"] == in_hand
    assert in_hand in {None, *(chapter["id"] for chapter in part["chapters"])}


def test_filters_reach_the_whole_book_and_take_their_text_literally(shelf, tmp_path):
    scope, new = Scope(project="words"), write_scale(tmp_path / "new.wav", level=0.2)
    shelf.add(File("Éire 100%.wav", [click(1), click(9)]), File("2.wav", [click(2)]), project="words")
    shelf.add(File("Éire 100%.wav", [click(1), misread("yard", "ÖRD", 5)], audio=new), project="words")

    def times(**wanted):
        return [defect["start_s"] for defect in listed(book(shelf, scope, **wanted))]

    def files(named):
        return [chapter["file"] for chapter in book(shelf, scope, named=named)["chapters"] if chapter["in_table"]]

    assert (times(words="örd éIRE"), times(words="%"), times(words="_"), times(kind="click")) == (
        [5],
        [1, 5],
        [],
        [1, 2],
    )
    assert (times(state="new"), times(state="remaining"), times(severity="blocks")) == ([5], [1], [])
    assert (files("éire"), files("%"), files("_\0")) == (["Éire 100%.wav"], ["Éire 100%.wav"], [])
    with shelf.database.read() as session:
        counts = change_counts(changes_of(session, find_extent(session, scope)))
    assert counts == {"takes": 1, "fixed": 1, "remaining": 1, "new": 1}


def test_a_decision_on_a_finished_chapter_outlasts_the_rest_of_its_batch(tmp_path):
    with Studio(tmp_path) as studio:
        for name in "12":
            studio.record(f"book/{name}.wav", said(name, "skips"))
            studio.write(f"book/{name}.txt", STORIES[name])
        studio.check("book", crash_after=5)
        early = studio.page()
        assert [(each["is_proofed"], each["is_checked"]) for each in early["chapters"]] == [
            (True, False),
            (False, False),
        ]
        (defect,) = early["defects"]
        ruling = {"ids": [defect["id"]], "decision": "dismissed", "note": "fine"}
        assert studio.web.put(f"/page/defects/{defect['id']}/decision", json=[ruling]).is_success
        studio.check("book")
        found = [(each["file"], each["decision"], each["note"]) for each in studio.defects()]
        assert found == [("1.wav", "dismissed", "fine"), ("2.wav", None, None)]
        assert [chapter["passed"] for chapter in studio.gate()["chapters"]] == [True, False]


def test_the_page_exports_the_failed_lines_of_a_manifest(tmp_path):
    with Studio(tmp_path) as studio:
        for name, reading in {"1": "right", "2": "skips"}.items():
            studio.record(f"{name}.wav", said(name, reading))
        lines = [f'{name}.wav,"{STORIES[name]}"' for name in "12"]
        studio.check(studio.write("lines.csv", "\n".join(["audio,text", *lines])))
        answer = studio.web.get("/page/export?project=1&form=regenerate")
    assert answer.text.splitlines() == ["audio,text", lines[1]]
