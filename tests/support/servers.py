"""Real Redis, PostgreSQL, PgBouncer and S3 on free loopback ports. `scripts/install-servers` provides the programs."""

import os
import pwd
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
from contextlib import suppress
from itertools import count
from pathlib import Path

import psycopg
import redis

from tests.support.cli import ROOT, wait_until

PLACES = (
    (ROOT / ".tools", "servers/bin"),
    (Path("/usr"), "sbin"),
    (Path("/usr/lib/postgresql"), "*/bin"),  # Debian and Homebrew keep PostgreSQL off the PATH
    (Path("/opt/homebrew/opt"), "postgresql*/bin"),
    (Path("/usr/local/opt"), "postgresql*/bin"),
)


def program(name):
    folders = [str(folder) for root, pattern in PLACES for folder in sorted(root.glob(pattern), reverse=True)]
    found = shutil.which(name, path=os.pathsep.join([os.environ["PATH"], *folders]))
    assert found, f"{name} is not installed: run scripts/install-servers"
    return Path(found)


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


class Server:
    """Runs within a `with` block. `stop` and `start` keep its port and its files."""

    stop_signal = signal.SIGKILL
    user = None

    def __init__(self):
        self.port = free_port()
        self.folder = Path(tempfile.mkdtemp(prefix="prooflisten-server-"))
        self.process = None

    def __enter__(self):
        try:
            self.start()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        self.stop()
        shutil.rmtree(self.folder)

    def start(self):
        log = self.folder / "log"
        with log.open("a") as output:
            self.process = subprocess.Popen(
                self.command(), cwd=self.folder, stdout=output, stderr=output, user=self.user
            )
        wait_until(lambda: self.process.poll() is not None or self.answers(), what=type(self).__name__)
        assert self.process.poll() is None, log.read_text()

    def stop(self):
        """As abruptly as a crash."""
        if self.process:
            self.process.send_signal(self.stop_signal)
            self.process.wait()

    def restart(self):
        self.stop()
        self.start()

    def answers(self):
        return is_listening(self.port)


class Redis(Server):
    """Keeps nothing on disk, so a restart also loses every message."""

    @property
    def url(self):
        return f"redis://127.0.0.1:{self.port}/0"

    def command(self):
        return [program("redis-server"), "--bind", "127.0.0.1", "--port", str(self.port), "--save", ""]

    def client(self):
        return redis.Redis.from_url(self.url)


class Postgres(Server):
    """`durable` makes it flush each commit to the disk, which only a benchmark has need of."""

    stop_signal = signal.SIGQUIT  # immediate shutdown: the next start goes through crash recovery

    def __init__(self, *, durable=False):
        super().__init__()
        self.durable = durable
        self._numbers = count(1)
        self._programs = program("initdb").resolve().parent
        if os.geteuid() == 0:  # it refuses to run as root
            self.user = pwd.getpwnam("nobody").pw_uid
            shutil.chown(self.folder, self.user)
        options = "--username=prooflisten", "--auth=trust", "--encoding=UTF8", "--no-locale", "--no-sync"
        initdb = [self._programs / "initdb", *options, "data"]
        subprocess.run(initdb, cwd=self.folder, user=self.user, check=True, stdout=subprocess.DEVNULL)

    def command(self):
        return [
            *(self._programs / "postgres", "-D", "data", "-h", "127.0.0.1", "-p", str(self.port), "-k", ""),
            *("-c", f"fsync={self.durable}", "-c", "max_connections=200"),
        ]

    def answers(self):
        with suppress(psycopg.OperationalError), psycopg.connect(self._url("postgres")):
            return True
        return False

    def new_database(self):
        """The URL of an empty database."""
        name = f"test_{next(self._numbers)}"
        with psycopg.connect(self._url("postgres"), autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return self._url(name)

    def _url(self, name):
        return f"postgresql://prooflisten@127.0.0.1:{self.port}/{name}"


class PgBouncer(Server):
    """In transaction mode. With few server connections, clients are sure to be handed each other's."""

    def __init__(self, postgres, *, connections):
        super().__init__()
        self.user, self._postgres = postgres.user, postgres
        (self.folder / "users").write_text('"prooflisten" ""\n')
        lines = [
            *("[databases]", f"* = host=127.0.0.1 port={postgres.port}", "[pgbouncer]"),
            *("listen_addr = 127.0.0.1", f"listen_port = {self.port}", "unix_socket_dir ="),
            *(
                "auth_type = trust",
                "auth_file = users",
                "pool_mode = transaction",
                f"default_pool_size = {connections}",
            ),
        ]
        (self.folder / "pgbouncer.ini").write_text("\n".join(lines) + "\n")
        if self.user:
            shutil.chown(self.folder, self.user)

    def command(self):
        return [program("pgbouncer"), "pgbouncer.ini"]

    def new_database(self):
        return self._postgres.new_database().replace(f":{self._postgres.port}/", f":{self.port}/")


class S3(Server):
    """Moto's S3, with one bucket. Its clients need `variables` in their environment."""

    url = "s3://media/prooflisten"

    @property
    def variables(self):
        return {
            "AWS_ENDPOINT_URL": f"http://127.0.0.1:{self.port}",
            "AWS_ACCESS_KEY_ID": "testing",
            "AWS_SECRET_ACCESS_KEY": "testing",
            "AWS_DEFAULT_REGION": "us-east-1",
            "AWS_EC2_METADATA_DISABLED": "true",
        }

    def command(self):
        variables = [f"{name}={value}" for name, value in self.variables.items()]
        return ["env", *variables, sys.executable, "-m", "moto.server", "-H", "127.0.0.1", "-p", str(self.port)]

    def start(self):
        super().start()
        self._client().create_bucket(Bucket="media")

    def keys(self):
        return [item["Key"] for item in self._client().list_objects_v2(Bucket="media").get("Contents", [])]

    def _client(self):
        import boto3

        return boto3.client(
            "s3",
            endpoint_url=self.variables["AWS_ENDPOINT_URL"],
            aws_access_key_id="testing",
            aws_secret_access_key="testing",
            region_name="us-east-1",
        )
