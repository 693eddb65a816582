"""Real workers and models, with every connection going through PgBouncer."""

import re
from urllib.request import ProxyHandler, build_opener

from sqlalchemy import select

from prooflisten.store.tables import BlockRow, DefectRow
from tests.support import tampered
from tests.support.cli import EXAMPLE_BOOK, wait_until
from tests.support.cluster import Cluster, unique_copy
from tests.support.servers import PgBouncer, free_port, is_listening

QUICK = {"threads": 1, "cluster__lease_s": 5, "cluster__max_attempts": 2}


def test_a_broken_host_costs_no_chapter_and_is_shown_and_a_full_store_only_pauses(tmp_path, redis_server, postgres):
    model, full = tmp_path / "models", tmp_path / "full"
    model.touch()  # a file, where the cache's folder should be
    full.touch()
    with (
        PgBouncer(postgres, connections=3) as pooler,
        Cluster(tmp_path, redis_server.url, pooler.new_database(), **QUICK) as cluster,
    ):
        cluster.start("scheduler")
        command = [*tampered.COMMAND, "fill_disk"]
        broken = cluster.start("worker", "--pool-size", 1, host="broken", model_cache=model, command=command)
        cluster.start("worker", "--queues", "recognise", host="sound")
        cluster.wait_for_hosts(2)
        book = unique_copy(EXAMPLE_BOOK.glob("0[12].mp3"), tmp_path / "book")
        batch = cluster.submit(book)

        # Nobody else can prepare, so the batch pauses. The pool leaves the queue, and comes back to try.
        wait_until(lambda: len(broken.said("host set aside")) > 3, what="several trials")
        with redis_server.client() as client:
            wait_until(lambda: client.llen("prepare") == 2, what="the pool's leaving the queue")
        assert re.search(
            "Host broken is set aside from prepare: media store .*too large", cluster.cli.run("status").stdout
        )
        full.unlink()
        cluster.wait_for(batch)

        assert cluster.rows(select(DefectRow.message).filter_by(kind="pipeline")) == []
        assert {step.state for step in cluster.steps(batch)} == {"done"}
        assert set(cluster.rows(select(BlockRow.host))) == {("sound",)}
        ((fault,),) = [one["hosts_set_aside"] for one in cluster.cli.json("status")["batches"]]
        assert (fault["host"], fault["queue"]) == ("broken", "recognise")
        assert "cannot load the recogniser" in fault["cause"]


def test_flowers_broker_tab_lists_our_queues_and_no_other(tmp_path, redis_server):
    port = free_port()
    with Cluster(tmp_path, redis_server.url) as cluster:
        cluster.start("flower", "--port", port)
        wait_until(lambda: is_listening(port), what="Flower")

        with build_opener(ProxyHandler({})).open(f"http://127.0.0.1:{port}/broker", timeout=30) as page:
            queues = re.findall(r'<tr id="(.*?)"', page.read().decode())

    assert queues == ["prepare", "proof", "score"]
