"""Clicks: impulses that the sound around them does not predict.

Plosives and mouth noises are such impulses too. They are weaker, and ring on, so a click is told from them by how
loud it is and how far it stands out, taken together.
"""

from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from prooflisten.audio.block import RATE, Samples
from prooflisten.audio.frames import decibels, power_spectra
from prooflisten.audio.scan.events import Event
from prooflisten.audio.segments import Segment

ORDER, FRAME = 16, 256
CELL, REACH = 16, 26  # an impulse is the peak of one millisecond, and is seen against this many either side
BEFORE, AFTER, BESIDE = 32, 64, 160  # samples that it may take up, and those that it is then held against
QUIETEST_DB, LEAST_CREST_DB = -6, 17
DEEPEST_QUIET_DB = 55  # under the speech; a noise gate's zeros make a mouth noise no louder
LEVEL_WEIGHT, THRESHOLD = 0.8, 45


class Impulse(NamedTuple):
    at_s: float
    level_db: float
    crest_db: float  # over what is beside it

    def is_click(self, speech_db: float) -> bool:
        level_db = self.level_db - speech_db
        strong = min(self.crest_db, level_db + DEEPEST_QUIET_DB) + LEVEL_WEIGHT * level_db >= THRESHOLD
        return strong and level_db >= QUIETEST_DB and self.crest_db >= LEAST_CREST_DB


class ClickFinder:
    def __init__(self) -> None:
        self._impulses: list[Impulse] = []

    def feed(self, segment: Segment) -> None:
        samples = segment.samples
        if len(samples) < 4 * FRAME:
            return
        # The speech's level is not known yet. This is under it, so nothing is lost to it.
        low_db = float(decibels(samples.var())) - 6
        peaks = decibels(np.abs(_unpredicted(samples)).reshape(-1, CELL).max(axis=1) ** 2)
        around = sliding_window_view(peaks, 2 * REACH + 1)
        places = np.flatnonzero(around[:, REACH] > max(low_db + QUIETEST_DB, -80))
        around = around[places]
        own, lead = around[:, REACH], around[:, REACH] - around[:, : REACH - 2].max(axis=1)
        alone = (lead > 2) & (own >= around[:, REACH - 2 :].max(axis=1)) & (own + lead > low_db + 10)
        for cell in (places[alone] + REACH).tolist():
            at_s = segment.start_s + cell * CELL / RATE
            if segment.owns(at_s):
                impulse = Impulse(at_s, float(peaks[cell]), _crest_db(samples, cell * CELL))
                if impulse.is_click(low_db):
                    self._impulses.append(impulse)

    def events(self, speech_db: float) -> list[Event]:
        return [
            Event(sound="click", start_s=click.at_s, end_s=click.at_s + 0.005, level_db=click.level_db - speech_db)
            for click in self._impulses
            if click.is_click(speech_db)
        ]


def _unpredicted(samples: Samples) -> Samples:
    """What is left when each sample is predicted from those before it."""
    from scipy.fft import irfft

    frames = len(samples) // FRAME
    lags = irfft(power_spectra(samples[FRAME // 2 :], 2 * FRAME, FRAME)[:frames])[:, : ORDER + 1].astype(np.float64)
    lags[:, 0] = lags[:, 0] * 1.0001 + 1e-9
    order = np.arange(ORDER)
    weights = np.linalg.solve(lags[:, np.abs(order[:, None] - order)], lags[:, 1:, None])[:, ::-1, 0]
    past = sliding_window_view(np.pad(samples, (ORDER, 0)), ORDER)[: frames * FRAME].reshape(frames, FRAME, ORDER)
    left: Samples = samples[: frames * FRAME] - np.einsum("fsk,fk->fs", past, weights.astype(np.float32)).ravel()
    return left


def _crest_db(samples: Samples, at: int) -> float:
    """Predict each sample from both sides, with a model that the impulse had no part in, and compare the errors."""
    middle = REACH * CELL - ORDER
    rows = sliding_window_view(samples[at - REACH * CELL : at + REACH * CELL].astype(np.float64), ORDER + 1)
    clear = np.concatenate([rows[: middle - BEFORE], rows[middle + AFTER :]])
    products = clear.T @ clear
    damping = np.eye(ORDER) * (1e-5 * products[0, 0] + 1e-9)
    model = np.r_[-np.linalg.solve(products[:-1, :-1] + damping, products[:-1, -1]), 1]
    squares = np.convolve(rows @ model, model)[ORDER:] ** 2
    first, last = middle - BEFORE - ORDER // 2, middle + AFTER
    beside = max(squares[first - BESIDE : first].mean(), squares[last : last + BESIDE].mean())
    return float(decibels(squares[middle - CELL : middle + 3 * CELL].max()) - decibels(beside))
