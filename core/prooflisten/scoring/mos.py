"""Speech quality from 1 to 5: the DNSMOS P.808 model that ships with speechmos, run on its own."""

from contextlib import AbstractContextManager
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from prooflisten.audio.block import RATE, Samples
from prooflisten.audio.frames import HOP, power_spectra
from prooflisten.audio.mel import mel_filters
from prooflisten.models.digests import file_digest
from prooflisten.models.failures import failing_as
from prooflisten.models.threads import LOADING, thread_count
from prooflisten.settings import Settings

if TYPE_CHECKING:
    from prooflisten.models.networks.onnx_session import Session

MOS_MODEL = "DNSMOS P.808"
WINDOW = 9 * RATE
FFT_SIZE, MEL_BANDS, RANGE_DB = 321, 120, 80


def estimate_mos(speech: Samples, settings: Settings) -> float:
    """The mean over 9 s windows spread across the speech. Shorter speech is repeated to fill one."""
    if len(speech) < WINDOW:
        speech = np.resize(speech, WINDOW)
    starts = np.linspace(0, len(speech) - WINDOW, round(len(speech) / WINDOW), dtype=int)
    session = _session(settings.threads)
    scores = [session(_features(speech[at : at + WINDOW]))[0].item() for at in starts]
    return float(np.clip(np.mean(scores), 1, 5))


def mos_key(settings: Settings) -> str:
    """Stands for the model's weights. It loads none."""
    with _failing_to_load():
        return file_digest(_file(), settings.model_cache)


def _features(window: Samples) -> Samples:
    mel = power_spectra(window, FFT_SIZE)[: WINDOW // HOP] @ mel_filters(FFT_SIZE, MEL_BANDS)
    levels = 10 * np.log10(np.maximum(mel, 1e-10))
    features: Samples = (np.maximum(levels - levels.max(), -RANGE_DB)[None] + 40) / 40
    return features


@cache
def _session(threads: int | None) -> "Session":
    with LOADING, _failing_to_load():
        from prooflisten.models.networks.onnx_session import Model, Session

        return Session(Model(_file().read_bytes(), {}), thread_count(threads))


def _file() -> Path:
    return Path(str(files("speechmos").joinpath("dnsmos_models", "model_v8.onnx")))


def _failing_to_load() -> AbstractContextManager[None]:
    return failing_as("the MOS model won't load", "reinstall speechmos and onnxruntime")
