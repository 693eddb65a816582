"""What to cut between one burst that is kept and the next: dropped attempts, with their cues and chatter."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

from prooflisten.proofing.retakes.attempts import SKIP, SLACK, SMALL_WORD, Attempts
from prooflisten.proofing.retakes.bursts import Burst
from prooflisten.proofing.retakes.cues import holds_cue
from prooflisten.proofing.retakes.following import Place
from prooflisten.proofing.retakes.repeats import Likeness, abandoned
from prooflisten.proofing.retakes.spelt import open_alike

_LOOK_AHEAD = 8  # bursts


class Hole(NamedTuple):
    bursts: range
    attempts: list[range]
    is_afterthought: bool = False


class Holes:
    def __init__(self, bursts: Sequence[Burst], places: Mapping[int, Place], length: int, language: str) -> None:
        """`length` is the text's."""
        self._bursts, self._places, self._length, self._language = bursts, places, length, language
        self._attempts = Attempts(bursts, places, length, language)

    def __iter__(self) -> Iterator[Hole]:
        for before, after in pairwise([-1, *self._attempts.kept, len(self._bursts)]):
            if between := range(before + 1, after):
                hole = self._hole(between)
                if before < 0 or after == len(self._bursts):  # an announcement may be started again too
                    rest = range(between.start, hole.bursts.start if hole else after)
                    yield from self._repeated(rest, range(0), lambda likeness: likeness.is_certain)
                yield from [hole] if hole else []

    def _hole(self, between: range) -> Hole | None:
        before, after = self._places.get(between.start - 1), self._places.get(between.stop)
        goes_on_at = min([after.start, *after.opens]) if after else self._length
        unread = goes_on_at - (before.end + before.tail if before else 0)  # letters of the text
        attempts = [self._attempts.dropped[at] for at in between if at in self._attempts.dropped]
        if attempts and attempts[0].start in self._attempts.afterthoughts:
            stop = between.stop if after else self._past_cues(range(attempts[-1].stop, between.stop))
            return Hole(range(self._past_text(range(between.start, attempts[0].start), unread), stop), attempts, True)
        if after is None:
            return None
        stop = between.stop - self._may_be_text(between, attempts, unread)
        if stop < between.stop:
            unread -= 2 * len(self._bursts[stop].letters)
        if before is None or unread <= SMALL_WORD:
            unplaced = range(between.start, attempts[0].start if attempts else stop)
            attempts = [*self._unplaced_attempts(unplaced, stop, is_in_text=before is not None), *attempts]
        return Hole(range(attempts[0].start, stop), attempts) if attempts else None

    def _may_be_text(self, between: range, attempts: Sequence[range], unread: int) -> bool:
        """Text that is read nowhere may be what the last burst holds, too garbled to be placed."""
        last = self._bursts[between[-1]]
        if between[-1] in self._places or not last.is_voice or not 0 < unread <= SKIP + 2 * len(last.letters):
            return False
        if last.letters and (unread < len(last.letters) / 2 or self._holds_cue(between[-1])):
            return False
        earlier = [burst.letters for burst in self._bursts[between.start : attempts[0].start]] if attempts else []
        return sum(map(len, earlier)) < unread / 2 or open_alike(earlier[-1], last.letters)

    def _unplaced_attempts(self, unplaced: range, kept: int, *, is_in_text: bool) -> list[range]:
        """Too short or too garbled to be placed, but like the reading that is kept, or followed by a cue."""
        like = self._repeated(unplaced, range(kept, kept + _LOOK_AHEAD), lambda likeness: likeness.is_possible)
        found = like[-1].attempts if like and like[-1].bursts.stop == unplaced.stop else []
        rest = range(unplaced.start, found[0].start if found else unplaced.stop)
        garbled = range(self._past_cues(rest), rest.stop)
        return [garbled, *found] if is_in_text and any(map(self._holds_cue, garbled)) else found

    def _repeated(self, bursts: range, following: range, counts: Callable[[Likeness], bool]) -> list[Hole]:
        """By their sound alone."""
        said = [self._bursts[at].letters for at in bursts]
        said.append("".join(burst.letters for burst in self._bursts[following.start : following.stop]))
        holes: list[Hole] = []
        for found in reversed(list(abandoned(said, self._language, counts))):
            attempt = bursts[found.start : found.stop]
            attempts = (
                [*holes.pop().attempts, attempt] if holes and holes[-1].bursts.stop == attempt.start else [attempt]
            )
            holes.append(Hole(range(attempts[0].start, attempt.stop), attempts))
        return holes

    def _past_cues(self, bursts: range) -> int:
        return next((at for at in bursts if not self._holds_cue(at)), bursts.stop)

    def _past_text(self, bursts: range, unread: int) -> int:
        """Where the reading before ends, if its last words could not be placed."""
        for at in bursts:
            if unread <= SLACK or self._holds_cue(at):
                return at
            unread -= len(self._bursts[at].letters)
        return bursts.stop

    def _holds_cue(self, at: int) -> bool:
        return holds_cue(self._bursts[at].letters, self._language)
