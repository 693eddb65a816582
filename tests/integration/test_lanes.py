"""The two threads of `check`, on real steps."""

import threading

import pytest

from prooflisten.errors import StorageError
from prooflisten.store.tables import StepKind
from prooflisten_workers.embedded import run_batch
from prooflisten_workers.steps.execute import HANDLERS
from tests.support.batches import connect, steps_in, store_batch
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
