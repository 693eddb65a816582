"""Measure `receive` on what build_pickups.py built.

    python benchmarks/receiving.py OUT

It checks the book, makes the pack and receives the reply, with OUT/home as the home. A second run decodes nothing.
"""

import argparse
import json
import os
import subprocess
import sys
from collections import Counter
from pathlib import Path

CLIPPED_S = 0.03  # of an attempt's sound, that may lie outside what was found


def run(home: Path, *arguments: object) -> str:
    environment = {name: value for name, value in os.environ.items() if name != "PROOFLISTEN_DATABASE_URL"}
    command = [sys.executable, "-m", "prooflisten_cli", *map(str, arguments)]
    return subprocess.check_output(command, env=environment | {"PROOFLISTEN_HOME": str(home)}, text=True)


def is_good(attempt: dict, truth: dict) -> bool:
    """It is all of a good attempt, and reaches no further into the pauses than a breath does."""
    return attempt["file"] == truth["reply"] and any(
        -CLIPPED_S <= start_s - attempt["start_s"] <= 0.7 and -CLIPPED_S <= attempt["end_s"] - end_s <= 0.7
        for start_s, end_s in truth["good"]
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("out", type=Path)
    out = parser.parse_args().out.resolve()
    run(out / "home", "check", out / "book" / "book.csv", "--profile", "none")
    run(out / "home", "pickups", "--out", out / "pack")
    found = json.loads(run(out / "home", "receive", out / "reply", "--json"))["pickups"]

    by_sentence = {(pickup["file"], pickup["sentence"]): pickup for pickup in found}
    outcomes, truths = Counter(), json.loads((out / "truth.json").read_bytes())
    for truth in truths:
        pickup = by_sentence.pop((truth["file"], " ".join(truth["sentence"].split())), None)
        state = pickup["state"] if pickup else "not asked for as planted"
        if state == "received" and not is_good(pickup["attempts"][0], truth):
            state = "received, but not a good attempt"
        outcomes[truth["state"], state] += 1
        if state != truth["state"]:
            print(
                f"{truth['answer']}: {state}",
                json.dumps(truth),
                json.dumps(pickup and pickup["attempts"]),
                "",
                sep="\n",
            )
    for (meant, state), count in sorted(outcomes.items()):
        print(f"{count:4} should be {meant}, and are {state}")
    others = Counter(pickup["state"] for pickup in by_sentence.values())
    right = sum(count for (meant, state), count in outcomes.items() if meant == state)
    print(f"{right} of {len(truths)} as they should be")
    print(f"Pickups that were not planted: {dict(others)}")


if __name__ == "__main__":
    main()
