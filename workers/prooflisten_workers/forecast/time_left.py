"""The time left that `status` and the progress bar show."""

from typing import NamedTuple

from sqlalchemy import select
from sqlalchemy.orm import Session

from prooflisten.store.database import now
from prooflisten.store.progress import RECOGNISER_SILENCE_S
from prooflisten.store.queries import IS_UNFINISHED
from prooflisten.store.step_graph import RECOGNISE
from prooflisten.store.tables import Batch, Host, HostFault, Runner
from prooflisten.timing.stopwatch import Stopwatch
from prooflisten_workers.forecast.costs import History
from prooflisten_workers.forecast.model import finish_times, idle_hosts
from prooflisten_workers.forecast.plans import plan_of_rest
from prooflisten_workers.scheduling.backlog import IS_SCHEDULED
from prooflisten_workers.scheduling.policy import HostState

TAKE_TURNS = Runner.CLUSTER, Runner.SERVER  # all the batches of such a runner share one forecast
KEPT_FOR = 30  # times as long as it took to make, so that watching a huge batch takes little from it


class _Forecast(NamedTuple):
    finish_s: dict[int, float | None]
    took_s: float
    age: Stopwatch


_latest: dict[object, _Forecast] = {}


def time_left_s(session: Session, batch: Batch) -> float | None:
    """None if no such work has been timed yet, or if nothing can run the batch."""
    key = session.get_bind().engine.url, batch.runner if batch.runner in TAKE_TURNS else batch.id
    kept = _latest.get(key)
    if kept is None or batch.id not in kept.finish_s or kept.age.elapsed_s > KEPT_FOR * kept.took_s:
        watch = Stopwatch()
        kept = _latest[key] = _Forecast(forecast(session, batch), watch.elapsed_s, Stopwatch())
    finish_s = kept.finish_s[batch.id]
    return None if finish_s is None else round(max(0.0, finish_s - kept.age.elapsed_s), 1)


def forecast(session: Session, batch: Batch) -> dict[int, float | None]:
    """The seconds left for this batch, and for each other that shares its workers."""
    history = History(session)
    if batch.runner not in TAKE_TURNS:
        plan = plan_of_rest(session, batch, history.costs_for(batch), history.work_s)
        return {batch.id: plan.work_s if plan else None}  # its lanes share one host, as the costs assume
    queued = select(Batch).where(Batch.runner == batch.runner, IS_UNFINISHED)
    batches = {one.id: one for one in (*session.scalars(queued), batch)}
    plans = [plan_of_rest(session, one, history.costs_for(one), history.work_s) for one in batches.values()]
    hosts = _recognisers(session) if batch.runner == Runner.CLUSTER else idle_hosts(1)
    finish_s = finish_times([plan for plan in plans if plan], hosts)
    return {batch_id: finish_s.get(batch_id) for batch_id in batches}


def _recognisers(session: Session) -> list[HostState]:
    moment = now(session)
    faults = select(HostFault.host).join(Batch).where(IS_SCHEDULED, HostFault.queue == RECOGNISE)
    set_aside = faults.where(HostFault.set_aside_until.is_not(None))
    return [
        HostState(
            host=host.name,
            is_up=(moment - host.recogniser_seen_at).total_seconds() <= RECOGNISER_SILENCE_S,
            is_live=host.live_until is not None and host.live_until > moment,
        )
        for host in session.scalars(select(Host).where(Host.name.not_in(set_aside)))
        if host.recogniser_seen_at
    ]
