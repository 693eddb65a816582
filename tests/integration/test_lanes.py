"""The two threads of `check`, on real steps."""

import threading

import pytest

from prooflisten.errors import StorageError
from prooflisten.store.tables import Batch, StepKind
from prooflisten_workers.embedded import run_batch
from prooflisten_workers.lanes import run_in_lanes
from prooflisten_workers.steps.execute import HANDLERS
from tests.support.batches import connect, rows, steps_in, store_batch, write_tone
from tests.support.cli import EXAMPLE_BOOK, wait_until


@pytest.fixture
def worker(tmp_path):
    worker = connect(tmp_path, mode="audit", threads=2)
    yield worker
    worker.database.close()


@pytest.mark.parametrize(
    ("failing", "other"), [(StepKind.DECODE, StepKind.SCORE), (StepKind.SCORE, StepKind.DECODE)], ids=str
)
def test_a_full_disk_in_one_lane_stops_the_other_and_both_steps_can_be_run_again(worker, failing, other, monkeypatch):
    both_running = threading.Barrier(2, timeout=60)

    def fail(job):
        both_running.wait()
        raise StorageError("no space left")

    def work_until_stopped(job):
        both_running.wait()
        wait_until(job.stop_if_unwanted, what="the other lane's failure")

    monkeypatch.setitem(HANDLERS, failing, fail)
    monkeypatch.setitem(HANDLERS, other, work_until_stopped)
    batch = store_batch(worker, EXAMPLE_BOOK / "01.mp3")
    with pytest.raises(StorageError, match="no space left"):
        run_batch(worker, batch.id)
    assert sorted((step.kind, step.attempts) for step in steps_in(worker, "ready")) == [("decode", 0), ("score", 0)]
    assert not [thread for thread in threading.enumerate() if thread.name.startswith("side")]


def test_a_short_batch_overtakes_a_long_one_and_a_higher_priority_goes_first(tmp_path):
    worker = connect(tmp_path, threads=1)
    long = [write_tone(tmp_path / "long" / f"{number}.wav", hertz=200 + number) for number in range(6)]
    short, urgent = (write_tone(tmp_path / name / "1.wav") for name in ("short", "urgent"))
    batches = [
        store_batch(worker, *long),
        store_batch(worker, short, project="short"),
        store_batch(worker, urgent, project="urgent", priority=1),
    ]
    not_wanted = store_batch(worker, short, project="another's")
    run_in_lanes(worker, Batch.id != not_wanted.id)
    done = sorted(rows(worker, Batch, Batch.state == "done"), key=lambda batch: batch.finished_at)
    assert [batch.id for batch in done] == [batch.id for batch in reversed(batches)]
    worker.database.close()
