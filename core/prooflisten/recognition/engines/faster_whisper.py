"""Whisper in faster-whisper, which on a GPU transcribes several windows at once."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from prooflisten.audio.block import Samples
from prooflisten.hashing import key_of
from prooflisten.recognition.recogniser import GPU_WINDOWS, Recogniser, Setup, Speech, Sweep
from prooflisten.recognition.whisper.decoding import Decoding
from prooflisten.recognition.whisper.draft import as_whisper_writes
from prooflisten.recognition.whisper.files import whisper_folder, whisper_source
from prooflisten.recognition.whisper.sweeps import sweep_window

if TYPE_CHECKING:
    from prooflisten.recognition.whisper.batched import BatchedWhisper, EncodedWindow

BATCH_WINDOWS = {"cpu": 1, "cuda": GPU_WINDOWS}  # on a CPU, a batch would keep a live capture waiting for the slot


def results_key(model: str, cache: Path, *, ask_hub: bool) -> str:
    return key_of("faster-whisper", whisper_source(model, ask_hub=ask_hub).content_key(cache))


def load(setup: Setup) -> Recogniser:
    folder = whisper_folder(setup.models.model, setup.cache)

    from prooflisten.recognition.whisper.batched import BatchedWhisper

    whisper = BatchedWhisper(folder, setup.language, setup.device, setup.threads)
    return BatchingRecogniser(whisper, BATCH_WINDOWS[setup.device])


class BatchingRecogniser:
    as_it_writes = staticmethod(as_whisper_writes)

    def __init__(self, whisper: "BatchedWhisper", windows_at_once: int) -> None:
        self._whisper, self.windows_at_once = whisper, windows_at_once

    def transcribe(self, windows: Sequence[Speech]) -> list[Sequence[Sweep]]:
        samples, size = [window.samples for window in windows], self.windows_at_once
        wholes = [
            whole for at in range(0, len(windows), size) for whole in self._whisper.transcribe(samples[at : at + size])
        ]
        return [sweep_window(self._whisper, *one, self._decode) for one in zip(windows, wholes, strict=True)]

    def _decode(self, samples: Samples) -> "Decoding[EncodedWindow]":
        return self._whisper.transcribe([samples])[0]
