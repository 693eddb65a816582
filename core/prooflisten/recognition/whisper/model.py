"""Whisper in torch: greedy transcription that a draft makes faster, and the likelihood of other wordings."""

import json
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import torch
from tokenizers import Tokenizer

from prooflisten.audio.block import Samples
from prooflisten.models.torch_layers import Arithmetic
from prooflisten.recognition.whisper.decoder import Decoder, Memory
from prooflisten.recognition.whisper.decoding import (
    Decoding,
    loop_start,
    most_tokens,
    shared_start,
    unknown_language,
    without_marks,
)
from prooflisten.recognition.whisper.encoder import load_encoder
from prooflisten.recognition.whisper.features import whisper_features
from prooflisten.recognition.whisper.token_times import by_attention
from prooflisten.recognition.whisper.weights import WhisperWeights

Draft = Callable[[str], str]  # from the text so far to a guess at what follows

_MULTILINGUAL_VOCABULARY = 51865
_LOOKAHEAD = 10  # draft tokens checked in one pass


class Whisper:
    def __init__(self, folder: Path, language: str, device: str) -> None:
        weights = WhisperWeights(folder)
        config = json.loads((folder / "config.json").read_bytes())
        self._tokenizer = Tokenizer.from_str((folder / "tokenizer.json").read_text("utf-8"))
        self._bands = weights["encoder/conv1/weight"].shape[1]
        self._encode = load_encoder(folder, weights, device)
        self._decoder = Decoder(weights, config.get("alignment_heads") or [], Arithmetic.for_weights(device))

        marks = {token.content: index for index, token in self._tokenizer.get_added_tokens_decoder().items()}
        multilingual = self._decoder.vocabulary_size >= _MULTILINGUAL_VOCABULARY
        if f"<|{language}|>" not in marks or not (multilingual or language == "en"):
            raise unknown_language(language)
        task = [language, "transcribe"] if multilingual else []
        self._prompt: list[int] = [marks[f"<|{name}|>"] for name in ("startoftranscript", *task, "notimestamps")]
        self.end: int = marks["<|endoftext|>"]
        self._no_speech = marks.get("<|nospeech|>") or marks["<|nocaptions|>"]
        self._allowed = torch.zeros(self._decoder.vocabulary_size, device=device)
        self._allowed[config.get("suppress_ids") or []] = -torch.inf  # as an index, None would be every token
        self._allowed[self.end + 1 :] = -torch.inf

    def tokens(self, text: str) -> list[int]:
        return list(self._tokenizer.encode(without_marks(text), add_special_tokens=False).ids)

    def text(self, tokens: Sequence[int]) -> str:
        return str(self._tokenizer.decode([token for token in tokens if token < self.end]))

    @torch.inference_mode()
    def encode(self, samples: Samples) -> Memory:
        return self._decoder.remember(self._encode(whisper_features(samples, self._bands)))

    @torch.inference_mode()
    def transcribe(
        self, samples: Samples, draft: Draft | None = None, encoded: Memory | None = None
    ) -> Decoding[Memory]:
        """The likeliest token at every step. A draft is checked many tokens at a time and is kept only as far as it is
        just that, so it favours no word. Near a tie, the rounding of a longer pass may choose otherwise."""
        memory = encoded or self.encode(samples)
        states, _ = self._decoder.run(memory, self._prompt[:-1], 0)
        no_speech = float(self._decoder.logits(states[:1]).softmax(dim=1)[0, self._no_speech])

        most = min(self._decoder.longest - len(self._prompt) - _LOOKAHEAD, most_tokens(samples))
        tokens: list[int] = []
        scores: list[float] = []
        looks = []
        while self.end not in tokens[-1:] and len(tokens) < most:
            guess = self.tokens(draft(self.text(tokens)))[:_LOOKAHEAD] if draft else []
            known = self._prompt + tokens
            states, look = self._decoder.run(memory, [known[-1], *guess], len(known) - 1)
            likelihoods = self._log_probabilities(states).cpu().numpy()  # NumPy finds the best five times sooner
            chosen = likelihoods.argmax(axis=1).tolist()
            kept = shared_start(chosen, guess) + 1
            tokens += chosen[:kept]
            scores += likelihoods[range(kept), chosen[:kept]].tolist()
            looks.append(look[:, :kept])
            if (start := loop_start(tokens)) is not None:
                del tokens[start:], scores[start:]
                break
        times = partial(by_attention, torch.cat(looks, dim=1)[:, : len(tokens)].float().cpu().numpy())
        return Decoding(tokens=tokens, log_probabilities=scores, token_times=times, no_speech=no_speech, memory=memory)

    @torch.inference_mode()
    def log_ratio(self, decoding: Decoding[Memory], count: int, rival: str) -> float | None:
        own = decoding.tokens[:count]
        other = self.tokens(rival) + [self.end] * (self.end in own)
        shared = min(shared_start(own, other), len(other) - 1)
        start = len(self._prompt) + shared - 1
        if not other or len(self._prompt) + len(other) > self._decoder.longest:
            return None
        states, _ = self._decoder.run(decoding.memory.branch(start), (self._prompt + other)[start:-1], start)
        scores = self._decoder.logits(states).log_softmax(dim=1)[torch.arange(len(states)), other[shared:]]
        return sum(decoding.log_probabilities[shared:count]) - float(scores.sum())

    def _log_probabilities(self, states: torch.Tensor) -> torch.Tensor:
        return self._decoder.logits(states).log_softmax(dim=1).add_(self._allowed)
