"""Real scheduler and worker processes, on servers that the caller provides."""

import json
import os
import signal
import subprocess
from collections import defaultdict
from contextlib import suppress
from itertools import count, pairwise
from unittest.mock import patch

import psutil
from sqlalchemy import func, select

from prooflisten.errors import StorageError
from prooflisten.recognition.slot import RecogniserSlot
from prooflisten.settings import Settings
from prooflisten.store.migrate import open_database
from prooflisten.store.tables import Batch, BlockRow, Host, Step, StepState, Take
from prooflisten_workers import submit
from tests.support.cli import COMMAND, Cli, wait_until


class Service:
    """One long-running command, with all its descendants."""

    def __init__(self, log, launch):
        self.log = log
        self._launch = launch
        self.start()

    def start(self):
        with self.log.open("a") as log:
            self.process = subprocess.Popen(**self._launch, stdout=log, stderr=log, start_new_session=True)

    def entries(self):
        """Its log so far."""
        lines = self.log.read_text().splitlines(keepends=True)
        return [json.loads(line) for line in lines if line.startswith("{") and line.endswith("\n")]

    def said(self, words):
        return [entry for entry in self.entries() if words in entry["message"]]

    def family(self):
        with suppress(psutil.NoSuchProcess):
            if self.process.poll() is None:
                head = psutil.Process(self.process.pid)
                return [head, *head.children(recursive=True)]
        return []

    def step_processes(self):
        """Of a worker: the children of its Celery consumers."""
        with suppress(psutil.NoSuchProcess):
            return [child for part in psutil.Process(self.process.pid).children() for child in part.children()]
        return []

    def signal_all(self, number):
        for member in self.family():
            with suppress(psutil.NoSuchProcess):
                member.send_signal(number)

    def kill(self):
        self.signal_all(signal.SIGKILL)
        self.process.wait()

    def stop(self):
        """As a service manager would. Returns the exit status."""
        self.process.terminate()
        return self.process.wait(60)


class Cluster:
    """`settings` are those of `Cli`. Everything started is killed at the end of the `with` block."""

    def __init__(self, folder, broker_url, database_url=None, **settings):
        urls = {"broker_url": broker_url, **({"database_url": database_url} if database_url else {})}
        self.cli = Cli(folder, **urls, **settings)
        self.database = open_database(database_url or f"sqlite:///{self.cli.home / 'prooflisten.db'}")
        self.services = []
        self._numbers = count(1)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for service in self.services:
            service.kill()
        self.database.close()

    def start(self, *arguments, command=COMMAND, **settings):
        line = [*command, *map(str, arguments)]
        return self.launch(arguments[0], args=line, cwd=self.cli.folder, env=self.cli.environment(**settings))

    def launch(self, name, **for_subprocess):
        self.services.append(Service(self.cli.folder / f"{name}-{next(self._numbers)}.log", for_subprocess))
        return self.services[-1]

    def submit(self, *paths, **keywords):
        """By the Python call, which spares the start of a process. Returns the batch's id."""
        with patch.dict(os.environ, self.cli.environment()):
            return submit(*paths, home=self.cli.home, **keywords).id

    def rows(self, query):
        """Waits out a restart of the database."""

        def read():
            with suppress(StorageError), self.database.read() as session:
                return [session.execute(query).all()]

        return wait_until(read, what="an answer from the database")[0]

    def value(self, query):
        return self.rows(query)[0][0]

    def wait_for_hosts(self, number):
        known = select(func.count(Host.recogniser_seen_at))
        wait_until(lambda: self.value(known) >= number, what=f"{number} recognisers")

    def steps(self, batch_id, *conditions):
        return [step for (step,) in self.rows(select(Step).where(Step.batch_id == batch_id, *conditions))]

    def running(self, batch_id, kind):
        return self.steps(batch_id, Step.kind == kind, Step.state == StepState.RUNNING)

    def all_running(self, kind):
        return [step for (step,) in self.rows(select(Step).filter_by(kind=kind, state=StepState.RUNNING))]

    def slot(self, **host):
        return RecogniserSlot(Settings(slot_dir=self.cli.settings["slot_dir"], **host))

    def blocks_done(self, batch_id):
        return self.value(select(func.count(BlockRow.finished_at)).join(Take).where(Take.batch_id == batch_id))

    def is_done(self, batch_id):
        return self.value(select(Batch.state).where(Batch.id == batch_id)) == "done"

    def wait_for(self, batch_id, seconds=300):
        wait_until(lambda: self.is_done(batch_id), seconds, f"the end of batch {batch_id} (logs: {self.cli.folder})")

    def intervals(self):
        """When each host's recogniser ran."""
        times = select(BlockRow.host, BlockRow.started_at, BlockRow.finished_at).order_by(BlockRow.started_at)
        by_host = defaultdict(list)
        for host, *interval in self.rows(times.where(BlockRow.finished_at.is_not(None), ~BlockRow.reused)):
            by_host[host].append(interval)
        return by_host


def overlaps(intervals):
    return sum(start < end for (_, end), (start, _) in pairwise(sorted(intervals)))


def processor_s(pid):
    """Spent so far by a process and all its descendants, living or not."""
    head, total = psutil.Process(pid), 0.0
    for process in [head, *head.children(recursive=True)]:
        with suppress(psutil.NoSuchProcess):
            total += sum(process.cpu_times()[:4])
    return total


def is_gone(process):
    with suppress(psutil.NoSuchProcess):
        return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE
    return True


def with_new_tag(mp3):
    """The same sound in other bytes, so that no result is reused."""
    return mp3.read_bytes() + b"TAG" + os.urandom(15).hex().encode().ljust(125, b"\0")


def unique_copy(files, folder):
    folder.mkdir(parents=True)
    for file in files:
        (folder / file.name).write_bytes(with_new_tag(file) if file.suffix == ".mp3" else file.read_bytes())
    return folder
