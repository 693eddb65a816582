"""Holding a host's recogniser for a capture, and telling the scheduler so."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from threading import Event, Thread

from prooflisten.errors import StorageError
from prooflisten.recognition.slot import RecogniserSlot
from prooflisten.store.database import now, upsert
from prooflisten.store.tables import Host
from prooflisten_workers.steps.worker import Worker

LAPSES_AFTER_S = 6.0  # so long does the scheduler still hold back after a capture was killed
RENEW_S = 2.0


@contextmanager
def capture_is_live(worker: Worker) -> Iterator[None]:
    over = Event()

    def renew() -> None:
        while not over.wait(RENEW_S):
            _mirror(worker, live=True)

    with RecogniserSlot(worker.settings).hold_live():
        _mirror(worker, live=True)
        renewer = Thread(target=renew, name="live", daemon=True)
        renewer.start()
        try:
            yield
        finally:
            over.set()
            renewer.join()
            _mirror(worker, live=False)


def _mirror(worker: Worker, *, live: bool) -> None:
    with suppress(StorageError), worker.database.write() as session:  # the file lock is what keeps the rule
        values = {"live_until": now(session) + timedelta(seconds=LAPSES_AFTER_S) if live else None}
        mine = upsert(session, Host).values(name=worker.settings.host, **values)
        session.execute(mine.on_conflict_do_update(index_elements=[Host.name], set_=values))
