"""Finds each attempt in a received file, and proofs it against its own sentence."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from math import inf

from prooflisten.checks.chapter import ChapterEvidence
from prooflisten.checks.reply.edges import Edges, Times, edges_of
from prooflisten.checks.signal_defects import CLICK, LONG_SILENCE, NOISE, signal_defects
from prooflisten.findings import Defect
from prooflisten.manuscript.readings import phrase_readings
from prooflisten.manuscript.words import Wording
from prooflisten.proofing.aligned import AlignedText
from prooflisten.proofing.lines import Lines, find_lines
from prooflisten.proofing.word_errors import proof_aligned
from prooflisten.recognition.hearing import HeardWord, Hearing
from prooflisten.recognition.transcript import Transcript

RUNS_ON = "No pause parts it from other speech"
LONGEST_NUMBER = 4  # words
LONGEST_SLATE = 8


@dataclass(frozen=True, kw_only=True)
class Attempt:
    sentence: str
    heard: str
    edges: Edges
    wrong: list[str]
    blemishes: int
    background: list[Defect]  # noise and hum, which are no fault if the chapter has the same
    slates: Sequence[Wording]  # what was said before it and before the attempts that it repeats, the latest first

    def slated_as(self, numbers: Sequence[int]) -> int | None:
        """Which of these pickups it was last announced as."""
        for slate in self.slates:
            for start in range(len(slate)):
                # The longest reading first, so that "twenty one" is not 20. "Take two" counts attempts.
                for stop in range(min(len(slate), start + LONGEST_NUMBER), start, -1):
                    said = set(phrase_readings(slate, range(start, stop)))
                    named = (
                        n for n in numbers if said & set(phrase_readings(Wording(str(n), slate.language), range(1)))
                    )
                    if slate.key(start - 1) != "take" and (number := next(named, None)):
                        return number
        return None


def attempts_in(reply: ChapterEvidence) -> Iterator[Attempt]:
    lines = reply.recorded.script
    if not (isinstance(lines, Lines) and reply.frames and reply.prepared and reply.words):
        return
    heard = Transcript(reply.words, lines.wording.language)
    sounds = [each for each in signal_defects(reply.prepared, reply.options.signal) if each.kind != LONG_SILENCE.name]
    pauses_s, talk_start = [end_s for _, end_s in reply.frames.speech], 0
    for line, in_a_row in groupby(find_lines(lines, heard, pauses_s), lambda found: found.line):
        start, end = lines.spans[line]
        slates: list[Wording] = []
        for found in in_a_row:
            talk, talk_start = range(talk_start, found.heard.start), found.heard.stop
            slates = [Wording(heard.written(talk[-LONGEST_SLATE:]), heard.language), *slates]
            first, last = heard.sources[found.heard[0]], heard.sources[found.heard[-1]]
            words = reply.words[first : last + 1]
            beside = (_times(reply.words[at]) if 0 <= at < len(reply.words) else None for at in (first - 1, last + 1))
            edges = edges_of(reply.frames, [_times(word) for word in words], *beside)
            aligned = AlignedText([_hearing_of(words, edges.speech_s, reply.recorded.hearings)], lines, (start, end))
            noises = [each for each in sounds if _overlap((each.start_s or 0.0, each.end_s or 0.0), edges.speech_s)]
            background = [each for each in noises if each.kind == NOISE.name and "group" in each.context]
            clicks = [each for each in noises if each.kind == CLICK.name]  # they can be taken out
            spoilt = [each for each in noises if each not in (*background, *clicks)]
            yield Attempt(
                sentence=lines.manuscript.text[start:end],
                heard="".join(word.text for word in words).strip(),
                edges=edges,
                wrong=[*_misread(aligned, reply), *(each.message for each in spoilt), *[RUNS_ON] * edges.runs_on],
                blemishes=len(clicks),
                background=background,
                slates=slates,
            )


def _misread(attempt: AlignedText, reply: ChapterEvidence) -> list[str]:
    """In a book a few added words may be the recogniser's own. Here they are far likelier to be a restart."""
    defects = proof_aligned(attempt, reply.options, inf, with_names=False).defects
    added = (said for written, said in attempt.differences if not written and attempt.heard.size(said) > 1)
    return [each.message for each in defects] or [f'Added "{attempt.heard.written(said)}"' for said in added]


def _hearing_of(words: Sequence[HeardWord], speech_s: Times, hearings: Sequence[Hearing] | None) -> Hearing:
    """The evidence on these words alone, as if they were a clip."""
    span = min(speech_s[0], words[0].start_s), max(speech_s[1], words[-1].end_s)
    near = [each for each in hearings or () if each.words and _overlap(_times(each.words[0], each.words[-1]), span)]
    return Hearing(
        words=tuple(words),
        unworded=tuple(one for each in near for one in each.unworded if _overlap(one[:2], speech_s)),
        comparisons=tuple(one for each in near for one in each.comparisons),
        letters=tuple(one for each in near for one in each.letters),
        names=tuple(one for each in near for one in each.names if _overlap((one.start_s, one.end_s), span)),
    )


def _times(*words: HeardWord) -> Times:
    return words[0].start_s, words[-1].end_s


def _overlap(one: Times, other: Times) -> bool:
    return one[0] <= other[1] and other[0] <= one[1]
