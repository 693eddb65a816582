"""What every recogniser does, whichever engine runs it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, Protocol

from prooflisten.audio.block import Samples
from prooflisten.manuscript.script import Script
from prooflisten.recognition.voicing import Voicing
from prooflisten.settings.recognition import RecogniserSettings

GPU_WINDOWS = 8  # in one batch, as is faster-whisper's default


@dataclass(frozen=True, kw_only=True)
class Setup:
    """All that the listening models are loaded from."""

    models: RecogniserSettings
    language: str  # a code with no region, such as "en"
    cache: Path
    device: str  # "cpu" or "cuda"
    threads: int
    threads_per_job: int  # that work on one window or stretch


@dataclass(frozen=True, kw_only=True)
class Speech:
    """One window of up to 30 s. The manuscript may save time, but must favour no word."""

    samples: Samples
    voicing: Voicing
    script: Script | None = None
    place: int | None = None  # the manuscript's word at which the reading probably starts


class TimedWord(NamedTuple):
    text: str  # with its punctuation and the space before it
    tokens: range  # its place in the model's output
    start: int  # in frames of the window
    end: int
    probability: float


class Sweep(Protocol):
    """One unbroken run of the model over a window or a part of one, and the words that are kept from it."""

    @property
    def words(self) -> Sequence[TimedWord]: ...

    def log_ratio(self, first: TimedWord, last: TimedWord, rivals: Iterable[str], *, with_next: bool) -> float | None:
        """By how many nats its words from `first` to `last` are likelier than the best of the rival wordings.

        `with_next` also counts how well each leads on to what follows. None if the model cannot say.
        """


class Recogniser(Protocol):
    @property
    def windows_at_once(self) -> int:
        """How many it transcribes in about the time of one."""

    def transcribe(self, windows: Sequence[Speech]) -> list[Sequence[Sweep]]:
        """For each window, its sweeps in order of time."""

    def as_it_writes(self, text: str) -> str:
        """A manuscript's text in the model's own punctuation."""


def unworded(sweeps: Sequence[Sweep], voicing: Voicing) -> list[tuple[int, int]]:
    """The stretches of a window's voice that no word accounts for."""
    return voicing.unworded([(word.start, word.end) for sweep in sweeps for word in sweep.words])
