import base64
import io
import json

import pytest
from lxml import html

from prooflisten.findings import Severity
from prooflisten.reports import excerpts, standalone
from tests.support.review import TEXT, File, Shelf, click, misread, seconds_heard, too_quiet


@pytest.fixture
def shelf(cli):
    return Shelf(cli)


def report_data(shelf, batch_id):
    page = html.fromstring(standalone.report_html(shelf.database, shelf.media, batch_id))
    return json.loads(page.get_element_by_id("data").text)


def heard(data):
    sounds = (defect.get("sound") for defect in data["book"]["defects"])
    return [None if at is None else seconds_heard(io.BytesIO(base64.b64decode(data["sounds"][at]))) for at in sounds]


@pytest.mark.parametrize("most_seeks", [20, 0], ids=["by seeking", "in one pass"])
def test_each_excerpt_is_its_defect_with_a_lead_in_and_stays_inside_its_m4b_chapter(shelf, monkeypatch, most_seeks):
    monkeypatch.setattr(excerpts, "MOST_SEEKS", most_seeks)
    batch_id = shelf.add(
        File("a.wav", [too_quiet(), click(0.5), misread("yard", "yarn", 5), misread("house", "horse", 6), click(19)]),
        File("b.m4b#02", [click(3)], take={"span_start_s": 10, "span_end_s": 14, "duration_s": 4}),
    )
    assert heard(report_data(shelf, batch_id)) == [None, [0, 1], [3, 4, 5, 6], [4, 5, 6, 7], [17, 18, 19], [11, 12, 13]]


def test_a_file_that_has_moved_keeps_the_excerpts_already_made_and_breaks_nothing(shelf):
    report_data(shelf, shelf.add(File("01.wav", [click(5)])))
    batch_id = shelf.add(File("01.wav", [click(5), click(15)]))
    shelf.scale.unlink()
    assert heard(report_data(shelf, batch_id)) == [[3, 4, 5], None]


def test_past_its_bounds_the_report_keeps_the_worst_and_counts_the_rest(shelf, monkeypatch):
    for name, bound in {"MOST_CHAPTERS": 2, "MOST_DEFECTS": 2, "MOST_AUDIO_S": 4}.items():
        monkeypatch.setattr(standalone, name, bound)
    failing = File("bad.wav", [click(2), click(7), click(12, Severity.ERROR)])
    data = report_data(shelf, shelf.add(File("clean.wav"), File("fair.wav", [click(4)]), failing))
    assert [chapter["file"] for chapter in data["book"]["chapters"]] == ["fair.wav", "bad.wav"]
    assert heard(data) == [None, [10, 11, 12]]
    assert data["book"]["left_out"] == {"chapters": 1, "defects": 2, "places": 0}
    overview = data["book"]["overview"]
    assert (overview["chapter_count"], overview["failing_count"], overview["duration_s"]) == (3, 1, 60)


def test_a_cause_with_many_places_crowds_no_other_defect_out_of_the_report(shelf, monkeypatch):
    for name, bound in {"MOST_DEFECTS": 3, "MOST_AUDIO_S": 8}.items():
        monkeypatch.setattr(standalone, name, bound)
    crackle = [click(second, Severity.ERROR, group="crackle") for second in range(2, 8)]
    data = report_data(shelf, shelf.add(File("01.wav", [*crackle, click(12)])))
    assert heard(data) == [[0, 1, 2], None, [10, 11, 12]]
    book = data["book"]
    (cause,) = book["causes"].values()
    assert (cause["count"], book["left_out"]["defects"], book["left_out"]["places"]) == (6, 0, 4)


def test_a_chapter_shows_its_own_part_of_a_whole_book_and_a_recording_its_transcript(shelf):
    part = {"start": TEXT.index("The old"), "end": TEXT.index("\n")}
    batch_id = shelf.add(
        File("01.wav", [misread("house", "horse", 5)], take={"whole_book": True, "part": part}),
        File("02.wav", text=None, lines=[(1.0, 2.0, "Hello.")]),
    )
    details = report_data(shelf, batch_id)["details"]
    assert details["1"]["text"] == ["The old ", ["house", 1], " was dark."]
    assert details["2"]["transcript"] == [[1.0, "Hello."]]
