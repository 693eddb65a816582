"""Speech turns packed into the recogniser's window, and the way back to the times of their files."""

from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np

from prooflisten.audio.block import RATE, WINDOW_S, Block, Samples, to_samples
from prooflisten.recognition.hearing import FRAME_S

CLIP_GAP_S = 0.6  # of silence between different files in one window


class Piece(NamedTuple):
    clip: int  # which of the files heard together it is from
    start: int  # in that file
    samples: Samples


class Window:
    def __init__(self, pieces: Sequence[Piece]) -> None:
        self._pieces = pieces
        gaps = [
            to_samples(CLIP_GAP_S) * (a.clip != b.clip) for a, b in zip(pieces, [*pieces[1:], pieces[-1]], strict=True)
        ]
        padded = [np.pad(piece.samples, (0, gap)) for piece, gap in zip(pieces, gaps, strict=True)]
        self._starts = [0, *accumulate(map(len, padded[:-1]))]
        self.samples: Samples = np.concatenate(padded)
        self.clips = list(dict.fromkeys(piece.clip for piece in pieces))

    def locate(self, start_s: float, end_s: float) -> tuple[int, float, float]:
        """The clip that a stretch of the window is mostly in, and its times there."""
        clip = self._pieces[self._index((start_s + end_s) / 2)].clip
        own = [index for index, piece in enumerate(self._pieces) if piece.clip == clip]
        first, last = (min(max(self._index(at), own[0]), own[-1]) for at in (start_s, max(start_s, end_s - 1e-3)))
        return clip, self._file_time(first, start_s), self._file_time(last, end_s)

    def split(self, start: int, end: int) -> list[tuple[int, int]]:
        """A run of frames, in one part for each clip that it touches."""
        hop = to_samples(FRAME_S)
        changes = [
            at // hop for at, (a, b) in zip(self._starts[1:], pairwise(self._pieces), strict=True) if a.clip != b.clip
        ]
        return list(pairwise([start, *(frame for frame in changes if start < frame < end), end]))

    def _index(self, time_s: float) -> int:
        return bisect_right(self._starts, to_samples(time_s)) - 1

    def _file_time(self, index: int, time_s: float) -> float:
        piece = self._pieces[index]
        return round(
            (piece.start + min(max(to_samples(time_s) - self._starts[index], 0), len(piece.samples))) / RATE, 3
        )


def pack(blocks: Sequence[Block]) -> list[Window]:
    """The turns of these blocks, each block a clip, in as few windows as hold them."""
    longest = to_samples(WINDOW_S)
    groups: list[list[Piece]] = []
    room = 0
    for clip, block in enumerate(blocks):
        room -= to_samples(CLIP_GAP_S)
        for turn in block.turns:
            for offset in range(0, turn.end - turn.start, longest):
                samples = block.cut(turn)[offset : offset + longest]
                if len(samples) > room:
                    groups.append([])
                    room = longest
                groups[-1].append(Piece(clip, turn.start + offset, samples))
                room -= len(samples)
    return [Window(group) for group in groups]
