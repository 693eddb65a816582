"""What `prooflisten scheduler` runs."""

import logging
from functools import partial

from prometheus_client import CollectorRegistry, start_http_server

from prooflisten.settings import Settings
from prooflisten.store.migrate import open_database
from prooflisten_workers.cluster.broker import Broker
from prooflisten_workers.cluster.ports import require_free
from prooflisten_workers.cluster.supervisor import Service
from prooflisten_workers.scheduling.metrics import Metrics
from prooflisten_workers.scheduling.scheduler import Scheduler
from prooflisten_workers.webhook import sending_calls

log = logging.getLogger(__name__)


def scheduler_service(settings: Settings, metrics_address: str, metrics_port: int | None) -> Service:
    Broker(settings).close()
    open_database(settings.database).close()
    if metrics_port:
        require_free(metrics_address, metrics_port, "choose another with --metrics-port")
    return Service(name="scheduler", run=partial(_serve, settings, metrics_address, metrics_port))


def _serve(settings: Settings, metrics_address: str, metrics_port: int | None) -> None:
    database = open_database(settings.database, idle_transaction_s=settings.cluster.lease_s)
    scheduler = Scheduler(settings.cluster, database, Broker(settings))
    if metrics_port:
        registry = CollectorRegistry()
        registry.register(Metrics(settings.cluster, database, lambda: scheduler.last_round_at))
        start_http_server(metrics_port, metrics_address, registry)
        log.info("metrics are on %s port %d", metrics_address, metrics_port)
    with sending_calls(settings, database):
        scheduler.run()
