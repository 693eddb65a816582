"""The scheduler: applies the policy to the rows, and repairs what crashes leave behind.

Nothing that it remembers matters for long, so it can be killed at any moment, and two can run at once.
"""

import logging
import time
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from typing import NoReturn

from sqlalchemy import select
from sqlalchemy.orm import Session

from prooflisten.errors import BrokerError, StorageError
from prooflisten.settings.cluster import ClusterSettings
from prooflisten.store.database import Database, now
from prooflisten.store.step_graph import POOL_QUEUES, RECOGNISE
from prooflisten.store.tables import Host
from prooflisten_workers.cluster.broker import Broker
from prooflisten_workers.cluster.mirror import fresh_for
from prooflisten_workers.scheduling import backlog, policy
from prooflisten_workers.scheduling.backlog import InFlight
from prooflisten_workers.scheduling.expiry import end_expired_leases
from prooflisten_workers.scheduling.policy import HostState, recogniser_queue

log = logging.getLogger(__name__)


class Scheduler:
    def __init__(self, cluster: ClusterSettings, database: Database, broker: Broker) -> None:
        self._cluster, self._database, self._broker = cluster, database, broker
        self._patience_s = cluster.lease_s / 3  # for a message to be claimed, and for two heartbeats
        self._served: dict[str, Mapping[int, int]] = defaultdict(dict)
        self._fed_at: dict[str, float] = defaultdict(float)
        self._missing_since: dict[int, float] = {}
        self._next_expiry = 0.0
        self._trouble: str | None = None
        self.last_round_at = 0.0  # on the wall clock, for the metrics

    def run(self) -> NoReturn:
        log.info("scheduling %s through Redis at %s", self._database.name, self._broker.address)
        while True:
            started = time.monotonic()
            self.round()
            # Resting as long as it worked, a busy scheduler serves more steps a round, not more rounds.
            time.sleep(min(time.monotonic() - started, self._cluster.tick_s))
            self._broker.wait_for_wake(self._cluster.tick_s)

    def round(self) -> None:
        """An outage is logged once and waited out."""
        try:
            if time.monotonic() >= self._next_expiry:
                end_expired_leases(self._database, self._cluster)
                self._next_expiry = time.monotonic() + self._cluster.tick_s / 2
            self._dispatch()
        except (StorageError, BrokerError) as error:
            if isinstance(error, StorageError):  # no worker could renew its lease either: let them, before judging
                self._next_expiry = time.monotonic() + self._patience_s
            if self._trouble != type(error).__name__:
                log.warning("waiting: %s", error.args[0].partition("; put that right")[0])
            self._trouble = type(error).__name__
        else:
            if self._trouble:
                log.info("scheduling again")
            self._trouble, self.last_round_at = None, time.time()

    def _dispatch(self) -> None:
        with self._database.read() as session:
            moment, flight = now(session), backlog.in_flight(session)
            hosts = policy.free_hosts(self._recognisers(session, flight, moment))
            lengths = self._broker.lengths([*POOL_QUEUES, *map(recogniser_queue, hosts)])
            # A message that still lies in a host's queue shows that its consumer is not listening.
            hosts = sorted(
                (host for host in hosts if not lengths[recogniser_queue(host)]), key=self._fed_at.__getitem__
            )
            plan = self._plan(session, flight, hosts, moment)
        overdue = moment - timedelta(seconds=self._patience_s)
        lost = self._confirmed(_missing(flight, lengths, overdue))
        if not (plan or lost):
            return
        # Marked first and sent afterwards: a crash between the two is a lost message like any other.
        with self._database.write() as session:
            withdrawn = backlog.mark_unsent(session, lost, overdue) if lost else []
            to_send = backlog.mark_sent(session, plan) if plan else []
        for step in withdrawn:
            ids = {"batch_id": step.batch_id, "step_id": step.id}
            log.warning("%s %s: no worker claimed it, so it is sent again", step.kind, step.label, extra=ids)
        for step in to_send:
            self._broker.send(plan[step.id], kind=step.kind, step=step.id, batch=step.batch_id, label=step.label)

    def _confirmed(self, missing: Sequence[int]) -> list[int]:
        """Every message is missing for a moment, between leaving its queue and being claimed."""
        moment = time.monotonic()
        self._missing_since = {step_id: self._missing_since.get(step_id, moment) for step_id in missing}
        return [step_id for step_id, since in self._missing_since.items() if moment - since > self._cluster.tick_s]

    def _recognisers(self, session: Session, flight: InFlight, moment: datetime) -> list[HostState]:
        up = select(Host.name, Host.live_until).where(Host.recogniser_seen_at > moment - fresh_for(self._cluster))
        return [
            HostState(
                host=host,
                is_live=live_until is not None and live_until > moment,
                is_busy=host in flight.decoding_hosts or recogniser_queue(host) in flight.unclaimed,
            )
            for host, live_until in session.execute(up)
        ]

    def _plan(self, session: Session, flight: InFlight, hosts: Sequence[str], moment: datetime) -> dict[int, str]:
        """The queue that each chosen step goes to."""
        plan: dict[int, str] = {}
        barred = backlog.barred_batches(session, moment) if hosts else {}
        for batches in sorted({barred[host] for host in hosts}, key=len):
            alike = [host for host in hosts if barred[host] == batches]
            chosen = self._choose(session, RECOGNISE, len(alike), moment, barred=batches, taken=plan)
            for step_id, host in zip(chosen, alike, strict=False):
                plan[step_id], self._fed_at[host] = recogniser_queue(host), time.monotonic()
        for queue in POOL_QUEUES:
            room = policy.pool_room(running=flight.running[queue], unclaimed=len(flight.unclaimed.get(queue, ())))
            plan |= dict.fromkeys(self._choose(session, queue, room, moment), queue)
        return plan

    def _choose(
        self,
        session: Session,
        queue: str,
        room: int,
        moment: datetime,
        *,
        barred: Collection[int] = (),
        taken: Collection[int] = (),
    ) -> list[int]:
        if not room:
            return []
        lines = backlog.lines(session, queue, room + len(taken), moment)
        open_lines = [
            replace(line, steps=(step_id for step_id in line.steps if step_id not in taken))
            for line in lines
            if line.batch_id not in barred
        ]
        chosen, served = policy.take_turns(open_lines, room, self._served[queue])
        self._served[queue] = {line.batch_id: served[line.batch_id] for line in lines if line.batch_id in served}
        return chosen


def _missing(flight: InFlight, lengths: Mapping[str, int], overdue: datetime) -> list[int]:
    """A pool's message may rightly wait for hours. A recogniser is sent one only when free, so it has no excuse."""
    return [
        sent.step_id
        for queue, unclaimed in flight.unclaimed.items()
        for sent in (policy.missing_from_queue(unclaimed, lengths[queue]) if queue in POOL_QUEUES else unclaimed)
        if sent.at < overdue
    ]
