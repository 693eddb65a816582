"""Where in the audio each of Whisper's tokens lies."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from prooflisten.recognition.voicing import Voicing

_ONSET = 8  # frames into a token's sound, by which Whisper has recognised it


class TokenTimes(NamedTuple):
    """In frames. The tokens share out all the frames, pauses too, so only a peak tells where one was said."""

    starts: list[int]  # of each token, and then the end of the last
    peaks: list[int]


def following_heads(listed: Sequence[Sequence[int]], layers: int, heads: int) -> list[list[int]]:
    """For each layer of the decoder, the attention heads that follow the speech.

    A distilled model often keeps its teacher's list. Without one that fits, Whisper's default holds: the later half.
    """
    if listed and all(0 <= layer < layers and 0 <= head < heads for layer, head in listed):
        return [[head for at, head in listed if at == layer] for layer in range(layers)]
    return [list(range(heads)) if layer >= layers // 2 else [] for layer in range(layers)]


def by_attention(attention: NDArray[np.float32], spans: NDArray[np.int_], voicing: Voicing) -> TokenTimes:
    """From where Whisper looked while writing each, in rows that each stand for a span of frames."""
    looks = np.repeat(attention / spans.astype(np.float32), spans, axis=1)[:, : len(voicing.power)]
    starts = _monotonic_path(np.sqrt(looks))
    shares = zip(looks, pairwise(starts), strict=True)
    return TokenTimes(
        starts, [start + int(look[start : max(start + 1, end)].argmax()) for look, (start, end) in shares]
    )


def by_shares(starts: Sequence[int], voicing: Voicing) -> TokenTimes:
    """For a library that gives only each token's share of the frames. The longest sound in it is the token's."""
    frames = len(voicing.power)
    starts = [*(min(start, frames - 1) for start in starts[:-1]), min(starts[-1], frames)]
    peaks = []
    for start, end in pairwise(starts):
        sounds = np.flatnonzero(np.diff(voicing.audible[start:end], prepend=False, append=False)).reshape(-1, 2)
        first, last = max(sounds.tolist(), key=lambda sound: sound[1] - sound[0], default=(0, 0))
        peaks.append(start + min(first + _ONSET, (first + last) // 2))
    return TokenTimes(starts, peaks)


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
