"""Limits, and a report of figures against them."""

import json
import math
from contextlib import suppress
from dataclasses import asdict, dataclass
from os import PathLike
from pathlib import Path
from typing import Any, Self

from prooflisten.atomic import write_atomically
from prooflisten.errors import ModelError, UsageError
from prooflisten.scoring.voice import choose_voice_model, similarity_limits
from prooflisten.settings import load_settings


class EncodersOwn(float):
    """A similarity limit that the caller has not set. It reads as GE2E's, and gives way to the encoder in use."""


AUDIT_SIMILARITY, TEST_SIMILARITY = EncodersOwn(0.80), EncodersOwn(0.85)


@dataclass
class QualityConfig:
    """A similarity limit that is left at its default gives way to the voice encoder's own."""

    max_wer: float = 0.03
    min_mos: float = 3.8
    min_test_mos: float = 4.0
    min_speaker_similarity: float = AUDIT_SIMILARITY
    min_test_speaker_similarity: float = TEST_SIMILARITY
    min_artifact_score: float = 3.5


def as_settings(config: QualityConfig | None) -> dict[str, Any]:
    limits = asdict(config) if config else {}
    return {name: limit for name, limit in limits.items() if not isinstance(limit, EncodersOwn)}


class QualityReport:
    """Named figures, each with the limit that it was held to. `to_dict` is also the saved form."""

    def __init__(self) -> None:
        self.metrics: dict[str, dict[str, Any]] = {}

    def add_metric(self, name: str, value: float | None, threshold: float | None, passed: bool) -> None:
        """A value that is absent or not finite is kept as None, and has not passed."""
        value = _finite(value)
        self.metrics[name] = {
            "value": value,
            "threshold": _finite(threshold),
            "passed": bool(passed) and value is not None,
        }

    def evaluate(self, config: QualityConfig | None = None) -> bool:
        """True only if `mos_score`, `wer_score` and `speaker_similarity` are all present and within their limits."""
        config = config or QualityConfig()
        mos, wer, similarity = (
            self.metrics.get(name, {}).get("value") for name in ("mos_score", "wer_score", "speaker_similarity")
        )
        if mos is None or wer is None or similarity is None:
            return False
        return bool(mos >= config.min_mos and wer <= config.max_wer and _is_same_voice(similarity, config))

    def to_dict(self) -> dict[str, Any]:
        metrics = {name: dict(metric) for name, metric in self.metrics.items()}
        return {"passed": bool(metrics) and all(metric["passed"] for metric in metrics.values()), "metrics": metrics}

    def save(self, path: str | PathLike[str]) -> None:
        with write_atomically(Path(path)) as file:
            file.write(json.dumps(self.to_dict(), indent=1).encode() + b"\n")

    @classmethod
    def load(cls, path: str | PathLike[str]) -> Self:
        report = cls()
        try:
            for name, metric in json.loads(Path(path).read_bytes())["metrics"].items():
                report.add_metric(name, metric["value"], metric["threshold"], metric["passed"])
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            raise UsageError(f"{path} is not a saved QualityReport: give a file that `save` wrote") from error
        return report


def _is_same_voice(similarity: float, config: QualityConfig) -> bool:
    limit = config.min_speaker_similarity
    if similarity < limit and isinstance(limit, EncodersOwn):  # no encoder asks for more than GE2E
        with suppress(ModelError):
            limit, _ = similarity_limits(choose_voice_model(load_settings()).name)
    return similarity >= limit


def _finite(value: float | None) -> float | None:
    return float(value) if value is not None and math.isfinite(value) else None
