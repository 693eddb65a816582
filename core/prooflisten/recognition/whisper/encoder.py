"""Whisper's encoder: in torch where that has fast 16-bit or 8-bit arithmetic, and elsewhere CTranslate2's in int8."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional

from prooflisten.models.torch_layers import CACHED_ROWS, Arithmetic, self_attention, sliding_rows
from prooflisten.recognition.whisper.weights import WhisperWeights

Encoder = Callable[[NDArray[np.float32]], Tensor]  # from (mel bands, 3000) to (1500, width)


class CTranslate2Encoder:
    def __init__(self, folder: Path, threads: int) -> None:
        import ctranslate2

        self._view = ctranslate2.StorageView.from_array
        self._model = ctranslate2.models.Whisper(str(folder), compute_type="int8", intra_threads=threads)

    def __call__(self, features: NDArray[np.float32]) -> Tensor:
        return torch.from_numpy(np.array(self._model.encode(self._view(np.ascontiguousarray(features[None])))))[0]


class _Layer:
    def __init__(self, weights: WhisperWeights, name: str, arithmetic: Arithmetic) -> None:
        self.attention_norm = weights.norm(f"{name}/self_attention", arithmetic)
        self.project = weights.linear(f"{name}/self_attention/linear_0", arithmetic)
        self.merge = weights.linear(f"{name}/self_attention/linear_1", arithmetic)
        self.feed_norm = weights.norm(f"{name}/ffn", arithmetic)
        self.widen = weights.linear(f"{name}/ffn/linear_0", arithmetic)
        self.narrow = weights.linear(f"{name}/ffn/linear_1", arithmetic)


class TorchEncoder:
    def __init__(self, weights: WhisperWeights, arithmetic: Arithmetic) -> None:
        self._arithmetic = arithmetic
        self._heads = int(weights["encoder/num_heads"])
        self._convolutions = [(weights.linear(f"encoder/conv{stride}", arithmetic), stride) for stride in (1, 2)]
        self._positions = arithmetic.hold(weights["encoder/position_encodings/encodings"])
        self._layers = [_Layer(weights, name, arithmetic) for name in weights.layers("encoder")]
        self._norm = weights.norm("encoder", arithmetic)

    def __call__(self, features: NDArray[np.float32]) -> Tensor:
        frames = self._arithmetic.hold(torch.from_numpy(features).T)
        for convolve, stride in self._convolutions:
            frames = functional.gelu(convolve(sliding_rows(functional.pad(frames, (0, 0, 1, 1)), 3, stride)))
        frames += self._positions
        for layer in self._layers:
            frames += layer.merge(self_attention(layer.project(layer.attention_norm(frames)), self._heads))
            for rows in torch.split(frames, CACHED_ROWS) if self._arithmetic.int8 else [frames]:
                rows.add_(layer.narrow(torch.ops.aten.gelu_(layer.widen(layer.feed_norm(rows)))))
        return self._norm(frames)


def load_encoder(folder: Path, weights: WhisperWeights, device: str) -> Encoder:
    arithmetic = Arithmetic.for_weights(device)
    if arithmetic.dtype == torch.float32 and not arithmetic.int8:
        return CTranslate2Encoder(folder, torch.get_num_threads())
    return TorchEncoder(weights, arithmetic)
