"""Whose fault a failure is: the real scheduler and `run_step`, with steps that fail on cue."""

import errno
import time
from collections import Counter

import pytest
from sqlalchemy import select

from prooflisten.errors import ModelError
from prooflisten.store.progress import progress_of
from prooflisten.store.tables import Batch, HostFault, Step
from prooflisten_workers.scheduling.metrics import Metrics
from prooflisten_workers.steps import execute
from tests.support.backlog import add_batch, arguments_of

NO_MODEL = ModelError("cannot load the recogniser tiny")
DISK_FULL = OSError(errno.ENOSPC, "No space left on device")


class Fleet:
    def __init__(self, yard):
        self.yard = yard
        self.faults = {}  # by host, or by batch
        self.tried = Counter()

    def step(self, job):
        self.tried[job.worker.settings.host] += 1
        if fault := self.faults.get(job.worker.settings.host) or self.faults.get(job.batch.id):
            raise fault
        with job.lease.finish():
            pass

    def work(self, *hosts, rounds=1):
        """Only these hosts get to the messages that they are sent."""
        for _ in range(rounds):
            self.yard.scheduler.round()
            for host in hosts:
                if message := self.yard.redis.rpop(f"recognise.{host}"):
                    execute.run_step(self.yard.on(host), arguments_of(message)["step"])

    def end_pauses(self):
        self.yard.backdate(Step.ready_at)
        self.yard.backdate(HostFault.set_aside_until)

    def status(self, batch):
        with self.yard.database.read() as session:
            return vars(progress_of(session, session.get_one(Batch, batch)))

    def steps(self, batch):
        with self.yard.database.read() as session:
            return Counter(map(tuple, session.execute(select(Step.state, Step.attempts).filter_by(batch_id=batch))))


@pytest.fixture
def fleet(yard, monkeypatch):
    fleet = Fleet(yard)
    monkeypatch.setitem(execute.HANDLERS, "decode", fleet.step)
    yard.announce("a", "b")
    return fleet


@pytest.mark.parametrize("fault", [NO_MODEL, DISK_FULL], ids=["model", "disk"])
def test_a_broken_host_burns_no_attempt_is_shown_and_comes_back_by_itself(fleet, fault):
    fleet.faults["a"] = fault
    batch = add_batch(fleet.yard.database, ["decode"] * 4)

    fleet.work("a", rounds=5)  # while b is slow
    assert fleet.steps(batch) == {("ready", 0): 4}
    assert fleet.tried == {"a": 1}
    for _ in range(6):
        fleet.end_pauses()
        fleet.work("a")
    assert (fleet.tried, fleet.steps(batch)) == ({"a": 7}, {("ready", 0): 4})
    status = fleet.status(batch)
    assert [(one["host"], one["queue"]) for one in status["hosts_set_aside"]] == [("a", "recognise")]
    assert str(fault) in status["waiting_for"]
    gauges = {
        one.name: one for one in Metrics(fleet.yard.worker.settings.cluster, fleet.yard.database, time.time).collect()
    }
    assert [one.labels for one in gauges["prooflisten_host_set_aside"].samples] == [{"host": "a", "queue": "recognise"}]

    fleet.faults.clear()
    fleet.end_pauses()
    fleet.work("a")
    assert fleet.status(batch)["hosts_set_aside"] == []
    fleet.work("a", "b", rounds=2)
    assert fleet.steps(batch) == {("done", 1): 4}


def test_a_model_that_no_host_can_load_fails_its_own_batch_and_holds_up_no_other(fleet):
    misspelt, other = (add_batch(fleet.yard.database, ["decode"] * 2) for _ in range(2))
    fleet.faults[misspelt] = NO_MODEL

    fleet.work("a", "b", rounds=3)
    assert fleet.steps(other) == {("done", 1): 2}

    for _ in range(10):
        fleet.end_pauses()
        fleet.work("a", "b")
    assert fleet.steps(misspelt) == {("failed", 5): 2}
    assert fleet.status(misspelt)["hosts_set_aside"] == []


def test_a_recogniser_that_keeps_dying_leaves_its_step_to_a_host_that_was_busy(fleet):
    yard = fleet.yard
    batch = add_batch(yard.database, ["decode"] * 2)
    yard.scheduler.round()
    for _ in range(2):
        yard.take("recognise.a")
        yard.backdate(Step.lease_expires_at)
        yard.scheduler.round()

    assert yard.queued("recognise.a") == []
    fleet.work("b", rounds=2)
    assert fleet.status(batch)["state"] == "done"


@pytest.mark.parametrize("database_url", ["sqlite"], indirect=True)
@pytest.mark.parametrize("kind", [ModelError, ImportError])
@pytest.mark.parametrize(("fails_on_any_sound", "attempts"), [(True, 0), (False, 1)])
def test_a_scoring_model_is_the_hosts_fault_only_if_it_fails_without_the_file(
    fleet, monkeypatch, kind, fails_on_any_sound, attempts
):
    def fail(*_):
        raise kind("the MOS model failed")

    monkeypatch.setitem(execute.HANDLERS, "score", fail)
    if fails_on_any_sound:
        monkeypatch.setattr("prooflisten.scoring.blocks.estimate_mos", fail)
    batch = add_batch(fleet.yard.database, ["score"])

    execute.run_step(fleet.yard.worker, 1)

    assert fleet.steps(batch) == {("ready", attempts): 1}
