"""Keeps two hosts busy with the real models while faults strike in a seeded order.

    python -m benchmarks.cluster_soak

Every batch must end with the rows of an undisturbed one, and work must go on within 60 s of each fault.
The next fault does not wait for the last one's repair, so they overlap; hence a step is allowed more attempts.
"""

import argparse
import random
import sys
import tempfile
import time
from collections import Counter, defaultdict
from pathlib import Path

from sqlalchemy import func, select

from prooflisten.store.tables import Batch, BlockRow, Step
from tests.support import faults
from tests.support.cli import EXAMPLE_BOOK, wait_until
from tests.support.cluster import overlaps, unique_copy
from tests.support.outcomes import differences, rows_of

LONGEST_PAUSE_S = 60
BATCHES_UNDER_WAY = 3


class Soak:
    def __init__(self, rig: faults.Rig) -> None:
        self.rig, self.cluster = rig, rig.cluster
        self.batches: list[int] = []
        self.last_words: list[str] = []  # of services that ended by themselves

    def submit(self) -> int:
        name = f"book {len(self.batches)}"
        folder = unique_copy(EXAMPLE_BOOK.glob("0[12].*"), self.cluster.cli.folder / name)
        self.batches.append(self.cluster.submit(folder))
        return self.batches[-1]

    def restart_the_ended(self) -> None:
        """As systemd or Compose would. A service ends if it finds no database when it starts."""
        for service in (self.rig.scheduler, *self.rig.workers.values()):
            if service.process.poll() is not None:
                self.last_words.append(service.log.read_text().splitlines()[-1])
                service.start()

    def top_up(self) -> None:
        self.restart_the_ended()
        for _ in range(BATCHES_UNDER_WAY - self.cluster.value(select(func.count()).where(Batch.finished_at.is_(None)))):
            self.submit()

    def wait_for_work(self) -> None:
        """Until a block has been decoded or a step has finished."""

        def done() -> int:
            return sum(self.cluster.value(select(func.count(table.finished_at))) for table in (BlockRow, Step))

        def has_grown() -> bool:
            self.top_up()
            time.sleep(0.1)
            return done() > before

        before = done()
        wait_until(has_grown, 5 * LONGEST_PAUSE_S, "any more work")

    def deliver_twice(self, rig: faults.Rig, _host: str) -> None:
        with faults.messages_doubled(rig):
            self.wait_for_work()


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--faults", type=int, default=100)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--lease-s", type=float, default=4.0, help="the product's default is 30")
    parser.add_argument("--max-attempts", type=int, default=20, help="the product's default is 5")
    parser.add_argument("--model", default="openai/whisper-tiny")
    parser.add_argument("--keep", type=Path, help="a new folder in which to keep the logs")
    flags = parser.parse_args()
    chance, started = random.Random(flags.seed), time.monotonic()
    settings = {
        "cluster__lease_s": flags.lease_s,
        "cluster__max_attempts": flags.max_attempts,
        "recogniser__model": flags.model,
        "recogniser__second_opinion": "none",
    }
    with tempfile.TemporaryDirectory() as folder, faults.two_hosts(flags.keep or folder, **settings) as rig:
        soak = Soak(rig)
        rig.cluster.wait_for(soak.submit())
        undisturbed = rows_of(rig.cluster.database, soak.batches[0])
        if not undisturbed["transcripts"] or any("CRITICAL" in defect for defect in undisturbed["defects"]):
            sys.exit("even undisturbed, the audit did not run in full: try `prooflisten doctor`")
        kinds = [*faults.ALL, soak.deliver_twice]
        order = [kinds[number % len(kinds)] for number in range(flags.faults)]
        chance.shuffle(order)
        pauses = defaultdict(list)
        for number, fault in enumerate(order, 1):
            soak.top_up()
            time.sleep(chance.uniform(0, 1))
            struck = time.monotonic()
            fault(rig, chance.choice(faults.HOSTS))
            soak.wait_for_work()
            pauses[fault.__name__].append(time.monotonic() - struck)
            print(f"{number}: {fault.__name__}, {pauses[fault.__name__][-1]:.1f} s", file=sys.stderr, flush=True)
        for batch in soak.batches:
            rig.cluster.wait_for(batch)
        wrong = [
            row for batch in soak.batches for row in differences(undisturbed, rows_of(rig.cluster.database, batch))
        ]
        overlapping = sum(map(overlaps, rig.cluster.intervals().values()))
        repairs = Counter({words: len(rig.scheduler.said(words)) for words in ("went silent", "sent again")})
        # Each host must still work: one that had stopped listening would go unnoticed beside the other.
        for host in faults.HOSTS:
            with faults.frozen(rig.workers[host]):
                rig.cluster.wait_for(soak.submit())
    for name, seconds in sorted(pauses.items()):
        print(f"{name:18} {len(seconds):3} times, work went on after {max(seconds):4.1f} s at the latest")
    print(f"{repairs['went silent']} leases ended, {repairs['sent again']} lost messages sent again")
    print(*soak.last_words, f"{len(soak.last_words)} services ended by themselves, and were started again", sep="\n")
    print(*wrong[:10], f"{len(wrong)} wrong rows in {len(soak.batches) - len(faults.HOSTS)} batches", sep="\n")
    print(f"{overlapping} overlapping recogniser intervals on a host; {time.monotonic() - started:.0f} s in all")
    holds = not wrong and not overlapping and max(map(max, pauses.values())) <= LONGEST_PAUSE_S
    print("PASS" if holds else "FAIL")
    return int(not holds)


if __name__ == "__main__":
    sys.exit(main())
