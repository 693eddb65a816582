"""The default engine: our own Whisper, which saves time by checking the manuscript as a draft of its own output."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from prooflisten.audio.block import Samples
from prooflisten.models.networks import runtime_for
from prooflisten.models.threads import in_parallel
from prooflisten.recognition.recogniser import GPU_WINDOWS, Recogniser, Setup, Speech, Sweep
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

    runtime = runtime_for(setup.device, setup.threads_per_job)
    batch, threads = (GPU_WINDOWS, 1) if runtime.batches else (1, setup.threads)
    return GuidedRecogniser(Whisper(folder, setup.language, runtime), batch, threads)


class GuidedRecogniser:
    """Each thread takes a batch of windows. A CPU has many threads, and a GPU has large batches."""

    as_it_writes = staticmethod(as_whisper_writes)

    def __init__(self, whisper: "Whisper", batch: int, threads: int) -> None:
        self._whisper, self._batch, self._threads = whisper, batch, threads
        self.windows_at_once = batch * threads

    def transcribe(self, windows: Sequence[Speech]) -> list[Sequence[Sweep]]:
        batches = [windows[at : at + self._batch] for at in range(0, len(windows), self._batch)]
        return [sweeps for batch in in_parallel(self._sweep_batch, batches, self._threads) for sweeps in batch]

    def _sweep_batch(self, windows: Sequence[Speech]) -> list[Sequence[Sweep]]:
        wholes = self._whisper.transcribe([window.samples for window in windows], list(map(_drafter, windows)))
        return list(map(self._sweep, windows, wholes))

    def _sweep(self, window: Speech, whole: "Decoding[Memory]") -> Sequence[Sweep]:
        def decode(samples: Samples) -> "Decoding[Memory]":
            return self._whisper.transcribe([samples], [_drafter(window)])[0]

        return sweep_window(self._whisper, window, whole, decode)


def _drafter(window: Speech) -> Drafter | None:
    return Drafter(window.script, window.place) if window.script else None
