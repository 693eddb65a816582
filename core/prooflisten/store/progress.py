"""How far a batch has come, and why it waits."""

from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import ColumnElement, case, func, select
from sqlalchemy.orm import Session

from prooflisten.findings import Json
from prooflisten.store.database import now
from prooflisten.store.step_graph import NEEDS_RECOGNISER
from prooflisten.store.tables import Batch, BlockRow, Host, HostFault, Runner, Step, StepKind, StepState, Take
from prooflisten.timing.percentiles import percentile

RECOGNISER_SILENCE_S = 60  # a host whose recogniser worker has been silent this long is taken for gone


@dataclass(frozen=True, kw_only=True)
class Progress:
    id: int
    project: str
    state: str
    runner: str
    priority: int
    chapters_total: int
    chapters_read: int  # the totals below grow until all are read
    blocks_total: int
    blocks_done: int
    blocks_reused: int
    blocks_scored: int
    audio_s: float
    audio_done_s: float
    steps_failed: int
    waiting_for: str | None
    hosts_set_aside: list[Json]  # host, queue and cause; listed until the host has finished such a step again
    created_at: datetime
    finished_at: datetime | None


def progress_of(session: Session, batch: Batch) -> Progress:
    in_batch = Take.batch_id == batch.id
    is_read = Take.duration_s.is_not(None) | Take.failure.is_not(None)
    chapters, chapters_read = session.execute(
        select(func.count(), func.count(case((is_read, 1)))).where(in_batch)
    ).one()
    blocks = select(
        func.count(),
        func.count(BlockRow.finished_at),
        func.count(case((BlockRow.reused, 1))),
        func.count(BlockRow.score_s),
        func.sum(BlockRow.audio_s),
        func.sum(case((BlockRow.finished_at.is_not(None), BlockRow.audio_s))),
    )
    total, done, reused, scored, audio_s, done_s = session.execute(
        blocks.join_from(BlockRow, Take).where(in_batch)
    ).one()
    failed = select(func.count()).where(Step.batch_id == batch.id, Step.state == StepState.FAILED)
    set_aside = _hosts_set_aside(session, batch)
    return Progress(
        id=batch.id,
        project=batch.project.name,
        state=batch.state,
        runner=batch.runner,
        priority=batch.priority,
        chapters_total=chapters,
        chapters_read=chapters_read,
        blocks_total=total,
        blocks_done=done,
        blocks_reused=reused,
        blocks_scored=scored,
        audio_s=audio_s or 0.0,
        audio_done_s=done_s or 0.0,
        steps_failed=session.scalar(failed) or 0,
        waiting_for=None if batch.is_over else _waiting_for(session, batch, set_aside),
        hosts_set_aside=set_aside,
        created_at=batch.created_at,
        finished_at=batch.finished_at,
    )


def block_lag(session: Session, batch: Batch) -> dict[str, float | None]:
    """From a block being ready to its being decoded. Reused blocks waited for nothing."""
    times = (
        select(BlockRow.ready_at, BlockRow.finished_at).join(Take).where(Take.batch_id == batch.id, ~BlockRow.reused)
    )
    lags = [(finished - ready).total_seconds() for ready, finished in session.execute(times) if finished]
    ranks = {"lag_p50_s": 0.5, "lag_p95_s": 0.95, "lag_max_s": 1.0}
    return {name: round(percentile(lags, p), 3) if lags else None for name, p in ranks.items()}


def _hosts_set_aside(session: Session, batch: Batch) -> list[Json]:
    faults = select(HostFault.host, HostFault.queue, HostFault.cause).order_by(HostFault.host, HostFault.queue)
    its = HostFault.batch_id == batch.id, HostFault.set_aside_until.is_not(None)
    return [fault._asdict() for fault in session.execute(faults.where(*its))]


def _waiting_for(session: Session, batch: Batch, set_aside: list[Json]) -> str | None:
    moment = now(session)

    def any_step(state: StepState, *conditions: ColumnElement[bool]) -> bool:
        found = select(Step.id).where(Step.batch_id == batch.id, Step.state == state, *conditions)
        return session.scalar(found.limit(1)) is not None

    if any_step(StepState.RUNNING, Step.lease_expires_at > moment):
        return None
    hosts = session.scalars(select(Host)).all()
    live = [host.name for host in hosts if host.live_until and host.live_until > moment]
    if batch.runner == Runner.LIVE and any_step(StepState.READY, Step.kind == StepKind.PREPARE):
        return None if live else "you: it was interrupted, and the same command resumes it"
    only_decoding_is_ready = any_step(StepState.READY) and not any_step(StepState.READY, ~NEEDS_RECOGNISER)
    if only_decoding_is_ready and live:
        return f"a live capture on {', '.join(live)} to end"
    others = select(Step.id).where(Step.state == StepState.RUNNING, Step.lease_expires_at > moment)
    if batch.runner == Runner.SERVER:
        failed = select(Step.error).filter_by(batch_id=batch.id, state=StepState.READY).where(Step.error.is_not(None))
        if error := session.scalar(failed.limit(1)):
            return f"another attempt after: {error}"
        is_behind = session.scalar(others.join(Batch).where(Batch.runner == Runner.SERVER).limit(1))
        return "its turn behind other batches" if is_behind else "the server to take it up"
    if batch.runner != Runner.CLUSTER:
        if any_step(StepState.RUNNING):
            return "you: it was interrupted, and the same command resumes it"
        return "the recogniser, or for the same command to be run again if it was interrupted"
    if any_step(StepState.RUNNING):
        return "the scheduler to hand on the step of a worker that has gone silent"
    if set_aside:
        return "another host, or for {host} to be put right: {cause}".format_map(set_aside[0])
    seen = [host.recogniser_seen_at for host in hosts if host.recogniser_seen_at]
    if not seen or (moment - max(seen)).total_seconds() > RECOGNISER_SILENCE_S:
        return "a worker: start `prooflisten up`, or `prooflisten worker` and `prooflisten scheduler`"
    if any_step(StepState.READY, Step.sent_at.is_not(None)):
        return "a free worker"
    failed = select(Step.error).where(Step.batch_id == batch.id, Step.state == StepState.READY, Step.ready_at > moment)
    if error := session.scalar(failed.limit(1)):
        return f"another attempt after: {error}"
    if session.scalar(others.limit(1)):
        return "its turn behind other batches"
    return "the scheduler: check that it runs and can reach the broker"
