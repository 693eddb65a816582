"""Single checks, in a child process that keeps its models loaded."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path

from prooflisten.api.one_file import CheckResult, check_with
from prooflisten.audio.prepare import probe
from prooflisten.causes import items_of
from prooflisten.errors import AudioError, UsageError
from prooflisten.kinds import PIPELINE
from prooflisten.recognition.slot import RecogniserSlot, SlotBusyError
from prooflisten.settings import Settings
from prooflisten.timing.stopwatch import Stopwatch
from prooflisten_workers.serving.child import Child, CrashError


class TooLongError(UsageError):
    """Audio that would keep every other caller waiting."""


@dataclass(frozen=True, kw_only=True)
class Line:
    audio: Path
    text: str | None
    reference: Path | None
    lexicon: list[str]


def check_in(child: Child, settings: Settings, line: Line) -> CheckResult:
    """A crash is a defect, as in a batch. During a live capture it raises SlotBusyError, and does not wait."""
    watch = Stopwatch()
    try:
        return child.call(partial(_check, settings, line), lambda: watch.elapsed_s > settings.cluster.step_timeout_s)
    except CrashError as error:
        return CheckResult(measurements=(), defects=items_of([PIPELINE.defect(f"Could not check the audio: {error}")]))


def _check(settings: Settings, line: Line) -> CheckResult:
    if settings.mode.uses_models and RecogniserSlot(settings).is_live():
        raise SlotBusyError("a live capture has the recogniser; try again once it has ended")
    for path in filter(None, (line.audio, line.reference)):
        if _length_s(path, settings) > settings.max_check_minutes * 60:
            limit = f"the limit of {settings.max_check_minutes:g} minutes"
            raise TooLongError(f"{path.name} is past {limit}; send it as a batch, or raise max_check_minutes")
    return check_with(settings, line.audio, line.text, line.reference, line.lexicon)


def _length_s(path: Path, settings: Settings) -> float:
    try:
        return probe(path, settings, may_be_silent=True)
    except AudioError:  # the check will say why
        return 0.0
