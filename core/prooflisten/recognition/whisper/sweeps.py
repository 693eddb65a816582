"""Transcribes a window, and goes back for whatever Whisper dropped, looped on or gave up on."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Generic

from prooflisten.audio.block import Samples
from prooflisten.recognition.recogniser import Speech, Sweep, TimedWord, unworded
from prooflisten.recognition.voicing import HOP, Voicing
from prooflisten.recognition.whisper.decoding import Decoding, Encoded, LoadedWhisper
from prooflisten.recognition.whisper.word_times import group_tokens, time_words

_WORTH_ANOTHER_TRY_S = 0.9  # of voice without words
_WORTH_HALVING_S = 5.0  # likewise, where it has given up twice
_MOST_TRIES = 4
_PAUSE_SEARCH = 20  # frames before the unworded voice, in which to start again
_CROWD, _CROWDED_FRAMES = 4, 12  # so many words in so few frames were never said
_NO_SPEECH, _UNSURE = 0.6, -1.0  # Whisper's own rule for text that it made up on silence


@dataclass(frozen=True, kw_only=True)
class WhisperSweep(Generic[Encoded]):
    whisper: LoadedWhisper[Encoded]
    decoding: Decoding[Encoded]
    words: list[TimedWord]

    def log_ratio(self, first: TimedWord, last: TimedWord, rivals: Iterable[str], *, with_next: bool) -> float | None:
        tokens, count = self.decoding.tokens, last.tokens.stop + with_next
        lead, trail = map(self.whisper.text, (tokens[: first.tokens.start], tokens[last.tokens.stop : count]))
        ratios = (self.whisper.log_ratio(self.decoding, count, lead + rival + trail) for rival in dict.fromkeys(rivals))
        return min((ratio for ratio in ratios if ratio is not None), default=None)


def sweep_window(
    whisper: LoadedWhisper[Encoded],
    window: Speech,
    whole: Decoding[Encoded],
    decode: Callable[[Samples], Decoding[Encoded]],
) -> Sequence[Sweep]:
    """`whole` is Whisper's first try at the window, and `decode` makes a further one at a part of it."""
    samples, voicing = window.samples, window.voicing

    def sweep(start: int, end: int, decoding: Decoding[Encoded] | None = None) -> WhisperSweep[Encoded]:
        decoding = decoding or decode(samples[start * HOP : end])
        words = _words_said(whisper, decoding, voicing, start, max(start + 1, min(end, len(samples)) // HOP))
        return WhisperSweep(whisper=whisper, decoding=decoding, words=words)

    def rivals(sweeps: list[WhisperSweep[Encoded]], start: int, end: int) -> Iterator[list[WhisperSweep[Encoded]]]:
        """Other ways of hearing the window, for a hole between these frames. The cheaper comes first."""
        kept, cut = [], 0
        words_end = max((word.end for one in sweeps for word in one.words if word.start < start), default=0)
        if words_end:
            cut = voicing.quietest(max(words_end - 5, start - _PAUSE_SEARCH, 0), start + _PAUSE_SEARCH // 2)
            kept = [replace(one, words=[word for word in one.words if word.start < min(cut, start)]) for one in sweeps]
            yield [*kept, sweep(cut, len(samples))]
        if not words_end or voicing.voiced_s(start, end) >= _WORTH_HALVING_S:
            # From the same start it would only do the same, so it hears the two halves apart.
            middle = voicing.quietest(*_middle(start, end))
            yield [*kept, sweep(cut, middle * HOP), sweep(middle, len(samples))]

    sweeps = [sweep(0, len(samples), whole)]
    tried = -1
    for _ in range(_MOST_TRIES - 1):
        holes = [hole for hole in _holes(sweeps, voicing) if hole[0] > tried]
        if not holes:
            break
        start, tried = holes[0]
        enough_s = _missing_s(sweeps, voicing) - _WORTH_ANOTHER_TRY_S / 2
        if better := next((one for one in rivals(sweeps, start, tried) if _missing_s(one, voicing) < enough_s), None):
            sweeps, tried = better, start
    return sweeps


def _middle(start: int, end: int) -> tuple[int, int]:
    return (2 * start + end) // 3, end + _PAUSE_SEARCH


def _holes(sweeps: Sequence[Sweep], voicing: Voicing) -> list[tuple[int, int]]:
    return [stretch for stretch in unworded(sweeps, voicing) if voicing.voiced_s(*stretch) >= _WORTH_ANOTHER_TRY_S]


def _missing_s(sweeps: Sequence[Sweep], voicing: Voicing) -> float:
    return sum(voicing.voiced_s(*hole) for hole in _holes(sweeps, voicing))


def _words_said(
    whisper: LoadedWhisper[Encoded], decoding: Decoding[Encoded], voicing: Voicing, start: int, end: int
) -> list[TimedWord]:
    """Of a decoding of these frames of the window, the words that Whisper did not make up."""
    scores = decoding.log_probabilities
    suspects_silence = decoding.no_speech > _NO_SPEECH
    if suspects_silence and sum(scores) < _UNSURE * len(scores):
        return []
    grouped = group_tokens([token for token in decoding.tokens if token != whisper.end], whisper.text)
    words = time_words(grouped, decoding, voicing.between(start, end))
    said = [word._replace(start=word.start + start, end=word.end + start) for word in _without_crowds(words)]

    def is_sure(word: TimedWord) -> bool:
        return not suspects_silence and scores[word.tokens[0]] > _UNSURE

    # A doubtful word with no sound under it is made up too.
    return [word for word in said if voicing.audible[max(0, word.start - 1) : word.end + 1].any() or is_sure(word)]


def _without_crowds(words: list[TimedWord]) -> list[TimedWord]:
    """Words that Whisper made up find no audio of their own, and pile up in one place."""
    crowded: set[int] = set()
    for first in range(len(words) - _CROWD + 1):
        if sum(word.end - word.start for word in words[first : first + _CROWD]) <= _CROWDED_FRAMES:
            crowded.update(at for at in range(first, first + _CROWD) if words[at].end - words[at].start <= 4)
    return [word for at, word in enumerate(words) if at not in crowded]
