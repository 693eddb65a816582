"""What two takes of a chapter have in common, whichever of them was made first and however many steps lie between."""

from collections.abc import Hashable, Iterator
from itertools import product
from math import inf
from typing import NamedTuple

from prooflisten.audio.time_map import SAME, Kept, TimeMap
from prooflisten.store.lineage import Lineage, Parent, audio_of
from prooflisten.store.tables import Take

DIGITS = 3


class _Stretch(NamedTuple):
    origin: Hashable  # the sound that it was taken from
    origin_s: float
    at_s: float
    length_s: float


def map_between(lineage: Lineage, old: Take, new: Take) -> TimeMap:
    """It keeps nothing if one of them is another recording."""
    if old.audio_key and audio_of(old) == audio_of(new):
        return SAME
    return TimeMap(
        Kept(one.at_s + start_s - one.origin_s, other.at_s + start_s - other.origin_s, end_s - start_s)
        for one, other in product(_stretches(lineage, old), _stretches(lineage, new))
        if one.origin == other.origin
        and (start_s := max(one.origin_s, other.origin_s))
        < (end_s := min(one.origin_s + one.length_s, other.origin_s + other.length_s))
    )


def _stretches(lineage: Lineage, take: Take) -> list[_Stretch]:
    parents = list(lineage.ancestors(take))
    first = parents[-1].take if parents else take
    stretches = [_Stretch(audio_of(first) if first.audio_key else first.id, 0.0, 0.0, inf)]
    for parent in reversed(parents):
        stretches = [*_kept(stretches, parent.time_map), *_added(parent)]
    return stretches


def _kept(stretches: list[_Stretch], time_map: TimeMap) -> Iterator[_Stretch]:
    for each, (old_s, new_s, length_s) in product(stretches, time_map.kept):
        if (start_s := max(old_s, each.at_s)) < (end_s := min(old_s + length_s, each.at_s + each.length_s)):
            yield _Stretch(each.origin, each.origin_s + start_s - each.at_s, new_s + start_s - old_s, end_s - start_s)


def _added(parent: Parent) -> Iterator[_Stretch]:
    """Each edit starts from the recording again. What two of them add at one place, at one length, is one pickup."""
    left_s = reached_s = 0.0
    for old_s, new_s, length_s in parent.time_map.kept:
        if new_s > reached_s:
            place = tuple(round(time_s, DIGITS) for time_s in (left_s, old_s, new_s - reached_s))
            yield _Stretch((audio_of(parent.take), place), 0.0, reached_s, new_s - reached_s)
        left_s, reached_s = old_s + length_s, new_s + length_s
    yield _Stretch(("the end of", parent.made_id), 0.0, reached_s, inf)  # its length may not be known yet
