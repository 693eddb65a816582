"""What `edit` and `master` share: their flags, running the batch, and copying out its files."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from prooflisten.errors import UsageError
from prooflisten_cli.exits import Exit
from prooflisten_cli.terminal import counted, say

if TYPE_CHECKING:
    from prooflisten.settings import Mode
    from prooflisten_workers.delivery import Delivered
    from prooflisten_workers.steps.worker import Worker
    from prooflisten_workers.submission.derived import Derived

OutFlag = Annotated[Path, Option(metavar="DIR", help="Where the files go.")]
ProjectFlag = Annotated[str | None, Option(metavar="NAME", help="Needed if there are several.")]
ModeFlag = Annotated[
    str | None,
    Option("--mode", metavar="MODE", help="How the new files are checked: audit or delivery.  [default: as before]"),
]
WorkersFlag = Annotated[bool, Option("--workers", help="Leave the work to the workers, and wait for them.")]


def mode_of(flag: str | None) -> "Mode | None":
    from prooflisten.settings import Mode

    if flag is not None and (flag := flag.strip().lower()) not in (Mode.AUDIT, Mode.DELIVERY):
        raise UsageError(f"--mode: choose audit or delivery, not {flag!r}")
    return Mode(flag) if flag else None


def make(worker: "Worker", derived: "Derived", doing: str, *, on_workers: bool) -> "tuple[list[Delivered], Exit]":
    """Makes, checks and writes the files, and prints the check's summary."""
    from prooflisten_cli.summary import MOST_ROWS, conclude
    from prooflisten_workers.delivery import deliver, refuse_to_overwrite, results_of

    assert derived.out
    refuse_to_overwrite(worker, derived, derived.out)
    for folder in (derived.out, home := worker.settings.home.expanduser()):
        folder.mkdir(parents=True, exist_ok=True)
    say(doing)
    batch_id = _on_the_workers(worker, derived) if on_workers else _here(worker, derived)
    if replaced := deliver(worker, derived, batch_id, derived.out):
        say(replaced.warning)
    status, made = conclude(worker, batch_id, home, None), results_of(worker, batch_id)
    if unmade := [each.file for each in made if not each.audio_key]:
        say(f"error: {counted(len(unmade), 'file')} could not be made: {', '.join(unmade[:MOST_ROWS])}")
        status = Exit.UNCHECKED
    return [each for each in made if each.audio_key], status


def _here(worker: "Worker", derived: "Derived") -> int:
    from prooflisten_cli.progress_bar import progress_bar
    from prooflisten_workers.embedded import run_batch, start_or_resume

    with start_or_resume(worker, derived) as batch, progress_bar(worker.database, batch.id):
        run_batch(worker, batch.id)
    return batch.id


def _on_the_workers(worker: "Worker", derived: "Derived") -> int:
    from prooflisten_cli.waiting import wait_for
    from prooflisten_workers.submission.submit import submit_derived

    batch = submit_derived(worker, derived)
    for notice in batch.notices:
        say(f"note: {notice}")
    wait_for(batch, worker.database, to_resume="the same command")
    return batch.id
