"""Mains hum: lines at multiples of 50 or 60 Hz that hold their pitch and level for seconds, as no voice does."""

from dataclasses import replace

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from prooflisten.audio.block import RATE
from prooflisten.audio.frames import Floats, decibels, hann, runs
from prooflisten.audio.scan.events import Event
from prooflisten.audio.segments import OWN_S, Segment

WINDOW_S, STEPS_PER_S = 2, 2
MAINS_HZ, HARMONICS = (50, 60), 6
LINES_HZ = np.outer(MAINS_HZ, np.arange(1, HARMONICS + 1))
ON_LINE = np.arange(-1, 2)  # in bins of 0.5 Hz
BESIDE_LINE = np.r_[-14:-3, 4:15]
PROMINENCE_DB, STEADY_DB = 11, 4
STEADY_STEPS, BRIDGE = 4, 20
PARTS, RISE_DB = 8, 6
QUIETEST_DB = -45  # against the speech


class HumFinder:
    def __init__(self) -> None:
        self._levels: list[Floats] = []  # dB by step, mains frequency and harmonic; NaN where no line stands out

    def feed(self, segment: Segment) -> None:
        import soxr
        from scipy.fft import rfft

        rate = 1000
        low = soxr.resample(segment.own_and_after, RATE, rate, quality="LQ")
        size = WINDOW_S * rate
        if len(low) < size:
            return
        windows = sliding_window_view(low, size)[: OWN_S * rate : rate // STEPS_PER_S]
        power = np.abs(rfft(windows * hann(size))) ** 2 * (8 / size**2)
        bins = LINES_HZ[..., None] * WINDOW_S
        lines = decibels(power[:, bins + ON_LINE].max(axis=-1))
        beside = decibels(np.median(power[:, bins + BESIDE_LINE], axis=-1))
        self._levels.append(np.where(lines > beside + PROMINENCE_DB, lines, np.nan).astype(np.float16))

    def events(self, speech_db: float) -> list[Event]:
        if sum(map(len, self._levels)) < STEADY_STEPS:
            return []
        spans = sliding_window_view(np.concatenate(self._levels), STEADY_STEPS, axis=0)
        lowest = spans.min(axis=-1).astype(np.float32)
        power = np.where(spans.max(axis=-1) - lowest < STEADY_DB, 10 ** ((lowest - speech_db) / 10), 0)
        background = _background(power)
        events = []
        if (level_db := float(decibels(background.sum(axis=1).max()))) > QUIETEST_DB:
            events.append(replace(_event(0, len(power), level_db, background), throughout=True))
        power[power < background * 10 ** (RISE_DB / 10)] = 0
        levels = decibels(power.sum(axis=2).max(axis=1))
        for first, last in runs(levels > QUIETEST_DB, BRIDGE):
            # Of a faint hum that swells, the swell is the fault.
            loud = levels[first:last] > max(levels[first:last].max() - 10, QUIETEST_DB)
            for start, end in runs(loud, BRIDGE):
                level_db = float(np.median(levels[first:last][start:end][loud[start:end]]))
                events.append(
                    _event(first + start, first + end, level_db, power[first + start : first + end].sum(axis=0))
                )
        return events


def _background(power: Floats) -> Floats:
    """The usual power of each line that is heard in most parts of the file; speech hides it now and then."""
    background = np.zeros(power.shape[1:])
    for mains, harmonic in np.ndindex(background.shape):
        line = power[:, mains, harmonic]
        parts = [np.median(part[part > 0]) if part.any() else 0 for part in np.array_split(line, min(len(line), PARTS))]
        background[mains, harmonic] = np.quantile(np.array(parts), 0.25, method="lower")
    return background


def _event(first: int, last: int, level_db: float, lines: Floats) -> Event:
    return Event(
        sound="hum",
        start_s=first / STEPS_PER_S,
        end_s=(last + STEADY_STEPS - 2) / STEPS_PER_S + WINDOW_S,
        level_db=level_db,
        hertz=MAINS_HZ[int(lines.sum(axis=1).argmax())],
    )
