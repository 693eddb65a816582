"""The time and memory of `compare`, `projects`, export, import and delete on projects of 100,000 lines.

Two projects of the same lines are made by bulk inserts, with rows as wide as real ones. All their lines share one audio
file, so this times the rows and not the copying. Run it from the repository's root: python -m benchmarks.large_project
"""

import argparse
import os
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

from sqlalchemy import update

from prooflisten.store.tables import Take
from tests.support.cli import Cli
from tests.support.large_book import add_book, settle
from tests.support.review import Shelf
from tests.support.servers import Postgres

COMMANDS = (
    "gate --project none",  # fails at once: what starting a command costs
    "compare old new",
    "projects",
    "project export old --out old.zip",
    "project delete old --yes",
    "project import old.zip",
)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--lines", type=int, default=100_000)
    parser.add_argument("--postgres", action="store_true")
    flags = parser.parse_args()
    with ExitStack() as stack:
        url = stack.enter_context(Postgres()).new_database() if flags.postgres else None
        cli = Cli(Path(stack.enter_context(tempfile.TemporaryDirectory())), **({"database_url": url} if url else {}))
        shelf = Shelf(cli, url)
        for name, defects in (("old", flags.lines // 5), ("new", flags.lines // 7)):
            add_book(shelf, name, flags.lines, defects)
        with shelf.database.write() as session:
            session.execute(update(Take).values(text_key=Take.file))  # each line has a text of its own
        settle(shelf)
        for command in COMMANDS:
            started = time.perf_counter()
            _, status, used = os.wait4(cli.start(*command.split()).pid, 0)
            assert status == 0 or command is COMMANDS[0], command
            wall_s, cpu_s = time.perf_counter() - started, used.ru_utime + used.ru_stime
            print(f"{command:34} {wall_s:6.1f} s, {cpu_s:6.1f} s of CPU, {used.ru_maxrss / 1024:5.0f} MB", flush=True)


if __name__ == "__main__":
    main()
