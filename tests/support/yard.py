"""A scheduler on real Redis and a real database, for tests that play the workers."""

from dataclasses import replace
from datetime import timedelta

from sqlalchemy import select, update

from prooflisten.store.columns import utc_now
from prooflisten.store.leases import claim
from prooflisten.store.tables import Step
from prooflisten_workers.cluster.broker import Broker
from prooflisten_workers.cluster.mirror import mirror_host
from prooflisten_workers.scheduling.scheduler import Scheduler
from tests.support.backlog import arguments_of

LONG_AGO = timedelta(hours=1)


class Yard:
    def __init__(self, worker, redis):
        self.worker, self.database, self.redis = worker, worker.database, redis
        self.scheduler = self.new_scheduler()

    def new_scheduler(self):
        return Scheduler(self.worker.settings.cluster, self.database, Broker(self.worker.settings))

    def on(self, host):
        return replace(self.worker, settings=self.worker.settings.model_copy(update={"host": host}))

    def announce(self, *hosts):
        for host in hosts:
            mirror_host(self.on(host), is_decoding=False)

    def queued(self, queue):
        return [arguments_of(message) for message in reversed(self.redis.lrange(queue, 0, -1))]

    def take(self, queue, host="a"):
        return claim(self.database, arguments_of(self.redis.rpop(queue))["step"], host, 30)

    def backdate(self, column):
        with self.database.write() as session:
            session.execute(update(column.class_).where(column.is_not(None)).values({column: utc_now() - LONG_AGO}))

    def sent(self):
        with self.database.read() as session:
            return session.scalars(select(Step.id).where(Step.sent_at.is_not(None))).all()

    def only_step(self):
        with self.database.read() as session:
            return session.scalars(select(Step)).one()
