"""Which project a book belongs to when nobody names one."""

import shutil

import pytest

from prooflisten import Store
from tests.support.batches import check_batch, connect, write_tone


@pytest.fixture
def check(tmp_path, database_url):
    worker = connect(tmp_path, database_url)
    yield lambda path, **request: check_batch(worker, tmp_path / path, **request)
    worker.database.close()


@pytest.fixture
def store(database_url):
    with Store(database_url) as store:
        yield store


def write_book(folder, hertz, *, level=0.1):
    write_tone(folder / "0 credits.wav", seconds=0.5)
    for number in (1, 2, 3):
        write_tone(folder / f"{number}.wav", hertz=hertz + number, level=level)


def test_two_books_in_folders_of_one_name_are_two_projects(tmp_path, check, store):
    write_book(tmp_path / "A/audio", 200, level=0.01)
    write_book(tmp_path / "B/audio", 300)
    check("A/audio")
    first = check("B/audio/0 credits.wav")
    assert "project 'audio' holds another book" in first.notices[0]
    names = [check(path).project.name for path in ("B/audio", "A/audio/1.wav", "B/audio/2.wav", "A/audio")]
    assert names == ["B/audio", "audio", "B/audio", "audio"]
    assert (store.gate("audio"), store.gate("B/audio")) == (False, True)


@pytest.mark.parametrize("how", [shutil.move, shutil.copytree])
@pytest.mark.parametrize("folder", ["elsewhere/ferry", "renamed"])
def test_a_book_that_was_moved_or_copied_is_the_same_one(tmp_path, check, store, how, folder):
    write_book(tmp_path / "ferry", 200)
    check("ferry")
    how(tmp_path / "ferry", tmp_path / folder)
    write_tone(tmp_path / folder / "2.wav", level=0.01)
    batch = check(folder)
    assert (batch.project_id, len(batch.notices)) == (1, folder == "renamed")
    assert [(defect["chapter_id"], defect["file"]) for defect in store.defects()] == [(3, "2.wav")]


def test_one_new_take_in_a_moved_book_is_known_by_the_files_beside_it(tmp_path, check):
    write_book(tmp_path / "ferry", 200)
    check("ferry")
    shutil.move(tmp_path / "ferry", tmp_path / "disk/ferry")
    write_tone(tmp_path / "disk/ferry/2.wav", hertz=500)
    assert check("disk/ferry/2.wav").project_id == 1


@pytest.mark.parametrize(("how", "passes"), [(shutil.move, True), (shutil.copytree, False)])
def test_a_chapter_leaves_with_its_file_but_a_partial_copy_removes_none(tmp_path, check, store, how, passes):
    write_book(tmp_path / "ferry", 200)
    write_tone(tmp_path / "ferry/3.wav", level=0.01)
    check("ferry")
    how(tmp_path / "ferry", tmp_path / "disk/ferry")
    (tmp_path / "disk/ferry/3.wav").unlink()
    check("disk/ferry")
    assert store.gate() is passes


def test_a_folder_that_is_filled_anew_stays_its_project_and_says_so(tmp_path, check):
    for hertz in (200, 300):
        for number in (1, 2):
            write_tone(tmp_path / f"out/{number}.wav", hertz=hertz + number)
        batch = check("out")
    assert batch.project_id == 1
    assert "all the audio is new" in batch.notices[0]


def test_a_project_that_was_given_its_name_is_joined_only_by_name(tmp_path, check):
    write_book(tmp_path / "ferry", 200)
    write_book(tmp_path / "pickups", 300)
    named = [check(folder, project="trial").project_id for folder in ("ferry", "pickups")]
    assert (named, check("ferry").project.name) == ([1, 1], "ferry")
