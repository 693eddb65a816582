"""Which bursts can be cut, so that what is left reads the text once and whole."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from rapidfuzz import fuzz

from prooflisten.proofing.retakes.bursts import Burst
from prooflisten.proofing.retakes.cues import holds_cue, is_cue
from prooflisten.proofing.retakes.following import Place
from prooflisten.proofing.retakes.repeats import abandoned

# In letters.
SLACK = 3  # by which a place may be out
_SMALL_WORD = 2  # which may go unheard at the start of a reading
_SKIP = 30
_LOOK_BACK, _LOOK_AHEAD = 5, 8  # attempts; bursts
_POOR_FIT, _ALIKE = 0.75, 60

Attempt = list[int]  # the bursts of one unbroken reading of the text, less those that read none


class Hole(NamedTuple):
    """Bursts in a row that are to be cut: some attempts, with what was said and done between them."""

    bursts: range
    attempts: list[range]
    is_afterthought: bool = False  # they say again, in part, what was read before them


class Holes:
    def __init__(self, bursts: Sequence[Burst], places: Mapping[int, Place], length: int, language: str) -> None:
        """`length` is the text's."""
        self._bursts, self._places, self._length, self._language = bursts, dict(places), length, language
        self._attempts = self._split()
        self._dropped: dict[int, range] = {}  # by their first burst
        self._afterthoughts: set[int] = set()
        self._drop()

    def __iter__(self) -> Iterator[Hole]:
        dropped = {at for attempt in self._dropped.values() for at in attempt}
        kept = [at for at in sorted(self._places) if at not in dropped]
        for before, after in pairwise([-1, *kept, len(self._bursts)]):
            if (between := range(before + 1, after)) and (hole := self._hole(between)):
                yield hole

    def _split(self) -> list[Attempt]:
        attempts: list[Attempt] = []
        for at, place in self._places.items():
            if attempts:
                last = attempts[-1][-1]
                unplaced = self._places[last].tail + self._count(range(last + 1, at))
                if 0 <= place.start - self._places[last].end <= _SKIP + 2 * unplaced:
                    attempts[-1].append(at)
                    continue
            attempts.append([at])
        return attempts

    def _drop(self) -> None:
        """From the last attempt to the first, since the last reading is the one to keep."""
        first_read_by = np.full(self._length, len(self._attempts))
        for number in reversed(range(len(self._attempts))):
            first_read_by[self._text_of(self._attempts[number])] = number
        is_kept = np.zeros(self._length, bool)
        following: Attempt = []
        for number in reversed(range(len(self._attempts))):
            attempt = self._attempts[number]
            text = self._text_of(attempt)
            if (first_read_by[text] >= number).sum() <= SLACK and self._is_afterthought(number, following):
                self._afterthoughts.add(attempt[0])
                keep = 0
            elif join := self._join(attempt, following):
                keep, chatter = join
                for at in following[:chatter]:
                    del self._places[at]
                following = following[chatter:]
            else:
                keep = 0 if is_kept[text].any() and (~is_kept[text]).sum() <= _SMALL_WORD else len(attempt)
            if attempt[keep:]:
                self._dropped[attempt[keep]] = range(attempt[keep], attempt[-1] + 1)
            if keep:
                following = attempt[:keep]
                is_kept[self._text_of(following)] = True

    def _text_of(self, attempt: Attempt) -> slice:
        return slice(self._places[attempt[0]].start, self._places[attempt[-1]].end)

    def _is_afterthought(self, number: int, following: Attempt) -> bool:
        """It stops short of where an earlier attempt got to, and the narrator goes on from that one."""
        last = self._attempts[number][-1]
        goes_on_at = self._text_of(following).start if following else self._length + SLACK
        end = self._places[last].end + self._places[last].tail + SLACK
        for earlier in self._attempts[max(0, number - _LOOK_BACK) : number] if end < goes_on_at else ():
            reached = self._text_of(earlier).stop
            if reached > end and (
                not following or 0 <= goes_on_at - reached <= _SKIP or self._join(earlier, following)
            ):
                return True
        return False

    def _join(self, attempt: Attempt, following: Attempt) -> tuple[int, int] | None:
        """How many of its bursts lead up to the next reading, and how many of that one's only seemed to be text."""
        for chatter, at in enumerate(following[:2]):
            place, said = self._places[at], self._bursts[at].letters
            is_doubtful = not chatter and len(following) > 1 and (place.fit < _POOR_FIT or is_cue(said, self._language))
            keep = self._pause_at(attempt, place)
            if keep is not None and not (is_doubtful and self._differs(attempt[keep], said)):
                return keep, chatter
            if not is_doubtful:
                break
        return None

    def _pause_at(self, attempt: Attempt, place: Place) -> int | None:
        """The attempt's longest pause before the word at which that place opens."""
        for slack in range(_SMALL_WORD + 1):
            wanted = {start - slack for start in place.opens}
            if same := [n for n, at in enumerate(attempt) if not wanted.isdisjoint(self._places[at].opens)]:
                return max(same, key=lambda n: self._bursts[attempt[n]].before.seconds)
        return None

    def _differs(self, at: int, said: str) -> bool:
        own = self._bursts[at].letters
        return fuzz.ratio(own[: len(said)], said[: len(own)]) < _ALIKE

    def _hole(self, between: range) -> Hole | None:
        """Of all that lies between two bursts that are kept."""
        before, after = self._places.get(between.start - 1), self._places.get(between.stop)
        unread = (after.opens[0] if after and after.opens else after.start if after else self._length) - (
            before.end + before.tail if before else 0
        )
        attempts = [self._dropped[at] for at in between if at in self._dropped]
        if attempts and attempts[0].start in self._afterthoughts:
            stop = between.stop if after else self._past_cues(attempts[-1].stop, between.stop)
            return Hole(range(self._past_text(between.start, attempts[0].start, unread), stop), attempts, True)
        if after is None:
            return None
        stop = self._short_of_text(between, attempts, unread)
        first = attempts[0].start if attempts else stop
        unplaced = self._unplaced_attempts(range(between.start, first), stop, unread, is_in_text=before is not None)
        attempts = [*unplaced, *attempts]
        return Hole(range(attempts[0].start, stop), attempts) if attempts else None

    def _short_of_text(self, between: range, attempts: Sequence[range], unread: int) -> int:
        """Text that is read nowhere may be what the last burst of voice holds, too garbled to be placed."""
        last = self._bursts[between[-1]]
        if between[-1] in self._places or not last.is_voice or unread <= 0 or unread > _SKIP + 2 * len(last.letters):
            return between.stop
        if not last.letters:
            return between[-1]
        if unread < len(last.letters) / 2 or holds_cue(last.letters, self._language):
            return between.stop
        is_read_before = bool(attempts) and self._count(range(between.start, attempts[0].start)) >= unread / 2
        return between.stop if is_read_before and self._differs(attempts[0].start - 1, last.letters) else between[-1]

    def _unplaced_attempts(self, unplaced: range, kept: int, unread: int, *, is_in_text: bool) -> list[range]:
        """Too short or too garbled to be placed, but like what is kept, or followed by a cue."""
        if not unplaced or (
            is_in_text and unread > _SMALL_WORD + 2 * self._count(range(kept, kept + 1)) * (kept not in self._places)
        ):
            return []
        said = [self._bursts[at].letters for at in unplaced]
        following = "".join(burst.letters for burst in self._bursts[kept : kept + _LOOK_AHEAD])
        found: list[range] = []
        for attempt in abandoned([*said, following], self._language, lambda likeness: likeness.is_possible):
            if attempt.stop == (found[0].start - unplaced.start if found else len(said)):
                found.insert(0, unplaced[attempt.start : attempt.stop])
        rest = said[: found[0].start - unplaced.start] if found else said
        cues = [holds_cue(letters, self._language) for letters in rest]
        if is_in_text and False in cues and True in cues[cues.index(False) :]:
            found.insert(0, unplaced[cues.index(False) : len(rest)])
        return found

    def _past_cues(self, start: int, stop: int) -> int:
        return next((at for at in range(start, stop) if not holds_cue(self._bursts[at].letters, self._language)), stop)

    def _past_text(self, start: int, stop: int, unread: int) -> int:
        """Where the reading before ends, if its last words could not be placed."""
        while start < stop and unread > SLACK and not holds_cue(self._bursts[start].letters, self._language):
            start, unread = start + 1, unread - len(self._bursts[start].letters)
        return start

    def _count(self, bursts: range) -> int:
        return sum(len(self._bursts[at].letters) for at in bursts)
