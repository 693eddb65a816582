"""Fewer frames for the encoder, whose work grows faster than their number.

Whisper was trained on 1,500 frames of 20 ms. The silence after the speech says the same thing over and over, and so do
neighbouring frames within a pause or a long vowel. One frame can stand for several such, if it draws the attention
that they would have drawn together.
"""

from typing import NamedTuple, Self

import numpy as np

from prooflisten.models.networks.layers import Array

FRAMES = 1500
CLOSING_FRAMES = 25  # of the silence, kept whole: they tell the decoder that the speech has ended
_SILENCE_STRIDE = 4
_FEWEST_PAIRS = 20  # merged in one round


class Frames(NamedTuple):
    rows: Array  # (batch, frame, width)
    spans: Array  # how many of the 1,500 each stands for, in order

    @property
    def bias(self) -> Array:
        """For attention."""
        return np.log(self.spans, dtype=np.float32)[None, None, None]

    def merged(self, most: int) -> Self:
        """A batch of one, with the most alike neighbours averaged until only so many are left (Ward's method)."""
        if len(self.spans) <= most:
            return self
        (rows,) = self.rows
        starts, spans = np.arange(len(rows)), self.spans.astype(np.float32)
        # A few channels are far louder than the rest, and say little about the sound.
        shapes = rows / rows.std(axis=1, keepdims=True)
        shapes /= shapes.std(axis=0) + np.float32(1e-6)
        while len(starts) > most:
            firsts = _closest_pairs(shapes, spans, len(starts) - most)
            together = spans[firsts] + spans[firsts + 1]
            shapes[firsts] += (shapes[firsts + 1] - shapes[firsts]) * (spans[firsts + 1] / together)[:, None]
            spans[firsts] = together
            left = np.delete(np.arange(len(starts)), firsts + 1)
            starts, spans, shapes = starts[left], spans[left], shapes[left]
        totals = np.add.reduceat(rows * self.spans[:, None].astype(np.float32), starts)
        return type(self)((totals / spans[:, None])[None], np.add.reduceat(self.spans, starts))


def with_sparse_silence(sounding: int) -> tuple[Array, Array]:
    """Which of the 1,500 frames to keep, and their spans, if only the first so many are not silence."""
    kept = np.r_[:sounding, np.arange(FRAMES - 1, sounding - 1, -_SILENCE_STRIDE)[::-1]]
    return kept, np.diff(kept, prepend=-1)


def _closest_pairs(rows: Array, spans: Array, most: int) -> Array:
    """The first of each. No two overlap, and the dearer half wait, since merging the cheaper may offer better ones."""
    gaps = np.diff(rows, axis=0)
    costs = np.einsum("fw,fw->f", gaps, gaps) * (spans[1:] * spans[:-1] / (spans[1:] + spans[:-1]))
    beside = np.pad(costs, 1, constant_values=np.inf)
    (firsts,) = np.nonzero((costs < beside[:-2]) & (costs <= beside[2:]))
    cheapest: Array = firsts[np.argsort(costs[firsts], kind="stable")]
    return cheapest[: min(most, max(_FEWEST_PAIRS, len(firsts) // 2))]
