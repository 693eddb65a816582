"""Whisper's decoder, run on many tokens at a time.

CTranslate2 steps through a given text token by token, and does not say what it would have written instead. Checking a
draft needs both: one pass, and every position's full distribution.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np

from prooflisten.models.networks.layers import (
    MASKED,
    Array,
    Layers,
    Linear,
    Norm,
    Runtime,
    Value,
    with_scaled_queries,
)
from prooflisten.recognition.whisper.frames import Frames
from prooflisten.recognition.whisper.token_times import following_heads
from prooflisten.recognition.whisper.weights import WhisperWeights

_IN_THE_RUNNING = 7  # nats under the likeliest token


@dataclass(frozen=True, kw_only=True)
class Memory:
    """What the decoder keeps about a batch of windows. A token's keys and values lie in a slot."""

    frames: Frames
    audio: Sequence[Value]  # keys, then values, for each layer
    text: Sequence[Value]  # likewise, as (window, slot, width)
    slots: Sequence[Sequence[int]]  # for each window, those of its tokens so far; other slots hold rejected guesses

    def of(self, window: int) -> "Memory":
        audio, text = ([values[window : window + 1] for values in part] for part in (self.audio, self.text))
        return replace(self, audio=audio, text=text, slots=[self.slots[window]])

    def keeping(self, counts: Sequence[int]) -> "Memory":
        """With only so many of each window's tokens."""
        slots = [own[:count] for own, count in zip(self.slots, counts, strict=True)]
        used = max((own[-1] + 1 for own in slots if own), default=0)
        return replace(self, text=[values[:, :used] for values in self.text], slots=slots)


class Pass(NamedTuple):
    """Each array is by window, and then by token."""

    memory: Memory
    states: Array
    rough_logits: Array  # of the token that follows
    looks: Array  # where in the frames the heads that follow the speech were looking


class _Layer:
    def __init__(self, weights: WhisperWeights, name: str, heads: int, width: int) -> None:
        self._heads = heads
        self._text_norm = weights.norm(f"{name}/self_attention")
        self._text_project = with_scaled_queries(weights.linear(f"{name}/self_attention/linear_0"), width, heads)
        self._text_merge = weights.linear(f"{name}/self_attention/linear_1")
        self._audio_norm = weights.norm(f"{name}/attention")
        self._audio_query = with_scaled_queries(weights.linear(f"{name}/attention/linear_0"), width, heads)
        self._audio_merge = weights.linear(f"{name}/attention/linear_2")
        self._feed_norm = weights.norm(f"{name}/ffn")
        self._widen = weights.linear(f"{name}/ffn/linear_0")
        self._narrow = weights.linear(f"{name}/ffn/linear_1")

    def read(self, do: Layers, rows: Value, past: Sequence[Value], bias: Value) -> tuple[Value, list[Value]]:
        queries, *new = do.split(do.linear(do.norm(rows, self._text_norm), self._text_project), 3)
        text = [do.append(before, more) for before, more in zip(past, new, strict=True)]
        queries, keys, values = (do.by_head(part, self._heads) for part in (queries, *text))
        return do.add(rows, do.linear(do.attend(queries, keys, values, bias)[0], self._text_merge)), text

    def listen(self, do: Layers, rows: Value, audio: Sequence[Value], bias: Value) -> tuple[Value, Value]:
        queries = do.by_head(do.linear(do.norm(rows, self._audio_norm), self._audio_query), self._heads)
        heard, look = do.attend(queries, audio[0], audio[1], bias)
        return do.add(rows, do.linear(heard, self._audio_merge)), look

    def feed(self, do: Layers, rows: Value) -> Value:
        return do.add(rows, do.linear(do.gelu(do.linear(do.norm(rows, self._feed_norm), self._widen)), self._narrow))


def _audio(norm: Norm, projections: Sequence[Linear], heads: int, do: Layers, rows: Value) -> list[Value]:
    rows = do.norm(rows, norm)
    return [do.by_head(part, heads) for project in projections for part in do.split(do.linear(rows, project), 2)]


def _pass(layers: Sequence[_Layer], norm: Norm, embeddings: Linear, do: Layers, *inputs: Value) -> list[Value]:
    rows, text_bias, audio_bias, *kept = inputs
    audio, past = kept[: len(kept) // 2], kept[len(kept) // 2 :]
    text, looks = [], []
    for at, layer in enumerate(layers):
        own = slice(2 * at, 2 * at + 2)
        rows, written = layer.read(do, rows, past[own], text_bias)
        rows, look = layer.listen(do, rows, audio[own], audio_bias)
        rows = layer.feed(do, rows)
        text += written
        looks.append(look)
    states = do.norm(rows, norm)
    return [states, do.linear(states, embeddings), *looks, *text]


class Decoder:
    def __init__(self, weights: WhisperWeights, alignment_heads: Sequence[Sequence[int]], runtime: Runtime) -> None:
        names, heads = weights.layers("decoder"), int(weights["decoder/num_heads"])
        self._runtime = runtime
        self._embeddings = weights.linear("decoder/embeddings")
        self._positions = weights["decoder/position_encodings/encodings"]
        self._following = following_heads(alignment_heads, len(names), heads)
        self.vocabulary_size = len(self._embeddings.weight)
        self.longest, self._width = self._positions.shape
        projections = [weights.linear(f"{name}/attention/linear_1") for name in names]
        self._audio = runtime.compile(partial(_audio, weights.norm("encoder"), projections, heads), 1)
        layers = [_Layer(weights, name, heads, self._width) for name in names]
        self._pass = runtime.compile(
            partial(_pass, layers, weights.norm("decoder"), self._embeddings), 3 + 4 * len(names)
        )

    def remember(self, frames: Frames) -> Memory:
        audio, windows = self._audio(frames.rows), len(frames.rows)
        text = [np.zeros((windows, 0, self._width), np.float32)] * len(audio)
        return Memory(frames=frames, audio=audio, text=text, slots=[[]] * windows)

    def run(self, memory: Memory, tokens: Sequence[Sequence[int]]) -> Pass:
        """Write more tokens for each window. Those with fewer than the most are filled up, to no effect."""
        count, used = max(map(len, tokens)), memory.text[0].shape[1]
        rows = np.zeros((len(tokens), count, self._width), np.float32)
        bias = np.full((len(tokens), 1, count, used + count), MASKED, np.float32)
        bias[..., used:] = np.triu(bias[..., used:], 1)
        for at, (new, slots) in enumerate(zip(tokens, memory.slots, strict=True)):
            positions = self._positions[len(slots) : len(slots) + len(new)]
            rows[at, : len(new)] = self._embeddings.floats(np.array(new, int)) + positions
            bias[at][..., np.array(slots, int)] = 0
        states, logits, *rest = self._pass(rows, bias, memory.frames.bias, *memory.audio, *memory.text)

        fetch, layers = self._runtime.fetch, len(self._following)
        looks = [fetch(look[:, heads]) for look, heads in zip(rest, self._following, strict=False) if heads]
        written = [[*slots, *range(used, used + len(new))] for new, slots in zip(tokens, memory.slots, strict=True)]
        memory = replace(memory, text=rest[layers:], slots=written)
        return Pass(memory, fetch(states), fetch(logits), np.concatenate(looks, axis=1).mean(axis=1))

    def log_probabilities(self, done: Pass, window: int, token: int, also: int) -> Array:
        """Of what follows a token. Those in the running, and one more, are worked out again without rounding, which
        in this last layer costs more accuracy than in all the others together."""
        logits: Array = done.rough_logits[window, token].copy()
        exact = np.append(np.flatnonzero(logits > logits.max() - _IN_THE_RUNNING), also)
        logits[exact] = np.einsum("tw,w->t", self._embeddings.floats(exact), done.states[window, token])
        logits -= logits[exact].max()
        logits -= np.log(np.exp(logits).sum())
        return logits
