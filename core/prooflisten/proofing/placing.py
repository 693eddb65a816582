"""Finds the part of the manuscript that one block reads."""

from collections import Counter

from rapidfuzz.distance import Levenshtein

from prooflisten.manuscript.languages import sound_keys
from prooflisten.manuscript.readings import phrase_readings
from prooflisten.manuscript.script import PHRASE_WORDS, Script
from prooflisten.manuscript.words import Wording
from prooflisten.proofing.alignment import Difference, matches
from prooflisten.proofing.lines import Lines, place_lines
from prooflisten.recognition.transcript import Transcript

_MARGIN = 60  # words searched either side of where the phrases point
_BAND = 16  # phrases whose offsets are this close vote together
_NEAR_TIE = 0.7  # of a text that recurs, the nearest copy is taken
_EDGE = 8  # fewer words than this at a block's edge belong with their neighbours


def place(script: Script, heard: Transcript, previous: int | None) -> list[Difference]:
    """The stretches of the manuscript that were read, each with its heard words; more than one after a long skip.

    `previous` is where the block before ended.
    """
    if isinstance(script, Lines):
        return place_lines(script, heard)
    whole = Difference(range(len(script.wording)), range(len(heard)))
    if len(whole.expected) <= len(heard) + _EDGE and previous is None:
        return [whole]
    found = _place(script, heard, whole.heard, previous)
    if not found and len(heard) < _EDGE:  # too few words to place, but they may be the recogniser's invention
        start = previous or 0
        return [Difference(whole.expected[start : start + len(heard)], whole.heard)]
    return found


def _place(script: Script, heard: Wording, span: range, previous: int | None) -> list[Difference]:
    said = sound_keys(heard)
    offsets = [
        at - index
        for index in span[: 1 - PHRASE_WORDS]
        for at in script.places(said[index : index + PHRASE_WORDS], (previous or 0) + index - span.start)
    ]
    if not offsets:
        return []
    votes = Counter(offset // _BAND for offset in offsets)
    expected_offset = (previous or 0) - span.start
    support = {band: count + max(votes[band - 1], votes[band + 1]) for band, count in votes.items()}
    enough = _NEAR_TIE * max(support.values())
    offset = min((at for at in offsets if support[at // _BAND] >= enough), key=lambda at: abs(at - expected_offset))
    length = len(script.wording)
    searches = []
    for margin in (_EDGE, _MARGIN):  # the narrow search wins a tie
        nearby = range(max(0, span.start + offset - margin), min(length, span.stop + offset + margin))
        found = matches(sound_keys(script.wording), said, Difference(nearby, span))
        searches.append([run for run in found if run.size >= PHRASE_WORDS])
    runs = max(searches, key=lambda found: sum(run.size for run in found))
    if not runs:
        return []

    first, last = runs[0], runs[-1]
    start, stop = first.expected, last.expected + last.size
    head, tail = range(span.start, first.heard), range(last.heard + last.size, span.stop)
    before = _place(script, heard, head, previous) if len(head) >= _EDGE else []
    after = _place(script, heard, tail, stop) if len(tail) >= _EDGE else []
    if not before:
        edge = previous or 0
        options = (range(max(0, start - count), start) for count in range(len(head) + 3))
        start = edge if 0 <= start - edge < len(head) + _EDGE else _likest(script, heard, head, list(options)).start
    if not after:
        options = (range(stop, min(length, stop + count)) for count in range(len(tail) + 3))
        stop = length if length - stop < len(tail) + _EDGE else _likest(script, heard, tail, list(options)).stop
    own = range(head.stop if before else span.start, tail.start if after else span.stop)
    return [*before, Difference(range(start, stop), own), *after]


def _likest(script: Script, heard: Wording, span: range, options: list[range]) -> range:
    said = phrase_readings(heard, span)[0]
    return min(options, key=lambda option: Levenshtein.distance(phrase_readings(script.wording, option)[0], said))
