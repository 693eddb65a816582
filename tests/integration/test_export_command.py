import csv
import io
from pathlib import Path

import openpyxl
import pytest
from typer.testing import CliRunner

from prooflisten.errors import UsageError
from prooflisten.store import decisions
from prooflisten.store.tables import Decision, DefectRow
from prooflisten_cli.main import app
from tests.support.cli import Cli
from tests.support.review import File, Shelf, click, misread, too_quiet


@pytest.fixture
def shelf(cli, monkeypatch):
    monkeypatch.chdir(cli.folder)
    shelf = Shelf(cli)
    shelf.add(
        File("01.wav", [click(1), misread("house", "horse", 81.2, page="7", sentence="The old house was dark.")]),
        File("02.wav", [click(2)], lines=[(1.0, 2.0, "Hello.")]),
        File("03.wav"),
    )
    return shelf


def run_export(*arguments):
    return CliRunner().invoke(app, ["export", "--format", *arguments], catch_exceptions=False)


def export(*arguments):
    return run_export(*arguments).stdout


def decide(shelf, defect_id, decision, note=None):
    with shelf.database.write() as session:
        decisions.decide(session, session.get_one(DefectRow, defect_id), decision, note)


def test_the_pickup_list_leaves_out_the_dismissed_and_on_request_the_undecided(shelf):
    decide(shelf, 1, Decision.DISMISSED)
    decide(shelf, 2, Decision.ACCEPTED, "slowly")
    header, misreading, undecided = csv.reader(io.StringIO(export("pickups", "--out", "-").lstrip("\ufeff")))
    assert dict(zip(header, misreading, strict=True)) == {
        **{"Chapter": "01.wav", "Page": "7", "Time": "1:21.200", "Issue": 'Read "horse" for "house"'},
        **{"Said": "horse", "Should be": "house", "Sentence": "The old house was dark."},
        **{"Severity": "WARNING", "Kind": "substitution", "Note": "slowly", "To fix": "read the sentence again"},
    }
    assert undecided[0] == "02.wav"
    assert len(export("pickups", "--accepted-only", "--out", "-").splitlines()) == 2


def test_every_format_writes_files_for_the_chapters_that_have_something_to_list(shelf, cli):
    for form in ("Audacity", "reaper", "audition", "pickups", "srt", "vtt", "txt", "jsonl"):
        export(form)
    assert all((cli.home / "exports" / path.name).is_file() for path in (cli.home / "exports" / "book").iterdir())
    assert {path.name for path in (cli.home / "exports" / "book").iterdir()} == {
        *(f"{stem}.{kind}" for stem in ("01", "02") for kind in ("audacity.txt", "reaper.csv", "audition.csv")),
        *("pickups.xlsx", "pickups.csv", "02.srt", "02.vtt", "02.transcript.txt", "02.jsonl"),
    }


def test_exporting_again_empties_the_markers_of_a_chapter_that_is_now_clean(shelf, cli):
    export("audacity", "--out", "labels")
    assert "A click" in (cli.folder / "labels" / "02.audacity.txt").read_text()
    decide(shelf, 3, Decision.DISMISSED)
    export("audacity", "--out", "labels")
    assert (cli.folder / "labels" / "02.audacity.txt").read_text() == ""


def test_a_single_file_may_be_given_a_name(shelf, cli):
    assert export("pickups", "--out", "Round 2.XLSX") == "Round 2.XLSX\n"
    assert (cli.folder / "Round 2.XLSX").read_bytes().startswith(b"PK")


def test_odd_chapter_names_get_files_of_their_own_inside_the_folder(shelf):
    names = "../../up.wav", "/top/a.wav", "b.wav", "B.mp3", "book.m4b#01", "book.m4b#02", "C:\\x?.wav"
    shelf.add(*(File(name, [click(1)]) for name in names), project="odd")
    assert export("reaper", "--project", "odd", "--out", "out").split() == [
        f"out/{stem}.reaper.csv" for stem in ("up", "top/a", "b", "B-7", "book#01", "book#02", "C__x_")
    ]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["protools"], "use one of audacity"),
        (["srt", "--out", "-"], "choose one with --chapter"),
        (["srt", "--chapter", "09.wav"], "no chapter '09.wav'"),
        (["reaper", "--out", "a.xlsx"], "written as .csv"),
    ],
)
def test_a_wrong_request_says_what_to_do(shelf, arguments, message):
    with pytest.raises(UsageError, match=message):
        export(*arguments)


def test_by_default_each_book_has_a_folder_of_its_own(shelf, cli):
    for project in ("../a:b", "../A?B"):
        shelf.add(File("01.wav", [click(9)]), project=project)
    written = [export("reaper", "--project", number, "--chapter", "01.wav") for number in ("1", "2", "3")]
    folders = [Path(path.strip()).resolve().parent for path in written]
    assert folders == [cli.home / "exports" / name for name in ("book", "_a_b", "_A_B-3")]


@pytest.mark.parametrize("out", ["out", "out/pickups.csv"])
@pytest.mark.parametrize("other_home", [False, True], ids=["same home", "another home"])
def test_another_books_export_is_kept_before_its_file_is_replaced(shelf, cli, monkeypatch, out, other_home):
    export("pickups", "--out", out)
    decide(shelf, 1, Decision.DISMISSED)
    assert run_export("pickups", "--out", out).stderr == ""
    first, names = Path("out/pickups.csv").read_bytes(), sorted(Path("out").iterdir())
    if other_home:
        shelf = Shelf(other := Cli(cli.folder / "other"))
        monkeypatch.setenv("PROOFLISTEN_HOME", str(other.home))
    shelf.add(File("sequel.wav", [click(9)]), project="sequel")
    said = run_export("pickups", "--project", "sequel", "--out", out).stderr
    assert ("sequel.wav" in Path("out/pickups.csv").read_text(), sorted(Path("out").iterdir())) == (True, names)
    assert Path(said.rpartition("kept in ")[2].strip(), "pickups.csv").read_bytes() == first
    assert ("'book'" in said) != other_home


def test_the_pickup_workbook_names_its_book(shelf):
    shelf.add(File("01.wav", [click(9)]), project="Pride & Prejudice")
    export("pickups", "--project", "2", "--out", "a.xlsx")
    book = openpyxl.load_workbook("a.xlsx")
    assert (book.properties.title, book.active.oddHeader.left.text) == ("Pride & Prejudice", "Pride && Prejudice")


@pytest.fixture
def m4b(shelf):
    first, second = ({"span_start_s": start_s, "span_end_s": start_s + 600} for start_s in (0, 600))
    shelf.add(
        File("a.m4b#01", [click(1)], take=first, lines=[(1.0, 2.0, "One.")]),
        File("a.m4b#02", [too_quiet(), click(2)], take=second, lines=[(1.0, 2.0, "Two.")]),
        project="m4b",
    )
    return lambda *arguments: export(*arguments, "--project", "m4b")


def test_an_m4b_also_gets_one_file_with_times_from_its_own_start(m4b):
    def starts(labels):
        return [float(line.split("\t")[0]) for line in labels.splitlines()]

    written = {path: starts(Path(path).read_text()) for path in m4b("audacity", "--out", "out").split()}
    assert written == {
        "out/a#01.audacity.txt": [1],
        "out/a#02.audacity.txt": [0, 2],
        "out/a.audacity.txt": [1, 600, 602],
    }
    assert starts(m4b("audacity", "--out", "-")) == [1, 600, 602]
    assert starts(m4b("audacity", "--chapter", "a.m4b#02", "--out", "-")) == [0, 2]
    assert "2\n00:10:01,000 --> 00:10:02,000\nTwo." in m4b("srt", "--out", "-")
    *_, row = csv.DictReader(io.StringIO(m4b("pickups", "--out", "-")))
    assert (row["Time"], row["Time in file"]) == ("0:02.000", "10:02.000")


@pytest.mark.parametrize(
    ("form", "mode", "take", "note"),
    [
        ("pickups", "delivery", {}, "1 of 4 chapters was not listened to (04.wav)"),
        ("reaper", "audit", {"failure": "it crashed"}, "1 of 4 chapters was not checked to the end (04.wav)"),
        ("srt", "audit", {}, "3 of 4 chapters have no transcript (01.wav, 03.wav, 04.wav)"),
    ],
)
def test_a_partial_export_says_what_it_lacks(shelf, form, mode, take, note):
    shelf.add(File("04.wav", take=take), mode=mode)
    assert note in run_export(form).stderr


def test_an_empty_pickup_list_is_written_and_said_to_be_empty(shelf):
    done = run_export("pickups", "--accepted-only", "--out", "out")
    assert (done.stdout.split(), done.stderr) == (
        ["out/pickups.xlsx", "out/pickups.csv"],
        "note: there is nothing to list\n",
    )


def test_an_export_says_that_a_changed_text_has_not_been_proofed(shelf):
    shelf.add(File("01.wav", text="Another draft."), mode="delivery")
    assert "1 of 3 chapters needs proofing again (01.wav)" in run_export("pickups").stderr
