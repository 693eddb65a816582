"""Where an attempt's speech starts and ends. The recogniser's times say which sounds it is, and no more."""

from collections.abc import Sequence
from functools import cache
from itertools import product
from typing import NamedTuple

import numpy as np

from prooflisten.audio.frames import FRAMES_PER_S, runs
from prooflisten.checks.evidence import Frames

Times = tuple[float, float]

# A pause's depth under the speech and its length, from the safest place for a cut to the last resort.
DEPTHS_DB, LENGTHS_S = (38, 30, 22), (0.18, 0.08)
OVER_ROOM_DB = 10  # the room's level is that of its quietest moments
REACH_S = 5.0  # no more of a pause than this is of any use


class Edges(NamedTuple):
    speech_s: Times
    quiet_s: Times  # how far the pauses on either side reach
    runs_on: bool  # from other speech, or into it


def edges_of(frames: Frames, words: Sequence[Times], before: Times | None, after: Times | None) -> Edges:
    """`before` and `after` are the nearest words that are no part of the attempt."""
    first = max(0, round((words[0][0] - REACH_S) * FRAMES_PER_S))
    levels = frames.level_db[first : round((words[-1][1] + REACH_S) * FRAMES_PER_S)]
    spoken = frames.level_db[int(words[0][0] * FRAMES_PER_S) : int(words[-1][1] * FRAMES_PER_S) + 1]
    loud_db = float(np.quantile(spoken if len(spoken) else levels, 0.9))

    @cache
    def sounds(depth_db: float, length_s: float) -> list[Times]:
        is_sound = levels > max(loud_db - depth_db, frames.room_db + OVER_ROOM_DB)
        found = runs(is_sound, bridge=round(length_s * FRAMES_PER_S) - 1)
        return [((first + start) / FRAMES_PER_S, (first + end) / FRAMES_PER_S) for start, end in found]

    def edge(word: Times, neighbour: Times | None, side: int) -> tuple[float, float] | None:
        """Where the speech stops on this side, which is 0 for its start, and where the pause beyond it does."""
        for pause in product(DEPTHS_DB, LENGTHS_S):
            found = sounds(*pause)
            if (own := _holding(found, word)) is not None and (neighbour is None or _holding(found, neighbour) != own):
                beyond = own + (1 if side else -1)
                reach_s = (first + side * len(levels)) / FRAMES_PER_S
                return found[own][side], found[beyond][1 - side] if 0 <= beyond < len(found) else reach_s
        return None

    start, end = edge(words[0], before, 0), edge(words[-1], after, 1)
    (start_s, from_s), (end_s, to_s) = start or (words[0][0],) * 2, end or (words[-1][1],) * 2
    return Edges((start_s, end_s), (from_s, to_s), runs_on=not (start and end))


def _holding(sounds: Sequence[Times], word: Times) -> int | None:
    """The sound that has most of the word, or else the nearest."""
    shares = [min(end_s, word[1]) - max(start_s, word[0]) for start_s, end_s in sounds]
    return int(np.argmax(shares)) if shares else None
