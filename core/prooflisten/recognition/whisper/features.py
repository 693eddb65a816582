"""The spectrogram that Whisper reads."""

import numpy as np

from prooflisten.audio.block import Samples
from prooflisten.audio.frames import HOP, power_spectra
from prooflisten.audio.mel import mel_filters

COLUMNS, _FFT = 3000, 400


def whisper_features(samples: Samples, bands: int, columns: int = COLUMNS) -> Samples:
    """Up to 30 s as (band, column), with silence after it."""
    mirrored = np.pad(np.pad(samples, (0, (columns + 1) * HOP - len(samples))), (2 * HOP, 0), "reflect")
    spectra = power_spectra(mirrored, _FFT)[2 : 2 + columns]
    levels = np.log10(np.maximum(spectra @ mel_filters(_FFT, bands), 1e-10))
    features: Samples = (np.maximum(levels, levels.max() - 8).T + 4) / 4
    return features
