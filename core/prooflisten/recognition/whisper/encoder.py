"""Whisper's encoder. A runtime that takes one window at a time gets fewer frames in each stage of its layers."""

import math
from collections.abc import Sequence
from functools import partial

import numpy as np

from prooflisten.audio.block import Samples
from prooflisten.models.networks.layers import Layers, Linear, Runtime, Value, with_scaled_queries
from prooflisten.recognition.voicing import HOP
from prooflisten.recognition.whisper.features import whisper_features
from prooflisten.recognition.whisper.frames import CLOSING_FRAMES, FRAMES, Frames, with_sparse_silence
from prooflisten.recognition.whisper.weights import WhisperWeights

# From this share of the layers on, at most so many frames. The first layers have yet to tell the sounds apart.
STAGES = ((0, FRAMES), (1 / 6, 1050), (1 / 2, 700))


class _Layer:
    def __init__(self, weights: WhisperWeights, name: str) -> None:
        self._heads = int(weights["encoder/num_heads"])
        self._attention_norm = weights.norm(f"{name}/self_attention")
        project = weights.linear(f"{name}/self_attention/linear_0")
        self._project = with_scaled_queries(project, project.weight.shape[1], self._heads)
        self._merge = weights.linear(f"{name}/self_attention/linear_1")
        self._feed_norm = weights.norm(f"{name}/ffn")
        self._widen = weights.linear(f"{name}/ffn/linear_0")
        self._narrow = weights.linear(f"{name}/ffn/linear_1")

    def __call__(self, do: Layers, rows: Value, bias: Value) -> Value:
        projected = do.linear(do.norm(rows, self._attention_norm), self._project)
        rows = do.add(rows, do.linear(do.self_attend(projected, self._heads, bias), self._merge))
        wide = do.gelu(do.linear(do.norm(rows, self._feed_norm), self._widen))
        return do.add(rows, do.linear(wide, self._narrow))


def _convolutions(weights: Sequence[Linear], do: Layers, columns: Value) -> list[Value]:
    for stride, convolution in enumerate(weights, 1):
        columns = do.gelu(do.linear(do.sliding(columns, 3, stride, padding=1), convolution))
    return [columns]


def _stage(layers: Sequence[_Layer], do: Layers, rows: Value, bias: Value) -> list[Value]:
    for layer in layers:
        rows = layer(do, rows, bias)
    return [rows]


class Encoder:
    """All but its last norm, which the decoder applies."""

    def __init__(self, weights: WhisperWeights, runtime: Runtime) -> None:
        self._runtime = runtime
        self._bands = weights["encoder/conv1/weight"].shape[1]
        self._positions = weights["encoder/position_encodings/encodings"]
        convolutions = [weights.linear(f"encoder/conv{number}") for number in (1, 2)]
        self._convolve = runtime.compile(partial(_convolutions, convolutions), 1)
        names, stages = weights.layers("encoder"), STAGES[:1] if runtime.batches else STAGES
        starts = [math.ceil(share * len(names)) for share, _ in stages]
        self._stages = [
            (most, runtime.compile(partial(_stage, [_Layer(weights, name) for name in names[start:end]]), 2))
            for (_, most), start, end in zip(stages, starts, [*starts[1:], len(names)], strict=True)
            if start < end
        ]

    def __call__(self, windows: Sequence[Samples]) -> Frames:
        sounding = FRAMES if self._runtime.batches else min(FRAMES, max(map(len, windows)) // HOP + CLOSING_FRAMES)
        kept, spans = with_sparse_silence(sounding)
        # Silence is convolved alike everywhere but in the last frame, so two frames of it serve for all.
        convolved = min(FRAMES, sounding + 2)
        features = np.stack([whisper_features(samples, self._bands, 2 * convolved).T for samples in windows])
        rows = self._runtime.fetch(self._convolve(features)[0])
        frames = Frames(rows[:, np.r_[np.minimum(kept[:-1], convolved - 2), -1]] + self._positions[kept], spans)
        for most, stage in self._stages:
            frames = frames.merged(most)
            frames = frames._replace(rows=stage(frames.rows, frames.bias)[0])
        return frames
