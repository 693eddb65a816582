"""Finds where a narrator started again with no help from a manuscript: what follows a pause was just said."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from rapidfuzz import fuzz
from rapidfuzz.distance import Levenshtein

from prooflisten.proofing.retakes.cues import holds_cue, is_cue

_LONGEST_ATTEMPT = 600  # letters, or about a minute
_OPENING, _OPENS_ALIKE = 10, 50  # letters; out of 100
_ERROR_COST = 1.5  # against 1 for each letter that is the same


class Likeness(NamedTuple):
    """How some speech compares, in letters, with what is said after it."""

    same: int  # from the start of both
    errors: int  # among those
    stray: int  # between them and the next pause
    chatter: int  # after that pause
    has_cue: bool

    @property
    def is_possible(self) -> bool:
        if self.has_cue or self.stray <= 3:
            return self.same >= 3 + 2 * self.errors / 3 and self.chatter <= 60
        return self.same >= max(8, self.stray) and self.chatter <= 60

    @property
    def is_certain(self) -> bool:
        """Writers repeat themselves too, so it takes a cue, or several words that are broken off and said again."""
        if self.has_cue:
            return self.is_possible and self.same >= 4
        return (
            self.stray <= 2 + self.same / 16
            and self.errors <= self.same / 8
            and self.same >= 10 + min(self.chatter, 15) >= self.chatter / 2
        )


def abandoned(said: Sequence[str], language: str, counts: Callable[[Likeness], bool]) -> Iterator[range]:
    """Each attempt with its cue and chatter, the last first. `said` is the letters between each pause and the next."""
    at, kept = len(said), ""
    while at > 0:
        attempts = (range(first, at) for first in _starts(said, at, kept))
        attempt = next((each for each in attempts if counts(_likeness(said, each, kept, language))), None)
        if attempt:
            yield attempt
            at = attempt.start
        else:
            at -= 1
            kept = (said[at] + kept)[:_LONGEST_ATTEMPT]


def _starts(said: Sequence[str], stop: int, kept: str) -> Iterator[int]:
    earlier = ""
    for first in reversed(range(stop)):
        if len(earlier := said[first] + earlier) > _LONGEST_ATTEMPT:
            return
        size = min(_OPENING, len(said[first]))
        if size and fuzz.ratio(earlier[:size], kept[:size]) >= _OPENS_ALIKE:
            yield first


def _likeness(said: Sequence[str], attempt: range, kept: str, language: str) -> Likeness:
    parts = said[attempt.start : attempt.stop]
    earlier = "".join(parts)
    same = errors = 0
    best = 0.0, 0, 0, 0
    for kind, start, end, other_start, other_end in Levenshtein.opcodes(earlier, kept[: len(earlier)]).as_list():
        if kind == "equal":
            same += end - start
            best = max(best, (same - _ERROR_COST * errors, same, errors, end))
        else:
            errors += max(end - start, other_end - other_start)
    _, same, errors, reached = best
    count = pause = 0
    while pause < reached:
        pause, count = pause + len(parts[count]), count + 1
    ending = earlier[reached:pause]
    has_cue = any(holds_cue(part, language) for part in parts[count:]) or bool(ending and is_cue(ending, language))
    return Likeness(same, errors, pause - reached, len(earlier) - pause, has_cue)
