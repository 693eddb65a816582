"""Whisper's decoder, run on many tokens at a time.

CTranslate2 steps through a given text token by token, and does not say what it would have written instead. Checking a
draft needs both: one pass, and every position's full distribution.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import torch
from torch import Tensor
from torch.nn import functional

from prooflisten.models.torch_layers import Arithmetic, split_heads
from prooflisten.recognition.whisper.token_times import following_heads
from prooflisten.recognition.whisper.weights import WhisperWeights


@dataclass(frozen=True, kw_only=True)
class Memory:
    """What the decoder keeps about one window, for each layer."""

    audio: list[tuple[Tensor, Tensor]]  # keys (head, size, frame) and values (head, frame, size)
    text: Tensor  # (layer, keys or values, head, position, size)

    def branch(self, positions: int) -> "Memory":
        """A copy in which another continuation of the first tokens can be tried."""
        text = torch.empty_like(self.text)
        text[:, :, :, :positions] = self.text[:, :, :, :positions]
        return replace(self, text=text)


class _Layer:
    def __init__(self, weights: WhisperWeights, name: str, arithmetic: Arithmetic) -> None:
        self.text_norm = weights.norm(f"{name}/self_attention", arithmetic)
        self.text_project = weights.linear(f"{name}/self_attention/linear_0", arithmetic)
        self.text_merge = weights.linear(f"{name}/self_attention/linear_1", arithmetic)
        self.audio_norm = weights.norm(f"{name}/attention", arithmetic)
        self.audio_query = weights.linear(f"{name}/attention/linear_0", arithmetic)
        self.audio_project = weights.linear(f"{name}/attention/linear_1", arithmetic)
        self.audio_merge = weights.linear(f"{name}/attention/linear_2", arithmetic)
        self.feed_norm = weights.norm(f"{name}/ffn", arithmetic)
        self.widen = weights.linear(f"{name}/ffn/linear_0", arithmetic)
        self.narrow = weights.linear(f"{name}/ffn/linear_1", arithmetic)


class Decoder:
    def __init__(self, weights: WhisperWeights, alignment_heads: Sequence[Sequence[int]], arithmetic: Arithmetic):
        self._arithmetic = arithmetic
        self._wide = Arithmetic.for_frames(arithmetic.device)  # every pass reads all the frames
        self._heads = int(weights["decoder/num_heads"])
        self._embeddings, self._embedding_step = (
            weights["decoder/embeddings/weight"],
            weights.step("decoder/embeddings"),
        )
        self._positions = arithmetic.hold(weights["decoder/position_encodings/encodings"])
        self._layers = [_Layer(weights, name, arithmetic) for name in weights.layers("decoder")]
        self._norm = weights.norm("decoder", arithmetic)
        self._project = weights.linear("decoder/projection", arithmetic, weight_of="decoder/embeddings")
        self._following = following_heads(alignment_heads, len(self._layers), self._heads)
        self.vocabulary_size = len(self._embeddings)
        self.longest, width = self._positions.shape
        self._size = width // self._heads
        self._future = arithmetic.hold(torch.full((self.longest, self.longest), -torch.inf).triu(1))

    def remember(self, encoded: Tensor) -> Memory:
        encoded = self._arithmetic.hold(encoded)
        audio = []
        for layer in self._layers:
            keys, values = (split_heads(part, self._heads) for part in layer.audio_project(encoded).chunk(2, dim=1))
            keys, values = self._wide.hold(keys) * self._size**-0.5, self._wide.hold(values)
            audio.append((keys.transpose(1, 2).contiguous(), values.contiguous()))
        return Memory(audio=audio, text=encoded.new_empty(len(self._layers), 2, self._heads, self.longest, self._size))

    def run(self, memory: Memory, tokens: Sequence[int], start: int) -> tuple[Tensor, Tensor]:
        """Write `tokens` from position `start`, over whatever was there.

        Returns, for each token, the state from which `logits` predicts the next, and where in the audio the heads that
        follow the speech were looking: (head, token, frame).
        """
        end, indices = start + len(tokens), torch.tensor(tokens)
        rows = self._embeddings[indices]
        if self._embedding_step is not None:
            rows = rows * self._embedding_step[indices, None]
        rows = self._arithmetic.hold(rows) + self._positions[start:end]
        future = self._future[start:end, :end]
        looks = []
        for layer, text, (keys, values), heads in zip(
            self._layers, memory.text, memory.audio, self._following, strict=True
        ):
            projected = (
                layer.text_project(layer.text_norm(rows)).view(-1, 3, self._heads, self._size).permute(1, 2, 0, 3)
            )
            text[:, :, start:end] = projected[1:]
            scores = torch.baddbmm(future, projected[0], text[0, :, :end].transpose(1, 2), alpha=self._size**-0.5)
            rows += layer.text_merge(scores.softmax(dim=2).bmm(text[1, :, :end]).transpose(0, 1).flatten(1))

            queries = self._wide.hold(split_heads(layer.audio_query(layer.audio_norm(rows)), self._heads))
            look = queries.contiguous().bmm(keys).softmax(dim=2)
            heard = self._arithmetic.hold(look.bmm(values))
            rows += layer.audio_merge(heard.transpose(0, 1).flatten(1))
            looks += [look[head] for head in heads]

            rows += layer.narrow(functional.gelu(layer.widen(layer.feed_norm(rows))))
        return self._norm(rows), torch.stack(looks)

    def logits(self, states: Tensor) -> Tensor:
        return self._project(states).float()
