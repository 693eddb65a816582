"""The path that a transcript takes through a book: runs of shared words, in order on both sides."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from prooflisten.proofing.matching.index import SEED_WORDS, WordIndex

_MOST_TIES = 8
_LOOK_BACK = 60  # runs
_DEAREST_JUMP = 40.0  # so many matched words justify a skip of any length


class Run(NamedTuple):
    heard: int  # its first word in the transcript
    book: int  # and in the book
    length: int

    @property
    def heard_end(self) -> int:
        return self.heard + self.length

    @property
    def book_end(self) -> int:
        return self.book + self.length


def best_chain(heard: Sequence[int], index: WordIndex) -> list[Run]:
    """The most matched words, less a cost for each jump, so that a chance match far away is left out."""
    runs = _runs(heard, index)
    scores: list[float] = []
    before: list[int | None] = []
    best = 0
    for at, run in enumerate(runs):
        score, origin = 0.0, None
        for earlier in (*range(at - 1, max(-1, at - _LOOK_BACK), -1), *([best] if at else [])):
            if scores[earlier] > score and (joined := scores[earlier] - _cost(runs[earlier], run)) > score:
                score, origin = joined, earlier
        scores.append(score + run.length)
        before.append(origin)
        best = at if scores[at] > scores[best] else best
    chain = []
    step = best if runs else None
    while step is not None:
        chain.append(runs[step])
        step = before[step]
    return chain[::-1]


def _cost(earlier: Run, later: Run) -> float:
    said, printed = later.heard - earlier.heard_end, later.book - earlier.book_end
    if said < 0 or later.book_end <= earlier.book_end:
        return math.inf
    read_twice = max(0, -printed)
    return read_twice + min(_DEAREST_JUMP, math.sqrt(abs(said - printed)) + 0.1 * min(said, abs(printed)))


def _runs(heard: Sequence[int], index: WordIndex) -> list[Run]:
    """From each point of the transcript, the longest stretch that the book has too."""
    places = index.places(heard)
    runs: list[Run] = []
    at = 0
    while at < len(places):
        found = [Run(at, place, _shared(heard, at, index, place)) for place in places[at].tolist()]
        longest = max((run.length for run in found), default=0)
        if longest < SEED_WORDS:
            at += 1
            continue
        expected = runs[-1].book_end if runs else 0
        ties = sorted((run for run in found if run.length == longest), key=lambda run: abs(run.book - expected))
        runs += ties[:_MOST_TIES]
        # A short run may be a chance one that has taken the first words of the true one.
        at += longest if longest > 2 * SEED_WORDS else longest - SEED_WORDS + 1
    return runs


def _shared(heard: Sequence[int], at: int, index: WordIndex, place: int) -> int:
    most = min(len(heard) - at, len(index) - place)
    return next((step for step in range(most) if heard[at + step] != index.ids[place + step]), most)
