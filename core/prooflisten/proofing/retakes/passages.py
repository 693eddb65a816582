"""A passage that was read more than once: its readings, the one to keep, and the cuts that follow from that."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from prooflisten.proofing.retakes.attempts import SLACK
from prooflisten.proofing.retakes.bursts import Burst, Pause
from prooflisten.proofing.retakes.following import Place
from prooflisten.proofing.retakes.holes import Hole
from prooflisten.proofing.retakes.spelt import Text, between

_SENTENCE_PAUSE_S = 0.12
_MOST_BURSTS = 200  # of the reading that is kept


class Reading(NamedTuple):
    bursts: range
    is_complete: bool  # it could be kept in place of any other that is


class Retake(NamedTuple):
    """One abandoned reading, with its cue and chatter."""

    reading: int
    before: Pause
    after: Pause

    @property
    def start_s(self) -> float:
        return self.before.quiet_s

    @property
    def end_s(self) -> float:
        return self.after.quiet_s


@dataclass(frozen=True)
class Passage:
    readings: tuple[Reading, ...]
    kept: int
    stop: int  # the burst after all of it

    def retakes(self, bursts: Sequence[Burst]) -> Iterator[Retake]:
        """A cue goes with the reading on its far side from the one that is kept."""
        spans = [reading.bursts for reading in self.readings]
        earlier = [span.start for span in spans[: self.kept + 1]]
        later = [*(span.stop for span in spans[self.kept : -1]), self.stop]
        for number, (start, stop) in enumerate(pairwise(earlier)):
            before = bursts[start].before if number or not start else bursts[start - 1].after
            yield Retake(number, before, bursts[stop].before)
        for number, (start, stop) in enumerate(pairwise(later), self.kept + 1):
            is_last = stop == self.stop and stop < len(bursts)
            yield Retake(number, bursts[start - 1].after, bursts[stop].before if is_last else bursts[stop - 1].after)


class Passages:
    def __init__(self, bursts: Sequence[Burst], places: Mapping[int, Place], text: Text) -> None:
        self._bursts, self._places, self._text = bursts, places, text

    def of(self, holes: Sequence[Hole]) -> Iterator[Passage]:
        """Each keeps its last complete reading."""
        starts = [*(hole.bursts.start for hole in holes), len(self._bursts)]
        free = 0
        for hole, next_start in zip(holes, starts[1:], strict=True):
            if hole.is_afterthought:
                yield self._with_afterthought(hole, free)
            else:
                yield self._restarted(hole, range(hole.bursts.stop, next_start)[:_MOST_BURSTS])
            free = hole.bursts.stop

    def _with_afterthought(self, hole: Hole, free: int) -> Passage:
        start = self._places[hole.attempts[0].start].start
        earlier = range(free, hole.bursts.start)[::-1]
        first = next((at for at in earlier if at in self._places and self._places[at].start <= start + SLACK), free)
        readings = Reading(range(first, hole.bursts.start), True), *(Reading(each, False) for each in hole.attempts)
        return Passage(readings, 0, hole.bursts.stop)

    def _restarted(self, hole: Hole, last: range) -> Passage:
        own = self._sentence_ends(last, may_skip=True)
        ends = [self._sentence_ends(each) if self._open_alike(each.start, last.start) else {} for each in hole.attempts]
        end = max((end for each in ends for end in each if end in own), default=-1)
        readings = [
            Reading(range(attempt.start, its[end]), True) if end in its else Reading(attempt, False)
            for attempt, its in zip(hole.attempts, ends, strict=True)
        ]
        reached = max((self._places[at].end for at in hole.bursts if at in self._places), default=0)
        stop = own.get(end) or next((stop for end, stop in own.items() if end >= reached), last.stop)
        return Passage((*readings, Reading(range(last.start, stop), True)), len(readings), stop)

    def _open_alike(self, first: int, second: int) -> bool:
        one, other = self._places.get(first), self._places.get(second)
        return bool(one and other and set(one.opens) & set(other.opens))

    def _sentence_ends(self, bursts: range, *, may_skip: bool = False) -> dict[int, int]:
        """Each end of a sentence at which the narrator paused, and the burst that comes next."""
        placed = [(at, self._places[at]) for at in bursts if at in self._places]
        ends: dict[int, int] = {}
        for (at, place), later in zip(placed, [*placed[1:], None], strict=False):
            reach = place.end + place.tail + SLACK
            goes_on_at = later[1].start if later and later[0] == at + 1 else None
            if may_skip and goes_on_at:
                reach = max(reach, goes_on_at)
            is_between_sentences = goes_on_at == place.end and between(self._text.sentence_ends, place.end, place.end)
            if is_between_sentences or self._bursts[at].after.seconds >= _SENTENCE_PAUSE_S:
                within = between(self._text.sentence_ends, max(place.start + 1, place.end - 1), reach)
                ends |= dict.fromkeys(within[:1], at + 1)
        return ends
