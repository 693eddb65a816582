"""The pass that comes before mastering: what a take measures with the high-pass and without, and its room tone."""

from bisect import bisect_left
from dataclasses import dataclass

import numpy as np

from prooflisten.audio.block import Samples, to_samples
from prooflisten.audio.meters import Levels, Meters
from prooflisten.production.filters import ATTACK_MS, RELEASE_MS, Chunks, ahead, high_pass
from prooflisten.production.room_tone import DIGITAL_SILENCE_DB, RoomTone, RoomToneFinder

SLICE_S = (ATTACK_MS + RELEASE_MS / 2) / 1000  # about how long the limiter holds a peak's surroundings down
PEAK_STEP_DB, LOWEST_PEAK_DB, HIGHEST_PEAK_DB = 0.1, -120, 120


@dataclass(frozen=True)
class Reading:
    levels: Levels
    energy_by_peak: np.ndarray  # how much of the energy lies in slices with each peak level

    def limiter_loss_db(self, ceiling_db: float) -> float:
        """An estimate of the loudness that a limiter takes away."""
        peaks_db = LOWEST_PEAK_DB + PEAK_STEP_DB * np.arange(len(self.energy_by_peak))
        left = self.energy_by_peak @ 10 ** (np.minimum(0, ceiling_db - peaks_db) / 10)
        return float(10 * np.log10(self.energy_by_peak.sum() / left)) if left else 0.0

    def ceiling_that_loses(self, loss_db: float) -> float:
        ceilings_db = np.arange(LOWEST_PEAK_DB, HIGHEST_PEAK_DB, PEAK_STEP_DB).tolist()
        return float(ceilings_db[bisect_left(ceilings_db, True, key=lambda at: self.limiter_loss_db(at) <= loss_db)])


@dataclass(frozen=True, kw_only=True)
class Survey:
    rate: int
    frames: int
    sounding: tuple[int, int]  # the frames between the digital silence at either end
    offsets: Samples  # the DC of each channel
    plain: Reading
    high_passed: Reading
    room_tone: RoomTone


class _Reader:
    def __init__(self, rate: int, channels: int) -> None:
        self._meters, self._slice = Meters(rate, channels), to_samples(SLICE_S, rate) * channels
        self._energy = np.zeros(round((HIGHEST_PEAK_DB - LOWEST_PEAK_DB) / PEAK_STEP_DB) + 1)

    def feed(self, chunk: Samples) -> None:
        self._meters.feed(chunk)
        slices = np.pad(chunk.ravel() ** 2, (0, -chunk.size % self._slice)).reshape(-1, self._slice)
        peaks_db = np.clip(10 * np.log10(slices.max(axis=1) + 1e-20), LOWEST_PEAK_DB, HIGHEST_PEAK_DB)
        np.add.at(self._energy, np.rint((peaks_db - LOWEST_PEAK_DB) / PEAK_STEP_DB).astype(int), slices.sum(axis=1))

    def along(self, chunks: Chunks) -> Chunks:
        for chunk in chunks:
            self.feed(chunk)
            yield chunk

    def finish(self) -> Reading:
        return Reading(self._meters.levels(), self._energy)


def survey(chunks: Chunks, rate: int, channels: int) -> Survey | None:
    """None if there is no audio. Every chunk but the last must be a whole number of seconds long."""
    plain, filtered, filters = _Reader(rate, channels), _Reader(rate, channels), high_pass(rate, channels)
    finder, sums, frames, first, last = RoomToneFinder(rate, channels), np.zeros(channels), 0, None, 0
    for chunk in ahead(plain.along(chunks)):
        filtered.feed(filters(chunk))
        finder.feed(chunk)
        if (sounds := np.abs(chunk.ravel()) > 10 ** (DIGITAL_SILENCE_DB / 20)).any():
            first = frames + int(sounds.argmax()) // channels if first is None else first
            last = frames + len(chunk) - int(sounds[::-1].argmax()) // channels
        sums += [channel.sum(dtype=np.float64) for channel in chunk.T]
        frames += len(chunk)
    if not frames:
        return None
    return Survey(
        rate=rate,
        frames=frames,
        sounding=(0, frames) if first is None else (first, last),
        offsets=(sums / frames).astype(np.float32),
        plain=plain.finish(),
        high_passed=filtered.finish(),
        room_tone=finder.finish(),
    )
