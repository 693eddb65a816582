"""Whisper as faster-whisper runs it: in CTranslate2, on a batch of windows at once.

Its `transcribe` keeps neither the encoded audio nor each token's likelihood, which weighing another wording needs. So
the steps of its batched pipeline (encode, generate, align) are taken here one by one.
"""

import json
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from ctranslate2 import StorageView
from faster_whisper import WhisperModel
from faster_whisper.tokenizer import Tokenizer
from numpy.typing import NDArray

from prooflisten.audio.block import RATE, Samples
from prooflisten.audio.frames import HOP
from prooflisten.recognition.whisper.decoding import (
    Decoding,
    loop_start,
    most_tokens,
    shared_start,
    unknown_language,
    without_marks,
)
from prooflisten.recognition.whisper.features import whisper_features
from prooflisten.recognition.whisper.token_times import by_shares, following_heads
from prooflisten.recognition.whisper.weights import WhisperWeights

EncodedWindow = NDArray[np.floating[Any]]  # (1, frame, width)

_FEWEST_COLUMNS = 32  # of the spectrogram: CTranslate2 cannot align on fewer than its median filter spans
_LEAST_PROBABILITY = 1e-20  # a smaller one may come back as 0


class BatchedWhisper:
    def __init__(self, folder: Path, language: str, device: str, threads: int) -> None:
        whisper = WhisperModel(str(folder), device, compute_type="auto", cpu_threads=threads, files=_mended(folder))
        if language not in whisper.supported_languages or whisper.hf_tokenizer.token_to_id(f"<|{language}|>") is None:
            raise unknown_language(language)
        self._model, self._longest = whisper.model, whisper.max_length
        self._tokenizer = Tokenizer(whisper.hf_tokenizer, self._model.is_multilingual, "transcribe", language)
        self._prompt = whisper.get_prompt(self._tokenizer, [], without_timestamps=True)
        self.end: int = self._tokenizer.eot
        if device == "cuda":  # it opens NVIDIA's libraries on first use, and a missing one is no fault of the audio
            self.transcribe([np.zeros(RATE, np.float32)])

    def text(self, tokens: Sequence[int]) -> str:
        return str(self._tokenizer.decode(tokens))

    def transcribe(self, windows: Sequence[Samples]) -> list[Decoding[EncodedWindow]]:
        """The likeliest token at every step, so that the same audio always gives the same words."""
        features = np.ascontiguousarray([whisper_features(samples, self._model.n_mels) for samples in windows])
        # Off the GPU, where the batch can be split into windows that wait for their turn.
        encoded = self._model.encode(StorageView.from_array(features), to_cpu=True)
        results = self._model.generate(
            encoded,
            [self._prompt] * len(windows),
            beam_size=1,
            max_length=min(self._longest, 2 * max(map(most_tokens, windows))),  # it writes half as many
            suppress_blank=False,
            return_no_speech_prob=True,
        )
        return [
            self._decoding(samples, memory[None], result.sequences_ids[0], result.no_speech_prob)
            for samples, memory, result in zip(windows, np.array(encoded), results, strict=True)
        ]

    def log_ratio(self, decoding: Decoding[EncodedWindow], count: int, rival: str) -> float | None:
        own, other = decoding.tokens[:count], self._tokenizer.encode(without_marks(rival))
        shared = shared_start(own, other)
        # Where one wording just stops, only the end mark could tell them apart, and CTranslate2 does not weigh it.
        if shared == min(len(own), len(other)) or len(self._prompt) + len(other) >= self._longest:
            return None
        scores, _ = self._align(decoding.memory, other, 0)
        return sum(decoding.log_probabilities[shared:count]) - sum(scores[shared:])

    def _decoding(
        self, samples: Samples, memory: EncodedWindow, written: list[int], no_speech: float
    ) -> Decoding[EncodedWindow]:
        tokens = _before_any_loop([token for token in written if token < self.end][: most_tokens(samples)])
        scores, starts = self._align(memory, tokens, len(samples) // HOP) if tokens else ([], [0])
        times = partial(by_shares, starts)
        return Decoding(tokens=tokens, log_probabilities=scores, token_times=times, no_speech=no_speech, memory=memory)

    def _align(self, memory: EncodedWindow, tokens: list[int], columns: int) -> tuple[list[float], list[int]]:
        """Each token's log probability; and the frame at which each starts, and then the end mark."""
        (aligned,) = self._model.align(
            StorageView.from_array(memory), self._tokenizer.sot_sequence, [tokens], max(columns, _FEWEST_COLUMNS)
        )
        rows, frames = np.array(aligned.alignments).T
        starts = frames[np.searchsorted(rows, range(len(tokens) + 1))]
        return np.log(np.maximum(aligned.text_token_probs, _LEAST_PROBABILITY)).tolist(), starts.tolist()


def _before_any_loop(tokens: list[int]) -> list[int]:
    starts = (loop_start(tokens[:count]) for count in range(len(tokens) + 1))
    return tokens[: next((start for start in starts if start is not None), None)]


def _mended(folder: Path) -> dict[str, bytes] | None:
    """The model's files, if its configuration names attention heads that it lacks. CTranslate2 crashes on those."""
    weights, config = WhisperWeights(folder), json.loads((folder / "config.json").read_bytes())
    listed = config.get("alignment_heads") or []
    by_layer = following_heads(listed, len(weights.layers("decoder")), int(weights["decoder/num_heads"]))
    usable = [[layer, head] for layer, heads in enumerate(by_layer) for head in heads]
    if sorted(usable) == sorted(listed):
        return None
    files = {file.name: file.read_bytes() for file in folder.iterdir() if file.is_file()}
    return files | {"config.json": json.dumps(config | {"alignment_heads": usable}).encode()}
