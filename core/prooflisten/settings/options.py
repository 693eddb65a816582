"""The settings that decide a batch's results. They are stored with it, so every worker uses the same."""

import re
from enum import StrEnum
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, Field, PositiveFloat, PositiveInt

from prooflisten.settings.recognition import RecogniserSettings
from prooflisten.settings.section import Section
from prooflisten.settings.sound import SignalSettings, SpeakerSettings

AnyCase = BeforeValidator(lambda value: value.strip().lower() if isinstance(value, str) else value)
OneOrMore = BeforeValidator(lambda value: (value,) if isinstance(value, str) else value)
Score = Annotated[float, Field(ge=1, le=5)]
Cosine = Annotated[float, Field(ge=-1, le=1)]
Fraction = Annotated[float, Field(ge=0, le=1)]


def _language_code(typed: str) -> str:
    """The models know no regions, so en-GB is en."""
    if match := re.fullmatch(r"([a-z]{2,3})([-_].*)?", typed.strip().lower()):
        return match[1]
    raise ValueError("use a code such as en, de or fr")


class Mode(StrEnum):
    GENERATE = "generate"  # each file exists and holds audio
    DELIVERY = "delivery"  # the delivery profile, with no model
    TEST = "test"  # everything, on one chapter, with the stricter limits
    AUDIT = "audit"  # everything

    @property
    def uses_models(self) -> bool:
        return self in (Mode.TEST, Mode.AUDIT)


class Options(Section):
    mode: Annotated[Mode, AnyCase] = Mode.AUDIT
    profile: str | None = None  # a name or a TOML file; unset, "acx" for chapters and "none" for utterances
    profiles: dict[str, dict[str, Any]] = Field(default_factory=dict)  # the user's own, by name
    language: Annotated[str, AfterValidator(_language_code)] = "en"
    block_seconds: float = Field(default=30.0, ge=1, le=600)
    sensitivity: Fraction = 0.5  # text defects with a confidence under 1 - sensitivity are left out
    always_list_words: bool = False  # also where the model is too weak for the language
    raw: bool = False  # the recordings are unedited, so retakes are expected
    announcements: Annotated[tuple[str, ...], OneOrMore] = ()  # the project's own opening and closing credits

    max_wer: Fraction = 0.03
    min_mos: Score = 3.8
    min_test_mos: Score = 4.0
    min_speaker_similarity: Cosine | None = None  # unset, the voice encoder's own limit
    min_test_speaker_similarity: Cosine | None = None
    min_artifact_score: Score = 3.5

    max_file_hours: PositiveFloat = 48.0
    max_batch_files: PositiveInt = 100_000
    max_manuscript_mb: PositiveFloat = 200.0

    recogniser: RecogniserSettings = RecogniserSettings()
    speaker: SpeakerSettings = SpeakerSettings()
    signal: SignalSettings = SignalSettings()
    checks: dict[str, dict[str, Any]] = Field(default_factory=dict)  # by check; each declares its own
