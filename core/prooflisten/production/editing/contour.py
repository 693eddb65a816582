"""A recording's level over time, and the pauses in it. Every threshold follows the speech and the room nearby."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
import soxr

from prooflisten.audio.block import RATE, Samples
from prooflisten.audio.channels import Downmix
from prooflisten.audio.frames import FRAMES_PER_S, Flags, Floats, decibels, runs
from prooflisten.audio.reader import Span
from prooflisten.audio.turns import frame_levels

NEARBY_S = 20.0
OVER_FLOOR_DB, OVER_DIP_DB = 8, 5  # a pause is within this of the room, or else of the quietest point in reach
# Under the speech's loud frames:
SPEECH_DB = 20  # a sound that is louder is speech, and neither a breath nor a pause
HIGHEST_FLOOR_DB = 30  # a clip that was trimmed to its speech does not show its room
INAUDIBLE_DB = 55
# A pause is worth its length up to AMPLE_S, less the cost of the way there. A second of speech costs so much that no
# word is crossed, and a second of breath little.
AMPLE_S = 0.3
COST_BY_DEPTH = (SPEECH_DB, 30), (3, 0.4)
COST_IN_SLACK = 0.1
DECAY_S, ONSET_S = 0.15, 0.08  # of a pause, in which a word may still or already sound
SHORTEST_SPACING_S, LEAST_ROOM_TONE_S = 0.25, 0.1
BEYOND = 30  # frames of silence that stand for either end of the file


class Pause(NamedTuple):
    earliest_s: float  # a cut may fall from here
    latest_s: float
    gap_s: Span  # from the speech before it to the speech after it, with any breath
    is_head: bool  # no speech comes before it
    is_tail: bool
    is_rough: bool  # it is only a dip within speech

    @property
    def spare_s(self) -> float:
        return self.latest_s - self.earliest_s

    @property
    def spacing_s(self) -> float:
        return self.gap_s[1] - self.gap_s[0]


class Contour:
    def __init__(self, chunks: Iterable[Samples], rate: int, channels: int, left_out: Sequence[Span] = ()) -> None:
        """Every chunk but the last is whole seconds long. `left_out` does not count as the narrator's usual."""
        downmix = Downmix(channels)
        levels = np.concatenate([frame_levels(soxr.resample(downmix(chunk), rate, RATE)) for chunk in chunks])
        powers = 10 ** (np.pad(levels, 1, "edge") / 10)
        self._levels = decibels(np.convolve(powers, np.full(3, 1 / 3, np.float32), "valid"))
        self._is_kept = np.ones(len(levels), bool)
        for start_s, end_s in left_out:
            self._is_kept[_frame(start_s) : _frame(end_s)] = False
        self.length_s = len(levels) / FRAMES_PER_S

    def pause_at(self, time_s: float, slack_s: float) -> Pause:
        """The pause that is meant by a time which may be `slack_s` out. Failing one, the quietest point in reach."""
        first, levels, _ = self._nearby(time_s := min(max(time_s, 0), self.length_s))
        floor_db, loud_db = np.quantile(levels, (0.05, 0.95))
        floor_db = min(floor_db, loud_db - HIGHEST_FLOOR_DB)
        is_first, is_last = first == 0, first + len(levels) == len(self._levels)
        levels = np.pad(levels, (BEYOND * is_first, BEYOND * is_last), constant_values=floor_db)
        times_s = (np.arange(len(levels) + 1) + first - BEYOND * is_first) / FRAMES_PER_S
        is_in_slack = abs(times_s[:-1] - time_s) < slack_s
        ways = np.cumsum(np.where(is_in_slack, COST_IN_SLACK, np.interp(loud_db - levels, *COST_BY_DEPTH)))
        costs = abs(ways - np.interp(time_s, times_s[:-1], ways)) / FRAMES_PER_S
        dip_db = levels[costs <= AMPLE_S].min()
        quiet_db = max(floor_db + OVER_FLOOR_DB, dip_db + OVER_DIP_DB, loud_db - INAUDIBLE_DB)

        def worth(run: tuple[int, int]) -> float:
            return float(min((run[1] - run[0]) / FRAMES_PER_S, AMPLE_S) - costs[slice(*run)].min())

        start, end = max(runs(levels <= quiet_db), key=worth)
        length_s, speech = (end - start) / FRAMES_PER_S, np.flatnonzero(levels > max(loud_db - SPEECH_DB, quiet_db))
        before, after = speech[speech < start], speech[speech >= end]
        earliest_s, latest_s, from_s, to_s = np.clip(
            (
                times_s[start] + min(DECAY_S, 0.6 * length_s),
                times_s[end] - min(ONSET_S, 0.4 * length_s),
                times_s[before[-1] + 1 if len(before) else 0],
                times_s[after[0] if len(after) else -1],
            ),
            0,
            self.length_s,
        ).tolist()
        is_rough = dip_db > loud_db - SPEECH_DB
        is_head, is_tail = is_first and not len(before), is_last and not len(after)
        return Pause(earliest_s, max(earliest_s, latest_s), (from_s, to_s), is_head, is_tail, bool(is_rough))

    def speech_db(self, time_s: float) -> float:
        """The level of the speech around this time, without its pauses."""
        _, levels, is_kept = self._nearby(time_s)
        return sounding_db(levels[is_kept] if is_kept.sum() >= 3 * FRAMES_PER_S else levels)

    def levels_during(self, start_s: float, end_s: float) -> Floats:
        return self._levels[max(0, min(_frame(start_s), len(self._levels) - 1)) : _frame(end_s) + 1]

    def usual_spacings_s(self) -> tuple[float, float, float]:
        """A short, a middling and a long pause of this narrator's."""
        is_gap = self._levels <= np.quantile(self._levels, 0.95) - SPEECH_DB
        inner = [(a, b) for a, b in runs(is_gap) if a and b < len(is_gap) and self._is_kept[a:b].all()]
        lengths_s = [(b - a) / FRAMES_PER_S for a, b in inner if b - a >= SHORTEST_SPACING_S * FRAMES_PER_S]
        # A short take has too few pauses to tell.
        short_s, middling_s, long_s = np.quantile([*lengths_s, 0.4, 0.7, 1.5], (0.4, 0.7, 1)).tolist()
        return short_s, middling_s, long_s

    def room_tone(self, time_s: float) -> list[Span]:
        """The stretches nearby in which nothing sounds but the room, the longest first."""
        first, levels, _ = self._nearby(time_s)
        floor_db, loud_db = np.quantile(levels, (0.05, 0.95))
        found = _inner(runs(levels <= max(floor_db + OVER_DIP_DB, loud_db - INAUDIBLE_DB)), first)
        return sorted(found, key=lambda span: span[0] - span[1])

    def _nearby(self, time_s: float) -> tuple[int, Floats, Flags]:
        part = slice(min(_frame(time_s - NEARBY_S), len(self._levels) - 1), _frame(time_s + NEARBY_S))
        return part.start, self._levels[part], self._is_kept[part]


def sounding_db(levels: Floats) -> float:
    sounding = levels[levels >= np.quantile(levels, 0.95) - SPEECH_DB]
    return float(decibels(float(np.mean(10 ** (sounding / 10)))))


def _inner(quiet: Iterable[tuple[int, int]], first: int) -> Iterator[Span]:
    for start, end in quiet:
        start_s, end_s = (first + start) / FRAMES_PER_S + ONSET_S, (first + end) / FRAMES_PER_S - ONSET_S / 2
        if end_s - start_s >= LEAST_ROOM_TONE_S:
            yield start_s, end_s


def _frame(time_s: float) -> int:
    return max(0, round(time_s * FRAMES_PER_S))
