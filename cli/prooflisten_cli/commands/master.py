from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from prooflisten.errors import UsageError
from prooflisten_cli.making import ModeFlag, OutFlag, ProjectFlag, WorkersFlag, make, mode_of
from prooflisten_cli.terminal import counted, say


def master(
    out: OutFlag,
    profile: Annotated[
        str | None, Option(metavar="NAME", help="acx, podcast, ebu-r128 or your own.  [default: the book's last]")
    ] = None,
    project: ProjectFlag = None,
    codec: Annotated[
        str | None,
        Option("--format", metavar="NAME", help="mp3, wav, flac, aac, alac or opus.  [default: the profile's, or mp3]"),
    ] = None,
    bits: Annotated[int, Option(metavar="16|24", help="The depth of a lossless file.")] = 16,
    m4b: Annotated[bool, Option("--m4b", help="Also write the whole book as one file with chapter marks.")] = False,
    title: Annotated[str | None, Option(help="The book's title, for the tags.")] = None,
    author: Annotated[str | None, Option(help="For the tags.")] = None,
    narrator: Annotated[str | None, Option(help="For the tags.")] = None,
    cover: Annotated[Path | None, Option(metavar="PICTURE", help="A JPEG or PNG file.")] = None,
    sample: Annotated[bool, Option(help="Also write a retail sample.")] = True,
    sample_from: Annotated[str | None, Option(metavar="CHAPTER", help="The file that the sample is cut from.")] = None,
    mode: ModeFlag = None,
    workers: WorkersFlag = False,
) -> None:
    """Bring a checked book to a delivery profile, and check the new files.

    Exits 1 if a rule could not be met. If it is interrupted, the same command resumes it.
    """
    from prooflisten.settings import load_settings
    from prooflisten.store.edits import edits_waiting
    from prooflisten_cli.masters_summary import print_masters
    from prooflisten_workers.steps.worker import Worker
    from prooflisten_workers.submission.masters import MasterRequest, plan_masters

    if bits not in (16, 24):
        raise UsageError(f"--bits: choose 16 or 24, not {bits}")
    if sample_from and not sample:
        raise UsageError("--sample-from does not go with --no-sample: drop one")
    request = MasterRequest(
        out=out,
        project=project,
        profile=profile,
        codec=codec,
        bits=16 if bits == 16 else 24,
        mode=mode_of(mode),
        tags={"album": title, "artist": author, "album_artist": author, "composer": narrator},
        cover=cover,
        sample=sample,
        sample_from=sample_from,
        m4b=m4b,
    )
    worker = Worker.connect(load_settings())
    derived = plan_masters(worker, request)
    if waiting := edits_waiting(worker.database, derived.project.id):
        say(f"warning: the masters will lack {counted(waiting, 'edit')}: run `prooflisten edit` first")
    doing = f"Mastering {counted(len(derived.takes), 'chapter')} of {derived.project.name} to {derived.options.profile}"
    made, status = make(worker, derived, doing, on_workers=workers)
    raise typer.Exit(max(status, print_masters(made, derived.options.rules, out)))
