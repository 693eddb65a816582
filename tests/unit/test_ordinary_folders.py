"""Folders that hold more than one file for a chapter, and links that lead nowhere."""

import pytest

from prooflisten.inputs.discover import discover
from prooflisten.settings.options import Options


def found(folder, *names, given="folder", **options):
    for name in names:
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).touch()
    paths = {"folder": [folder], "glob": sorted(folder.iterdir()), "file": [folder / names[0]]}[given]
    submission = discover(paths, Options(), **options)
    return {e.name: e.manuscript and e.manuscript.name for e in submission.entries}, "\n".join(submission.notices)


@pytest.mark.parametrize("given", ["folder", "glob"])
def test_of_a_master_and_its_mp3_the_mp3_is_checked(tmp_path, given):
    chapters, notices = found(tmp_path, "01.wav", "01.MP3", "01.flac", "01.txt", "02.wav", "02.txt", given=given)
    assert chapters == {"01.MP3": "01.txt", "02.wav": "02.txt"}
    assert notices == "01.flac, 01.wav: passed over, as the .mp3 file of that name is the same chapter and is checked"


def test_a_master_that_is_named_alone_or_lies_in_another_folder_is_checked(tmp_path):
    assert found(tmp_path, "01.wav", "01.mp3", given="file") == ({"01.wav": None}, "")
    assert list(found(tmp_path, "old/01.wav")[0]) == ["01.mp3", "old/01.wav"]


def test_a_manifest_that_lists_both_means_both_even_within_a_glob(tmp_path):
    (tmp_path / "book.csv").write_text("audio\n01.wav\n01.mp3\n")
    chapters, notices = found(tmp_path, "01.wav", "01.mp3", given="glob")
    assert set(chapters) == {"01.wav", "01.mp3"}
    assert "passed over" not in notices


@pytest.mark.parametrize("given", ["folder", "glob", "file"])
@pytest.mark.parametrize("subtitles", ["01.srt", "01.VTT"])
def test_subtitles_are_the_text_of_audio_that_has_no_other_and_a_notice_says_so(tmp_path, subtitles, given):
    chapters, notices = found(tmp_path, "01.mp3", subtitles, "README.txt", given=given)
    assert chapters == {"01.mp3": subtitles}
    assert "01.mp3: proofed against the subtitles of that name; if they were made from this audio" in notices


@pytest.mark.parametrize("manuscript", ["01.pdf", "text/01.txt", "book.epub"])
def test_exported_subtitles_never_displace_a_manuscript(tmp_path, manuscript):
    chapters, notices = found(tmp_path, "01.mp3", "01.srt", "02.srt", manuscript)
    assert chapters == {"01.mp3": manuscript.removeprefix("text/")}
    assert "subtitles" not in notices


def test_nor_do_they_stand_in_for_the_book_beside_a_file_that_is_checked_alone(tmp_path):
    chapters, notices = found(tmp_path, "01.mp3", "01.srt", "book.epub", given="file")
    assert chapters == {"01.mp3": None}
    assert notices.startswith("01.srt: passed over, as a manuscript lies beside it")
    assert found(tmp_path, "01.mp3", manuscript=tmp_path / "book.epub") == ({"01.mp3": "book.epub"}, "")


@pytest.mark.parametrize("given", ["folder", "glob"])
def test_a_link_that_leads_to_itself_stops_no_other_file(tmp_path, given):
    for name in ("02.mp3", "loop"):
        (tmp_path / name).symlink_to(name)
    chapters, notices = found(tmp_path, "01.mp3", given=given)
    assert list(chapters) == ["01.mp3", "02.mp3"]
    assert "02.mp3: is a link that leads nowhere, or a loop of links" in notices
