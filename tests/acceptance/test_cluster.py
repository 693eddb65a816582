"""Two hosts on Redis and PostgreSQL, with the real models. The tests share one cluster, and leave it working."""

import base64
import json
import time
from contextlib import closing
from urllib.error import HTTPError
from urllib.request import ProxyHandler, Request, build_opener

import pytest
from prometheus_client.parser import text_string_to_metric_families

from prooflisten.store.database import Database
from prooflisten.store.tables import Step, StepKind, StepState
from tests.support import faults
from tests.support.cli import EXAMPLE_BOOK, wait_until
from tests.support.cluster import overlaps, unique_copy
from tests.support.outcomes import differences, rows_of
from tests.support.servers import free_port, is_listening

PASSWORD = "for: this, test"


@pytest.fixture(scope="module")
def metrics_port():
    return free_port()


@pytest.fixture(scope="module")
def rig(tmp_path_factory, metrics_port):
    folder = tmp_path_factory.mktemp("cluster")
    with faults.two_hosts(folder, "--metrics-port", metrics_port, cluster__lease_s=5) as rig:
        yield rig


@pytest.fixture(scope="module")
def submit_chapter(rig, tmp_path_factory):
    """One run of four blocks, so that a fault can fall in the middle of it."""

    def submit():
        folder = unique_copy(EXAMPLE_BOOK.glob("02.*"), tmp_path_factory.mktemp("copy") / "book")
        return rig.cluster.submit(folder, project=folder.parent.name, block_seconds=10)

    return submit


@pytest.fixture(scope="module")
def ends_as_if_undisturbed(rig, submit_chapter):
    batch = submit_chapter()
    rig.cluster.wait_for(batch)
    undisturbed = rows_of(rig.cluster.database, batch)
    assert len(undisturbed["blocks"]) == 4
    assert any("omission" in defect for defect in undisturbed["defects"])

    def check(batch):
        rig.cluster.wait_for(batch)
        assert differences(undisturbed, rows_of(rig.cluster.database, batch)) == []
        assert not list((rig.cluster.cli.home / "media" / "blocks").glob("*/*/*"))

    return check


def midway(rig, batch):
    """The decode step, once it has committed a block and has more to do."""
    wait_until(lambda: rig.cluster.blocks_done(batch), what="a first block")
    (step,) = rig.cluster.running(batch, StepKind.DECODE)
    return step


def get(url, password=None):
    headers = {"Authorization": b"Basic " + base64.b64encode(f"prooflisten:{password}".encode())} if password else {}
    with build_opener(ProxyHandler({})).open(Request(url, headers=headers), timeout=30) as response:
        return response.read().decode()


def test_submit_gives_the_results_of_check_and_flower_shows_the_work(rig, checked_example):
    cli, port = rig.cluster.cli, free_port()
    flower = rig.cluster.start("flower", "--port", port, cluster__flower_password=PASSWORD)
    wait_until(lambda: is_listening(port), what="Flower")

    def ask(path):
        return json.loads(get(f"http://127.0.0.1:{port}/api/{path}", PASSWORD))

    wait_until(lambda: sum(ask("workers?status=true").values()) == 4, what="the workers' heartbeats")

    done = cli.run("submit", checked_example.folder / "book", "--wait", "--out", "out", "--fail-on", "error", status=1)

    (batch,) = cli.json("status", "--project", "book")["batches"]
    with closing(Database(f"sqlite:///{checked_example.home / 'prooflisten.db'}")) as checked:
        assert differences(rows_of(checked, 1), rows_of(rig.cluster.database, batch["id"])) == []
    written = json.loads((cli.folder / "out" / "defects.json").read_text())
    assert written["summary"] == checked_example.read("defects.json")["summary"]
    assert done.stdout.splitlines()[:5] == checked_example.output.stdout.splitlines()[:5]

    assert {"recogniser@a", "recogniser@b"} < set(ask("workers?refresh=true"))
    tasks = ask("tasks").values()
    of_a_check = set(StepKind) - {StepKind.PRODUCE, StepKind.PACKAGE, StepKind.RECEIVE}
    assert {task["name"] for task in tasks} == {f"prooflisten.{kind}" for kind in of_a_check}
    assert any("02.mp3 0:00-0:33" in task["kwargs"] for task in tasks if task["name"] == "prooflisten.decode")
    with pytest.raises(HTTPError, match="401"):
        get(f"http://127.0.0.1:{port}/api/tasks")
    assert flower.stop() == 0


def test_two_hosts_recognise_at_once_and_the_metrics_tell_of_it(rig, submit_chapter, metrics_port):
    for batch in [submit_chapter(), submit_chapter()]:
        rig.cluster.wait_for(batch)

    intervals = rig.cluster.intervals()
    assert overlaps(intervals["a"]) == overlaps(intervals["b"]) == 0
    assert overlaps(intervals["a"] + intervals["b"]) > 0
    families = text_string_to_metric_families(get(f"http://127.0.0.1:{metrics_port}/metrics"))
    factors = next(family.samples for family in families if family.name == "prooflisten_real_time_factor")
    assert {sample.labels["host"] for sample in factors if sample.value > 0} == {"a", "b"}


@pytest.mark.parametrize("fault", [faults.kill_worker, faults.kill_children])
def test_a_killed_recogniser_is_taken_over_from_its_last_block(rig, ends_as_if_undisturbed, submit_chapter, fault):
    batch = submit_chapter()
    step = midway(rig, batch)

    fault(rig, step.host)

    ends_as_if_undisturbed(batch)
    assert step.id in [entry["step_id"] for entry in rig.scheduler.said("went silent")]


@pytest.mark.parametrize("fault", [faults.kill_scheduler, faults.restart_postgres])
def test_a_crash_elsewhere_changes_nothing(rig, ends_as_if_undisturbed, submit_chapter, fault):
    batch = submit_chapter()

    fault(rig, midway(rig, batch).host)

    ends_as_if_undisturbed(batch)


@pytest.mark.parametrize("fault", [faults.empty_redis, faults.restart_redis])
def test_messages_that_redis_loses_are_sent_again(rig, ends_as_if_undisturbed, submit_chapter, fault):
    with faults.frozen(*rig.workers.values()), rig.redis.client() as client:
        wait_until(lambda: not client.info("clients")["blocked_clients"], what="the end of the workers' polls")
        batch = submit_chapter()
        wait_until(lambda: client.llen("prepare"), what="a message")
        fault(rig, None)
    fault(rig, midway(rig, batch).host)

    ends_as_if_undisturbed(batch)
    assert batch in [entry["batch_id"] for entry in rig.scheduler.said("sent again")]


def test_messages_delivered_twice_count_once(rig, ends_as_if_undisturbed, submit_chapter):
    with faults.messages_doubled(rig):
        batch = submit_chapter()
        ends_as_if_undisturbed(batch)

    def refused():
        entries = [entry for worker in rig.workers.values() for entry in worker.said("not ready")]
        return {entry["step_id"] for entry in entries if entry["batch_id"] == batch}

    wait_until(lambda: refused() == {step.id for step in rig.cluster.steps(batch)}, 30, "a refusal of each copy")


def test_a_worker_that_wakes_past_its_lease_writes_nothing(rig, ends_as_if_undisturbed, submit_chapter):
    batch = submit_chapter()
    step = midway(rig, batch)
    sleeper = rig.workers[step.host]

    with faults.frozen(sleeper):
        done = rig.cluster.blocks_done(batch)
        wait_until(lambda: rig.cluster.blocks_done(batch) > done, what="the other host's taking over")

    wait_until(lambda: any(entry.get("step_id") == step.id for entry in sleeper.entries()), what="its giving up")
    ends_as_if_undisturbed(batch)
    assert rig.cluster.steps(batch, Step.id == step.id)[0].host != step.host


def test_recognition_gives_way_to_live_captures_while_scoring_goes_on(rig, ends_as_if_undisturbed, submit_chapter):
    slots = [rig.cluster.slot(host=host) for host in faults.HOSTS]
    batch = submit_chapter()
    midway(rig, batch)

    with slots[0].hold_live(), slots[1].hold_live():
        wait_until(lambda: rig.cluster.steps(batch, Step.kind == "score", Step.state == StepState.DONE))
        (status,) = wait_until(
            lambda: [one for one in rig.cluster.cli.json("status", batch)["batches"] if one["waiting_for"]]
        )
        time.sleep(1)
        assert "live capture" in status["waiting_for"]
        assert rig.cluster.blocks_done(batch) == status["blocks_done"] < 4

    ends_as_if_undisturbed(batch)


def test_a_cancelled_batch_resumes_on_retry(rig, ends_as_if_undisturbed, submit_chapter):
    with faults.frozen(rig.scheduler):
        batch = submit_chapter()
        assert "is cancelled" in rig.cluster.cli.run("cancel", batch).stdout

    assert "queued again" in rig.cluster.cli.run("retry", batch).stdout

    ends_as_if_undisturbed(batch)
