"""Real steps whose media store loses blocks or fills up, or whose proofing fails."""

import errno
import os
import shutil
from contextlib import closing
from dataclasses import replace

import pytest

from prooflisten.store.media import MediaStore
from prooflisten.store.tables import DefectRow, Runner, Step, Take
from prooflisten_workers.steps import execute, proof
from prooflisten_workers.steps.execute import run_step
from prooflisten_workers.submission import Request, create_batch, gather
from tests.support.batches import connect, rows, steps_in, store_batch, write_tone
from tests.support.cli import EXAMPLE_BOOK


@pytest.fixture
def loaded():
    return {}


@pytest.fixture
def worker(tmp_path, monkeypatch, loaded):
    """In place of the models, its decode and score steps note the samples of their blocks."""
    worker = connect(tmp_path, mode="audit", block_seconds=5, speaker={"model": "ge2e"})

    def load_blocks(job):
        loaded[job.step.kind] = [job.load_block(row).samples.tobytes() for row in job.blocks_of_run()]
        with job.lease.finish():
            pass

    for kind in "decode", "score":
        monkeypatch.setitem(execute.HANDLERS, kind, load_blocks)
    with closing(worker.database):
        yield worker


def submit(worker, path):
    gathered = gather(Request(paths=[path]), worker.settings, worker.media, copy_audio=True)
    with worker.database.write() as session:
        return create_batch(session, gathered, Runner.CLUSTER)


def run_ready(worker, kind, times=1):
    for _ in range(times):
        for step in rows(worker, Step, Step.state == "ready", Step.kind == kind):
            run_step(worker, step.id)


def blocks_in(tmp_path):
    return sorted((tmp_path / "home" / "media" / "blocks").glob("*/*/*"))


@pytest.fixture
def chapter(tmp_path):
    return shutil.copy(EXAMPLE_BOOK / "01.mp3", tmp_path / "01.mp3")


@pytest.mark.parametrize("harm", [os.unlink, lambda block: os.truncate(block, 7)], ids=["deleted", "cut short"])
def test_lost_blocks_are_made_again_as_they_were(worker, tmp_path, chapter, loaded, harm):
    store_batch(worker, chapter)
    run_ready(worker, "prepare")
    run_ready(worker, "decode")
    for block in blocks_in(tmp_path):
        harm(block)

    run_ready(worker, "score")

    assert len(loaded["score"]) > 1
    assert loaded["score"] == loaded["decode"]


def test_lost_blocks_whose_audio_is_gone_too_fail_that_chapter(worker, tmp_path, chapter):
    store_batch(worker, chapter)
    run_ready(worker, "prepare")
    shutil.rmtree(tmp_path / "home" / "media" / "blocks")
    chapter.unlink()

    run_ready(worker, "decode")

    assert "01.mp3 was moved or changed" in rows(worker, Take)[0].failure


def test_a_nearly_full_store_costs_no_attempt_and_keeps_no_half_chapter(worker, tmp_path, chapter, monkeypatch):
    def sync_while_there_is_room(_file):
        if len(blocks_in(tmp_path)) > 2:
            raise OSError(errno.ENOSPC, "No space left on device")

    submit(worker, chapter)
    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", sync_while_there_is_room)
        run_ready(worker, "prepare", times=6)

    assert [(step.kind, step.attempts) for step in steps_in(worker, "ready")] == [("prepare", 0)]
    assert blocks_in(tmp_path) == []
    run_ready(worker, "prepare")
    assert [step.kind for step in steps_in(worker, "done")] == ["prepare"]


def test_a_host_that_does_not_see_the_shared_folder_costs_no_attempt(worker, tmp_path, chapter):
    submit(worker, chapter)

    run_ready(replace(worker, media=MediaStore(str(tmp_path / "not mounted"))), "prepare", times=6)

    assert [(step.kind, step.attempts) for step in steps_in(worker, "ready")] == [("prepare", 0)]


def test_a_proof_step_that_fails_on_a_later_clip_gives_that_one_up(worker, tmp_path, monkeypatch):
    def proof_all_but_one(job, take):
        if take.chapter.file == "4.wav":
            raise RuntimeError("no good")
        with job.lease.commit():
            pass

    for number in range(9):
        write_tone(tmp_path / "clips" / f"{number}.wav", hertz=200 + number, seconds=0.5)
    monkeypatch.setattr(proof, "_proof", proof_all_but_one)
    submit(worker, tmp_path / "clips")
    for kind in "prepare", "decode", "score":
        run_ready(worker, kind)

    run_ready(worker, "proof", times=6)

    assert [step.state for step in rows(worker, Step, Step.kind == "proof")] == ["done"]
    assert [defect.message for defect in rows(worker, DefectRow, DefectRow.kind == "pipeline")] == [
        "Could not proof the chapter after 5 attempts: RuntimeError: no good"
    ]
