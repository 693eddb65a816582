"""Prometheus metrics that Flower lacks. They are read from the database when scraped."""

from collections.abc import Callable, Iterator
from datetime import datetime, timedelta

from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector
from sqlalchemy import func, select
from sqlalchemy.orm import Session

from prooflisten.errors import StorageError
from prooflisten.settings.cluster import ClusterSettings
from prooflisten.store.database import Database, now
from prooflisten.store.step_graph import GRAPH, QUEUES
from prooflisten.store.tables import Batch, BlockRow, Host, HostFault, Step, StepState
from prooflisten.timing.percentiles import percentile
from prooflisten_workers.cluster.mirror import SLOT_HOLDERS, fresh_for
from prooflisten_workers.scheduling.backlog import IS_SCHEDULED

RECENT = timedelta(minutes=5)


class Metrics(Collector):
    def __init__(self, cluster: ClusterSettings, database: Database, last_round_at: Callable[[], float]) -> None:
        self._cluster, self._database, self._last_round_at = cluster, database, last_round_at

    def collect(self) -> Iterator[GaugeMetricFamily]:
        try:
            with self._database.read() as session:
                moment = now(session)
                gauges = [*_queues(session, moment), *_blocks(session, moment), *self._hosts(session, moment)]
        except StorageError:
            gauges = []
        yield from gauges
        yield GaugeMetricFamily("prooflisten_database_up", "Whether the database answered", bool(gauges))
        yield GaugeMetricFamily(
            "prooflisten_last_round_timestamp_seconds",
            "When the scheduler last reached both the database and Redis",
            self._last_round_at(),
        )

    def _hosts(self, session: Session, moment: datetime) -> list[GaugeMetricFamily]:
        up = _gauge("recogniser_up", "Whether the host's recogniser worker is alive", "host")
        slot = _gauge("slot_holder", "Who holds the host's recogniser slot", "host", "holder")
        for host in session.scalars(select(Host)):
            is_up = bool(host.recogniser_seen_at and host.recogniser_seen_at > moment - fresh_for(self._cluster))
            holder = "live" if host.live_until and host.live_until > moment else host.slot_holder if is_up else None
            up.add_metric([host.name], is_up)
            for candidate in SLOT_HOLDERS:
                slot.add_metric([host.name, candidate], candidate == holder)
        aside = _gauge("host_set_aside", "Whether the host fails at the steps of a queue", "host", "queue")
        faults = select(HostFault.host, HostFault.queue).join(Batch).where(HostFault.set_aside_until.is_not(None))
        for name, queue in session.execute(faults.where(IS_SCHEDULED).distinct()):
            aside.add_metric([name, queue], 1)
        return [up, slot, aside]


def _queues(session: Session, moment: datetime) -> list[GaugeMetricFamily]:
    depth = _gauge("queue_depth", "Steps that are ready and not yet running", "queue")
    wait = _gauge("oldest_wait_seconds", "How long the oldest of them has waited", "queue")
    running = _gauge("steps_running", "Steps that a worker holds", "queue")
    under_way = (
        select(Step.kind, Step.state, func.count(), func.min(Step.ready_at))
        .join(Batch)
        .where(IS_SCHEDULED, Step.state.in_([StepState.READY, StepState.RUNNING]))
    )
    rows = session.execute(under_way.group_by(Step.kind, Step.state)).all()
    for queue in QUEUES:
        its = [(state, count, since) for kind, state, count, since in rows if GRAPH[kind].queue == queue]
        ready = [(count, since or moment) for state, count, since in its if state == StepState.READY]
        depth.add_metric([queue], sum(count for count, _ in ready))
        wait.add_metric([queue], max([0.0, *((moment - since).total_seconds() for _, since in ready)]))
        running.add_metric([queue], sum(count for state, count, _ in its if state == StepState.RUNNING))
    return [depth, wait, running]


def _blocks(session: Session, moment: datetime) -> list[GaugeMetricFamily]:
    lag = _gauge("block_lag_seconds", "From a block being ready to its being decoded, in the last 5 minutes", "rank")
    rtf = _gauge("real_time_factor", "Seconds of work per second of audio, in the last 5 minutes", "host")
    recent = BlockRow.finished_at > moment - RECENT, ~BlockRow.reused
    times = session.execute(select(BlockRow.ready_at, BlockRow.finished_at).where(*recent))
    if lags := [(finished - ready).total_seconds() for ready, finished in times if finished]:
        for rank, p in {"p50": 0.5, "p95": 0.95, "max": 1.0}.items():
            lag.add_metric([rank], percentile(lags, p))
    totals = select(BlockRow.host, func.sum(BlockRow.prep_s + BlockRow.decode_s), func.sum(BlockRow.audio_s))
    for host, work_s, audio_s in session.execute(totals.where(*recent).group_by(BlockRow.host)):
        if host and audio_s:
            rtf.add_metric([host], work_s / audio_s)
    return [lag, rtf]


def _gauge(name: str, meaning: str, *labels: str) -> GaugeMetricFamily:
    return GaugeMetricFamily(f"prooflisten_{name}", meaning, labels=labels)
