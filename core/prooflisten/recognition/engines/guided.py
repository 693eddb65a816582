"""The default engine: Whisper in torch, which saves time by checking the manuscript as a draft of its own output."""

from collections.abc import Sequence
from concurrent.futures import Future
from itertools import zip_longest
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from prooflisten.audio.block import Samples
from prooflisten.models.threads import SpareThread
from prooflisten.recognition.recogniser import Recogniser, Setup, Speech, Sweep
from prooflisten.recognition.whisper.decoding import Decoding
from prooflisten.recognition.whisper.draft import Drafter, as_whisper_writes
from prooflisten.recognition.whisper.files import whisper_folder, whisper_source
from prooflisten.recognition.whisper.sweeps import sweep_window

if TYPE_CHECKING:
    from prooflisten.recognition.whisper.decoder import Memory
    from prooflisten.recognition.whisper.model import Whisper


def results_key(model: str, cache: Path, *, ask_hub: bool) -> str:
    return whisper_source(model, ask_hub=ask_hub).content_key(cache)


def load(setup: Setup) -> Recogniser:
    folder = whisper_folder(setup.models.model, setup.cache)

    from prooflisten.recognition.whisper.model import Whisper

    return GuidedRecogniser(Whisper(folder, setup.language, setup.device))


class GuidedRecogniser:
    """The spare thread encodes the next window while this one is decoded."""

    lookahead = 1
    as_it_writes = staticmethod(as_whisper_writes)

    def __init__(self, whisper: "Whisper") -> None:
        self._whisper = whisper
        self._ahead: tuple[Samples, Future[Memory]] | None = None

    def transcribe(
        self, windows: Sequence[Speech], following: Sequence[Samples] = (), spare: SpareThread | None = None
    ) -> list[Sequence[Sweep]]:
        upcoming = [*(window.samples for window in windows), *following[:1]][1:]
        made = []
        for window, next_samples in zip_longest(windows, upcoming):
            ahead, self._ahead = self._ahead, None
            if spare and next_samples is not None:
                self._ahead = next_samples, spare.start(self._whisper.encode, next_samples)
            is_encoded = ahead and np.array_equal(ahead[0], window.samples)
            made.append(self._sweeps(window, ahead[1].result() if ahead and is_encoded else None))
        return made

    def _sweeps(self, window: Speech, encoded: "Memory | None") -> Sequence[Sweep]:
        def decode(samples: Samples, encoded: "Memory | None" = None) -> "Decoding[Memory]":
            draft = Drafter(window.script, window.place) if window.script else None
            return self._whisper.transcribe(samples, draft, encoded)

        return sweep_window(self._whisper, window, decode(window.samples, encoded), decode)
