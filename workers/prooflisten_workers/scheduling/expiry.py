"""Ends the leases of workers that have gone silent."""

import logging

from sqlalchemy import select, text

from prooflisten.settings.cluster import ClusterSettings
from prooflisten.store.database import Database, now
from prooflisten.store.tables import Batch, Runner, Step, StepState
from prooflisten_workers.steps.failures import WORKER_DIED, retry_or_give_up
from prooflisten_workers.steps.host_faults import suspect

log = logging.getLogger(__name__)

# PostgreSQL evicts a client that is frozen between statements, but not one that has sent half of a batch of them.
_EVICT_STALLED = text("""
    SELECT pg_terminate_backend(pid) FROM pg_stat_activity
    WHERE datname = current_database() AND usename = current_user AND state = 'active' AND wait_event = 'ClientRead'
      AND state_change < clock_timestamp() - make_interval(secs => :lease_s)
      AND pid IN (SELECT pid FROM pg_locks WHERE relation IN (to_regclass('steps'), to_regclass('batches')))
""")


def end_expired_leases(database: Database, cluster: ClusterSettings) -> None:
    with database.read() as session:
        expired = Step.state == StepState.RUNNING, Step.lease_expires_at < now(session)
        found = session.execute(
            select(Step.batch_id, Step.id).join(Batch).where(*expired, Batch.runner == Runner.CLUSTER)
        ).all()
    for batch_id, step_id in found:
        with database.write() as session:
            # A worker frozen in a transaction still holds its rows. They are skipped until it is evicted.
            its_batch = select(Batch.id).where(Batch.id == batch_id).with_for_update(key_share=True, skip_locked=True)
            still_expired = select(Step).where(Step.id == step_id, *expired).with_for_update(skip_locked=True)
            step = session.scalar(still_expired) if session.scalar(its_batch) else None
            if step is None:
                if not database.is_sqlite:
                    session.execute(_EVICT_STALLED, {"lease_s": cluster.lease_s})
                continue
            what = step.kind, step.label, step.host, step.attempts, cluster.max_attempts
            suspect(session, step, WORKER_DIED, cluster.lease_s)
            retry_or_give_up(session, step, WORKER_DIED, cluster.max_attempts)
        ids = {"batch_id": batch_id, "step_id": step_id}
        log.warning("%s %s: the worker on %s went silent (attempt %d of %d)", *what, extra=ids)
