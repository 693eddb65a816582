"""Copies the state of a host's file locks into SQL, for the scheduler, `status` and the metrics."""

from datetime import timedelta

from prooflisten.recognition.slot import RecogniserSlot
from prooflisten.settings.cluster import ClusterSettings
from prooflisten.store.database import now, upsert
from prooflisten.store.tables import Host
from prooflisten_workers.steps.worker import Worker

SLOT_HOLDERS = ("worker", "live", "other")  # other: `check`, a benchmark or the Python API


def fresh_for(cluster: ClusterSettings) -> timedelta:
    """A host's row is believed for three of its beats."""
    return timedelta(seconds=cluster.lease_s / 2)


def mirror_host(worker: Worker, *, is_decoding: bool) -> None:
    slot = RecogniserSlot(worker.settings)
    # A capture that uses another database cannot announce itself in this one.
    is_live = slot.is_live()
    holder = "live" if is_live else "worker" if is_decoding else "other" if slot.is_held() else None
    with worker.database.write() as session:
        moment = now(session)
        values = {
            "recogniser_seen_at": moment,
            "slot_holder": holder,
            "live_until": moment + fresh_for(worker.settings.cluster) if is_live else None,
        }
        mine = upsert(session, Host).values(name=worker.settings.host, **values)
        session.execute(mine.on_conflict_do_update(index_elements=[Host.name], set_=values))
