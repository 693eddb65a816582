"""Choosing and loading the voice encoder."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from functools import lru_cache
from pathlib import Path
from time import monotonic
from typing import NamedTuple

from prooflisten.errors import ModelError
from prooflisten.models.digests import file_digest
from prooflisten.models.failures import failing_as
from prooflisten.models.sources import find_source
from prooflisten.models.threads import LOADING
from prooflisten.scoring.voice_ecapa import ECAPA, RECIPE, SpeechBrainEncoder, speechbrain_folder
from prooflisten.scoring.voice_encoder import VoiceEncoder
from prooflisten.scoring.voice_ge2e import GE2E, Ge2eEncoder
from prooflisten.scoring.voice_ge2e_weights import ge2e_weights
from prooflisten.settings import Settings

ASK_AGAIN_S = 300


class VoiceChoice(NamedTuple):
    name: str  # "ge2e", or a SpeechBrain model's hub id or folder
    notice: str | None = None  # for the user, once a batch


def choose_voice_model(settings: Settings) -> VoiceChoice:
    """For callers in a loop: a hub that is down is not waited for on every call, nor given up for good."""
    period = monotonic() // ASK_AGAIN_S
    return _recent_choice(settings.speaker.model, settings.model_cache, settings.device, settings.threads, period)


def choose_voice_model_afresh(settings: Settings, has_worked: Callable[[str], bool]) -> VoiceChoice:
    """Settle `speaker.model` on an encoder that loads. One that `has_worked` need only have its files at hand."""
    return _choose(settings.speaker.model, settings.model_cache, settings.device, settings.threads, has_worked)


@lru_cache(maxsize=8)
def _recent_choice(wanted: str, cache: Path, device: str, threads: int | None, _period: float) -> VoiceChoice:
    return _choose(wanted, cache, device, threads, lambda name: False)


def _choose(
    wanted: str, cache: Path, device: str, threads: int | None, has_worked: Callable[[str], bool]
) -> VoiceChoice:
    def usable(name: str) -> str:
        with _failing_to_load(name):
            _files(name, cache)
        if not has_worked(name):
            _load(name, _content_key(name, cache), cache, device, threads)
        return name

    wanted = wanted.strip()
    name = {"auto": ECAPA, "ecapa": ECAPA, GE2E: GE2E}.get(wanted.lower(), wanted)
    if name != GE2E and (folder := Path(name).expanduser()).is_dir():
        name = str(folder.resolve())  # a worker has another working folder
    try:
        return VoiceChoice(usable(name))
    except ModelError as error:
        if wanted.lower() != "auto":
            raise
        try:
            return VoiceChoice(usable(GE2E), f"The GE2E encoder compares the voices, because {error}")
        except ModelError as second:
            raise ModelError(f"{error}. In its place, {second}") from second


def load_voice_encoder(name: str, settings: Settings) -> VoiceEncoder:
    """The encoder that was chosen. It is loaded once in a process, and again if its files change."""
    return _load(name, voice_key(name, settings), settings.model_cache, settings.device, settings.threads)


def voice_key(name: str, settings: Settings) -> str:
    """Stands for the encoder's weights. It loads none."""
    return _content_key(name, settings.model_cache)


def similarity_limits(name: str) -> tuple[float, float]:
    """The encoder's own limits for an audit and for a test."""
    return Ge2eEncoder.limits if name == GE2E else SpeechBrainEncoder.limits


def stranger_similarity(name: str) -> float:
    """The similarity under which the encoder is sure of another person, even from little speech."""
    return Ge2eEncoder.stranger if name == GE2E else SpeechBrainEncoder.stranger


def _content_key(name: str, cache: Path) -> str:
    with _failing_to_load(name):
        return file_digest(ge2e_weights(cache), cache) if name == GE2E else find_source(name, RECIPE).content_key(cache)


def _files(name: str, cache: Path) -> Path:
    return ge2e_weights(cache) if name == GE2E else speechbrain_folder(name, cache)


@lru_cache(maxsize=4)
def _load(name: str, _key: str, cache: Path, device: str, threads: int | None) -> VoiceEncoder:
    with LOADING, _failing_to_load(name):
        files = _files(name, cache)
        return Ge2eEncoder(files, cache) if name == GE2E else SpeechBrainEncoder(name, files, device, threads)


def _failing_to_load(name: str) -> AbstractContextManager[None]:
    remedy = "reinstall resemblyzer" if name == GE2E else "set speaker.model to a folder with it, or to ge2e"
    return failing_as(f"the voice encoder {name} won't load", remedy)
