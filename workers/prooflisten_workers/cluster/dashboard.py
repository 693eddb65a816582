"""Flower. Left to itself, it listens on every interface with no password."""

import asyncio
import logging
from functools import partial

from prooflisten.errors import UsageError
from prooflisten.settings import Settings
from prooflisten.store.step_graph import POOL_QUEUES
from prooflisten_workers.cluster.app import create_app
from prooflisten_workers.cluster.broker import Broker
from prooflisten_workers.cluster.ports import is_loopback, require_free
from prooflisten_workers.cluster.supervisor import Service

log = logging.getLogger(__name__)

USER = "prooflisten"
FORGET_WORKERS_AFTER_S = 600  # a pool has a new name at each start
ASK_WORKERS_EVERY_S = 60


def flower_service(settings: Settings, address: str, port: int, port_flag: str) -> Service:
    secret = settings.cluster.flower_password
    password = secret.get_secret_value() if secret else ""
    if not password and not is_loopback(address):
        raise UsageError(
            f"--address {address}: Flower would be open to the network; set PROOFLISTEN_CLUSTER__FLOWER_PASSWORD"
        )
    if not password.isascii():  # Flower cannot compare any other
        raise UsageError("setting cluster.flower_password: use ASCII characters only")
    Broker(settings).close()
    require_free(address, port, f"choose another with {port_flag}")
    return Service(name="flower", run=partial(_serve, settings, address, port, password))


def _serve(settings: Settings, address: str, port: int, password: str) -> None:
    from flower.app import Flower
    from flower.options import options
    from flower.urls import settings as web_settings
    from kombu import Queue
    from tornado.ioloop import PeriodicCallback

    options.address, options.port = address, port
    options.basic_auth = [f"{USER}:{password}"] if password else []
    # Revoking a task there would only cost its step an attempt; and with no password, any web page could do it.
    options.read_only = True
    options.tasks_columns = "name,state,kwargs,result,started,runtime,worker"
    options.purge_offline_workers = FORGET_WORKERS_AFTER_S
    logging.getLogger("tornado.access").disabled = True
    logging.getLogger("flower.inspector").setLevel(logging.ERROR)  # it warns when no worker is up yet
    asyncio.set_event_loop(asyncio.new_event_loop())
    app = create_app(settings)
    # The broker tab lists these until a worker has named its own, and Flower asks the workers only when it starts.
    app.conf.update(task_queues=[Queue(name) for name in POOL_QUEUES], task_default_queue=POOL_QUEUES[0])
    flower = Flower(capp=app, options=options, **web_settings)
    PeriodicCallback(flower.update_workers, ASK_WORKERS_EVERY_S * 1000).start()
    flower.start_http_server()
    log.info("Flower is at http://%s:%d", f"[{address}]" if ":" in address else address, port)
    try:
        flower.start()
    finally:
        flower.stop()
