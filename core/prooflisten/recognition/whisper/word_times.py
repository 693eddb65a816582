"""When each word was said, from where Whisper looked while writing it, and what voice is left without words."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from prooflisten.manuscript.words import split_words
from prooflisten.recognition.hearing import FRAME_S
from prooflisten.recognition.voicing import Voicing

# In frames of 20 ms: how far a token's sound can reach either side of where Whisper looked hardest.
_REACH_BEFORE, _REACH_AFTER = 12, 14
_FRAMES_PER_LETTER, _FRAMES_PER_DIGIT = 3, 25
_SHORTEST_UNWORDED_S = 0.24  # of voice


class TimedWord(NamedTuple):
    text: str
    tokens: range
    start: int  # in frames of the window
    end: int


def group_tokens(tokens: Sequence[int], text: Callable[[Sequence[int]], str]) -> list[tuple[str, range]]:
    """Whole words with their punctuation, or single characters where the script has no spaces."""
    words: list[tuple[str, range]] = []
    start = 0
    for end in range(1, len(tokens) + 1):
        piece = text(tokens[start:end])
        if piece.endswith("\ufffd") and end - start < 4:  # part of a character
            continue
        joined = words[-1][0] + piece if words else ""
        unspaced = piece[:1].isalpha() and joined[-len(piece) - 1 :][:1].isalpha()
        if words and not piece.startswith(" ") and not (unspaced and _starts_word(joined, len(piece))):
            words[-1] = joined, range(words[-1][1].start, end)
        else:
            words.append((piece, range(start, end)))
        start = end
    return words


def _starts_word(text: str, from_end: int) -> bool:
    return any(word.start == len(text) - from_end for word in split_words(text))


def time_words(words: Sequence[tuple[str, range]], attention: NDArray[np.float32], voicing: Voicing) -> list[TimedWord]:
    if not words:
        return []
    looks = attention[:, :, : len(voicing.power)].mean(axis=0)
    starts = _monotonic_path(np.sqrt(looks))
    timed = []
    for text, tokens in words:
        start, limit = starts[tokens.start], starts[tokens.stop]
        # Punctuation looks at the pause after a word, so only the first token tells where the word is.
        first = looks[tokens.start, start : max(start + 1, starts[tokens.start + 1])]
        peak = start + int(first.argmax())
        length = sum(_FRAMES_PER_DIGIT if c.isdigit() or c in "$£€%" else _weight(c) for c in text)
        start, end = max(start, peak - _REACH_BEFORE), min(limit, peak + _REACH_AFTER + length)
        sounding = np.flatnonzero(voicing.audible[start:end])
        if len(sounding):
            start, end = start + int(sounding[0]), start + int(sounding[-1]) + 1
        timed.append(TimedWord(text, tokens, start, max(start, end)))
    return timed


def _weight(character: str) -> int:
    """A capital may be a letter said by name, and outside the alphabets a character is a syllable."""
    if not character.isalpha():
        return 0
    return _FRAMES_PER_LETTER * (1 if character.islower() else 3)


def _monotonic_path(gain: NDArray[np.float32]) -> list[int]:
    """Shares the frames out among the tokens, in order, for the most gain. Gives each token's first, then the end."""
    totals = np.pad(gain.astype(np.float64).cumsum(axis=1), ((0, 0), (1, 0)))
    frames = np.arange(totals.shape[1])
    best = totals[0]
    choices = []
    for total in totals[1:]:
        entering = best - total
        running = np.maximum.accumulate(entering)
        choices.append(np.maximum.accumulate(np.where(entering == running, frames, 0)))
        best = running + total
    path = [int(frames[-1])]
    for choice in reversed(choices):
        path.append(int(choice[path[-1]]))
    return [0, *(min(start, path[0] - 1) for start in path[:0:-1]), path[0]]


def unworded(words: Sequence[TimedWord], voicing: Voicing) -> list[tuple[int, int]]:
    """Stretches of voice before, between and after the words."""
    found = []
    for start, end in zip([0, *(w.end for w in words)], [*(w.start for w in words), len(voicing.power)], strict=True):
        voiced = np.flatnonzero(voicing.voiced[start:end])
        if len(voiced) * FRAME_S >= _SHORTEST_UNWORDED_S:
            found.append((start + int(voiced[0]), start + int(voiced[-1]) + 1))
    return found
