import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from prooflisten.errors import UsageError
from prooflisten_cli.commands.queries import BatchFlag, ChapterFlag, ProjectFlag
from prooflisten_cli.terminal import plain, say

if TYPE_CHECKING:
    from prooflisten.reports.exports import Export
    from prooflisten.reports.exports.cued import Cued

FORMAT_HELP = (
    "Markers: audacity, reaper, audition, or wav for a copy of the audio with cues. For the narrator: pickups. "
    "For a speech generator: regenerate. Transcripts: srt, vtt, txt, jsonl."
)
OUT_HELP = "A folder; for a single file also its name, or - for stdout. [default: exports/BOOK in the home]"
FILE_SUFFIXES = (".txt", ".csv", ".xlsx", ".srt", ".vtt", ".jsonl", ".json", ".ndjson", ".tsv")


def export(
    form: Annotated[str, Option("--format", metavar="FORMAT", help=FORMAT_HELP)],
    project: ProjectFlag = None,
    batch: BatchFlag = None,
    chapter: ChapterFlag = None,
    accepted_only: Annotated[bool, Option("--accepted-only", help="Leave out the undecided defects too.")] = False,
    out: Annotated[Path | None, Option(metavar="PATH", help=OUT_HELP)] = None,
) -> None:
    """Write markers, a pickup list or transcripts. Dismissed defects are left out."""
    from sqlalchemy import func, select

    from prooflisten.atomic import write_atomically
    from prooflisten.reports.exports import CUED, export_files, known_format
    from prooflisten.reports.exports.cued import cued_copies
    from prooflisten.reports.exports.gaps import gaps_in
    from prooflisten.reports.exports.names import book_name
    from prooflisten.reports.exports.saving import save_exports
    from prooflisten.reports.selection import select_takes
    from prooflisten.settings import load_settings
    from prooflisten.store.media import MediaStore
    from prooflisten.store.queries import Scope
    from prooflisten.store.tables import Project as ProjectRow
    from prooflisten_cli.store_access import reading

    media = MediaStore(load_settings().media)
    with reading() as session:
        selection = select_takes(session, Scope(project=project, batch=batch, chapter=chapter))
        is_cued = known_format(form) == CUED
        copies = cued_copies(session, selection, accepted_only) if is_cued else []
        files = (
            [] if is_cued else list(export_files(session, selection, form, accepted_only=accepted_only, media=media))
        )
        gaps = gaps_in(session, selection, form, accepted_only=accepted_only, media=media)
        folder_name = book_name(session, selection.project)
        is_only_book = session.scalar(select(func.count(ProjectRow.id))) == 1
    home = load_settings().home
    if is_cued:
        for copy, path in _places_of(copies, out.expanduser() if out else home / "exports" / folder_name):
            if replaced := copy.save(path, media, home):
                say(replaced.warning)
            print(plain(path))
    elif str(out) == "-":
        sys.stdout.buffer.write(_only_one([file for file in files if not file.name.endswith(".xlsx")]).content)
    else:
        targets = _as_named(out.expanduser(), files, form) if out else _in_folder(home / "exports" / folder_name, files)
        if replaced := save_exports({path: f.content for path, f in targets.items()}, selection.project.name, home):
            say(replaced.warning)
        if is_only_book and not out:  # scripts find a home's only book here without knowing its name
            for path, file in _in_folder(home / "exports", files).items():
                with write_atomically(path) as second:
                    second.write(file.content)
        for path in targets:
            print(plain(path))
    for gap in gaps:
        say(f"note: this export may be incomplete: {gap}")
    if not copies and all(file.is_empty for file in files):
        say("note: there is nothing to list")


def _places_of(copies: "list[Cued]", out: Path) -> "list[tuple[Cued, Path]]":
    is_a_file = out.suffix.lower() == ".wav" and not out.is_dir()
    if str(out) == "-" or (is_a_file and len(copies) > 1):
        raise UsageError("wav is a file for each chapter: give --out a folder, or a .wav file together with --chapter")
    return [(copy, out if is_a_file else out / copy.name) for copy in copies]


def _as_named(out: Path, files: "list[Export]", form: str) -> "dict[Path, Export]":
    if (suffix := out.suffix.lower()) not in FILE_SUFFIXES or out.is_dir():
        return _in_folder(out, files)
    fitting = [file for file in files if file.name.endswith(suffix)]
    if files and not fitting:
        raise UsageError(f"{out}: {form} is written as {Path(files[0].name).suffix}; name such a file, or a folder")
    return {out: _only_one(fitting)}


def _in_folder(folder: Path, files: "list[Export]") -> "dict[Path, Export]":
    from prooflisten.reports.exports import PICKUPS

    # A chapter with nothing to list gets no file, but an earlier export's file must not stay as it is.
    is_by_chapter = len(files) > 1 and {file.name for file in files} != set(PICKUPS)
    return {folder / f.name: f for f in files if not (is_by_chapter and f.is_empty) or (folder / f.name).exists()}


def _only_one(files: "list[Export]") -> "Export":
    if len(files := [file for file in files if not file.is_part]) != 1:
        raise UsageError(f"this export has {len(files)} files: choose one with --chapter, or give --out a folder")
    return files[0]
