"""`projects`, `project delete` and `project prune`."""

import json
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from prooflisten import UsageError
from prooflisten.hashing import key_of_file
from prooflisten.settings import Settings
from prooflisten.store.discards import sweep
from prooflisten.store.leases import LeaseLostError, claim
from prooflisten.store.media import Folder, MediaStore
from prooflisten.store.removal import delete_project
from prooflisten.store.tables import Runner, StepState
from prooflisten_workers.control import cancel_batch
from prooflisten_workers.embedded import run_batch
from prooflisten_workers.steps.worker import Worker
from prooflisten_workers.submission import Request, create_batch, gather, keep_manifest
from tests.support.batches import connect, steps_in, write_tone
from tests.support.homes import Home, exported_book


def gathered(worker, path, project):
    return gather(Request(paths=[path], project=project), worker.settings, worker.media, copy_audio=True)


def stored(worker, submission, before_commit=lambda: None):
    with worker.database.write() as session:
        keep_manifest(worker.media, batch := create_batch(session, submission, Runner.EMBEDDED), submission)
        before_commit()
    return batch


def submit(home, path, project):
    """As a check whose audio is copied into the media store."""
    worker = Worker.connect(Settings(mode="delivery", profile="podcast"))
    with closing(worker.database):
        run_batch(worker, stored(worker, gathered(worker, home.folder / path, project)).id)


def listed(home):
    return {each["name"]: each for each in json.loads(home.run("projects", "--json")[1])["projects"]}


def test_delete_leaves_the_home_as_it_was_without_the_project(tmp_path, tmp_path_factory, database_url):
    archive = exported_book(tmp_path_factory).archive
    with Home(tmp_path, database_url) as home:
        home.run("project", "import", archive, "--name", "other")
        rows, media = home.rows(), home.media("audio")
        shared = sum(path.stat().st_size for path in (tmp_path / "home/media/audio").rglob("*") if path.is_file())
        home.run("project", "import", archive)
        home.write("book/lines.csv", "audio,text\n01.wav,One.\n")
        submit(home, home.book("book", 1, 2) + "/lines.csv", "book")
        home.run("check", tmp_path / "book/02.wav", "--project", "book", "--mode", "delivery")  # left in place
        assert all(home.media(folder) for folder in ("excerpts", "manifests"))
        originals, book = {path: path.read_bytes() for path in (tmp_path / "book").iterdir()}, listed(home)["book"]
        on_disk = sum(path.stat().st_size for path in (tmp_path / "home/media").rglob("*") if path.is_file())
        assert (book["disk_bytes"], book["shared_bytes"]) == (on_disk, shared)
        assert book["in_place_bytes"] == len(originals[tmp_path / "book/02.wav"])
        home.run("project", "prune", "book")

        with pytest.raises(UsageError, match="--yes"):
            home.run("project", "delete", "book")
        home.run("project", "delete", "book", "--yes")
        assert home.rows() | {"discards": []} == rows | {"discards": []}
        assert home.media("audio") == media
        assert home.plays(rows["takes"][0])
        home.run("project", "delete", "other", "--yes")
        assert home.media() == set()
        assert [table for table, rows in home.rows().items() if rows] == ["discards"]
        assert {path: path.read_bytes() for path in originals} == originals


def test_the_same_command_finishes_a_deletion_that_was_interrupted(tmp_path, monkeypatch):
    def crash(*_):
        raise MemoryError

    with Home(tmp_path) as home:
        submit(home, home.book("book", 4, 5), "book")
        with monkeypatch.context() as patch, pytest.raises(MemoryError):
            patch.setattr(MediaStore, "remove", crash)
            home.run("project", "delete", "book", "--yes")
        assert (listed(home), len(home.media())) == ({}, 2)
        with pytest.raises(UsageError, match="no project"):
            home.run("project", "delete", "book", "--yes")
        assert home.media() == set()


@pytest.mark.parametrize("moment", ["before its transaction", "within its transaction"])
def test_a_submission_of_the_same_audio_keeps_it(tmp_path, database_url, moment):
    def delete():
        delete_project(worker.database, old.project)
        sweep(worker.database, worker.media)

    worker, tone = connect(tmp_path, database_url), write_tone(tmp_path / "01.wav")
    with closing(worker.database), ThreadPoolExecutor() as threads:
        old = stored(worker, gathered(worker, tone, "old"))
        new, deleting = gathered(worker, tone, "new"), []
        if moment == "before its transaction":
            delete()
            assert worker.media.sizes(Folder.AUDIO) == {}
            stored(worker, new)
        else:

            def meanwhile():
                deleting.append(threads.submit(delete))
                with pytest.raises(TimeoutError):
                    deleting[0].result(0.3)

            stored(worker, new, meanwhile)
            deleting[0].result()
        assert list(worker.media.sizes(Folder.AUDIO)) == [key_of_file(tone)]


def test_a_running_batch_must_be_cancelled_first_and_its_worker_then_stores_nothing(tmp_path, s3):
    worker = connect(tmp_path, media_url=s3.url)
    with closing(worker.database):
        batch = stored(worker, gathered(worker, write_tone(tmp_path / "01.wav"), "book"))
        lease = claim(worker.database, steps_in(worker, StepState.READY)[0].id, "host", 30)
        with pytest.raises(UsageError, match=f"cancel {batch.id}"):
            delete_project(worker.database, batch.project)
        cancel_batch(worker, batch.id)
        delete_project(worker.database, batch.project)
        with pytest.raises(LeaseLostError), lease.commit():
            pass
        assert sweep(worker.database, worker.media) == (tmp_path / "01.wav").stat().st_size
        assert not s3.keys()


def test_prune_keeps_what_the_current_takes_were_made_from_and_what_others_use(tmp_path):
    with Home(tmp_path) as home:
        submit(home, home.book("book", 1, 1.2), "book")
        submit(home, "book/01.wav", "other")
        shared, old = (key_of_file(tmp_path / f"book/0{number}.wav") for number in (1, 2))
        submit(home, home.book("book", 1.4, 1.6), "book")
        before = home.media("audio")
        home.master("--project", "book", "--profile", "ebu-r128")
        old_masters = home.media("audio") - before
        home.master("--project", "book", "--profile", "podcast")
        for path in (tmp_path / "book").iterdir():
            path.unlink()
        everything, verdict = home.media("audio"), home.gate("--project", "book")

        assert "Would prune 5 files" in home.run("project", "prune", "book", "--dry-run")[1]
        assert home.media("audio") == everything
        assert listed(home)["book"]["prunable_bytes"] > 0
        home.run("project", "prune", "book")
        assert everything - home.media("audio") == {old, *old_masters}
        assert shared in home.media("audio")
        assert (home.gate("--project", "book"), listed(home)["book"]["prunable_bytes"]) == (verdict, 0)
        home.master("--project", "book", "--profile", "ebu-r128")
        assert old_masters < home.media("audio")


def test_prune_keeps_the_last_sound_take_of_a_chapter_whose_new_one_is_unreadable(tmp_path):
    with Home(tmp_path) as home:
        submit(home, home.book("book", 1), "book")
        home.write("book/01.wav", "no audio")
        submit(home, "book", "book")
        assert "Pruned 0 files of book," in home.run("project", "prune")[1]
