"""Sets a host aside from a queue, for a pause. The first step after it is the trial of whether it is mended.

Whoever records a failure holds the batch's lock.
"""

from datetime import timedelta

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from prooflisten.store.database import NO_SYNC, now
from prooflisten.store.step_graph import GRAPH, RECOGNISE
from prooflisten.store.tables import Batch, Host, HostFault, Step

HOPELESS_AFTER = 3  # failures in a row; until then, a host is expected to do better than one that has just failed
AWAITED_LEASES = 10  # a host that has been silent for less may only be restarting
LONGEST_SUSPICION_LEASES = 8


def retry_pause(lease_s: float, failures: int) -> timedelta:
    """It doubles, so that a brief outage cannot use up a step's attempts, and is at most a lease."""
    return timedelta(seconds=lease_s * min(2 ** min(failures, 5) / 20, 1))


def set_aside(session: Session, step: Step, cause: str, lease_s: float) -> None:
    """For a fault that is known to be the host's. Its trials cost no attempt, so they come soon."""
    fault = _count_failure(session, step, cause)
    fault.set_aside_until = now(session) + retry_pause(lease_s, fault.failures)


def suspect(session: Session, step: Step, cause: str, lease_s: float) -> None:
    """For a failure that may be the file's, and costs an attempt. A recogniser that fails again lets others try."""
    if not GRAPH[step.kind].recognises:
        return
    fault = _count_failure(session, step, cause)
    if fault.failures > 1 and another_recogniser_may_succeed(session, step, lease_s):
        leases = min(2 ** (fault.failures - 2), LONGEST_SUSPICION_LEASES)
        fault.set_aside_until = now(session) + timedelta(seconds=lease_s * leases)


def another_recogniser_may_succeed(session: Session, step: Step, lease_s: float) -> bool:
    hopeless = select(HostFault.host).filter_by(queue=RECOGNISE, batch_id=step.batch_id)
    others = select(Host.name).where(
        Host.name != step.host,
        Host.recogniser_seen_at > now(session) - timedelta(seconds=lease_s * AWAITED_LEASES),
        Host.name.not_in(hopeless.where(HostFault.failures >= HOPELESS_AFTER)),
    )
    return session.scalar(others.limit(1)) is not None


def take_back(session: Session, step: Step) -> None:
    """Its host has finished the step. That says nothing of the models of another batch that is still running."""
    is_over = select(Batch.id).where(Batch.id == HostFault.batch_id, Batch.finished_at.is_not(None)).exists()
    its_faults = delete(HostFault).filter_by(host=step.host, queue=GRAPH[step.kind].queue)
    session.execute(its_faults.where((HostFault.batch_id == step.batch_id) | is_over), execution_options=NO_SYNC)


def pause_left_s(session: Session, host: str, queue: str, batch_id: int) -> float:
    fault = session.get(HostFault, (host, queue, batch_id))
    return (fault.set_aside_until - now(session)).total_seconds() if fault and fault.set_aside_until else 0.0


def _count_failure(session: Session, step: Step, cause: str) -> HostFault:
    key = {"host": step.host, "queue": GRAPH[step.kind].queue, "batch_id": step.batch_id}
    fault = session.get(HostFault, key, with_for_update=True) or HostFault(**key, failures=0)
    fault.cause, fault.failures, fault.set_aside_until = cause, fault.failures + 1, None
    session.add(fault)
    return fault
