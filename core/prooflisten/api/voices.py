"""Comparing voices."""

import json
import logging
from collections.abc import Iterable
from functools import cached_property
from typing import Any

import numpy as np

from prooflisten.api.quality import TEST_SIMILARITY, EncodersOwn
from prooflisten.api.sources import Audio, as_source
from prooflisten.audio.block import Samples
from prooflisten.errors import AudioError, UsageError
from prooflisten.scoring.voice import choose_voice_model, similarity_limits, voice_key
from prooflisten.scoring.voice_print import cosine, voice_print
from prooflisten.settings import load_settings

log = logging.getLogger("prooflisten")

EMBEDDING_FORMAT = 1


class EmbeddingManager:
    """Voice embeddings as bytes that can be stored. They are JSON, and name the encoder that made them."""

    def __init__(self) -> None:
        self._settings = load_settings()

    @cached_property
    def _model(self) -> str:
        choice = choose_voice_model(self._settings)
        if choice.notice:
            log.warning(choice.notice)
        return choice.name

    def extract(self, path: Audio) -> bytes:
        """From the first five minutes of speech; under 5 s it is unreliable. Raises AudioError or ModelError."""
        voice = voice_print(as_source(path), self._settings, self._model)
        maker = {"model": voice.model, "weights": voice_key(self._model, self._settings)}
        return json.dumps({"format": EMBEDDING_FORMAT, **maker, "vector": voice.vector}).encode()

    def compare(self, a: bytes, b: bytes) -> float:
        """The cosine, -1 to 1."""
        (model_a, weights_a, vector_a), (model_b, weights_b, vector_b) = _unpack(a), _unpack(b)
        if model_a != model_b or vector_a.shape != vector_b.shape:
            raise UsageError(f"embeddings of {model_a} and {model_b} cannot be compared: extract both with one encoder")
        if weights_a and weights_b and weights_a != weights_b:
            raise UsageError(f"the weights of {model_a} changed between these embeddings: extract both again")
        return cosine(vector_a, vector_b)

    def verify_consistency(
        self, reference: bytes | Audio, test_audio: Audio, threshold: float = TEST_SIMILARITY
    ) -> tuple[bool, float]:
        """`reference` is an embedding, or audio to take one from."""
        known = reference if isinstance(reference, bytes) else self.extract(reference)
        score = self.compare(known, self.extract(test_audio))
        return score >= self.limit(threshold), score

    def limit(self, threshold: float = TEST_SIMILARITY) -> float:
        """The threshold that the caller gave, or else the stricter of this encoder's own two."""
        return similarity_limits(self._model)[1] if isinstance(threshold, EncodersOwn) else threshold


class ConsistencyChecker:
    def __init__(self) -> None:
        self._embeddings = EmbeddingManager()

    def check_cross_chapter(
        self, chapter_audio_files: Iterable[Audio], character_name: str, threshold: float = TEST_SIMILARITY
    ) -> dict[str, Any]:
        """`scores` has one cosine for each file after the first.

        A file without a voice scores None, with its cause logged, and the character is then not `consistent`.
        """
        embeddings = [self._extract(audio) for audio in chapter_audio_files]
        scores = [
            self._embeddings.compare(embeddings[0], other) if embeddings[0] and other else None
            for other in embeddings[1:]
        ]
        threshold = self._embeddings.limit(threshold)
        is_complete = bool(embeddings) and all(embeddings)
        lowest = min((score for score in scores if score is not None), default=1.0 if is_complete else None)
        return {
            "consistent": is_complete and lowest is not None and lowest >= threshold,
            "min_score": lowest,
            "threshold": threshold,
            "scores": scores,
            "character": character_name,
        }

    def _extract(self, audio: Audio) -> bytes | None:
        try:
            return self._embeddings.extract(audio)
        except AudioError as error:
            log.warning("a voice was not compared: %s", error)
            return None


def _unpack(embedding: bytes) -> tuple[str, str | None, Samples]:
    try:
        stored = json.loads(embedding)
        return stored["model"], stored.get("weights"), np.array(stored["vector"], np.float32)
    except (ValueError, KeyError, TypeError) as error:
        raise UsageError("that is not a voice embedding: pass what EmbeddingManager.extract returned") from error
