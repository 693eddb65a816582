"""The commands that run until they are stopped."""

import os
import signal
from contextlib import suppress
from typing import TYPE_CHECKING, Annotated

from typer import Option

from prooflisten.errors import UsageError

if TYPE_CHECKING:
    from prooflisten.settings import Settings
    from prooflisten_workers.cluster.supervisor import Service

LOOPBACK = "127.0.0.1"
FLOWER_PORT = 5555

PoolSize = Annotated[
    int | None, Option(min=1, metavar="N", help="Processes beside the recogniser.  [default: cores / 4, at least 2]")
]
MetricsPort = Annotated[int | None, Option(min=1, max=65535, metavar="PORT", help="Serve Prometheus metrics here.")]
FlowerPort = Annotated[int, Option(min=1, max=65535, metavar="PORT", help="Flower's port.")]


def worker(
    queues: Annotated[
        list[str] | None,
        Option("--queues", "-Q", metavar="NAMES", help="Some of prepare,recognise,score,proof.  [default: all]"),
    ] = None,
    pool_size: PoolSize = None,
) -> None:
    """Run submitted steps: this host's one recogniser, and a pool for the rest."""
    settings = _start()
    from prooflisten.store.step_graph import QUEUES
    from prooflisten_workers.cluster.consumers import worker_services
    from prooflisten_workers.cluster.supervisor import supervise

    names = ",".join(queues or ()).lower().replace("recognize", "recognise").replace(",", " ").split()
    supervise(worker_services(settings, names or QUEUES, pool_size))


def scheduler(
    metrics_port: MetricsPort = None,
    metrics_address: Annotated[str, Option(metavar="ADDRESS", help="Where the metrics listen.")] = LOOPBACK,
) -> None:
    """Send ready steps to the workers, and bring back those that were lost."""
    settings = _start()
    from prooflisten_workers.scheduling.service import scheduler_service

    _run_here(scheduler_service(settings, metrics_address, metrics_port))


def flower(
    port: FlowerPort = FLOWER_PORT,
    address: Annotated[
        str, Option("--address", metavar="ADDRESS", help="Beyond loopback it needs cluster.flower_password.")
    ] = LOOPBACK,
) -> None:
    """Watch the workers and their tasks in a browser."""
    settings = _start()
    from prooflisten_workers.cluster.dashboard import flower_service

    _run_here(flower_service(settings, address, port, "--port"))


def up(pool_size: PoolSize = None, flower_port: FlowerPort = FLOWER_PORT, metrics_port: MetricsPort = None) -> None:
    """Run Redis, a scheduler, a worker and Flower on this machine, until Ctrl+C."""
    settings = _start()
    from prooflisten.store.step_graph import QUEUES
    from prooflisten_workers.cluster.consumers import worker_services
    from prooflisten_workers.cluster.dashboard import flower_service
    from prooflisten_workers.cluster.local_redis import after_broker, redis_service
    from prooflisten_workers.cluster.supervisor import supervise
    from prooflisten_workers.scheduling.service import scheduler_service

    services = [
        flower_service(settings, LOOPBACK, flower_port, "--flower-port"),
        scheduler_service(settings, LOOPBACK, metrics_port),
        *worker_services(settings, QUEUES, pool_size),
    ]
    redis = redis_service(settings)
    supervise([redis, *(after_broker(settings, service) for service in services)] if redis else services)


def _start() -> "Settings":
    if os.name != "posix":
        raise UsageError("a cluster needs Linux or macOS: on Windows, use `check` or `serve`, WSL or the containers")
    from prooflisten.settings import load_settings
    from prooflisten_workers.cluster.logs import start_logging

    settings = load_settings()
    start_logging(settings.host)
    return settings


def _run_here(service: "Service") -> None:
    from prooflisten_workers.cluster.stopping import exit_on

    exit_on(signal.SIGTERM)
    with suppress(KeyboardInterrupt):
        service.run()
