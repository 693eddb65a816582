"""The places where what was heard is no acceptable reading of the manuscript."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache

from prooflisten.manuscript.readings import phrase_readings
from prooflisten.manuscript.sounds import sounds
from prooflisten.manuscript.words import Wording, without_accents
from prooflisten.proofing.alignment import Difference, gaps, matches

PASSAGE_WORDS = 4  # this many words or more are a passage
MOST_WORDS_WEIGHED = 50
_LONGEST_READING = 12  # words, as in "one million two hundred and thirty thousand and five"
_LONGEST_WRITTEN = 3
_MOST_LETTERS_SOUNDED = 500  # a longer reading, such as of a page of digits, is compared by its letters alone
# A reading pairs a few written words with any number of spoken ones, on either side. The shortest are tried first.
_PAIRINGS = sorted(
    ((a, b) for a in range(_LONGEST_READING + 1) for b in range(_LONGEST_READING + 1) if a + b > 0),
    key=sum,
)


@dataclass(frozen=True)
class Comparer:
    expected: Wording
    heard: Wording

    def differences(self, within: Difference) -> list[Difference]:
        return self.audible(self.unmatched(within), within)

    def unmatched(self, within: Difference) -> list[Difference]:
        """Every place where the words are not spelt the same."""
        return list(gaps(matches(self.expected.keys, self.heard.keys, within), within))

    def audible(self, unmatched: list[Difference], within: Difference) -> list[Difference]:
        left = _joined(rest for gap in unmatched if (rest := self._trimmed(gap)).size)
        return list(self._without_straddling(left, within))

    def same(self, difference: Difference) -> bool:
        """Whether the two wordings have a reading in common, by its letters or by its sound."""
        return not _forms(self.expected, difference.expected).isdisjoint(_forms(self.heard, difference.heard))

    def _trimmed(self, difference: Difference) -> Difference:
        """Without the words at either end that are the same in all but spelling."""
        expected, heard = difference
        while pair := self._pairing(expected, heard, from_end=False):
            expected, heard = expected[pair[0] :], heard[pair[1] :]
        while pair := self._pairing(expected, heard, from_end=True):
            expected, heard = expected[: len(expected) - pair[0]], heard[: len(heard) - pair[1]]
        return Difference(expected, heard)

    def _pairing(self, expected: range, heard: range, *, from_end: bool) -> tuple[int, int] | None:
        if max(len(expected), len(heard)) <= _LONGEST_READING and self.same(Difference(expected, heard)):
            return (len(expected), len(heard)) if expected or heard else None
        for a, b in _PAIRINGS:
            if a <= len(expected) and b <= len(heard) and min(a, b) <= _LONGEST_WRITTEN:
                ends = (
                    (expected[len(expected) - a :], heard[len(heard) - b :]) if from_end else (expected[:a], heard[:b])
                )
                if self.same(Difference(*ends)):
                    return a, b
        return None

    def _without_straddling(self, differences: list[Difference], within: Difference) -> Iterator[Difference]:
        """A reading may take in a word that matched by itself: "$5" against "5 dollars", "May 5" and "May the 5"."""
        index = 0
        while index < len(differences):
            difference = differences[index]
            pair = difference.through(differences[min(index + 1, len(differences) - 1)])
            if pair != difference and pair.size <= _LONGEST_READING and self.same(pair):
                index += 1
            elif not any(self._same_with_neighbour(difference, within, side) for side in (-1, 1)):
                yield difference
            index += 1

    def _same_with_neighbour(self, difference: Difference, within: Difference, side: int) -> bool:
        expected, heard = (range(span.start + min(side, 0), span.stop + max(side, 0)) for span in difference)
        inside = all(a.start >= b.start and a.stop <= b.stop for a, b in zip((expected, heard), within, strict=True))
        if not inside or difference.size > _LONGEST_READING:
            return False
        return not set(phrase_readings(self.expected, expected)).isdisjoint(phrase_readings(self.heard, heard))


def needs_second_opinion(difference: Difference) -> bool:
    """Many words where the manuscript has few are extra speech, whichever words they are."""
    return len(difference.heard) <= min(MOST_WORDS_WEIGHED, 8 + 2 * len(difference.expected))


@lru_cache(maxsize=256)
def _forms(wording: Wording, span: range) -> frozenset[str]:
    readings = phrase_readings(wording, span)
    spelt = {"=" + without_accents(reading).replace(" ", "").replace("'", "") for reading in readings}
    sounded = (sounds(reading, wording.language) for reading in readings if len(reading) <= _MOST_LETTERS_SOUNDED)
    return frozenset(spelt.union(*sounded))


def _joined(differences: Iterable[Difference]) -> list[Difference]:
    """Joins neighbours that only a chance match keeps apart."""
    joined: list[Difference] = []
    for difference in differences:
        while joined and _belong_together(joined[-1], difference):
            difference = joined.pop().through(difference)
        joined.append(difference)
    return joined


def _belong_together(first: Difference, second: Difference) -> bool:
    between = second.expected.start - first.expected.stop
    changed_places = not (first.expected or second.heard) or not (first.heard or second.expected)
    if between == 1 and changed_places:
        return True
    smaller = min(first.size, second.size)
    is_passage = max(abs(first.surplus), abs(second.surplus), smaller + 1) >= PASSAGE_WORDS
    return is_passage and between <= min(3, (smaller + 1) // 2)
