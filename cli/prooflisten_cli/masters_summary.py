"""What `master` prints about the files that it wrote, and how it exits."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from prooflisten.checks.profiles import Profile
from prooflisten.findings import Json
from prooflisten_cli.exits import Exit
from prooflisten_cli.summary import MOST_ROWS
from prooflisten_cli.terminal import clock_time, counted, plain, print_table
from prooflisten_workers.delivery import Delivered

LEVELS = {"RMS": "rms_db", "LUFS": "lufs", "True peak": "true_peak_db", "Floor": "noise_floor_db"}


def print_masters(written: Sequence[Delivered], profile: Profile, out: Path) -> Exit:
    rows = [
        (
            each.file,
            clock_time(each.duration_s),
            *("-" if (value := each.levels[key]) is None else f"{value:.1f}" for key in LEVELS.values()),
            ", ".join(_done(each.outcome)),
        )
        for each in written
    ]
    print_some(("File", "Length", *LEVELS, "What was done"), rows, right=("Length", *LEVELS))
    if missed := [(each.file, rule) for each in written for rule in each.missed]:
        print_some(("File", "Rule that could not be met without harm"), missed)
    short = sum(bool(each.missed) for each in written)
    verdict = f"{short} of them not within {profile.name}" if short else f"mastered to {profile.name}"
    print()
    print(plain(f"Wrote {counted(len(written), 'file')} to {out}, {verdict}."))
    return Exit.FAILED if missed else Exit.RAN


def print_some(header: Sequence[str], rows: Sequence[Sequence[str]], right: Sequence[str] = ()) -> None:
    print()
    print_table(header, rows[:MOST_ROWS], right=right)
    if rows[MOST_ROWS:]:
        print(f"and {len(rows) - MOST_ROWS} more")


def _done(outcome: Json) -> Iterator[str]:
    if "gain_db" not in outcome:
        return
    yield f"gain {outcome['gain_db']:+.1f} dB"
    if outcome["limiting_db"] >= 0.05:
        yield f"peaks limited by up to {outcome['limiting_db']:.1f} dB"
    if outcome["high_pass"]:
        yield "high-pass"
    for edge in ("head", "tail"):
        if seconds := outcome[f"{edge}_s"]:
            yield f"{edge} {seconds:+.1f} s" + ("" if seconds < 0 or outcome["has_room_tone"] else " of silence")
