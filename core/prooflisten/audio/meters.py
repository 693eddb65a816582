"""The delivery meters, fed chunk by chunk at the file's own rate."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from prooflisten.audio.block import Samples
from prooflisten.audio.frames import FRAMES_PER_S, SILENCE_DB, Floats, decibels, runs

HOP_FRAMES, WINDOW_FRAMES = 10, 40  # both the noise floor and BS.1770 use 0.4 s windows, 0.1 s apart
LOUDNESS_OFFSET, ABSOLUTE_GATE, RELATIVE_GATE = -0.691, -70.0, -10.0
HIGH_PASS_GAIN = 1.005
SURROUND_WEIGHTS = {5: (1, 1, 1, 1.41, 1.41), 6: (1, 1, 1, 0, 1.41, 1.41)}
TRUE_PEAK_RATE, TRUE_PEAK_TAPS = 176_400, 48
QUIETEST_SPEECH_DB = -75.0


@dataclass(frozen=True, kw_only=True)
class Levels:
    rms_db: float
    peak_db: float
    true_peak_db: float
    noise_floor_db: float | None  # None for audio shorter than one window
    lufs: float | None
    head_s: float | None  # None if nothing stands out from the room tone
    tail_s: float | None
    dc_offset_db: float = SILENCE_DB  # the part of the RMS that is a constant


class Meters:
    """Every chunk but the last must be a whole number of seconds long."""

    def __init__(self, rate: int, channels: int) -> None:
        from pyloudnorm import IIRfilter

        # These are BS.1770's own coefficients at 48 kHz, and the same curve at other rates.
        stages = (
            IIRfilter(3.99984385397, 0.7071752369554193, 1681.9744509555319, rate, "high_shelf_DeMan"),
            IIRfilter(0.0, 0.5003270373253953, 38.13547087613982, rate, "high_pass_DeMan"),
        )
        self._k_weighting = np.array([[*stage.b, *stage.a] for stage in stages])
        # The high-pass has a little gain, which would grow at lower rates. Hold it to what it is at 48 kHz.
        self._k_weighting[1, :3] *= HIGH_PASS_GAIN * (self._k_weighting[1, 3:] @ [1, -1, 1]) / 4
        self._state = np.zeros((2, channels, 2))
        self._weights = np.array(SURROUND_WEIGHTS.get(channels, [1] * channels), float)
        self._rate, self._frames = rate, 0
        self._energy = self._peak = 0.0
        self._sums = np.zeros(channels)
        self._true_peak = _TruePeak(rate, channels)
        self._plain: list[Floats] = []  # mean squares of each whole 0.1 s
        self._weighted: list[Floats] = []
        self._envelope: list[Floats] = []  # K-weighted dB of each 10 ms

    def feed(self, chunk: Samples) -> None:
        from scipy.signal import sosfilt

        channels = np.ascontiguousarray(chunk.T)
        self._frames += len(chunk)
        self._peak = max(self._peak, float(np.abs(channels).max()))
        self._true_peak.feed(channels, self._peak)
        wide = channels.astype(np.float64)
        plain = np.einsum("cn,cn->n", wide, wide) / len(wide)
        self._energy += float(plain.sum())
        self._sums += wide.sum(axis=1)
        # The offset keeps the filter's state clear of denormal numbers, which are very slow, in digital silence.
        filtered, self._state = sosfilt(self._k_weighting, wide + 1e-15, zi=self._state)
        weighted = np.einsum("c,cn->n", self._weights, filtered * filtered)
        envelope = self._means(weighted, FRAMES_PER_S)
        self._plain.append(self._means(plain, FRAMES_PER_S // HOP_FRAMES))
        self._weighted.append(self._means(weighted, FRAMES_PER_S // HOP_FRAMES))
        self._envelope.append(decibels(envelope).astype(np.float16))

    def _means(self, squares: Floats, per_second: int) -> Floats:
        edges = np.arange(len(squares) * per_second // self._rate + 1) * self._rate // per_second
        if len(edges) < 2:
            return np.zeros(0)
        means: Floats = np.add.reduceat(squares[: edges[-1]], edges[:-1]) / np.diff(edges)
        return means

    def levels(self) -> Levels:
        """The readings, once all the audio has been fed."""
        plain, weighted = _windows(self._plain), _windows(self._weighted)
        speech = _speech_extent(np.concatenate(self._envelope))
        return Levels(
            rms_db=_reading(self._energy / self._frames),
            peak_db=_reading(self._peak**2),
            true_peak_db=_reading(self._true_peak.finish(self._peak) ** 2),
            noise_floor_db=_reading(plain.min()) if len(plain) else None,
            lufs=_reading(_gated_mean(weighted * 10 ** (LOUDNESS_OFFSET / 10))) if len(weighted) else None,
            head_s=speech[0] / FRAMES_PER_S if speech else None,
            tail_s=round(self._frames / self._rate - speech[1] / FRAMES_PER_S, 3) if speech else None,
            dc_offset_db=_reading(float(np.mean((self._sums / self._frames) ** 2))),
        )


class _TruePeak:
    """Interpolates between samples, but only beside those loud enough to hide the highest peak."""

    def __init__(self, rate: int, channels: int) -> None:
        factor = max(2, math.ceil(TRUE_PEAK_RATE / rate))
        half = TRUE_PEAK_TAPS // 2
        offsets = np.arange(1 - half, half + 1)[:, None] - np.arange(1, factor) / factor
        kaiser = np.i0(6 * np.sqrt(1 - (offsets / half) ** 2)) / np.i0(6)
        self._phases = (np.sinc(offsets) * kaiser).astype(np.float32)
        self._tail = np.zeros((channels, TRUE_PEAK_TAPS - 1), np.float32)
        self._highest = 0.0

    def feed(self, channels: Samples, sample_peak: float) -> None:
        joined = np.concatenate([self._tail, channels], axis=1)
        self._tail = joined[:, 1 - TRUE_PEAK_TAPS :].copy()
        half = TRUE_PEAK_TAPS // 2
        for samples in joined:
            loud = np.abs(samples[half - 1 : len(samples) - half + 1]) > sample_peak / 2
            places = np.flatnonzero(loud[:-1] | loud[1:])
            windows = sliding_window_view(samples, TRUE_PEAK_TAPS)
            for first in range(0, len(places), 2**14):
                between = windows[places[first : first + 2**14]] @ self._phases
                self._highest = max(self._highest, float(np.abs(between).max()))

    def finish(self, sample_peak: float) -> float:
        self.feed(np.zeros_like(self._tail), sample_peak)
        return max(self._highest, sample_peak)


def _reading(power: float) -> float:
    return round(float(decibels(power)), 3)


def _windows(hops: list[Floats]) -> Floats:
    joined, count = np.concatenate(hops), WINDOW_FRAMES // HOP_FRAMES
    return np.convolve(joined, np.ones(count) / count, "valid") if len(joined) >= count else joined[:0]


def _gated_mean(powers: Floats) -> float:
    audible = powers[powers > 10 ** (ABSOLUTE_GATE / 10)]
    if not len(audible):
        return float(powers.mean())  # the standard gives no figure; this one is still under the gate
    return float(audible[audible > audible.mean() * 10 ** (RELATIVE_GATE / 10)].mean())


def _speech_extent(envelope: Floats) -> tuple[int, int] | None:
    """The first and last frame of speech. A breath or a click is neither loud nor long enough to count."""
    if len(envelope) < 8:
        return None
    ranked = np.sort(envelope[:: 1 + len(envelope) // 200_000].astype(np.float32))
    fewest = min(30, 1 + len(ranked) // 10)
    sounding = int((ranked > ranked[-fewest] - 35).sum())  # little of a file with a very long tail
    speech_db = float(ranked[-max(min(len(ranked) // 50, sounding // 5), fewest)])
    floor_db = float(ranked[len(ranked) // 20])
    if floor_db > speech_db - 15:  # hardly any pauses
        floor_db = float(ranked[min(10, len(ranked) // 20)])
    if speech_db < max(floor_db + 10, QUIETEST_SPEECH_DB):
        return None
    stretches = runs(envelope > max(floor_db + 8, speech_db - 32), bridge=8)

    def is_speech(stretch: tuple[int, int]) -> bool:
        return bool((envelope[slice(*stretch)] > max(floor_db + 8, speech_db - 20)).sum() >= 5)

    first, last = next(filter(is_speech, stretches), None), next(filter(is_speech, reversed(stretches)), None)
    return (first[0], last[1]) if first and last else None
