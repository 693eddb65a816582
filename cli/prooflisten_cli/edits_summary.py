"""What `edit` prints about the files that it wrote."""

from collections.abc import Sequence
from pathlib import Path

from prooflisten.audio.edit_list import EditList, Join
from prooflisten.checks.profiles import Profile
from prooflisten_cli.masters_summary import print_some
from prooflisten_cli.terminal import clock_time, counted, plain
from prooflisten_workers.delivery import Delivered
from prooflisten_workers.made_files import LIST_NAME

NUMBERS = ("Length", "Cuts", "Pickups")


def print_edits(made: Sequence[Delivered], profile: Profile, out: Path) -> None:
    edited = [(each, joins) for each in made if (joins := _joins(each))]
    rows = [(each.file, clock_time(each.duration_s), *map(str, _counts(joins))) for each, joins in edited]
    if rows:
        print_some(("File", *NUMBERS), rows, right=NUMBERS)
    doubtful = [
        (each.file, clock_time(join.new_s[0], 1), join.edit.name, "; ".join(join.warnings))
        for each, joins in edited
        for join in joins
        if join.warnings
    ]
    if doubtful:
        print_some(("File", "Time", "Edit", "Listen to this join"), doubtful, right=("Time",))
    cuts, pickups = _counts([join for _, joins in edited for join in joins])
    done = f"{counted(cuts, 'cut')} made and {counted(pickups, 'pickup')} spliced in; {LIST_NAME} lists them"
    print()
    print(plain(f"Wrote {counted(len(made), 'chapter')} to {out}: {done if edited else 'there was nothing to edit'}."))
    if edited and (untouched := len(made) - len(edited)):
        print(f"{counted(untouched, 'chapter')} needed no edit.")
    if short := sum(bool(each.missed) for each in made):
        print(plain(f"{counted(short, 'chapter')} not yet within {profile.name}: `prooflisten master` comes next."))


def _joins(made: Delivered) -> Sequence[Join]:
    return EditList.model_validate(made.outcome).joins if made.outcome else ()


def _counts(joins: Sequence[Join]) -> tuple[int, int]:
    pickups = sum(join.edit.pickup is not None for join in joins)
    return len(joins) - pickups, pickups
