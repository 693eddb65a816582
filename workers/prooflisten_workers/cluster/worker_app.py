"""The Celery application of a worker, with its tasks."""

from collections.abc import Callable
from typing import Any

from celery import Celery, signals

from prooflisten_workers.cluster.app import configure
from prooflisten_workers.cluster.logs import start_logging
from prooflisten_workers.cluster.tasks import StepRunner


class WorkerApp(Celery):  # type: ignore[misc]
    """On macOS its processes are spawned, not forked. Celery's own pickle would bring them no task and no receiver."""

    def __init__(self, runner: StepRunner) -> None:
        super().__init__("prooflisten")
        self._runner = runner
        configure(self, runner.settings)
        runner.register(self)
        signals.setup_logging.connect(lambda **_: None, weak=False)  # with a receiver, Celery leaves logging alone
        signals.worker_process_init.connect(lambda **_: runner.start_process(), weak=False)

    def __reduce__(self) -> tuple[Callable[..., Any], tuple[Any, ...]]:
        return _in_a_new_process, (self._runner,)


def _in_a_new_process(runner: StepRunner) -> WorkerApp:
    start_logging(runner.settings.host)
    return WorkerApp(runner)
