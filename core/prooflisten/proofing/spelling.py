"""How well a wording fits the letters that the second opinion heard."""

from bisect import bisect_right
from collections.abc import Sequence
from functools import lru_cache
from itertools import groupby

import numpy as np
from numpy.typing import NDArray

from prooflisten.manuscript.words import without_accents
from prooflisten.recognition.hearing import ALPHABET, FRAME_S, Letters

# These fit any sounds at no cost: anywhere, in the first frames, and in the last.
ANYTHING, LEAD, TRAIL = "*<>"
_COLUMNS = {letter: column for column, letter in enumerate(ALPHABET + ANYTHING + LEAD + TRAIL) if column}
_TRESPASS = 3.0  # for each frame that the lead or the trail takes beyond its own
HOPELESS = 500.0  # the cost of a wording that has more letters than the audio has frames

Costs = NDArray[np.float32]


class Spellings:
    """All that the second opinion heard in a chapter."""

    def __init__(self, letters: Sequence[Letters]) -> None:
        self._letters = sorted(letters, key=lambda stretch: stretch.start_s)
        self._costs = lru_cache(maxsize=8)(Letters.costs)

    def between(self, start_s: float, end_s: float) -> Costs:
        """The frames that it has between these times, joined."""
        first = max(0, bisect_right(self._letters, start_s, key=lambda stretch: stretch.start_s) - 1)
        last = bisect_right(self._letters, end_s, key=lambda stretch: stretch.start_s)
        parts = [np.zeros((0, len(ALPHABET)), np.float32)]
        for stretch in self._letters[first:last]:
            start, end = (max(0, round((time_s - stretch.start_s) / FRAME_S)) for time_s in (start_s, end_s))
            parts.append(self._costs(stretch)[start:end])
        return np.concatenate(parts)

    def covers(self, start_s: float, end_s: float) -> bool:
        return len(self.between(start_s, max(end_s, start_s + FRAME_S))) >= max(1, 0.8 * (end_s - start_s) / FRAME_S)


def likeliest_letters(costs: Costs) -> str:
    return "".join(ALPHABET[column] for column, _ in groupby(costs.argmin(axis=1).tolist()) if column)


def misfits(costs: Costs, wordings: Sequence[str], lead: int = 0, trail: int = 0) -> list[float]:
    """For each wording, how many nats worse its best alignment is than the likeliest letters (CTC, by Viterbi)."""
    # The wordings lie end to end in one row of states, each behind a wall, so that they advance together.
    wall = len(_COLUMNS) + 1
    states: list[int] = []
    starts = []
    for wording in wordings:
        starts.append(len(states) + 1)
        states += [wall, 0]
        for letter in filter(_COLUMNS.__contains__, without_accents(wording)):
            states += [_COLUMNS[letter], 0]
    columns = np.array(states)
    ends = np.array([*starts[1:], len(states) + 1]) - 2
    can_skip = (columns[2:] != 0) & (columns[2:] != columns[:-2])
    skip_cost = np.where(can_skip, 0, np.inf)
    paid = np.pad(costs, ((0, 0), (0, 4)))
    paid[max(1, lead) :, _COLUMNS[LEAD]] = paid[: -max(1, trail), _COLUMNS[TRAIL]] = _TRESPASS
    paid[:, wall] = np.inf

    best = np.full(len(states), np.inf)
    best[starts] = 0
    for frame in paid[:, columns]:
        best[2:] = np.minimum(np.minimum(best[2:], best[1:-1]), best[:-2] + skip_cost)
        best += frame
    return [min(float(cost), HOPELESS) for cost in np.minimum(best[ends], best[ends - 1])]
