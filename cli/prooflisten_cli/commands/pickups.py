from collections.abc import Sequence
from os.path import lexists
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from prooflisten.errors import UsageError
from prooflisten_cli.terminal import counted, plain, say

if TYPE_CHECKING:
    from prooflisten.store.media import MediaStore
    from prooflisten.store.pickups import Pickup

JSON_HELP = "Print the state of every pickup. Without --out, this makes no pack and gives out no numbers."
USE_HELP = "Splice in this pickup's best attempt, whatever was found against it. Repeatable."


def pickups(
    out: Annotated[Path | None, Option(metavar="DIR", help="[default: exports/BOOK/pack in the home]")] = None,
    project: Annotated[str | None, Option(metavar="NAME", help="Needed if there are several.")] = None,
    accepted_only: Annotated[
        bool, Option("--accepted-only", help="Only sentences with a defect that a reviewer has accepted.")
    ] = False,
    use: Annotated[list[int] | None, Option(metavar="NUMBER", min=1, max=2**31 - 1, help=USE_HELP)] = None,
    as_json: Annotated[bool, Option("--json", help=JSON_HELP)] = False,
) -> None:
    """Write a pack that tells the narrator which sentences to record again."""
    from prooflisten.reports.exports.gaps import gaps_in
    from prooflisten.reports.exports.names import book_name
    from prooflisten.reports.files import to_json
    from prooflisten.reports.pickup_pack.records import records_of
    from prooflisten.reports.selection import select_takes
    from prooflisten.settings import load_settings
    from prooflisten.store.media import MediaStore
    from prooflisten.store.migrate import open_database
    from prooflisten.store.pickups import number_pickups, pickups_of, use_attempts
    from prooflisten.store.queries import Scope
    from prooflisten_cli.pickups_summary import print_states

    settings = load_settings()
    database, media = open_database(settings.database), MediaStore(settings.media)
    with database.read() as session:
        book = (selection := select_takes(session, Scope(project=project))).project
        for gap in gaps_in(session, selection, "pickups", accepted_only=accepted_only, media=media):
            say(f"note: this list may be incomplete: {gap}")
        folder = out.expanduser() if out else settings.home / "exports" / book_name(session, book) / "pack"
    if wants_pack := bool(out or not (as_json or use)):
        _refuse_to_overwrite(folder)
    if use:
        use_attempts(database, book.id, use)
    if wants_pack:
        found = number_pickups(database, book.id, accepted_only=accepted_only)
        paths = _write_pack(book.name, found, folder, media, settings.home)
    else:
        found = [each for each in pickups_of(database, book.id) if each.is_accepted or not accepted_only]
    if as_json:
        print(to_json(records_of(found).model_dump(mode="json")))
    elif wants_pack:
        print(*map(plain, paths), sep="\n")
    else:
        print_states(records_of(found))


def _refuse_to_overwrite(folder: Path) -> None:
    from prooflisten.reports.pickup_pack.files import OPENINGS

    if lexists(folder) and not folder.is_dir():
        raise UsageError(f"--out: {folder} is a file; name a folder")
    for name, opening in OPENINGS.items():
        if (path := folder / name).is_file():
            with path.open("rb") as file:
                if file.read(len(opening)) == opening:
                    continue
        if lexists(path):
            raise UsageError(f"--out would overwrite {path}, which is no part of a pack: choose another folder")


def _write_pack(title: str, found: "Sequence[Pickup]", folder: Path, media: "MediaStore", home: Path) -> list[Path]:
    from prooflisten.reports.exports.saving import save_exports
    from prooflisten.reports.pickup_pack.cards import MOST_CLIPS
    from prooflisten.reports.pickup_pack.files import PAGE, pack_files
    from prooflisten.store.pickups import State

    contents = {folder / name: content for name, content in pack_files(title, found, media)}
    if replaced := save_exports(contents, title, home):
        say(f"warning: the pack in {folder} was edited, or another book's; it is kept in {replaced.kept_in}")
    states = [pickup.state for pickup in found]
    left_out = {"received already": states.count(State.RECEIVED), "not accepted": states.count(State.NEW)}
    others = "".join(f"; {count} {why}" for why, count in left_out.items() if count)
    wanted = sum(state.is_outstanding for state in states)
    say(f"{counted(wanted, 'pickup')} to record{others}")
    if (lacking := min(wanted, MOST_CLIPS) - contents[folder / PAGE].count(b"<audio ")) > 0:
        say(f"warning: no clip for {lacking} of them, since their audio was moved or changed: check the book again")
    return list(contents)
