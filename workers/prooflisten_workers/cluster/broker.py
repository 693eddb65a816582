"""Redis as the scheduler and the workers see it. It only delivers: whatever it loses is sent again."""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cached_property
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

import redis
from redis.backoff import NoBackoff
from redis.retry import Retry

from prooflisten.errors import BrokerError, UsageError, one_line
from prooflisten.settings import Settings

if TYPE_CHECKING:
    from celery import Celery

TIMEOUT_S = 3


def task_name(kind: str) -> str:
    return f"prooflisten.{kind}"


class Broker:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        try:
            url = urlsplit(settings.broker_url)
            if url.scheme not in ("redis", "rediss") or not url.hostname:
                raise ValueError("it is not a Redis URL")
            timeouts = {"socket_timeout": TIMEOUT_S, "socket_connect_timeout": TIMEOUT_S}
            self._redis = redis.Redis.from_url(settings.broker_url, retry=Retry(NoBackoff(), 0), **timeouts)
        except ValueError as error:
            # The cause is left out, since it can quote the password.
            raise UsageError("setting broker_url: write it as redis://[:PASSWORD@]HOST:PORT/NUMBER") from error
        self.address = url.netloc.rpartition("@")[2]
        self._channel = f"prooflisten.wake.{url.path.strip('/') or 0}"  # channels are shared by a server's databases
        self._subscription: Any = None

    def send(self, queue: str, *, kind: str, step: int, batch: int, label: str) -> None:
        from kombu.exceptions import OperationalError

        with self._explained(OperationalError):
            arguments = {"step": step, "batch": batch, "label": label}  # the last two are for people, in Flower
            self._app.send_task(task_name(kind), kwargs=arguments, queue=queue, ignore_result=True, retry=False)

    def ping(self) -> None:
        with self._explained():
            self._redis.ping()

    def lengths(self, queues: Sequence[str]) -> dict[str, int]:
        with self._explained(), self._redis.pipeline(transaction=False) as pipeline:
            for queue in queues:
                pipeline.llen(queue)
            return dict(zip(queues, pipeline.execute(), strict=True))

    def wake_schedulers(self) -> int:
        """Ask for a round now rather than at the next tick. Returns how many schedulers heard."""
        with self._explained():
            listeners: Any = self._redis.publish(self._channel, "")
            return int(listeners)

    def wait_for_wake(self, seconds: float) -> None:
        try:
            if self._subscription is None:
                self._subscription = self._redis.pubsub()
                self._subscription.subscribe(self._channel)
            while self._subscription.get_message(timeout=seconds):
                seconds = 0  # one round serves all who have asked so far
        except (redis.RedisError, OSError):
            self._unsubscribe()
            time.sleep(seconds)

    def close(self) -> None:
        self._unsubscribe()
        self._redis.close()

    @cached_property
    def _app(self) -> "Celery":
        from prooflisten_workers.cluster.app import create_app

        return create_app(self._settings)

    def _unsubscribe(self) -> None:
        if self._subscription is not None:
            with suppress(redis.RedisError, OSError):
                self._subscription.close()
        self._subscription = None

    @contextmanager
    def _explained(self, also: type[Exception] = OSError) -> Iterator[None]:
        try:
            yield
        except (redis.RedisError, OSError, also) as error:
            raise BrokerError(f"Redis at {self.address} cannot be used ({one_line(error).rstrip('.')})") from error
