"""Divides the reading into attempts, and drops those that another makes unneeded."""

from collections.abc import Mapping, Sequence
from itertools import pairwise

import numpy as np

from prooflisten.proofing.retakes.bursts import Burst
from prooflisten.proofing.retakes.cues import is_cue
from prooflisten.proofing.retakes.following import Place
from prooflisten.proofing.retakes.spelt import open_alike

# In letters.
SLACK = 3  # by which a place may be out
SMALL_WORD = 3  # which may go unheard at the start of a reading
SKIP = 30
_FEW = 8  # so few may match the text by chance
_CHANCE_ERRORS = 0.4  # of a burst's letters; with more, it too may match by chance
_LOOK_BACK = 5  # attempts
_AS_LONG = 1.4
_CLEAR_PAUSE_S = 0.15

_Attempt = list[int]  # the bursts of one unbroken reading, less those that read no text


class Attempts:
    def __init__(self, bursts: Sequence[Burst], places: Mapping[int, Place], length: int, language: str) -> None:
        """`length` is the text's."""
        self._bursts, self._places, self._length, self._language = bursts, places, length, language
        self.kept: list[int] = []  # the bursts that read the text once, in order
        self.dropped: dict[int, range] = {}  # by their first burst
        self.afterthoughts: set[int] = set()  # of those, the ones that say again a part of what is kept before them
        self._all = self._split()
        self._first_read_by = np.full(length, len(bursts))  # for each letter, an attempt's first burst
        for attempt in reversed(self._all):
            self._first_read_by[self._text_of(attempt)] = attempt[0]
        self._drop()

    def _split(self) -> list[_Attempt]:
        attempts: list[_Attempt] = []
        for at, place in self._places.items():
            if attempts:
                last = attempts[-1][-1]
                unplaced = self._places[last].tail + sum(len(each.letters) for each in self._bursts[last + 1 : at])
                if 0 <= place.start - self._places[last].end <= SKIP + 2 * unplaced:
                    attempts[-1].append(at)
                    continue
            attempts.append([at])
        return attempts

    def _drop(self) -> None:
        """From the last attempt to the first, since the last reading is the one to keep."""
        is_kept = np.zeros(self._length, bool)
        kept: list[_Attempt] = [[]]
        for number, attempt in reversed(list(enumerate(self._all))):
            text = self._text_of(attempt)
            if self._is_read_before(attempt) and self._is_afterthought(number, kept[-1]):
                self.afterthoughts.add(attempt[0])
                keep = 0
            elif join := self._join(attempt, kept[-1]):
                keep, chatter = join
                del kept[-1][:chatter]
            elif count := self._said_again(attempt, kept[-1]):
                keep, first, last = len(attempt), kept[-1][0], kept[-1][count - 1]
                self.afterthoughts.add(first)
                self.dropped[first] = range(first, last + 1)
                del kept[-1][:count]
            else:
                keep = 0 if is_kept[text].any() and (~is_kept[text]).sum() <= SMALL_WORD else len(attempt)
            if attempt[keep:]:
                self.dropped[attempt[keep]] = range(attempt[keep], attempt[-1] + 1)
            if keep:
                kept.append(attempt[:keep])
                is_kept[self._text_of(kept[-1])] = True
        self.kept = [at for attempt in reversed(kept) for at in attempt]

    def _text_of(self, attempt: _Attempt) -> slice:
        return slice(self._places[attempt[0]].start, self._places[attempt[-1]].end)

    def _is_read_before(self, attempt: _Attempt) -> bool:
        is_new = self._first_read_by[self._text_of(attempt)] >= attempt[0]
        return bool(is_new.sum() <= min(SLACK, len(is_new) // 3))

    def _is_afterthought(self, number: int, following: _Attempt) -> bool:
        """It stops short of where an earlier attempt got to, and the narrator goes on from that one."""
        last = self._places[self._all[number][-1]]
        end = last.end + last.tail + SLACK
        if following and (goes_on_at := self._text_of(following).start) <= end:
            return False
        for earlier in self._all[max(0, number - _LOOK_BACK) : number]:
            if (reached := self._text_of(earlier).stop) > end and (
                not following or 0 <= goes_on_at - reached <= SKIP or self._join(earlier, following)
            ):
                return True
        return False

    def _join(self, attempt: _Attempt, following: _Attempt) -> tuple[int, int] | None:
        """How many of its bursts lead up to the next reading, and how many of that one's only seemed to be text."""
        if not following:
            return None
        first = self._bursts[following[0]]
        keep = self._pause_at(attempt, following[0])
        stands_alone = len(following) > 1 and first.after.seconds >= _CLEAR_PAUSE_S
        is_unlike = self._places[following[0]].errors > _CHANCE_ERRORS * len(first.letters)
        is_slight = len(first.letters) < _FEW or is_unlike or is_cue(first.letters, self._language)
        may_be_chatter = stands_alone and is_slight and self._is_read_before(following[:1])
        if not may_be_chatter or (keep is not None and self._are_alike(self._bursts[attempt[keep]], first)):
            return None if keep is None else (keep, 0)
        if (later := self._pause_at(attempt, following[1])) is not None:
            return later, int(later != keep)
        goes_on = abs(self._places[following[1]].start - self._text_of(attempt).stop) <= SMALL_WORD
        return (len(attempt), 1) if goes_on else None

    def _said_again(self, attempt: _Attempt, following: _Attempt) -> int:
        """With no pause to join them at: how many of the next reading's bursts say this one's end again, no better."""
        read = self._text_of(attempt)
        again = [at for at in following if self._places[at].start < read.stop - SMALL_WORD]
        if not again or (own := self._text_of(again)).start < read.start or abs(own.stop - read.stop) > SLACK:
            return 0
        earlier = [at for at in attempt if self._places[at].end > own.start]
        is_apart = min(self._bursts[again[0]].before.seconds, self._bursts[again[-1]].after.seconds) >= _CLEAR_PAUSE_S
        return len(again) if is_apart and self._errors(earlier) <= self._errors(again) else 0

    def _errors(self, attempt: _Attempt) -> int:
        places = [self._places[at] for at in attempt]
        skipped = (max(0, later.start - one.end - one.tail) for one, later in pairwise(places))
        return sum(place.errors for place in places) + sum(skipped)

    def _are_alike(self, earlier: Burst, later: Burst) -> bool:
        """A short word may be spelt in any way, but takes about as long each time."""
        shorter_s, longer_s = sorted(burst.end_s - burst.start_s for burst in (earlier, later))
        is_as_long = longer_s <= _AS_LONG * shorter_s and not is_cue(later.letters, self._language)
        return is_as_long or open_alike(earlier.letters, later.letters)

    def _pause_at(self, attempt: _Attempt, again: int) -> int | None:
        """The attempt's longest pause before the word with which that burst opens."""
        place, burst = self._places[again], self._bursts[again]
        misses = {n: miss for n, at in enumerate(attempt) if (miss := self._miss(at, place, burst)) is not None}
        if not misses:
            return None
        keep = min(misses, key=lambda n: (misses[n], -self._bursts[attempt[n]].before.seconds))
        # With next to no pause in either reading, this is within a phrase whose first words could not be placed.
        is_tight = max(burst.before.seconds, self._bursts[attempt[keep]].before.seconds) < _CLEAR_PAUSE_S
        return None if is_tight and not is_cue(self._bursts[again - 1].letters, self._language) else keep

    def _miss(self, at: int, place: Place, burst: Burst) -> int | None:
        """By how many letters it opens at another place than that burst, if it may be at the same word."""
        own = self._places[at]
        if abs(own.start - place.start) > SKIP:
            return None
        if early := [b - a for a in own.opens for b in place.opens if 0 <= b - a <= SMALL_WORD]:
            return min(early)
        is_near = abs(own.start - place.start) <= _FEW
        return _FEW if is_near and open_alike(self._bursts[at].letters[:_FEW], burst.letters) else None
