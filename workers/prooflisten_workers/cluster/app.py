"""The Celery application. Leases and retries live in SQL, so Celery is set to do as little as it can."""

from celery import Celery

from prooflisten.settings import Settings

SOCKET_TIMEOUT_S = 10


def create_app(settings: Settings) -> Celery:
    """For those that only send messages, or watch them."""
    configure(app := Celery("prooflisten", set_as_current=False), settings)
    return app


def configure(app: Celery, settings: Settings) -> None:
    app.conf.update(
        # CELERY_BROKER_URL, left in the environment by some other program, overrides only the first of these.
        broker_url=settings.broker_url,
        broker_read_url=settings.broker_url,
        broker_write_url=settings.broker_url,
        broker_connection_retry_on_startup=True,
        broker_connection_max_retries=None,
        broker_channel_error_retry=True,
        broker_transport_options={
            "socket_timeout": SOCKET_TIMEOUT_S,
            "socket_connect_timeout": SOCKET_TIMEOUT_S,
            "socket_keepalive": True,
            "visibility_timeout": 2 * settings.cluster.step_timeout_s,
        },
        accept_content=["json"],
        task_serializer="json",
        event_serializer="json",
        task_ignore_result=True,
        # Together: a process is handed a message only when it is free.
        task_acks_late=True,
        worker_prefetch_multiplier=1,
        # The lease brings a dead worker's step back, and counts the attempt. Celery's requeueing would not count.
        task_reject_on_worker_lost=False,
        worker_cancel_long_running_tasks_on_connection_loss=False,
        worker_enable_prefetch_count_reduction=False,
        worker_proc_alive_timeout=60,
        worker_lost_wait=1,
        worker_send_task_events=True,  # for Flower
    )
