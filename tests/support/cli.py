"""Runs the real command in a folder of its own."""

import json
import os
import sqlite3
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path

ROOT = Path(__file__).parents[2]
EXAMPLE_BOOK = ROOT / "examples" / "book"
COMMAND = [sys.executable, "-m", "prooflisten_cli"]


class Cli:
    """`settings` become PROOFLISTEN_* variables: `speaker__model="ge2e"`."""

    def __init__(self, folder, **settings):
        self.folder = Path(folder)
        self.folder.mkdir(parents=True, exist_ok=True)
        self.home = self.folder / ".prooflisten"
        self.settings = {"slot_dir": self.folder / "slots", "speaker__model": "ge2e", "niceness": 0, **settings}

    def environment(self, **settings):
        return os.environ | {f"PROOFLISTEN_{k.upper()}": str(v) for k, v in (self.settings | settings).items()}

    def run(self, *arguments, status=0, **settings):
        done = subprocess.run(
            [*COMMAND, *map(str, arguments)],
            cwd=self.folder,
            env=self.environment(**settings),
            capture_output=True,
            text=True,
            check=False,
        )
        assert "Traceback" not in done.stderr, done.stderr
        assert done.returncode == status, done.stdout + done.stderr
        return done

    def start(self, *arguments, stdout=subprocess.DEVNULL, stderr=None, **settings):
        """In a session of its own, so that a test can signal it with all its children."""
        return subprocess.Popen(
            [*COMMAND, *map(str, arguments)],
            cwd=self.folder,
            env=self.environment(**settings),
            stdout=stdout,
            stderr=stderr,
            text=True,
            start_new_session=True,
        )

    def json(self, *arguments, **options):
        return json.loads(self.run(*arguments, "--json", **options).stdout)

    def read(self, name):
        return json.loads((self.home / name).read_text(encoding="utf-8"))

    def sql(self, query, *parameters):
        """Rows of the default SQLite database."""
        address = f"{(self.home / 'prooflisten.db').absolute().as_uri()}?mode=rw"
        with closing(sqlite3.connect(address, uri=True, timeout=30)) as database:
            return database.execute(query, parameters).fetchall()


def wait_until(condition, seconds=180, what="the condition"):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, f"{what} did not come about within {seconds} s"
        time.sleep(0.05)
    return result
