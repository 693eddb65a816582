"""The store behind a real PgBouncer in transaction mode, where all clients share one server connection."""

from contextlib import closing

import psycopg
import pytest
from sqlalchemy import text

from prooflisten.errors import StorageError
from prooflisten.store.leases import lock_batch
from prooflisten.store.migrate import open_database
from prooflisten.store.tables import Take
from tests.support.backlog import add_batch
from tests.support.batches import check_batch, connect, rows, write_tone
from tests.support.servers import PgBouncer

TIMEOUT = "SHOW idle_in_transaction_session_timeout"


@pytest.fixture
def pooled_url(postgres):
    with PgBouncer(postgres, connections=1) as pooler:
        yield pooler.new_database()


def test_two_clients_that_repeat_their_statements_both_finish_and_leave_none_prepared(pooled_url, tmp_path):
    for name in "first", "second":
        for number in range(3):
            write_tone(tmp_path / name / f"{number}.wav", hertz=200 + number)
        worker = connect(tmp_path, pooled_url)
        with closing(worker.database):
            check_batch(worker, tmp_path / name)
            passed = [take.passed for take in rows(worker, Take)]

    assert passed == [True] * 6
    with psycopg.connect(pooled_url) as other_program:
        assert other_program.execute("SELECT name FROM pg_prepared_statements").fetchall() == []


def test_each_client_has_its_own_timeout_and_leaves_it_to_no_other(pooled_url):
    with (
        closing(open_database(pooled_url, idle_transaction_s=7)) as one,
        closing(open_database(pooled_url, idle_transaction_s=9)) as other,
    ):
        for database, own in (one, "7s"), (other, "9s"):
            with database.write() as session:
                assert session.scalar(text(TIMEOUT)) == own

    with psycopg.connect(pooled_url) as other_program:
        assert other_program.execute(TIMEOUT).fetchone() == ("0",)


def test_a_client_frozen_in_a_transaction_is_evicted_and_can_go_on_afterwards(pooled_url):
    with (
        closing(open_database(pooled_url)) as healthy,
        closing(open_database(pooled_url, idle_transaction_s=1)) as frozen,
    ):
        batch = add_batch(healthy, ["score"])

        def freeze():
            with frozen.write() as session:
                lock_batch(session, batch)
                with healthy.write() as waiting:
                    lock_batch(waiting, batch)

        with pytest.raises(StorageError):
            freeze()
        with frozen.write() as session:
            assert lock_batch(session, batch).id == batch
