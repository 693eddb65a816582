"""The compose file, without a Docker engine: Compose resolves it, and its command lines are run here."""

import os
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
import yaml
from typer.testing import CliRunner

from prooflisten_cli.main import app
from tests.support.cli import EXAMPLE_BOOK, ROOT, wait_until
from tests.support.cluster import Cluster
from tests.support.servers import Redis, free_port, program

IMAGE = "prooflisten:local"
PASSWORDS = {"POSTGRES_PASSWORD": "first", "REDIS_PASSWORD": "second", "FLOWER_PASSWORD": "third"}


def resolve(passwords):
    options = "--file", ROOT / "compose.yaml", "--env-file", ROOT / "deploy" / "compose.env", "--profile", "cli"
    environment = {name: value for name, value in os.environ.items() if name not in PASSWORDS} | passwords
    command = [program("docker-compose"), *options, "config"]
    return subprocess.run(command, env=environment, capture_output=True, text=True, check=False)


@pytest.fixture(scope="module")
def services():
    resolved = resolve(PASSWORDS)
    assert resolved.returncode == 0, resolved.stderr
    return yaml.safe_load(resolved.stdout)["services"]


@pytest.mark.parametrize("missing", PASSWORDS)
def test_no_password_has_a_default(missing):
    refused = resolve({name: value for name, value in PASSWORDS.items() if name != missing})

    assert refused.returncode != 0
    assert missing in refused.stderr


def test_only_flower_and_the_metrics_are_published_and_only_on_loopback(services):
    published = {name: service["ports"] for name, service in services.items() if "ports" in service}

    assert set(published) == {"flower", "scheduler"}
    assert all("127.0.0.1" in str(port) for ports in published.values() for port in ports)


def test_nothing_runs_as_root_and_whatever_stays_up_has_a_health_check(services):
    assert "\nUSER 10001\n" in (ROOT / "deploy" / "Dockerfile").read_text()
    assert all(service["image"] == IMAGE or service["user"] == name for name, service in services.items())
    assert {name for name, service in services.items() if "healthcheck" not in service} == {"migrate", "cli"}


def test_one_service_builds_the_image_and_the_others_wait_for_it_and_pull_none(services):
    assert [name for name, service in services.items() if "build" in service] == ["migrate"]
    assert services["migrate"]["image"] == IMAGE
    for name in "scheduler", "worker", "flower", "cli":
        assert (services[name]["image"], services[name]["pull_policy"]) == (IMAGE, "never")
        assert "migrate" in services[name]["depends_on"]


def test_containers_that_can_recognise_share_the_slot(services):
    for service in services["worker"], services["cli"]:
        assert service["environment"]["PROOFLISTEN_HOST"] == "docker"
        assert any(service["environment"]["PROOFLISTEN_SLOT_DIR"] in str(volume) for volume in service["volumes"])


def test_the_services_command_lines_make_a_healthy_cluster(services, tmp_path, postgres, monkeypatch):
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=":")
    monkeypatch.setenv("PATH", str(program("redis-server").parent), prepend=":")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    redis, database_url = Redis(), postgres.new_database()
    here = {
        "postgresql://prooflisten@postgres:5432/prooflisten": database_url,
        "redis:6379": f"127.0.0.1:{redis.port}",
        "0.0.0.0": "127.0.0.1",
        "/data/": f"{tmp_path}/",
    }
    ports = {"6379": redis.port, "9555": free_port(), "5555": free_port()}

    def moved(word):
        for old, new in (here | {f":{port}/": f":{new}/" for port, new in ports.items()}).items():
            word = word.replace(old, new)
        return str(ports.get(word, word))

    def line(name, words=None):
        """As keywords for subprocess."""
        environment = {key: moved(value) for key, value in services[name]["environment"].items()}
        words = words or ["prooflisten", *services[name]["command"]]
        return {"args": [*map(moved, words)], "env": os.environ | environment, "cwd": tmp_path}

    def is_healthy(name):
        check = line(name, services[name]["healthcheck"]["test"][1:])
        return subprocess.run(**check, capture_output=True, check=False).returncode == 0

    assert not is_healthy("redis")
    redis.command = lambda: [*map(moved, services["redis"]["command"]), "--bind", "127.0.0.1"]
    subprocess.run(**line("migrate"), check=True)
    with redis, Cluster(tmp_path, redis.url, database_url) as cluster:
        for name in "scheduler", "worker", "flower":
            cluster.launch(name, **line(name))

        submit = ["prooflisten", "submit", str(EXAMPLE_BOOK), "--mode", "generate", "--wait"]
        subprocess.run(**line("cli", submit), check=True, timeout=300)

        assert (tmp_path / "home" / "report.json").exists()
        for name in "redis", "scheduler", "worker", "flower":
            wait_until(lambda name=name: is_healthy(name), 60, f"the health of {name}")
        cluster.wait_for_hosts(1)
        assert (tmp_path / "slots" / "docker.consumer").exists()


@pytest.mark.parametrize("service", ["worker", "scheduler", "flower"])
def test_the_systemd_units_use_flags_that_exist(service):
    unit = (ROOT / "deploy" / "systemd" / f"prooflisten-{service}.service").read_text()
    _, *arguments = shlex.split(unit.partition("ExecStart=")[2].splitlines()[0])

    assert arguments[0] == service
    assert CliRunner().invoke(app, [*arguments, "--help"]).exit_code == 0
