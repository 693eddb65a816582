"""Whisper in faster-whisper, which on a GPU transcribes several windows at once."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from prooflisten.audio.block import Samples
from prooflisten.hashing import key_of
from prooflisten.models.threads import SpareThread
from prooflisten.recognition.recogniser import Recogniser, Setup, Speech, Sweep
from prooflisten.recognition.whisper.decoding import Decoding
from prooflisten.recognition.whisper.draft import as_whisper_writes
from prooflisten.recognition.whisper.files import whisper_folder, whisper_source
from prooflisten.recognition.whisper.sweeps import sweep_window

if TYPE_CHECKING:
    from prooflisten.recognition.whisper.batched import BatchedWhisper, EncodedWindow

# The GPU's is faster-whisper's own default. On a CPU, a batch would keep a live capture waiting for the slot.
BATCH_WINDOWS = {"cpu": 1, "cuda": 8}


def results_key(model: str, cache: Path, *, ask_hub: bool) -> str:
    return key_of("faster-whisper", whisper_source(model, ask_hub=ask_hub).content_key(cache))


def load(setup: Setup) -> Recogniser:
    folder = whisper_folder(setup.models.model, setup.cache)

    from prooflisten.recognition.whisper.batched import BatchedWhisper

    whisper = BatchedWhisper(folder, setup.language, setup.device, setup.threads)
    return BatchingRecogniser(whisper, BATCH_WINDOWS[setup.device])


class BatchingRecogniser:
    """A batch is filled with the windows that follow, whose transcripts are kept until they are asked for."""

    as_it_writes = staticmethod(as_whisper_writes)

    def __init__(self, whisper: "BatchedWhisper", batch_windows: int) -> None:
        self._whisper, self.lookahead = whisper, batch_windows - 1
        self._last_batch: dict[bytes, Decoding[EncodedWindow]] = {}  # by their samples

    def transcribe(
        self, windows: Sequence[Speech], following: Sequence[Samples] = (), spare: SpareThread | None = None
    ) -> list[Sequence[Sweep]]:
        queue = [*(window.samples for window in windows), *following]
        made = []
        for at, window in enumerate(windows):
            if (key := window.samples.tobytes()) not in self._last_batch:
                batch = queue[at : at + 1 + self.lookahead]
                decodings = zip(batch, self._whisper.transcribe(batch), strict=True)
                self._last_batch = {samples.tobytes(): decoding for samples, decoding in decodings}
            made.append(sweep_window(self._whisper, window, self._last_batch.pop(key), self._decode))
        return made

    def _decode(self, samples: Samples) -> "Decoding[EncodedWindow]":
        return self._whisper.transcribe([samples])[0]
