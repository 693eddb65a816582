"""Ties a chapter's faults to the places where its names were read."""

from bisect import bisect_left
from collections.abc import Iterable

from prooflisten.manuscript.words import Wording
from prooflisten.proofing.names.errors import is_only_names
from prooflisten.proofing.names.spelt import plain_words
from prooflisten.proofing.suspicions import Suspicion
from prooflisten.recognition.hearing import SaidName


def is_misspelt(place: SaidName) -> bool:
    return plain_words(place.heard) != plain_words(place.written)


class ChapterNames:
    def __init__(self, places: Iterable[SaidName], expected: Wording, heard: Wording) -> None:
        self._places = sorted((place._replace(sound="") for place in places), key=_middle_s)
        self._expected, self._heard = expected, heard

    def is_part_of(self, place: SaidName, fault: Suspicion) -> bool:
        """By its time, or by its word: a name that is reported as skipped has no time in the fault."""
        starts = (self._expected.words[at].start for at in fault.difference.expected)
        return place in self._during(fault) or place.text_start in starts

    def _during(self, fault: Suspicion) -> list[SaidName]:
        first, stop = (bisect_left(self._places, time_s, key=_middle_s) for time_s in (fault.start_s, fault.end_s))
        return self._places[first:stop]

    def misheard(self, fault: Suspicion) -> list[SaidName]:
        """The places of a fault that is about nothing else. The check of the whole book reports such a fault."""
        places = self._during(fault)
        if not (any(map(is_misspelt, places)) and is_only_names(fault, self._expected, self._heard)):
            return []
        return places


def _middle_s(place: SaidName) -> float:
    return (place.start_s + place.end_s) / 2
