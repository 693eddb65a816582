from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from prooflisten.errors import UsageError
from prooflisten_cli.commands.queries import AsJson
from prooflisten_cli.terminal import counted, plain, print_table, say

if TYPE_CHECKING:
    from prooflisten.settings import Settings
    from prooflisten.store.database import Database
    from prooflisten.store.media import MediaStore

FILES_NAMED = 3
MOST_ROWS = 50

app = typer.Typer(help="Export, import, prune or delete a whole project.", no_args_is_help=True)
Name = Annotated[str, Argument(metavar="NAME", help="A project's name or id, as `projects` lists it.")]


def projects(as_json: AsJson = False) -> None:
    """List the projects, with their disk use."""
    from prooflisten.reports.files import to_json
    from prooflisten.store.disk_use import disk_use
    from prooflisten.store.media import Folder

    _, database, media = _home()
    sizes = {folder: media.sizes(folder) for folder in Folder}
    with database.read() as session:
        uses = disk_use(session, sizes)
    total = sum(size for found in sizes.values() for size in found.values())
    if as_json:
        print(to_json({"projects": [asdict(use) for use in uses], "disk_bytes": total}))
        return
    numbers = "Chapters", "Batches", "Stored", "Shared", "Prunable", "Left in place"
    rows = [
        (
            *(use.id, use.name, use.last_batch_at and use.last_batch_at.astimezone().date(), use.chapters, use.batches),
            *map(_size, (use.disk_bytes, use.shared_bytes, use.prunable_bytes, use.in_place_bytes)),
        )
        for use in uses
    ]
    if rows:
        print_table(("Id", "Project", "Last batch", *numbers), rows, right=("Id", *numbers))
    print(plain(f"{counted(len(uses), 'project')}. The media store {media.name} holds {_size(total)}."))


@app.command()
def export(name: Name, out: Annotated[Path, Option(metavar="FILE.zip", help="Where the archive goes.")]) -> None:
    """Write a project to one file, with its results, decisions and audio."""
    from prooflisten.store.archive.exporting import export_project

    _, database, media = _home()
    done = export_project(database, media, name, out := out.expanduser())
    if done.lacking:
        more = f" and {len(done.lacking) - FILES_NAMED} more" if done.lacking[FILES_NAMED:] else ""
        files = ", ".join(done.lacking[:FILES_NAMED]) + more
        say(f"warning: the archive lacks the audio of {files}, which was moved or changed: check it, and export again")
    if done.old_lacking:
        say(f"note: left out {counted(done.old_lacking, 'older audio file')}, since replaced or pruned")
    held = f"{counted(done.audio_files, 'audio file')}, {_size(out.stat().st_size)}"
    print(plain(f"Exported {done.project} to {out} ({held})."))


@app.command("import")
def import_(
    file: Annotated[Path, Argument(metavar="FILE.zip", help="What `project export` wrote.")],
    name: Annotated[str | None, Option("--name", metavar="NAME", help="Another name for the project.")] = None,
) -> None:
    """Add an exported project to this home. Nothing is decoded again."""
    from prooflisten.store.archive.importing import import_project

    if not (file := file.expanduser()).is_file():
        raise UsageError(f"{file}: no such file; name one that `project export` wrote")
    settings, database, media = _home()
    done = import_project(database, media, settings, file, name)
    for batch_id in done.cancelled:
        say(f"note: batch {batch_id} was unfinished; `prooflisten retry {batch_id}` goes on with it")
    if done.models_replaced:
        say(f"note: it was checked with {', '.join(done.models_replaced)}; a retry here uses this home's models")
    print(plain(f"Imported {done.project} ({counted(done.audio_files, 'audio file')})."))


@app.command()
def delete(name: Name, yes: Annotated[bool, Option("--yes", help="Really delete it.")] = False) -> None:
    """Remove a project's results and decisions for good, and the stored audio that no other project uses.

    Your own files are never touched.
    """
    from prooflisten.store.discards import sweep
    from prooflisten.store.queries import find_project
    from prooflisten.store.removal import delete_project

    _, database, media = _home()
    if yes:
        sweep(database, media)  # so that the same command finishes a deletion that was interrupted
    with database.read() as session:
        project = find_project(session, name)
    if not yes:
        raise UsageError(f"this would delete {project.name!r} for good, with its decisions and stored audio: add --yes")
    delete_project(database, project)
    print(plain(f"Deleted {project.name}, and freed {_size(sweep(database, media))} of audio."))


@app.command()
def prune(
    name: Annotated[str | None, Argument(metavar="[NAME]", help="Needed if there are several projects.")] = None,
    dry_run: Annotated[bool, Option("--dry-run", help="Only list what would go.")] = False,
) -> None:
    """Remove old takes' audio from the media store. What the current takes were made from is kept."""
    from prooflisten.store.discards import sweep
    from prooflisten.store.media import Folder
    from prooflisten.store.queries import find_project
    from prooflisten.store.removal import old_audio, prune_project

    _, database, media = _home()
    sizes = media.sizes(Folder.AUDIO)
    with database.read() as session:
        project = find_project(session, name)
        old = old_audio(session, sizes, project) if dry_run else []
    if not dry_run:
        old = prune_project(database, sizes, project)
    if old:
        rows = [(each.batch_id, each.file, _size(each.size)) for each in old[:MOST_ROWS]]
        print_table(("Batch", "File", "Size"), rows, right=("Batch", "Size"))
        print(f"and {len(old) - MOST_ROWS} more\n" if old[MOST_ROWS:] else "", end="")
    listed = f"{counted(len(old), 'file')} of {project.name}"
    listed += f" ({_size(sum(each.size for each in old))})" if old else ""
    print(
        plain(f"Would prune {listed}." if dry_run else f"Pruned {listed}, and freed {_size(sweep(database, media))}.")
    )


def _home() -> "tuple[Settings, Database, MediaStore]":
    from prooflisten.settings import load_settings
    from prooflisten.store.media import MediaStore
    from prooflisten.store.migrate import open_database

    settings = load_settings()
    return settings, open_database(settings.database), MediaStore(settings.media)


def _size(size: int) -> str:
    from rich.filesize import decimal

    return decimal(size) if size else "0"
