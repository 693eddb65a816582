import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from pathlib import Path
from threading import Event
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from prooflisten.errors import MissingAudioError, UsageError
from prooflisten.findings import Severity
from prooflisten_cli.number_flags import positive
from prooflisten_cli.terminal import clock_time, plain, say

if TYPE_CHECKING:
    from prooflisten.recognition.hearing import Line

MOST_TRACKS = 2


def live(
    paths: Annotated[list[Path], Argument(metavar="WAV", help="One or two files: one for each track.")],
    replay: Annotated[
        bool, Option("--replay", help="Play finished files, of any format, at the pace of speech.")
    ] = False,
    idle_seconds: Annotated[float, Option(callback=positive, help="End once no file has grown for this long.")] = 10,
    block_seconds: Annotated[
        float | None, Option(help="Shorter blocks give lines sooner, and cost more.  [default: 30]")
    ] = None,
    language: Annotated[str | None, Option(metavar="CODE", help="The spoken language.  [default: en]")] = None,
    project: Annotated[
        str | None, Option(metavar="NAME", help="The project.  [default: the first file's name]")
    ] = None,
    profile: Annotated[str | None, Option(metavar="NAME", help="Delivery rules.  [default: none]")] = None,
    out: Annotated[Path | None, Option(metavar="DIR", help="Where the reports go.  [default: the home]")] = None,
    fail_on: Annotated[
        Severity | None, Option(case_sensitive=False, help="Exit 1 if an open defect is this severe or worse.")
    ] = None,
) -> None:
    """Transcribe one or two WAV files while a recorder is still writing them.

    It ends on Ctrl-C, or when the files stop growing; then it transcribes the rest and runs the quality checks.
    Only the transcript goes to stdout. After a crash, the same command resumes it.
    """
    from prooflisten.settings import load_settings
    from prooflisten_cli.progress_bar import progress_bar
    from prooflisten_cli.summary import conclude
    from prooflisten_workers.embedded import run_batch
    from prooflisten_workers.live.capture import Capture, CaptureRequest
    from prooflisten_workers.steps.worker import Worker

    if len(paths) > MOST_TRACKS:
        raise UsageError(f"live follows one or two tracks, not {len(paths)}: use `check` for finished files")
    worker = Worker.connect(load_settings(block_seconds=block_seconds, language=language, profile=profile))
    folder = (out or worker.settings.home).expanduser()
    folder.mkdir(parents=True, exist_ok=True)

    def show(track: str, line: "Line") -> None:
        speaker = f"{track}: " if len(paths) > 1 else ""
        print(plain(f"[{clock_time(line.start_s)}] {speaker}{line.text}"), flush=True)

    request = CaptureRequest(paths=paths, project=project, replay=replay, idle_s=idle_seconds)
    with Capture(worker, request, show, say) as capture:
        with _signals_set(request.stop):
            stored = capture.listen()
        if stored is None:
            raise MissingAudioError(f"{paths[0]}: no audio came; check where the recorder writes")
        say(f"The capture has ended; finishing batch {stored.batch.id}")
        capture.transcribe_the_rest(stored)
        with progress_bar(worker.database, stored.batch.id):
            run_batch(worker, stored.batch.id)
        capture.show_new_lines(stored)
    with redirect_stdout(sys.stderr):
        raise typer.Exit(conclude(worker, stored.batch.id, folder, fail_on))


@contextmanager
def _signals_set(stop: Event) -> Iterator[None]:
    """The first Ctrl-C or SIGTERM ends the capture in good order; a second one ends the process."""
    before = {number: signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM)}

    def restore() -> None:
        for number, handler in before.items():
            signal.signal(number, handler)

    def end_capture(*_: object) -> None:
        stop.set()
        restore()

    for number in before:
        signal.signal(number, end_capture)
    try:
        yield
    finally:
        restore()
