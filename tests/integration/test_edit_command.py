"""`edit`, its joins and its files, with the real steps and store."""

import csv
import io
import shutil

import numpy as np
import pytest
import soundfile
from typer.testing import CliRunner
from wavinfo import WavInfoReader

from prooflisten import UsageError
from prooflisten.inputs.folder import read_folder
from prooflisten.production import editing
from prooflisten.store.edits import edits_waiting
from prooflisten_cli.main import app
from prooflisten_workers.embedded import run_batch
from prooflisten_workers.made_files import files_of
from tests.support.cutting_room import CLICK_S, CuttingRoom
from tests.support.reaper import render, sources_of


@pytest.fixture
def room(tmp_path):
    with CuttingRoom(tmp_path) as room:
        yield room


def renders_its_file(project):
    (mix, rate), (samples, own_rate) = render(project), soundfile.read(project.with_suffix(".wav"), always_2d=True)
    return rate == own_rate and np.allclose(mix, samples, atol=2**-15, rtol=0)


def test_mastering_before_the_edit_warns_of_what_the_masters_lack(room):
    room.check_raw()
    flags = "--profile", "podcast", "--format", "flac", "--no-sample", "--mode", "delivery"

    said = CliRunner().invoke(app, ["master", *flags, "--out", str(room.folder / "final")]).stderr

    assert "the masters will lack 2 edits" in said


def test_two_rounds_give_a_whole_book_on_the_untouched_sources(room, monkeypatch):
    room.check_raw()
    originals, heard, edited = room.files("book"), room.blocks_heard, room.folder / "edited"
    assert edits_waiting(room.worker.database, 1) == 2
    assert "2 cuts made and 0 pickups" in room.edit()
    assert list(room.files()) == ["01.rpp", "01.wav", "02.flac", "edits.csv"]
    assert room.files()["02.flac"] == originals["02.flac"]
    assert room.blocks_heard == heard + 1
    assert room.defects("--kind", "retake") == []
    assert edits_waiting(room.worker.database, 1) == 0

    room.run("master", "--profile", "podcast", "--no-sample", "--mode", "delivery", "--out", room.folder / "final")
    lengths_s = [soundfile.info(room.folder / name).duration for name in ("edited/01.wav", "final/01.mp3")]
    assert lengths_s == pytest.approx([12.3, 12.3], abs=0.6)
    first_round, heard = room.files(), room.blocks_heard
    room.receive(monkeypatch)
    assert "1 pickup spliced" in room.edit()
    assert [name for name in room.files() if "/" not in name] == ["01.rpp", "01.wav", "02.rpp", "02.wav", "edits.csv"]
    assert (room.files()["01.wav"], room.blocks_heard) == (first_round["01.wav"], heard + 1)
    assert room.files("book") == originals
    assert sources_of(edited / "01.rpp") == {room.folder / "book/01.wav"}
    assert renders_its_file(edited / "01.rpp") and renders_its_file(edited / "02.rpp")
    rows = list(csv.DictReader(io.StringIO(room.files()["edits.csv"].decode("utf-8-sig"))))
    assert [(row["File"], row["Source"], row["Edit"], row["Text"]) for row in rows[1:]] == [
        ("01.wav", "01.wav", "Retake", "'=<b>Try</b> 2"),
        ("02.wav", "02.flac", "Pickup 1", "One two three."),
    ]
    assert float(rows[2]["Gain dB"]) == pytest.approx(12, abs=2)
    assert [entry.name for entry in read_folder(edited, 10, wants_text=False).entries] == ["01.wav", "02.wav"]


def test_the_same_book_gives_the_same_bytes_and_a_download_needs_nothing_of_this_disk(room, tmp_path):
    room.check_raw(mode="delivery")
    room.edit()
    with CuttingRoom(elsewhere := tmp_path / "elsewhere") as other:
        other.check_raw(mode="delivery")
        batch = other.web.post("/api/projects/1/edit").json()
        run_batch(other.worker, batch["id"])
        for file in files_of(other.worker, batch["id"]):
            with file.open() as stream:
                other.write(f"unzipped/{file.name}", "").write_bytes(stream.read())
        assert other.files("unzipped")["01.wav"] == room.files()["01.wav"]
        shutil.rmtree(elsewhere / "book")
        assert renders_its_file(elsewhere / "unzipped/01.rpp")


def test_an_undone_join_holds_up_the_gate_until_it_is_out_of_the_audio(tmp_path, database_url):
    def states():
        return [(join["undone"], join["waiting"], bool(join["after"])) for join in room.joins()]

    def clicks():
        return [(defect["decision"], defect["start_s"] < CLICK_S - 3) for defect in room.defects("--kind", "click")]

    with CuttingRoom(tmp_path, database_url) as room:
        room.check_raw()
        room.decide(room.defects("--kind", "click")[0], "dismissed")
        room.edit()
        assert (room.gate()["passed"], clicks()) == (True, [("dismissed", True)])
        both_cut, (first, _) = room.files(), room.joins()
        for place in (first["before"], first["after"]):
            query = {"start_s": place["start_s"], "end_s": place["end_s"] + 1}
            assert room.web.get(f"/page/takes/{place['take_id']}/sound", params=query).content[:4] == b"RIFF"
        room.undo(first)
        assert states() == [(True, True, True), (False, False, True)]
        assert room.gate()["reasons"] == ["01.wav still has 1 undone join: edit the book again"]

        room.check_raw(drift_s=0.05)
        assert "1 cut made" in room.edit()
        assert states() == [(True, False, False), (False, False, True)]
        assert (room.gate()["passed"], clicks()) == (True, [("dismissed", True)])

        room.undo(room.joins()[1])
        assert "nothing to edit" in room.edit()
        assert list(room.files()) == ["01.wav", "02.flac", "edits.csv"]
        assert room.files()["01.wav"] == room.files("book")["01.wav"]
        for join in room.joins():
            room.undo(join, undone=False)
        assert room.gate()["reasons"] == ["01.wav still lacks 2 restored joins: edit the book again"]
        assert len(room.joins(waiting=True)) == 2
        room.edit()
        assert (room.gate()["passed"], states()) == (True, [(False, False, True)] * 2)
        assert len(room.files()["01.wav"]) == pytest.approx(len(both_cut["01.wav"]), rel=0.01)
        assert room.undo(first | {"key": "gone"}).status_code == 404


def test_no_original_is_overwritten_and_an_engineers_project_is_kept(room, monkeypatch):
    room.check_raw(mode="delivery")
    originals = room.files("book")
    shutil.copytree(room.folder / "book", room.folder / "backup")
    (room.folder / "backup/01.wav").unlink()
    (room.folder / "link").symlink_to(room.folder / "book")
    room.edit()
    for folder in ("book", "link", "backup"):
        with pytest.raises(UsageError, match=r"would overwrite .*0[12]\.(wav|flac), which is an original"):
            room.edit(out=folder)
    room.receive(monkeypatch)
    room.write("edited/01.rpp", "moved by hand")
    room.edit()
    assert [path.read_text() for path in (room.folder / "home").rglob("01.rpp")] == ["moved by hand"]
    assert room.files("book") == originals


def test_an_interrupted_edit_leaves_no_file_and_a_failed_chapter_leaves_the_others(room, monkeypatch):
    def failing(error):
        def write(path, *_):
            path.write_bytes(b"half")
            raise error

        return write

    room.check_raw(mode="delivery")
    monkeypatch.setattr(editing, "write_wav", failing(KeyboardInterrupt))
    room.edit(status=130)
    assert (room.files(), room.gate()["passed"]) == ({}, False)
    monkeypatch.setattr(editing, "write_wav", failing(ZeroDivisionError))
    room.edit(status=3)
    assert (list(room.files()), room.gate()["passed"]) == (["02.flac", "edits.csv"], False)


def test_the_defects_are_exported_as_cues_in_a_copy_of_the_audio(room):
    room.check_raw()
    (defect,) = room.defects("--kind", "click")
    room.decide(defect, "accepted", "Ça claque")
    room.run("export", "--format", "wav", "--out", room.folder / "marked")
    assert list(room.files("marked")) == ["01.cues.wav"]
    copy, original = room.folder / "marked/01.cues.wav", room.folder / "book/01.wav"
    assert np.array_equal(soundfile.read(copy)[0], soundfile.read(original)[0])
    cues = WavInfoReader(str(copy), info_encoding="utf-8").cues
    assert [round(frame / 16_000, 1) for _, frame in cues.each_cue()] == [3.8, 11.4, CLICK_S]
    assert (cues.label_and_note(1), cues.range(1)) == (("WARNING retake: A retake", None), 44_800)
    assert cues.label_and_note(3)[1] == "Note: Ça claque"
    with pytest.raises(UsageError, match="which is a take of book"):
        room.run("export", "--format", "wav", "--chapter", "01.wav", "--out", original)
