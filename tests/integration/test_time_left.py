from datetime import timedelta

import pytest

from prooflisten.store.batch_options import BatchOptions
from prooflisten.store.columns import utc_now
from prooflisten.store.migrate import open_database
from prooflisten.store.tables import WHOLE_BATCH, Batch, Chapter, Host, Project, Runner, Step, Take
from prooflisten_workers.forecast import time_left_s

BYTES_PER_S = 1000


class Ledger:
    """A store with batches that ran at known speeds."""

    def __init__(self, session):
        self.session, self.moment = session, utc_now() - timedelta(hours=1)
        self.project = Project(name="book")
        session.add(self.project)

    def add(self, row):
        self.session.add(row)
        self.session.flush()
        return row

    def batch(self, seconds, runner=Runner.EMBEDDED, state="queued", read=False, **options):
        options = BatchOptions(**options)
        batch = Batch(project=self.project, runner=runner, state=state, source="", fingerprint="", options=options)
        self.add(batch)
        chapter = Chapter(project_id=self.project.id, file=f"{batch.id}.mp3", position=0, source="")
        audio = {"file": chapter.file, "audio_path": chapter.file, "audio_stamp": f"{seconds * BYTES_PER_S}:0"}
        self.add(Take(chapter=chapter, batch_id=batch.id, parcel=1, duration_s=seconds if read else None, **audio))
        return batch

    def step(self, batch, kind, state, **columns):
        parcel = WHOLE_BATCH if kind == "verdict" else 1
        return self.add(Step(batch_id=batch.id, parcel=parcel, kind=kind, label="", state=state, host="a", **columns))

    def ran(self, batch, kind, took_s, **columns):
        start, self.moment = self.moment, self.moment + timedelta(seconds=took_s)
        self.step(batch, kind, "done", started_at=start, finished_at=self.moment, **columns)

    def finished_batch(self):
        batch = self.batch(300, state="done", read=True)
        for kind, took_s in {"prepare": 3, "decode": 30, "score": 6, "proof": 1, "verdict": 2}.items():
            self.ran(batch, kind, took_s, audio_s=300)

    def queued_batch(self, seconds, **options):
        batch = self.batch(seconds, **options)
        for kind, state in {"prepare": "ready", "proof": "waiting", "verdict": "waiting"}.items():
            self.step(batch, kind, state)
        return batch

    def hosts(self, count, **columns):
        for number in range(count):
            self.add(Host(name=f"host {number}", **{"recogniser_seen_at": utc_now()} | columns))


@pytest.fixture
def ledger(tmp_path):
    database = open_database(f"sqlite:///{tmp_path}/db")
    with database.write() as session:
        yield Ledger(session)
    database.close()


def test_with_nothing_timed_there_is_no_estimate(ledger):
    assert time_left_s(ledger.session, ledger.queued_batch(600)) is None


def test_an_unread_batch_is_judged_by_its_size_and_an_earlier_batchs_speed(ledger):
    ledger.finished_batch()
    assert time_left_s(ledger.session, ledger.queued_batch(1200)) == pytest.approx(4 * 40 + 2, abs=0.2)


def test_a_batch_with_other_settings_lends_no_speed(ledger):
    ledger.finished_batch()
    assert time_left_s(ledger.session, ledger.queued_batch(1200, block_seconds=5)) is None


def test_a_batchs_own_speed_counts_and_a_running_step_is_partly_done(ledger):
    ledger.finished_batch()
    batch = ledger.batch(900, state="running", read=True)
    ledger.ran(batch, "decode", 100, audio_s=300)
    lease = {"started_at": utc_now() - timedelta(seconds=40), "lease_expires_at": utc_now() + timedelta(minutes=5)}
    ledger.step(batch, "decode", "running", run=1, audio_s=300, **lease)
    ledger.step(batch, "decode", "ready", run=2, audio_s=300)
    assert time_left_s(ledger.session, batch) == pytest.approx(60 + 100, abs=5)


def test_a_submitted_batch_is_spread_over_the_hosts_that_are_up(ledger):
    ledger.finished_batch()
    ledger.hosts(4)
    batch = ledger.queued_batch(1200, runner=Runner.CLUSTER)
    assert time_left_s(ledger.session, batch) == pytest.approx(12 + 36 + 4 + 2, abs=0.2)


@pytest.mark.parametrize(("column", "minutes"), [("recogniser_seen_at", -30), ("live_until", 30)])
def test_a_submitted_batch_that_no_host_can_decode_has_no_time_left(ledger, column, minutes):
    ledger.finished_batch()
    ledger.hosts(1, **{column: utc_now() + timedelta(minutes=minutes)})
    assert time_left_s(ledger.session, ledger.queued_batch(600, runner=Runner.CLUSTER)) is None


def test_the_servers_batches_take_turns_on_its_one_host(ledger):
    ledger.finished_batch()
    long, short = (ledger.queued_batch(seconds, runner=Runner.SERVER) for seconds in (3000, 300))
    assert time_left_s(ledger.session, long) == pytest.approx(402 + 42, abs=1)
    assert 42 < time_left_s(ledger.session, short) < 402 / 2  # it does not wait for the long one to end
