"""Lines up two sequences of words, in near-linear time, however much one lacks or adds."""

from collections.abc import Hashable, Iterator, Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

from rapidfuzz.distance import Levenshtein

_ANCHOR_WORDS = 6  # a run this long is no accident
_SMALL = 400 * 400  # word pairs; up to here, the quadratic matcher is quick
_LARGEST = 20_000 * 20_000  # beyond this, a stretch in which no anchor was found is left unmatched
_PHRASE = 3


class Match(NamedTuple):
    expected: int
    heard: int
    size: int


class Difference(NamedTuple):
    """Words of the manuscript, and the words heard in their place. Either may be empty."""

    expected: range
    heard: range

    @property
    def size(self) -> int:
        return max(len(self.expected), len(self.heard))

    @property
    def surplus(self) -> int:
        return len(self.heard) - len(self.expected)

    def through(self, later: "Difference") -> "Difference":
        return Difference(range(self.expected.start, later.expected.stop), range(self.heard.start, later.heard.stop))


def matches(expected: Sequence[str], heard: Sequence[str], within: Difference) -> list[Match]:
    """Runs of equal words, in order.

    Edit distance is fast but scatters a sentence over a skipped passage wherever a word happens to fit, so it only
    gives the anchors. Between them the longest runs are taken first, which keeps a skip or a repeat in one piece.
    """
    if len(within.expected) * len(within.heard) <= _SMALL:
        return _longest_first(expected, heard, within)
    numbers: dict[str, int] = {}
    first, second = (
        [numbers.setdefault(words[index], len(numbers)) for index in span]
        for words, span in ((expected, within.expected), (heard, within.heard))
    )
    edits = Levenshtein.editops(first, second, score_hint=len(second) // 16)
    anchors = [
        Match(within.expected.start + a, within.heard.start + b, size)
        for a, b, size in edits.as_matching_blocks()
        if size >= _ANCHOR_WORDS
    ]
    return sorted([*anchors, *(match for gap in gaps(anchors, within) for match in _fill(expected, heard, gap))])


def gaps(found: Sequence[Match], within: Difference) -> Iterator[Difference]:
    """What lies between the matches."""
    expected, heard = within.expected.start, within.heard.start
    for match in (*found, Match(within.expected.stop, within.heard.stop, 0)):
        if match.expected > expected or match.heard > heard:
            yield Difference(range(expected, match.expected), range(heard, match.heard))
        expected, heard = match.expected + match.size, match.heard + match.size


def _fill(expected: Sequence[str], heard: Sequence[str], gap: Difference) -> list[Match]:
    pairs = len(gap.expected) * len(gap.heard)
    if pairs <= _SMALL:
        return _longest_first(expected, heard, gap)
    if pairs > _LARGEST:
        return []
    # Phrases recur far less than words, which keeps the matcher quick.
    first, second = (
        [tuple(words[index : index + _PHRASE]) for index in span[: 1 - _PHRASE]]
        for words, span in ((expected, gap.expected), (heard, gap.heard))
    )
    found = [match for match in _blocks(first, second, gap) if match.size > 1]
    small = [rest for rest in gaps(found, gap) if len(rest.expected) * len(rest.heard) <= _SMALL]
    return found + [match for rest in small for match in _longest_first(expected, heard, rest)]


def _longest_first(expected: Sequence[str], heard: Sequence[str], within: Difference) -> list[Match]:
    first = expected[within.expected.start : within.expected.stop]
    second = heard[within.heard.start : within.heard.stop]
    found = _blocks(first, second, within)
    # In text that repeats itself, the longest run may be the wrong copy, which leaves a false skip and a false repeat.
    if sum(gap.size for gap in gaps(found, within)) > Levenshtein.distance(first, second) * 1.5 + 1:
        blocks = Levenshtein.editops(first, second).as_matching_blocks()
        return [Match(within.expected.start + a, within.heard.start + b, size) for a, b, size in blocks if size]
    return found


def _blocks(first: Sequence[Hashable], second: Sequence[Hashable], within: Difference) -> list[Match]:
    blocks = SequenceMatcher(None, first, second, autojunk=False).get_matching_blocks()
    return [Match(within.expected.start + a, within.heard.start + b, size) for a, b, size in blocks if size]
