"""The redis-server of `prooflisten up`."""

import json
import logging
import os
import shutil
import time
from functools import partial
from pathlib import Path
from urllib.parse import unquote, urlsplit

from prooflisten.errors import BrokerError, UsageError
from prooflisten.settings import Settings
from prooflisten_workers.cluster.broker import Broker
from prooflisten_workers.cluster.ports import is_loopback, require_free
from prooflisten_workers.cluster.supervisor import Service

log = logging.getLogger(__name__)

DEFAULT_PORT = 6379
START_PATIENCE_S = 10.0


def redis_service(settings: Settings) -> Service | None:
    """None if the broker answers already."""
    broker, url = Broker(settings), urlsplit(settings.broker_url)
    try:
        broker.ping()
    except BrokerError as error:
        if url.scheme != "redis" or not is_loopback(url.hostname or ""):
            raise BrokerError(f"{error}; start it, or set broker_url to an address on this machine") from error
        address, port = url.hostname or "", url.port or DEFAULT_PORT
        require_free(address, port, "set PROOFLISTEN_BROKER_URL to another port, or give it that server's password")
    else:
        log.info("using the Redis that runs at %s", broker.address)
        return None
    finally:
        broker.close()
    program = shutil.which("redis-server")
    if program is None:
        raise UsageError("redis-server is not on the PATH: install Redis 6.2 or newer, or set broker_url to one")
    # It keeps nothing on disk: the scheduler sends again whatever is lost.
    lines = [f"bind {address}", f"port {port}", 'save ""', "loglevel warning"]
    if url.password:  # in a file, since anyone can read a command line
        lines.append(f"requirepass {json.dumps(unquote(url.password), ensure_ascii=False)}")
    home = settings.home.expanduser().resolve()
    home.mkdir(parents=True, exist_ok=True)
    configuration = home / "redis.conf"
    configuration.touch(0o600)
    configuration.write_text("\n".join(lines) + "\n", encoding="utf-8")
    return Service(name="redis", run=partial(_become_redis, program, configuration))


def after_broker(settings: Settings, service: Service) -> Service:
    """Let a service wait for the server that is starting beside it, rather than complain about it."""

    def run() -> None:
        broker, deadline = Broker(settings), time.monotonic() + START_PATIENCE_S
        while time.monotonic() < deadline:
            try:
                broker.ping()
                break
            except BrokerError:
                time.sleep(0.05)
        broker.close()
        service.run()

    return Service(name=service.name, run=run, stop_signal=service.stop_signal)


def _become_redis(program: str, configuration: Path) -> None:
    os.chdir(configuration.parent)
    os.execv(program, [program, str(configuration), "--logfile", "redis.log"])
