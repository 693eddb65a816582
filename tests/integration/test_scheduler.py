"""The scheduler, a round at a time, on real Redis and both databases. The tests play the workers."""

import json
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace

import numpy as np
import psycopg
import pytest

from prooflisten.errors import StorageError
from prooflisten.recognition.slot import RecogniserSlot
from prooflisten.settings.cluster import ClusterSettings
from prooflisten.store.leases import LeaseLostError, advance, lock_batch
from prooflisten.store.media import MediaStore
from prooflisten.store.progress import progress_of
from prooflisten.store.tables import WHOLE_BATCH, Batch, Host, Runner, Step
from prooflisten_workers.control import cancel_batch
from prooflisten_workers.scheduling.expiry import end_expired_leases
from prooflisten_workers.scheduling.metrics import Metrics
from prooflisten_workers.scheduling.scheduler import Scheduler
from prooflisten_workers.steps import execute
from tests.support.backlog import add_batch
from tests.support.cli import wait_until
from tests.support.yard import LONG_AGO


def test_batches_take_turns_at_a_recogniser_and_an_urgent_one_overtakes(yard):
    yard.announce("a")
    book, other = (add_batch(yard.database, ["decode"] * 10) for _ in range(2))
    order = []
    for turn in range(6):
        yard.scheduler.round()
        lease = yard.take("recognise.a")
        if turn == 2:
            urgent = add_batch(yard.database, ["decode"] * 2, priority=1)
        yard.scheduler.round()
        assert yard.queued("recognise.a") == []
        with lease.finish():
            order.append(lease.batch.id)

    assert order == [book, other, book, urgent, urgent, other]


def test_a_live_or_silent_host_is_not_fed_while_all_else_goes_on(yard):
    yard.announce("silent")
    yard.backdate(Host.recogniser_seen_at)
    add_batch(yard.database, ["decode", "score"] * 5)
    with RecogniserSlot(yard.on("live").settings).hold_live():
        yard.announce("live", "free")
        yard.scheduler.round()

    queues = "recognise.silent", "recognise.live", "recognise.free", "score"
    assert [len(yard.queued(queue)) for queue in queues] == [0, 0, 1, 2]
    yard.announce("live")
    yard.scheduler.round()
    assert len(yard.queued("recognise.live")) == 1


def test_only_submitted_batches_are_sent_and_as_json(yard):
    add_batch(yard.database, ["prepare"], runner=Runner.EMBEDDED)
    cancel_batch(yard.worker, add_batch(yard.database, ["prepare"]))
    batch = add_batch(yard.database, ["prepare"])

    yard.scheduler.round()

    assert yard.queued("prepare") == [{"step": 3, "batch": batch, "label": "07.mp3 5:00-10:00"}]
    message = json.loads(yard.redis.rpop("prepare"))
    assert (message["content-type"], message["headers"]["task"]) == ("application/json", "prooflisten.prepare")


def test_a_message_that_only_waits_is_left_alone_and_a_lost_one_is_sent_again(yard):
    add_batch(yard.database, ["score"] * 2)
    yard.scheduler.round()
    first, second = yard.queued("score")
    yard.backdate(Step.sent_at)

    yard.scheduler.round()
    yard.scheduler.round()
    assert yard.queued("score") == [first, second]

    yard.redis.rpop("score")
    yard.scheduler.round()
    assert len(yard.sent()) == 2  # a worker may be about to claim it
    yard.scheduler.round()
    yard.scheduler.round()
    assert yard.queued("score") == [second, first]


def test_a_step_that_one_recogniser_ignores_goes_to_another(yard):
    yard.announce("deaf")
    add_batch(yard.database, ["decode"])
    yard.scheduler.round()
    yard.backdate(Step.sent_at)
    for _ in range(3):
        yard.scheduler.round()
    assert len(yard.queued("recognise.deaf")) == 1

    yard.announce("other")
    yard.scheduler.round()

    assert yard.take("recognise.other", "other") is not None


def test_schedulers_that_run_at_once_send_no_step_twice(yard):
    hosts = [f"host{number}" for number in range(20)]
    yard.announce(*hosts)
    add_batch(yard.database, ["decode"] * 20)

    with ThreadPoolExecutor(4) as threads:
        list(threads.map(Scheduler.round, [yard.new_scheduler() for _ in range(4)]))

    sent = [message["step"] for host in hosts for message in yard.queued(f"recognise.{host}")]
    assert sorted(sent) == list(range(1, 21))


def test_a_silent_workers_step_is_taken_from_it_until_the_attempts_are_spent(yard):
    add_batch(yard.database, ["score"])
    for _ in range(yard.worker.settings.cluster.max_attempts):
        yard.scheduler.round()
        lease = yard.take("score")
        yard.new_scheduler().round()
        lease.renew()
        yard.backdate(Step.lease_expires_at)
        yard.new_scheduler().round()
        with pytest.raises(LeaseLostError):
            lease.renew()

    assert yard.only_step().state == "failed"
    assert yard.queued("score") == []


@pytest.mark.parametrize("database_url", ["postgresql"], indirect=True)
def test_a_worker_frozen_inside_a_transaction_does_not_hold_up_the_scheduler(yard):
    stuck = add_batch(yard.database, ["score"])
    yard.scheduler.round()
    yard.take("score")
    yard.backdate(Step.lease_expires_at)
    add_batch(yard.database, ["prepare"])

    with yard.database.write() as frozen:
        lock_batch(frozen, stuck)
        yard.new_scheduler().round()
        assert len(yard.queued("prepare")) == 1
        assert yard.queued("score") == []

    yard.new_scheduler().round()
    assert len(yard.queued("score")) == 1


@pytest.mark.parametrize("database_url", ["postgresql"], indirect=True)
def test_a_worker_frozen_halfway_through_a_batch_of_statements_is_evicted_after_its_lease(yard):
    add_batch(yard.database, ["score"])
    yard.scheduler.round()
    yard.take("score")
    yard.backdate(Step.lease_expires_at)
    patient, impatient = (ClusterSettings(lease_s=lease_s) for lease_s in (600, 1))

    def is_freed(cluster):
        end_expired_leases(yard.database, cluster)
        return yard.only_step().state == "ready"

    url = yard.database.url.set(drivername="postgresql").render_as_string(hide_password=False)
    with suppress(psycopg.Error), psycopg.connect(url) as frozen, frozen.pipeline():  # as `executemany` uses
        frozen.execute("SET LOCAL idle_in_transaction_session_timeout = 100")
        frozen.execute("SELECT id FROM steps FOR UPDATE").fetchall()
        time.sleep(1)
        assert not (is_freed(patient) or is_freed(patient))
        wait_until(lambda: is_freed(impatient), 10, "the end of its lease")
    assert yard.only_step().state == "ready"


def test_a_failed_step_pauses_and_a_media_outage_costs_it_no_attempt(yard, tmp_path, monkeypatch):
    def fail(job):
        raise StorageError("media store: no answer")

    monkeypatch.setitem(execute.HANDLERS, "score", fail)
    batch = add_batch(yard.database, ["score"])
    yard.announce("a")
    (tmp_path / "not a folder").touch()

    execute.run_step(replace(yard.worker, media=MediaStore(str(tmp_path / "not a folder"))), 1)
    assert yard.only_step().attempts == 0
    for _ in range(4):
        execute.run_step(yard.worker, 1)
    assert yard.only_step().attempts == 4

    yard.scheduler.round()
    assert yard.queued("score") == []
    with yard.database.read() as session:
        assert "no answer" in progress_of(session, session.get_one(Batch, batch)).waiting_for
    yard.backdate(Step.ready_at)
    yard.scheduler.round()
    assert len(yard.queued("score")) == 1


def test_blocks_stored_after_a_cancellation_are_removed(yard, tmp_path, monkeypatch):
    def prepare_on_unaware(job):
        cancel_batch(yard.worker, job.batch.id)
        yard.worker.media.put_block(job.batch.token, 1, 0, np.zeros(8))
        job.lease.renew()

    monkeypatch.setitem(execute.HANDLERS, "prepare", prepare_on_unaware)
    add_batch(yard.database, ["prepare"])

    assert execute.run_step(yard.worker, 1) is execute.Outcome.LEASE_LOST
    assert list((tmp_path / "media" / "blocks").iterdir()) == []


def test_the_steps_of_the_whole_batch_wait_for_every_parcel(yard):
    batch = add_batch(yard.database, ["prepare"])
    with yard.database.write() as session:
        session.add(Step(batch_id=batch, parcel=WHOLE_BATCH, kind="verdict", label="book", state="waiting"))
        advance(session, batch, WHOLE_BATCH)  # as `retry` does
    yard.scheduler.round()
    assert yard.queued("proof") == []

    with yard.take("prepare").finish():
        pass
    yard.scheduler.round()
    assert len(yard.queued("proof")) == 1


def test_the_metrics_give_depth_wait_and_slot_holder(yard):
    add_batch(yard.database, ["decode"] * 3 + ["proof", "verdict"])
    yard.backdate(Step.ready_at)
    with RecogniserSlot(yard.on("a").settings).hold():
        yard.announce("a")

    families = Metrics(yard.worker.settings.cluster, yard.database, time.time).collect()

    values = {(s.name.removeprefix("prooflisten_"), *s.labels.values()): s.value for f in families for s in f.samples}
    assert [values["queue_depth", queue] for queue in ("prepare", "recognise", "proof")] == [0, 3, 2]
    assert values["oldest_wait_seconds", "recognise"] == pytest.approx(LONG_AGO.total_seconds(), abs=60)
    assert [values["slot_holder", "a", holder] for holder in ("worker", "live", "other")] == [0, 0, 1]
