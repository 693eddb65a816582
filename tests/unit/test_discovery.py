import os
import subprocess
from pathlib import PurePosixPath, PureWindowsPath

import pytest

from prooflisten.errors import UsageError
from prooflisten.inputs.discover import discover
from prooflisten.inputs.files import common_folder
from prooflisten.settings.options import Options


def touch(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).touch()
    return folder


def pairs(*paths, **options):
    entries = discover(paths, Options(), **options).entries
    return [(entry.name, entry.manuscript and entry.manuscript.name) for entry in entries]


def test_a_folder_is_in_natural_order_with_each_text_beside_its_audio(tmp_path):
    touch(tmp_path, "Ch 10.MP3", "ch 10.DOCX", "ch 2.mp3", "ch 2.pdf", "ch 2.txt", "ch 1.5 e\u0301te\u0301.wav")
    touch(tmp_path, "CH 1.5 été.xhtml")
    assert pairs(tmp_path) == [
        ("ch 1.5 été.wav", "CH 1.5 été.xhtml"),
        ("ch 2.mp3", "ch 2.txt"),
        ("Ch 10.MP3", "ch 10.DOCX"),
    ]


def test_junk_is_passed_over_without_a_word(tmp_path):
    touch(tmp_path, "01.mp3", "._01.mp3", "cover.jpg", "Thumbs.db", "~$01.docx", "README.txt", "report.html")
    touch(tmp_path, "__MACOSX/02.mp3", ".prooflisten/media/03.wav")
    assert pairs(tmp_path) == [("01.mp3", None)]
    assert discover([tmp_path], Options()).notices == ()


def test_subfolders_are_read_once_and_keep_their_own_texts(tmp_path):
    touch(tmp_path, "disc 10/01.mp3", "disc 10/01.md", "disc 2/01.mp3")
    (tmp_path / "disc 2" / "up").symlink_to(tmp_path)
    assert pairs(tmp_path) == [("disc 2/01.mp3", None), ("disc 10/01.mp3", "01.md")]
    assert "disc 2/01.mp3: no manuscript" in discover([tmp_path], Options()).notices[0]


def test_texts_may_lie_in_a_folder_of_their_own(tmp_path):
    assert pairs(touch(tmp_path, "audio/01.mp3", "text/01.txt")) == [("audio/01.mp3", "01.txt")]


def test_a_numbered_text_with_no_audio_is_a_chapter_whose_file_is_missing(tmp_path):
    touch(tmp_path, "1 Ford.mp3", "1 Ford.txt", "2 Mill.txt", "3 Inn.mp3", "3 Inn.txt", "blurb.txt")
    submission = discover([tmp_path], Options())
    assert [(entry.name, entry.audio.exists()) for entry in submission.entries] == [
        ("1 Ford.mp3", True),
        ("2 Mill.mp3", False),
        ("3 Inn.mp3", True),
    ]
    assert submission.notices[0].startswith("blurb.txt: passed over")


@pytest.mark.parametrize("name", ["Salt Road.epub", "Notes from Underground.pdf", "The Names.docx"])
def test_the_only_manuscript_in_a_folder_is_that_of_the_whole_book(tmp_path, name):
    submission = discover([touch(tmp_path, "1.mp3", "2.mp3", name, "notes.txt")], Options())
    assert [(entry.manuscript.name, entry.whole_book) for entry in submission.entries] == [(name, True)] * 2
    assert submission.notices == (f"{name} is taken as the manuscript of the whole book",)


def test_of_two_possible_books_neither_is_guessed(tmp_path):
    submission = discover([touch(tmp_path, "1.mp3", "draft.docx", "final.docx")], Options())
    assert submission.entries[0].manuscript is None
    assert "--manuscript" in submission.notices[0]


def test_a_given_manuscript_replaces_the_texts_beside_the_audio(tmp_path):
    touch(tmp_path, "1.mp3", "1.txt", "2.txt", "book.pdf")
    (entry,) = discover([tmp_path], Options(), tmp_path / "book.pdf").entries
    assert (entry.manuscript, entry.whole_book) == (tmp_path / "book.pdf", True)


def test_one_file_is_the_same_chapter_as_in_its_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(touch(tmp_path, "07.mp3", "07.TXT"))
    assert discover([tmp_path / "07.mp3"], Options()) == discover([type(tmp_path)(".")], Options())


def test_a_listed_master_and_its_mp3_share_a_chapters_text_without_making_it_a_book(tmp_path):
    (touch(tmp_path, "1.wav", "1.mp3", "1.txt") / "both.csv").write_text("audio,manuscript\n1.wav,1.txt\n1.mp3,1.txt")
    entries = discover([tmp_path / "both.csv"], Options()).entries
    assert [(entry.manuscript.name, entry.whole_book) for entry in entries] == [("1.txt", False)] * 2


def test_several_paths_give_each_file_once_under_a_name_of_its_own(tmp_path):
    touch(tmp_path, "a/cd/1.mp3", "a/cd/2.mp3", "b/cd/1.mp3")
    names = [name for name, _ in pairs(tmp_path / "a/cd", tmp_path / "b/cd", tmp_path / "a/cd/2.mp3")]
    assert names == ["a/cd/1.mp3", "2.mp3", "b/cd/1.mp3"]


def test_a_shell_pattern_may_name_the_texts_and_the_cover_too(tmp_path):
    assert pairs(*touch(tmp_path, "1.mp3", "1.txt", "cover.jpg").iterdir()) == [("1.mp3", "1.txt")]


def test_a_name_that_is_not_unicode_can_still_be_stored(tmp_path):
    (entry,) = discover([touch(tmp_path, os.fsdecode(b"caf\xe9.mp3"))], Options()).entries
    assert (entry.name, entry.audio.exists()) == ("caf\\xe9.mp3", True)


def test_an_m4b_splits_at_its_chapter_marks(tmp_path):
    marks = "".join(f"[CHAPTER]\nTIMEBASE=1/1000\nSTART={a}\nEND={b}\n" for a, b in ((0, 1500), (1500, 4000)))
    (tmp_path / "marks").write_text(";FFMETADATA1\n" + marks)
    command = "ffmpeg -v error -f lavfi -i sine=d=4 -i marks -map_chapters 1 book.m4b"
    subprocess.run(command.split(), cwd=touch(tmp_path, "book.txt"), check=True)
    assert [(entry.name, entry.span_s, entry.whole_book) for entry in discover([tmp_path], Options()).entries] == [
        ("book.m4b#01", (0.0, 1.5), True),
        ("book.m4b#02", (1.5, 4.0), True),
    ]


def test_an_unreadable_m4b_stays_one_chapter_for_the_check_to_report(tmp_path):
    assert pairs(touch(tmp_path, "book.m4b")) == [("book.m4b", None)]


def test_a_batch_past_the_limit_is_refused_and_one_at_it_is_not(tmp_path):
    touch(tmp_path, "a/1.mp3", "a/2.mp3", "a/cover.jpg", "b/3.mp3")
    assert len(discover([tmp_path], Options(max_batch_files=3)).entries) == 3
    for paths in ([tmp_path], [tmp_path / "a", tmp_path / "b"]):
        with pytest.raises(UsageError, match=r"limit of 2 files.*max_batch_files"):
            discover(paths, Options(max_batch_files=2))


@pytest.mark.parametrize(
    ("name", "cause"),
    [("absent", "no such file"), ("empty", "no audio files"), ("a.epub", "--manuscript"), ("a.xlsx", "as CSV")],
)
def test_a_wrong_path_is_a_usage_error(tmp_path, name, cause):
    touch(tmp_path, "empty/cover.jpg", "a.epub", "a.xlsx")
    with pytest.raises(UsageError, match=f"{name}: .*{cause}"):
        discover([tmp_path / name], Options())


@pytest.mark.parametrize(
    ("kind", "folders", "common"),
    [
        (PurePosixPath, ["/book/one", "/book/one and two/a"], "/book"),
        (PurePosixPath, ["/book", "/Book"], "/"),
        (PureWindowsPath, [r"C:\Book\one", r"c:\book\two"], r"C:\Book"),
        (PureWindowsPath, [r"D:\book\one", r"C:\book", r"\\nas\audio\book", r"D:\book\two"], r"D:\book"),
    ],
)
def test_files_have_a_folder_in_common_also_on_two_drives(kind, folders, common):
    assert common_folder(list(map(kind, folders))) == kind(common)
