"""Sources that need no decoder: PCM WAV files and arrays."""

from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise
from typing import BinaryIO

import numpy as np
import soxr

from prooflisten.audio.arrays import ArrayAudio
from prooflisten.audio.block import Samples
from prooflisten.audio.source import Damage, Encoding
from prooflisten.audio.wav_parts import WavPart

PIECE_FRAMES = 2**16
TRUNCATION_SLACK_S = 0.05  # some writers count the header into the length


class WavSource:
    """Files that were joined end to end are read as one, in the format of the first."""

    def __init__(self, file: BinaryIO, parts: Sequence[WavPart]) -> None:
        self._file, self._parts = file, parts
        self.rate, self.channels = parts[0].header.rate, parts[0].header.channels
        self._starts = [0, *accumulate(part.frames * self.rate // part.header.rate for part in self._parts)]
        self.declared_s: float | None = self._starts[-1] / self.rate
        self.damage: list[Damage] = []

    def read(self, start: int, end: int | None) -> Iterator[Samples]:
        for part, (first, last) in zip(self._parts, pairwise(self._starts), strict=True):
            stop = last if end is None else min(end, last)
            for position in range(max(start, first), stop, PIECE_FRAMES):
                yield self._piece(part, position - first, min(PIECE_FRAMES, stop - position))
            if stop != end and part.lost_s > TRUNCATION_SLACK_S:
                self.damage.append(Damage(cause="truncated", at_s=last / self.rate, lost_s=part.lost_s))

    def _piece(self, part: WavPart, start: int, count: int) -> Samples:
        if part.header.rate == self.rate:
            frames = self._stored(part, start, start + count)
        else:
            # From whole seconds, where the samples of both rates coincide, and with a margin for the filter.
            first_s, last_s = max(0, start // self.rate - 1), (start + count) // self.rate + 2
            around = self._stored(part, first_s * part.header.rate, last_s * part.header.rate)
            frames = soxr.resample(around, part.header.rate, self.rate)[start - first_s * self.rate :][:count]
        if part.header.channels == self.channels:
            return frames
        return np.repeat(frames.mean(axis=1, keepdims=True), self.channels, axis=1)

    def _stored(self, part: WavPart, start: int, end: int) -> Samples:
        self._file.seek(part.header.data_start + start * part.header.frame_bytes)
        return part.header.to_frames(self._file.read((min(end, part.frames) - start) * part.header.frame_bytes))

    def outlasts(self, seconds: float) -> bool:
        return (self.declared_s or 0) > seconds

    def encoding(self) -> Encoding:
        joints = {
            start / self.rate: part.header for start, part in zip(self._starts, self._parts, strict=False) if start
        }
        changes = (at_s for at_s, new in joints.items() if (new.rate, new.channels) != (self.rate, self.channels))
        return Encoding(
            codec="pcm", lossless=True, joined_at_s=next(iter(joints), None), changes_at_s=next(changes, None)
        )


class ArraySource:
    def __init__(self, audio: ArrayAudio) -> None:
        self._frames = audio.frames()
        self.rate, self.channels = int(audio.rate), self._frames.shape[1]
        self.declared_s = len(self._frames) / self.rate if self.rate > 0 else None
        self.damage: list[Damage] = []

    def read(self, start: int, end: int | None) -> Iterator[Samples]:
        wanted = self._frames[start:end]
        for position in range(0, len(wanted), PIECE_FRAMES):
            yield wanted[position : position + PIECE_FRAMES]

    def outlasts(self, seconds: float) -> bool:
        return (self.declared_s or 0) > seconds

    def encoding(self) -> Encoding:
        return Encoding(codec="pcm", lossless=True)
