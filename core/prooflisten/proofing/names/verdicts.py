"""What to report of the places where a book's names were read, once the ways of each are known."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from statistics import median

from prooflisten.findings import Context, Defect
from prooflisten.manuscript.lexicon import parse_lexicon
from prooflisten.proofing.aligned import AlignedText
from prooflisten.proofing.defects import Fault, describe
from prooflisten.proofing.kinds import PRONUNCIATION
from prooflisten.proofing.names.register import Register, key_of_name
from prooflisten.proofing.names.spelt import commonest, plain_words, spelt_distance, spelt_key
from prooflisten.proofing.names.vocabulary import is_rare
from prooflisten.proofing.names.ways import USUAL, Way
from prooflisten.proofing.places import place_in_text
from prooflisten.recognition.hearing import SaidName

_BETWEEN_NAMES = re.compile("[,;:.!?]")  # one decision must not settle two names
_ANOTHER_WORD = 0.7  # the share of sounds that differ
_ADDED_SOUNDS = 3  # so many more than usual are a word of their own
_HEARD_RIGHT = 1 / 3  # of the usual places


@dataclass(frozen=True)
class Standard:
    """The way of saying a name with which its other ways are compared."""

    number: int
    heard: str  # its commonest spelling
    count: int


class Tally:
    """How often each way of one name was said, and how it was spelt."""

    def __init__(self) -> None:
        self._spellings: dict[int, Counter[str]] = {}
        self._settled: Counter[int] = Counter()

    def add(self, place: SaidName, way: Way, *, is_settled: bool) -> None:
        self._spellings.setdefault(way.number, Counter())[place.heard] += 1
        self._settled[way.number] += is_settled

    @property
    def standard(self) -> Standard:
        """What the finished chapters have comes first, since they are not being judged again."""
        ways = self._spellings
        number = max(ways, key=lambda way: (self._settled[way], ways[way].total(), -way))
        return Standard(number, commonest(ways[number]), ways[number].total())


@dataclass(frozen=True)
class Verdicts:
    register: Register
    standards: dict[str, Standard]
    least_confidence: float

    def is_odd(self, place: SaidName, way: Way | None) -> bool:
        return way is not None and way.number != self.standards[key_of_name(place)].number

    def defects(self, chapter: AlignedText, ways: dict[SaidName, Way | None]) -> Iterator[Defect]:
        """`ways` has the chapter's places, without their sounds."""
        lexicon = parse_lexicon(chapter.script.lexicon)
        odd = {
            place: way
            for place, way in ways.items()
            if way and self.is_odd(place, way) and not self._is_allowed(place, lexicon.get(key_of_name(place), []))
        }
        for fault in chapter.faults(self.least_confidence):
            places = chapter.names.misheard(fault)
            if places and not any(place in odd and not self._is_another_word(place) for place in places):
                yield from self._misheard(chapter, fault, places, ways)
            elif places:
                continue
            # The fault has its defect, and one is enough.
            odd = {place: way for place, way in odd.items() if not chapter.names.is_part_of(place, fault)}
        yield from (self._pronunciation(chapter, place, way) for place, way in odd.items())

    def _misheard(
        self, chapter: AlignedText, fault: Fault, places: Sequence[SaidName], ways: dict[SaidName, Way | None]
    ) -> Iterator[Defect]:
        defect = describe(fault, chapter.script, chapter.heard, chapter.words)
        usual = {place: way for place in places if (way := ways.get(place)) and not self.is_odd(place, way)}
        is_one_name = not _BETWEEN_NAMES.search(defect.expected or "")
        if len(usual) < len(places) or not is_one_name or any(map(self._has_more, places)):
            yield defect
        elif not all(way.is_firm and self._is_heard_right(place) for place, way in usual.items()):
            key = max(map(key_of_name, places), key=lambda key: (self.register.count(key), len(key)))
            yield replace(defect, context=defect.context | Context(group=key))

    def _pronunciation(self, chapter: AlignedText, place: SaidName, way: Way) -> Defect:
        key, language = key_of_name(place), self.register.language
        standard = self.standards[key]
        others = "one other place" if standard.count == 1 else f"{standard.count:,} other places"
        if spelt_key(place.heard, language) == spelt_key(standard.heard, language):
            message = f'"{place.written}" is said differently here than in {others}'
        else:
            message = f'"{place.written}" is said like "{place.heard}" here, but like "{standard.heard}" in {others}'
        words = chapter.script.words_within((place.text_start, place.text_start + 1))
        return PRONUNCIATION.defect(
            message,
            start_s=place.start_s,
            end_s=place.end_s,
            expected=place.written,
            heard=place.heard,
            confidence=way.confidence or self.least_confidence,
            context=place_in_text(chapter.script, words) | Context(group=f"{key} {way.number}"),
        )

    def _is_allowed(self, place: SaidName, respellings: Sequence[str]) -> bool:
        """The word list gives several ways, and this is one."""
        listed = {spelt_key(respelling, self.register.language) for respelling in respellings}
        return len(listed) > 1 and spelt_key(place.heard, self.register.language) in listed

    def _is_another_word(self, place: SaidName) -> bool:
        """Not the name said in another way, but "Mary" for "Ysolde"."""
        key, language, heard = key_of_name(place), self.register.language, plain_words(place.heard)
        if " ".join(heard) != key and self.register.count(" ".join(heard)):
            return True
        apart = min(spelt_distance(place.heard, own, language) for own in (key, self.standards[key].heard))
        return apart >= _ANOTHER_WORD and not any(is_rare(word, language) for word in heard)

    def _has_more(self, place: SaidName) -> bool:
        """A word was added beside the name, and that must not be settled along with the name."""
        language, usual = self.register.language, self.register.ways(key_of_name(place)).usual
        length = median(len(spelt_key(other.heard, language)) for other in usual)
        return " " in place.heard and len(spelt_key(place.heard, language)) >= length + _ADDED_SOUNDS

    def _is_heard_right(self, place: SaidName) -> bool:
        """The same sound was often heard as written, so here it was the recogniser that slipped."""
        key = key_of_name(place)
        usual = self.register.ways(key).usual
        right = sum(plain_words(other.heard) == [key] for other in usual)
        return self.standards[key].number == USUAL and right >= _HEARD_RIGHT * len(usual)
