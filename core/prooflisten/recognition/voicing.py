"""Which frames hold sound, and which hold a voice: breaths, hiss and page turns have no pitch."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from prooflisten.audio.block import RATE, Samples, to_samples
from prooflisten.recognition.hearing import FRAME_S

HOP = to_samples(FRAME_S)
_SIZE, _TRANSFORM = 640, 1024
_BAND = slice(5, 129)  # 80 Hz to 2 kHz
_THINNING = 4  # the band needs no more than a quarter of the rate
_PERIODS = slice(RATE // _THINNING // 400, RATE // _THINNING // 70)
_AUDIBLE_DB, _VOICED_DB = 32, 22  # below the loud frames
_PERIODIC = 0.5
_SHORTEST_UNWORDED_S = 0.24  # of voice
_TAPER = np.hanning(_SIZE)
# What the taper alone leaves of a frame's likeness to itself. Without this, low voices seem to have no pitch.
_BEST_LIKENESS = np.correlate(_TAPER, _TAPER, "full")[_SIZE - 1 :: _THINNING][_PERIODS] / (_TAPER @ _TAPER)


@dataclass(frozen=True)
class Voicing:
    audible: NDArray[np.bool_]
    voiced: NDArray[np.bool_]
    power: NDArray[np.float64]

    @classmethod
    def of(cls, samples: Samples) -> Self:
        frames = sliding_window_view(np.pad(samples, ((_SIZE - HOP) // 2, _SIZE)), _SIZE)[::HOP]
        spectra = np.abs(np.fft.rfft(frames[: max(1, len(samples) // HOP)] * _TAPER, _TRANSFORM)) ** 2
        power = spectra[:, _BAND.start :].sum(axis=1)
        spectra[:, : _BAND.start] = 0
        likeness = np.fft.irfft(spectra[:, : _BAND.stop])
        periodic = (likeness[:, _PERIODS] / _BEST_LIKENESS).max(axis=1) > _PERIODIC * likeness[:, 0]
        loud = np.percentile(power, 90)
        return cls(power > loud / 10 ** (_AUDIBLE_DB / 10), periodic & (power > loud / 10 ** (_VOICED_DB / 10)), power)

    def between(self, start: int, end: int) -> "Voicing":
        return Voicing(self.audible[start:end], self.voiced[start:end], self.power[start:end])

    def voiced_s(self, start: int, end: int) -> float:
        return round(int(self.voiced[start:end].sum()) * FRAME_S, 2)

    def quietest(self, start: int, end: int) -> int:
        """The middle of the quietest tenth of a second between two frames."""
        loudness = np.convolve(np.sqrt(self.power), np.ones(5))[2:-2]
        return start + int(loudness[start : max(end, start + 1)].argmin())

    def unworded(self, words: Sequence[tuple[int, int]]) -> list[tuple[int, int]]:
        """Stretches of voice before, between and after the frames that these words take."""
        edges = [0, *(frame for word in words for frame in word), len(self.power)]
        found = []
        for start, end in zip(edges[::2], edges[1::2], strict=True):
            voiced = np.flatnonzero(self.voiced[start:end])
            if len(voiced) * FRAME_S >= _SHORTEST_UNWORDED_S:
                found.append((start + int(voiced[0]), start + int(voiced[-1]) + 1))
        return found
