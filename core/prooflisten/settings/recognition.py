"""Settings of recognition and proofing."""

from pathlib import Path
from pkgutil import iter_modules
from typing import Annotated

from pydantic import AfterValidator

from prooflisten.settings.section import Section


def engine_names() -> list[str]:
    """Each module in that folder is an engine. They are listed, not imported, since they import the settings."""
    folder = Path(__file__).parents[1] / "recognition" / "engines"
    return [module.name.replace("_", "-") for module in iter_modules([str(folder)])]


def _engine_name(typed: str) -> str:
    if (name := typed.strip().lower().replace("_", "-")) in engine_names():
        return name
    raise ValueError(f"use {' or '.join(engine_names())}")


class RecogniserSettings(Section):
    """What is heard. A change here decodes the audio again."""

    engine: Annotated[str, AfterValidator(_engine_name)] = "guided"  # what runs the model
    model: str = "openai/whisper-base"  # a Whisper or CTranslate2 model, by hub id or folder
    second_opinion: str = "facebook/wav2vec2-base-960h"  # English only; "none" turns it off

    def second_opinion_for(self, language: str) -> str | None:
        return None if language != "en" or self.second_opinion.strip().lower() == "none" else self.second_opinion
