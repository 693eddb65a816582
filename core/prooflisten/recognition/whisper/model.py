"""Our own Whisper: greedy transcription that a draft makes faster, and the likelihood of other wordings."""

import json
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import numpy as np
from tokenizers import Tokenizer

from prooflisten.audio.block import Samples
from prooflisten.models.networks.layers import Array, Runtime
from prooflisten.recognition.whisper.decoder import Decoder, Memory, Pass
from prooflisten.recognition.whisper.decoding import (
    Decoding,
    loop_start,
    most_tokens,
    shared_start,
    unknown_language,
    without_marks,
)
from prooflisten.recognition.whisper.encoder import Encoder
from prooflisten.recognition.whisper.token_times import by_attention
from prooflisten.recognition.whisper.weights import WhisperWeights

Draft = Callable[[str], str]  # from the text so far to a guess at what follows

_MULTILINGUAL_VOCABULARY = 51865
_LOOKAHEAD = 10  # draft tokens checked in one pass


@dataclass(kw_only=True)
class _Writing:
    """One window's transcript so far."""

    draft: Draft | None
    most: int
    tokens: list[int] = field(default_factory=list)
    scores: list[float] = field(default_factory=list)
    looks: list[Array] = field(default_factory=list)
    is_done: bool = False


class Whisper:
    def __init__(self, folder: Path, language: str, runtime: Runtime) -> None:
        weights = WhisperWeights(folder)
        config = json.loads((folder / "config.json").read_bytes())
        self._tokenizer = Tokenizer.from_str((folder / "tokenizer.json").read_text("utf-8"))
        self._encode = Encoder(weights, runtime)
        self._decoder = Decoder(weights, config.get("alignment_heads") or [], runtime)

        marks = {token.content: index for index, token in self._tokenizer.get_added_tokens_decoder().items()}
        multilingual = self._decoder.vocabulary_size >= _MULTILINGUAL_VOCABULARY
        if f"<|{language}|>" not in marks or not (multilingual or language == "en"):
            raise unknown_language(language)
        task = [language, "transcribe"] if multilingual else []
        self._prompt: list[int] = [marks[f"<|{name}|>"] for name in ("startoftranscript", *task, "notimestamps")]
        self.end: int = marks["<|endoftext|>"]
        self._no_speech = marks.get("<|nospeech|>") or marks["<|nocaptions|>"]
        self._allowed = np.zeros(self._decoder.vocabulary_size, np.float32)
        self._allowed[config.get("suppress_ids") or []] = -np.inf  # as an index, None would be every token
        self._allowed[self.end + 1 :] = -np.inf

    def tokens(self, text: str) -> list[int]:
        return list(self._tokenizer.encode(without_marks(text), add_special_tokens=False).ids)

    def text(self, tokens: Sequence[int]) -> str:
        return str(self._tokenizer.decode([token for token in tokens if token < self.end]))

    def transcribe(self, windows: Sequence[Samples], drafts: Sequence[Draft | None]) -> list[Decoding[Memory]]:
        """The likeliest token at every step. A draft is checked many tokens at a time and is kept only as far as it is
        just that, so it favours no word. Near a tie, the rounding of a longer pass may choose otherwise."""
        done = self._decoder.run(self._decoder.remember(self._encode(windows)), [self._prompt[:-1]] * len(windows))
        no_speech = [math.exp(self._score(done, at, 0, self._no_speech)) for at in range(len(windows))]

        memory, room = done.memory, self._decoder.longest - len(self._prompt) - _LOOKAHEAD
        writings = [
            _Writing(draft=draft, most=min(room, most_tokens(samples)))
            for samples, draft in zip(windows, drafts, strict=True)
        ]
        while any(offered := [self._offer(writing) for writing in writings]):
            done = self._decoder.run(memory, offered)
            for at, (writing, tokens) in enumerate(zip(writings, offered, strict=True)):
                self._write(writing, done, at, tokens)
            memory = done.memory.keeping([len(self._prompt) + len(writing.tokens) - 1 for writing in writings])
        return [
            Decoding(
                tokens=writing.tokens,
                log_probabilities=writing.scores,
                token_times=partial(by_attention, np.array(writing.looks[: len(writing.tokens)]), memory.frames.spans),
                no_speech=no_speech[at],
                memory=memory.of(at),
            )
            for at, writing in enumerate(writings)
        ]

    def log_ratio(self, decoding: Decoding[Memory], count: int, rival: str) -> float | None:
        own = decoding.tokens[:count]
        other = self.tokens(rival) + [self.end] * (self.end in own)
        shared = min(shared_start(own, other), len(other) - 1)
        start = len(self._prompt) + shared - 1
        if not other or len(self._prompt) + len(other) > self._decoder.longest:
            return None
        done = self._decoder.run(decoding.memory.keeping([start]), [(self._prompt + other)[start:-1]])
        scores = (self._score(done, 0, after, token) for after, token in enumerate(other[shared:]))
        return sum(decoding.log_probabilities[shared:count]) - sum(scores)

    def _score(self, done: Pass, window: int, after: int, token: int) -> float:
        return float(self._decoder.log_probabilities(done, window, after, token)[token])

    def _offer(self, writing: _Writing) -> list[int]:
        """Its last token, and the guess at what follows."""
        if writing.is_done:
            return []
        guess = self.tokens(writing.draft(self.text(writing.tokens)))[:_LOOKAHEAD] if writing.draft else []
        return [(writing.tokens or self._prompt)[-1], *guess]

    def _write(self, writing: _Writing, done: Pass, window: int, offered: Sequence[int]) -> None:
        for at, token in enumerate(offered):
            if writing.is_done or (at and token != writing.tokens[-1]):
                break
            likelihoods = self._decoder.log_probabilities(done, window, at, self.end) + self._allowed
            writing.tokens.append(chosen := int(likelihoods.argmax()))
            writing.scores.append(float(likelihoods[chosen]))
            writing.looks.append(done.looks[window, at])
            writing.is_done = chosen == self.end or len(writing.tokens) >= writing.most
        if offered and (start := loop_start(writing.tokens)) is not None:
            del writing.tokens[start:], writing.scores[start:]
            writing.is_done = True
