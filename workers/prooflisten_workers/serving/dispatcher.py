"""Queues the server's batches: for the workers where there are any, and otherwise for itself."""

from collections.abc import Callable
from contextlib import closing, suppress

from sqlalchemy import select
from sqlalchemy.orm import Session

from prooflisten.errors import BrokerError, UsageError
from prooflisten.store.database import now
from prooflisten.store.queries import find_batch
from prooflisten.store.tables import Batch, Host, Runner
from prooflisten_workers.cluster.broker import Broker
from prooflisten_workers.cluster.mirror import fresh_for
from prooflisten_workers.control import retry_batch
from prooflisten_workers.steps.worker import Worker
from prooflisten_workers.submission.derived import Derived, share_sources
from prooflisten_workers.submission.submit import queue_derived


class Dispatcher:
    def __init__(self, worker: Worker, wake_own_runner: Callable[[], None], workers: bool | None = None) -> None:
        """`workers` settles who runs the batches. Unset, that is decided for each."""
        self._worker, self._wake_own_runner, self._workers = worker, wake_own_runner, workers
        self._has_broker = "broker_url" in worker.settings.model_fields_set
        if self._has_broker and workers is not False:
            Broker(worker.settings).close()  # a URL that is wrong is refused now, and not with the first batch

    def runner(self) -> Runner:
        """Who would run a new batch. No address is tried: workers show themselves in the database."""
        if self._workers is not None:
            return Runner.CLUSTER if self._workers else Runner.SERVER
        with self._worker.database.read() as session:
            alive = Host.recogniser_seen_at > now(session) - fresh_for(self._worker.settings.cluster)
            has_workers = self._has_broker or session.scalar(select(Host.name).where(alive).limit(1))
        return Runner.CLUSTER if has_workers else Runner.SERVER

    def queue(self, store: Callable[[Session, Runner], Batch], runner: Runner | None = None) -> Batch:
        """`store` gets the transaction, and makes or finds the batch. All its audio must be in the media store."""
        runner = runner or self.runner()
        with self._worker.database.write() as session:
            batch = store(session, runner)
        self._wake(runner)
        return batch

    def queue_derived(self, derived: Derived) -> Batch:
        """An edit or a master. The same one that is still running is not queued again."""
        if (runner := self.runner()) is Runner.CLUSTER:
            share_sources(self._worker.media, derived)
        return self.queue(lambda session, _: queue_derived(session, self._worker.media, derived, runner), runner)

    def retry(self, batch_id: int) -> int:
        """As `retry_batch`. What `check` left is run here, since the workers cannot read its files."""
        with self._worker.database.read() as session:
            former = find_batch(session, batch_id).runner
        if former == Runner.LIVE:
            raise UsageError(f"batch {batch_id} is a live capture: run `prooflisten retry {batch_id}` on its host")
        runner = self.runner() if former == Runner.CLUSTER else Runner.SERVER
        chapters = retry_batch(self._worker, batch_id, runner)
        self._wake(runner)
        return chapters

    def _wake(self, runner: Runner) -> None:
        if runner is Runner.SERVER:
            self._wake_own_runner()
        elif self._has_broker:
            with suppress(BrokerError), closing(Broker(self._worker.settings)) as broker:  # its next tick does as well
                broker.wake_schedulers()
