"""Starting, stopping and crashing the long-running commands. Delivery mode keeps the models out of it."""

import signal
import socket
import sys
import time

import pytest
from sqlalchemy import select

import prooflisten_workers
from prooflisten.store.tables import DefectRow, Step
from tests.support import tampered
from tests.support.cli import EXAMPLE_BOOK, Cli, wait_until
from tests.support.cluster import Cluster, is_gone, with_new_tag
from tests.support.servers import free_port, is_listening, program

TRAPPED = [*tampered.COMMAND, "spring_traps"]


def book_of(folder, *names):
    folder.mkdir()
    for name in names:
        (folder / name).write_bytes(with_new_tag(EXAMPLE_BOOK / "01.mp3"))
    return folder


@pytest.fixture
def nowhere():
    return f"redis://127.0.0.1:{free_port()}/0"


@pytest.mark.parametrize("good_files", [1, 9], ids=["a chapter", "one clip of a shared step"])
def test_a_file_that_always_kills_its_worker_is_one_critical_defect(tmp_path, redis_server, good_files):
    book = book_of(tmp_path / "book", "poison.mp3", *(f"z{number}.mp3" for number in range(good_files)))
    with Cluster(tmp_path, redis_server.url, cluster__lease_s=1.5, cluster__max_attempts=3) as cluster:
        cluster.start("scheduler")
        cluster.start("worker", "--queues", "prepare,proof", "--pool-size", 1, command=TRAPPED)

        cluster.cli.run("submit", book, "--mode", "delivery", "--wait", status=3)

    (defect,) = (each for each in cluster.cli.read("defects.json")["defects"] if not each["context"].get("advisory"))
    assert (defect["file"], defect["severity"], defect["kind"]) == ("poison.mp3", "CRITICAL", "pipeline")
    assert "after 3 attempts: its worker died" in defect["message"]
    assert [chapter["passed"] for chapter in cluster.cli.read("report.json")["chapters"]] == [False] + [
        True
    ] * good_files


def test_a_worker_whose_processes_are_spawned_runs_steps_and_offers_its_recogniser(tmp_path, redis_server):
    with Cluster(tmp_path, redis_server.url) as cluster:
        cluster.start("scheduler")
        worker = cluster.start("worker", "--pool-size", 1, command=[*tampered.COMMAND, "spawn_processes"])

        cluster.wait_for(cluster.submit(book_of(tmp_path / "book", "01.mp3"), mode="delivery"), seconds=90)
        cluster.wait_for_hosts(1)

        assert cluster.rows(select(DefectRow.kind)) == [("delivery",)]  # the example's short room tone
        assert worker.said("prepare 01.mp3")
        assert sum("spawn_main" in " ".join(each.cmdline()) for each in worker.step_processes()) == 2


def test_on_default_settings_a_killed_step_is_done_within_a_minute(tmp_path, redis_server):
    with Cluster(tmp_path, redis_server.url) as cluster:
        cluster.start("scheduler")
        cluster.start("worker", "--queues", "prepare,proof", command=TRAPPED)
        batch = cluster.submit(book_of(tmp_path / "book", "once.mp3"), mode="delivery")
        wait_until((tmp_path / "sprung").exists, what="the kill")

        cluster.wait_for(batch, seconds=60)

        assert cluster.rows(select(DefectRow.kind)) == [("delivery",)]  # the example's short room tone


def test_a_stopped_worker_hands_its_step_back_and_a_hung_step_is_killed(tmp_path, redis_server):
    (tmp_path / "stuck").touch()
    with Cluster(tmp_path, redis_server.url) as cluster:
        cluster.start("scheduler", cluster__max_attempts=1)
        worker = cluster.start("worker", "--queues", "prepare", "--pool-size", 1, command=TRAPPED)
        batch = cluster.submit(book_of(tmp_path / "book", "stuck.mp3"), mode="delivery")
        wait_until((tmp_path / "sprung").exists, what="the hang")

        assert worker.stop() == 0

        (step,) = cluster.steps(batch, Step.kind == "prepare")
        assert (step.state, step.attempts) == ("ready", 0)

        limits = {"cluster__step_timeout_s": 2, "cluster__lease_s": 1}
        cluster.start("worker", "--queues", "prepare,proof", "--pool-size", 1, command=TRAPPED, **limits)
        cluster.wait_for(batch, seconds=120)
        assert cluster.rows(select(DefectRow.severity)) == [("CRITICAL",)]


def test_up_runs_a_waiting_batch_and_leaves_nothing_behind(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(program("redis-server").parent), prepend=":")
    redis_port, flower_port = free_port(), free_port()
    with Cluster(tmp_path, f"redis://:p%22ss%20word@127.0.0.1:{redis_port}/0") as cluster:
        stored = cluster.cli.run("submit", EXAMPLE_BOOK, "--mode", "generate")
        assert f"the batch is stored and waits, since Redis at 127.0.0.1:{redis_port} cannot be used" in stored.stderr
        assert "ss%20word" not in stored.stderr

        up = cluster.start("up", "--flower-port", flower_port)
        assert "done" in cluster.cli.run("status", "--watch").stdout
        wait_until(lambda: is_listening(flower_port) and up.said("recogniser takes"), what="all its parts")
        family = up.family()
        up.process.send_signal(signal.SIGINT)

        assert up.process.wait(60) == 0
        assert all(map(is_gone, family))
        assert not is_listening(redis_port)
        assert len(up.entries()) == len(up.log.read_text().splitlines())
        done = {(entry["batch_id"], entry["step_id"]) for entry in up.entries() if entry.get("outcome") == "done"}
        assert done == {(1, step.id) for step in cluster.steps(1)}


def test_a_worker_restarts_a_dead_consumer_and_takes_its_processes_with_it(tmp_path, redis_server):
    with Cluster(tmp_path, redis_server.url) as cluster:
        worker = cluster.start("worker", "--queues", "recognise")
        wait_until(lambda: worker.said("recogniser takes"))
        worker.step_processes()[0].parent().kill()
        wait_until(lambda: len(worker.said("recogniser takes")) == 2, what="the restart")

        if sys.platform == "linux":  # no other system tells a child of its parent's death
            family = worker.family()
            worker.process.kill()
            wait_until(lambda: all(map(is_gone, family)), 30, "the children's end")


def test_submit_does_not_hang_on_a_redis_that_never_answers(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        url = f"redis://127.0.0.1:{silent.getsockname()[1]}/0"
        started = time.monotonic()
        batch = prooflisten_workers.submit(EXAMPLE_BOOK, home=tmp_path, broker_url=url, mode="generate", priority=3)

    assert time.monotonic() - started < 10
    assert "stored and waits" in batch.notices[-1]
    assert (batch.status()["state"], batch.status()["priority"]) == ("queued", 3)
    with pytest.raises(TimeoutError):
        batch.wait(0)


@pytest.mark.parametrize(
    ("arguments", "settings", "cause"),
    [
        (("flower", "--address", "0.0.0.0"), {}, "FLOWER_PASSWORD"),
        (("worker", "--queues", "decode"), {}, "'decode' is no queue"),
        (("scheduler",), {"broker_url": "amqp://guest:secret@127.0.0.1"}, "write it as redis://"),
        (("submit", EXAMPLE_BOOK, "--fail-on", "error"), {}, "add --wait"),
    ],
)
def test_wrong_usage_is_one_line(tmp_path, nowhere, arguments, settings, cause):
    done = Cli(tmp_path, broker_url=nowhere).run(*arguments, status=2, **settings)

    (line,) = done.stderr.splitlines()
    assert cause in line
    assert "secret" not in line


def test_a_port_in_use_is_named(tmp_path, nowhere):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        done = Cli(tmp_path, broker_url=nowhere).run("up", "--flower-port", taken.getsockname()[1], status=2)

    assert "choose another with --flower-port" in done.stderr
