"""Transcribes a window, and goes back for whatever Whisper dropped, looped on or gave up on."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from prooflisten.audio.block import Samples
from prooflisten.recognition.voicing import HOP, Voicing
from prooflisten.recognition.whisper.word_times import TimedWord, group_tokens, time_words, unworded

if TYPE_CHECKING:
    from prooflisten.recognition.whisper.decoder import Memory
    from prooflisten.recognition.whisper.model import Decoding, Draft, Whisper

_WORTH_ANOTHER_TAKE_S = 0.9  # of voice without words
_MOST_TAKES = 4
_PAUSE_SEARCH = 20  # frames before the unworded voice, in which to start again
_CROWD, _CROWDED_FRAMES = 4, 12  # so many words in so few frames were never said
_NO_SPEECH, _UNSURE = 0.6, -1.0  # Whisper's own rule for text that it made up on silence


@dataclass(frozen=True, kw_only=True)
class Take:
    """One run of Whisper, from some frame of a window to its end, and the words that are kept from it."""

    decoding: "Decoding"
    words: list[TimedWord]


def transcribe(
    whisper: "Whisper",
    samples: Samples,
    voicing: Voicing,
    draft: Callable[[], "Draft | None"],
    encoded: "Memory | None" = None,
) -> list[Take]:
    takes = [_take(whisper, samples, voicing, 0, draft(), encoded)]
    tried = -1
    for _ in range(_MOST_TAKES - 1):
        holes = [hole for hole in _holes(takes, voicing) if hole[0] > tried]
        if not holes:
            break
        start, tried = holes[0]
        words_end = max((word.end for take in takes for word in take.words if word.start < start), default=0)
        if words_end:
            cut = voicing.quietest(max(words_end - 5, start - _PAUSE_SEARCH, 0), start + _PAUSE_SEARCH // 2)
            kept = [
                replace(take, words=[word for word in take.words if word.start < min(cut, start)]) for take in takes
            ]
            rival = [*kept, _take(whisper, samples, voicing, cut, draft())]
        else:  # from the same start it would only do the same, so it hears the two halves apart
            cut = voicing.quietest(*_middle(start, tried))
            head = _take(whisper, samples[: cut * HOP], voicing, 0, draft())
            rival = [head, _take(whisper, samples, voicing, cut, draft())]
        if _missing_s(rival, voicing) < _missing_s(takes, voicing) - _WORTH_ANOTHER_TAKE_S / 2:
            takes, tried = rival, start
    return takes


def _middle(start: int, end: int) -> tuple[int, int]:
    return (2 * start + end) // 3, end + _PAUSE_SEARCH


def _holes(takes: list[Take], voicing: Voicing) -> list[tuple[int, int]]:
    stretches = unworded([word for take in takes for word in take.words], voicing)
    return [stretch for stretch in stretches if voicing.voiced_s(*stretch) >= _WORTH_ANOTHER_TAKE_S]


def _missing_s(takes: list[Take], voicing: Voicing) -> float:
    return sum(voicing.voiced_s(*hole) for hole in _holes(takes, voicing))


def _take(
    whisper: "Whisper",
    samples: Samples,
    voicing: Voicing,
    start: int,
    draft: "Draft | None",
    encoded: "Memory | None" = None,
) -> Take:
    decoding = whisper.transcribe(samples[start * HOP :], draft, encoded)
    scores = decoding.log_probabilities
    if decoding.no_speech > _NO_SPEECH and sum(scores) < _UNSURE * len(scores):
        return Take(decoding=decoding, words=[])
    grouped = group_tokens([token for token in decoding.tokens if token != whisper.end], whisper.text)
    words = time_words(grouped, decoding.attention, voicing.between(start, max(start + 1, len(samples) // HOP)))
    said = [word._replace(start=word.start + start, end=word.end + start) for word in _without_crowds(words)]
    # A doubtful word with no sound under it is made up too.
    said = [w for w in said if voicing.audible[max(0, w.start - 1) : w.end + 1].any() or scores[w.tokens[0]] > _UNSURE]
    return Take(decoding=decoding, words=said)


def _without_crowds(words: list[TimedWord]) -> list[TimedWord]:
    """Words that Whisper made up find no audio of their own, and pile up in one place."""
    crowded: set[int] = set()
    for first in range(len(words) - _CROWD + 1):
        if sum(word.end - word.start for word in words[first : first + _CROWD]) <= _CROWDED_FRAMES:
            crowded.update(at for at in range(first, first + _CROWD) if words[at].end - words[at].start <= 4)
    return [word for at, word in enumerate(words) if at not in crowded]
