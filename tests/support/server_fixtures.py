from contextlib import closing

import pytest

from prooflisten.settings import Settings
from prooflisten_workers.steps.worker import Worker
from tests.support.servers import S3, Postgres, Redis
from tests.support.yard import Yard


@pytest.fixture(scope="session")
def postgres():
    with Postgres() as server:
        yield server


@pytest.fixture
def postgres_url(postgres):
    """An empty database of this test's own."""
    return postgres.new_database()


@pytest.fixture(params=["sqlite", "postgresql"])
def database_url(request, tmp_path):
    """An empty database of each kind."""
    return f"sqlite:///{tmp_path / 'test.db'}" if request.param == "sqlite" else request.getfixturevalue("postgres_url")


@pytest.fixture
def redis_server():
    with Redis() as server:
        yield server


@pytest.fixture
def s3(monkeypatch):
    """A server with an empty bucket at `s3.url`, which this process and its children are pointed at."""
    with S3() as server:
        for name, value in server.variables.items():
            monkeypatch.setenv(name, value)
        yield server


@pytest.fixture
def yard(database_url, redis_server, tmp_path):
    urls = {"database_url": database_url, "broker_url": redis_server.url}
    worker = Worker.connect(Settings(home=tmp_path, slot_dir=tmp_path / "slots", cluster={"tick_s": 1e-6}, **urls))
    with closing(worker.database), redis_server.client() as client:
        yield Yard(worker, client)
