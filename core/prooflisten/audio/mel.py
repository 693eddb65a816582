"""The mel filters that Whisper, the MOS model and GE2E were trained on (Slaney's), without librosa's slow import."""

from functools import cache

import numpy as np

from prooflisten.audio.block import RATE, Samples

LINEAR_HZ_PER_MEL, KNEE_HZ, LOG_STEP = 200 / 3, 1000, np.log(6.4) / 27


@cache
def mel_filters(window: int, bands: int) -> Samples:
    """A matrix from a power spectrum to mel bands: triangles of equal area."""
    knee = KNEE_HZ / LINEAR_HZ_PER_MEL
    mels = np.linspace(0, knee + np.log(RATE / 2 / KNEE_HZ) / LOG_STEP, bands + 2)
    corners = np.where(mels < knee, mels * LINEAR_HZ_PER_MEL, KNEE_HZ * np.exp((mels - knee) * LOG_STEP))
    hertz = np.fft.rfftfreq(window, 1 / RATE)
    triangles = [np.interp(hertz, corners[i : i + 3], [0, 2 / (corners[i + 2] - corners[i]), 0]) for i in range(bands)]
    return np.array(triangles, np.float32).T
