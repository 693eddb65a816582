"""From Whisper's tokens to words, and when each was said."""

import math
from collections.abc import Callable, Sequence

import numpy as np

from prooflisten.manuscript.words import split_words
from prooflisten.recognition.recogniser import TimedWord
from prooflisten.recognition.voicing import Voicing
from prooflisten.recognition.whisper.decoding import Decoding, Encoded

# In frames of 20 ms: how far a token's sound can reach either side of its peak.
_REACH_BEFORE, _REACH_AFTER = 12, 14
_FRAMES_PER_LETTER, _FRAMES_PER_DIGIT = 3, 25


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


def time_words(words: Sequence[tuple[str, range]], decoding: Decoding[Encoded], voicing: Voicing) -> list[TimedWord]:
    if not words:
        return []
    starts, peaks = decoding.token_times(voicing)
    timed = []
    for text, tokens in words:
        start, limit = starts[tokens.start], starts[tokens.stop]
        # Punctuation looks at the pause after a word, so only the first token tells where the word is.
        peak = peaks[tokens.start]
        length = sum(_FRAMES_PER_DIGIT if c.isdigit() or c in "$£€%" else _weight(c) for c in text)
        start, end = max(start, peak - _REACH_BEFORE), min(limit, peak + _REACH_AFTER + length)
        sounding = np.flatnonzero(voicing.audible[start:end])
        if len(sounding):
            start, end = start + int(sounding[0]), start + int(sounding[-1]) + 1
        probability = math.exp(min(decoding.log_probabilities[token] for token in tokens))
        timed.append(TimedWord(text, tokens, start, max(start, end), probability))
    return timed


def _weight(character: str) -> int:
    """A capital may be a letter said by name, and outside the alphabets a character is a syllable."""
    if not character.isalpha():
        return 0
    return _FRAMES_PER_LETTER * (1 if character.islower() else 3)
