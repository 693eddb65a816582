"""Follows a narrator through the text. At any pause she may go back, skip ahead, or say something else."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import Levenshtein

from prooflisten.proofing.retakes.spelt import Text, between

_REACH = 1500  # letters either side of where the words put a burst: about two minutes of reading
# A path's score is in the high bits of one number, and where it entered the text is in the low ones.
_POINT, _BAND = 1 << 32, 1 << 12
_SAME, _OTHER, _GAP = 2 * _POINT, -_POINT, 2 * _POINT
_SOLID = 3  # letters in a row
_NEVER = -(1 << 60)
_JUMP, _JUMP_PER_DOUBLING, _NEAR = 6, 1.5, 8


class Place(NamedTuple):
    """Where in the text a burst was read."""

    opens: Sequence[int]  # the starts of the words that it may start with; none, if it starts within a word
    start: int  # of its first letter that matches
    end: int  # after its last few that match in a row
    tail: int  # how many letters it has after that
    errors: int  # letters, its own or the text's, that match nothing


class _Path(NamedTuple):
    """The best so far, by the last stretch of text that it read."""

    score: int
    bursts: range
    text: range


def follow(said: Sequence[str], text: Text, near: Sequence[int]) -> list[Place | None]:
    """A place for each burst, or None if it reads no text. `near` is a rough place for each."""
    places: list[Place | None] = [None] * len(said)
    for path in _stretches(said, text, near):
        places[path.bursts.start : path.bursts.stop] = _places(
            said[path.bursts.start : path.bursts.stop], text, path.text
        )
    return places


def _stretches(said: Sequence[str], text: Text, near: Sequence[int]) -> Iterator[_Path]:
    """Local alignment, the last stretch first. Leaving the text is free, and entering it costs by the distance."""
    codes = np.fromiter(map(ord, text.letters), np.int32, len(text.letters))
    is_start = np.zeros(len(codes) + 1, bool)
    is_start[list(text.word_starts)] = True
    bands = [range(max(0, at - _REACH), min(len(codes), at + _REACH) + 1) for at in near]
    best, entered_from = _Path(0, range(0), range(0)), []
    row, last = np.zeros(0, np.int64), range(0)
    for index, (letters, band) in enumerate(zip(said, bands, strict=True)):
        entered_from.append(best)
        if not letters:
            continue
        steps = np.arange(len(band))
        cost = _JUMP + _JUMP_PER_DOUBLING * np.log2(1 + np.abs(steps + band.start - best.text.stop) / _NEAR)
        entering = (best.score - np.rint(cost).astype(np.int64)) * _POINT + index * _BAND + steps
        fresh = np.where(is_start[band.start : band.stop], entering, _NEVER)
        if shared := range(max(band.start, last.start), min(band.stop, last.stop)):
            own = fresh[shared.start - band.start : shared.stop - band.start]
            np.maximum(own, row[shared.start - last.start : shared.stop - last.start], out=own)
        row, last = _read(fresh, letters, codes[band.start : band.stop - 1]), band
        score, entry = divmod(int(row.max()), _POINT)
        if score > best.score:
            first, step = divmod(entry, _BAND)
            best = _Path(score, range(first, index + 1), range(bands[first][step], band[row.argmax()]))
    while best.bursts:
        yield best
        best = entered_from[best.bursts.start]


def _read(row: np.ndarray, letters: str, codes: np.ndarray) -> np.ndarray:
    # With each gap's cost added in advance, skipping letters of the text is a running maximum.
    ramp = np.arange(len(row)) * _GAP
    gains = {letter: np.where(codes == ord(letter), _SAME + _GAP, _OTHER + _GAP) for letter in set(letters)}
    row = np.maximum.accumulate(row + ramp)
    for letter in letters:
        onward = row[:-1] + gains[letter]
        row -= _GAP
        np.maximum(row[1:], onward, out=row[1:])
        np.maximum.accumulate(row, out=row)
    row -= ramp
    return row


def _places(said: Sequence[str], text: Text, span: range) -> Iterator[Place | None]:
    heard = "".join(said)
    edits = Levenshtein.editops(heard, text.letters[span.start : span.stop], score_hint=len(heard) // 16)
    pairs = [(a + at, span.start + b + at) for a, b, size in edits.as_matching_blocks() for at in range(size)]
    reached, reached_heard = span.start, 0
    for first, stop in pairwise([0, *accumulate(map(len, said))]):
        own = pairs[bisect_left(pairs, (first, 0)) : bisect_left(pairs, (stop, 0))]
        if not own:
            yield None
            continue
        (first_heard, start), (last_heard, last) = own[0], own[-1]
        # The letters that match nothing, on either side of the pause, stand for about as many of the text's.
        guesses = min(start, reached + first - reached_heard), start - (first_heard - first)
        opens = between(text.word_starts, min(guesses), max(guesses))
        if not opens and (beside := between(text.word_starts, reached, start)):
            opens = [min(beside, key=lambda at: abs(2 * at - sum(guesses)))]
        reached, reached_heard = last + 1, last_heard + 1
        # A word that was misread or broken off matches a letter here and there by chance.
        runs_on = zip(own, own[_SOLID - 1 :], strict=False)
        solid = [b for a, b in runs_on if b[0] - a[0] == b[1] - a[1] == _SOLID - 1]
        last_heard, last = (solid or own)[-1]
        errors = max(stop - first, reached - start) - len(own)
        yield Place(opens, start, last + 1, stop - last_heard - 1, errors)
