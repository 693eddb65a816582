"""The server's child processes, and its runner among other servers."""

import os
import time
from contextlib import closing
from functools import partial
from types import SimpleNamespace

import pytest

from prooflisten.store.leases import claim
from prooflisten_workers.serving import child as children
from prooflisten_workers.serving.child import Child, CrashError, StoppedError
from prooflisten_workers.serving.runner import BatchRunner
from tests.support.batches import steps_in
from tests.support.cli import wait_until
from tests.support.sending import Desk, wav


def test_a_child_is_kept_through_errors_and_replaced_after_a_hang_or_a_crash(tmp_path, monkeypatch):
    monkeypatch.setattr(children, "WATCH_S", 0.05)
    with closing(Child(lambda: tmp_path)) as child:
        call = partial(child.call, is_overdue=lambda: False)
        first = call(os.getpid)
        with pytest.raises(CrashError, match="ValueError"):
            call(partial(int, "x"))
        assert call(os.getpid) == first != os.getpid()
        with pytest.raises(CrashError, match="hung"):
            child.call(partial(time.sleep, 600), lambda: True)
        with pytest.raises(CrashError, match="status 7"):
            call(partial(os._exit, 7))
        assert call(os.getpid) != first
    with pytest.raises(StoppedError):
        call(os.getpid)


def test_the_step_of_a_server_on_another_host_is_taken_only_once_its_lease_has_ended(tmp_path):
    rounds = []
    with closing(Desk(tmp_path)) as desk:
        worker = desk.context.worker
        desk.send({"1.wav": wav(), "2.wav": wav(330)})
        alive, gone = steps_in(worker, "ready")
        claim(worker.database, alive.id, "another host", 600)
        claim(worker.database, gone.id, "a host that is gone", -1)
        idle_child = SimpleNamespace(call=lambda _work, is_overdue: rounds.append(is_overdue()), close=lambda: None)
        runner = BatchRunner(worker, idle_child)
        runner.start()
        wait_until(lambda: rounds, what="the runner's first round")
        runner.stop()
        assert [step.id for step in steps_in(worker, "running")] == [alive.id]
        assert [step.id for step in steps_in(worker, "ready")] == [gone.id]
