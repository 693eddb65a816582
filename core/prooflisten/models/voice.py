"""Choosing and loading the voice encoder."""

from functools import cache
from pathlib import Path
from typing import NamedTuple

from prooflisten.errors import ModelError, one_line
from prooflisten.models.threads import LOADING
from prooflisten.models.voice_ecapa import ECAPA, SpeechBrainEncoder
from prooflisten.models.voice_encoder import VoiceEncoder
from prooflisten.models.voice_ge2e import GE2E, Ge2eEncoder, ge2e_weights
from prooflisten.settings import Settings

INSTALL_GE2E = "install the extra ge2e"


class VoiceChoice(NamedTuple):
    name: str  # "ge2e", or a SpeechBrain model's hub id or folder
    notice: str | None = None  # for the user, once a batch


def choose_voice_model(settings: Settings) -> VoiceChoice:
    """Settle `speaker.model` on an encoder that loads. The hub is asked once in a process."""
    return _choose(settings.speaker.model.strip(), settings.device, settings.threads)


@cache
def _choose(wanted: str, device: str, threads: int | None) -> VoiceChoice:
    name = {"auto": ECAPA, "ecapa": ECAPA, GE2E: GE2E}.get(wanted.lower(), wanted)
    if name != GE2E and (folder := Path(name).expanduser()).is_dir():
        name = str(folder.resolve())  # a worker has another working folder
    try:
        _load(name, device, threads)
    except ModelError:
        if wanted.lower() != "auto" or not ge2e_weights():
            raise
        _load(GE2E, device, threads)
        return VoiceChoice(GE2E, f"{ECAPA} cannot be downloaded or loaded, so the GE2E encoder compares the voices")
    return VoiceChoice(name)


def load_voice_encoder(name: str, settings: Settings) -> VoiceEncoder:
    """The encoder that `choose_voice_model` named. It is loaded once in a process."""
    return _load(name, settings.device, settings.threads)


def similarity_limits(name: str) -> tuple[float, float]:
    """The encoder's own limits for an audit and for a test."""
    return Ge2eEncoder.limits if name == GE2E else SpeechBrainEncoder.limits


@cache
def _load(name: str, device: str, threads: int | None) -> VoiceEncoder:
    try:
        with LOADING:
            if name == GE2E:
                return Ge2eEncoder(_ge2e_weights(), device, threads)
            return SpeechBrainEncoder(name, device, threads)
    except ModelError:
        raise
    except Exception as error:  # the hub's client and a model's recipe can raise anything
        remedy = (
            "reinstall resemblyzer" if name == GE2E else f"set speaker.model to a folder with it, or {INSTALL_GE2E}"
        )
        raise ModelError(f"the voice encoder {name} won't load ({one_line(error)}): {remedy}") from error


def _ge2e_weights() -> Path:
    if weights := ge2e_weights():
        return weights
    raise ModelError(f"the GE2E voice encoder is not installed: {INSTALL_GE2E}")
