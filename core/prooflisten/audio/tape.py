"""Any audio as one long mono WAV file, made as its bytes are asked for. A browser plays that with no gap."""

import struct
from collections.abc import Iterator
from contextlib import ExitStack

import numpy as np
import soxr

from prooflisten.audio.block import Samples, to_samples
from prooflisten.audio.channels import Downmix
from prooflisten.audio.prepare import Prepared
from prooflisten.audio.reader import CHUNK_S, Span, open_audio
from prooflisten.audio.source import AudioFile, Seeking
from prooflisten.audio.wav import PCM
from prooflisten.audio.wav_parts import LARGEST_WAV

RATES = (48_000, 32_000, 24_000, 16_000, 12_000, 8_000)  # where the file's own is higher, or would not fit in a WAV
SAMPLE_BYTES = 2
HEADER = struct.Struct("<4sI4s4sIHHIIHH4sI")
CHUNKS_KEPT = 8  # a browser may ask again for what it has just had


class Tape:
    """Reading on from the last read continues one decoding, so there is no seam. Not for two threads at once."""

    def __init__(self, prepared: Prepared, span_s: Span | None, name: str) -> None:
        self._span_s, self._name, self._seeking = span_s, name, _quickest_seeking(prepared)
        highest = min(RATES[0], (LARGEST_WAV - HEADER.size) / SAMPLE_BYTES / prepared.duration_s)
        self.rate = next((r for r in (prepared.rate, *RATES) if r <= min(highest, prepared.rate)), RATES[-1])
        self.size = HEADER.size + min(
            LARGEST_WAV - HEADER.size, SAMPLE_BYTES * to_samples(prepared.duration_s, self.rate)
        )
        self._chunk_bytes = CHUNK_S * self.rate * SAMPLE_BYTES
        self._kept: dict[int, bytes] = {}
        self._open: ExitStack | None = None
        self._coming: Iterator[bytes] = iter(())
        self._next: int | None = None  # the number of the chunk that is coming

    def read(self, file: AudioFile, start: int) -> bytes:
        """At least a chunk's worth from this byte on, unless the tape ends first."""
        first, skipped = divmod(max(0, start - HEADER.size), self._chunk_bytes)
        try:
            sound = self._chunk(file, first)[skipped:] + self._chunk(file, first + 1)
        except BaseException:
            self.close()
            raise
        return (self._header()[start:] + sound)[: self.size - start]

    def close(self) -> None:
        if self._open:
            self._open.close()
        self._open = self._next = None

    def _header(self) -> bytes:
        form = PCM, 1, self.rate, self.rate * SAMPLE_BYTES, SAMPLE_BYTES, 8 * SAMPLE_BYTES
        return HEADER.pack(b"RIFF", self.size - 8, b"WAVE", b"fmt ", 16, *form, b"data", self.size - HEADER.size)

    def _chunk(self, file: AudioFile, number: int) -> bytes:
        if HEADER.size + number * self._chunk_bytes >= self.size:
            return b""
        if number not in self._kept:
            if number != self._next:
                self._wind(file, number)
            self._kept[number], self._next = next(self._coming), number + 1
            if len(self._kept) > CHUNKS_KEPT:
                del self._kept[next(iter(self._kept))]
        return self._kept[number]

    def _wind(self, file: AudioFile, number: int) -> None:
        """The file stays open, since FFmpeg remembers where the frames that it has passed lie."""
        if number == 0 or not self._open:
            self.close()
            self._open = ExitStack()
            opening = open_audio(file, span_s=self._span_s, name=self._name, seeking=self._seeking)
            self._reader = self._open.enter_context(opening)
        self._coming = self._in_chunks(self._resampled(self._reader.chunks(number)))

    def _resampled(self, chunks: Iterator[Samples]) -> Iterator[Samples]:
        mono = map(Downmix(self._reader.channels), chunks)
        if self._reader.rate == self.rate:
            yield from mono
            return
        resampler = soxr.ResampleStream(self._reader.rate, self.rate, 1)
        yield from map(resampler.resample_chunk, mono)
        yield resampler.resample_chunk(np.zeros(0, np.float32), last=True)

    def _in_chunks(self, pieces: Iterator[Samples]) -> Iterator[bytes]:
        """Without end: after the last sound comes silence."""
        held = b""
        while True:
            while len(held) < self._chunk_bytes and (piece := next(pieces, None)) is not None:
                held += np.rint(np.clip(piece, -1, 1) * (2**15 - 1)).astype("<i2").tobytes()
            yield held[: self._chunk_bytes].ljust(self._chunk_bytes, b"\0")
            held = held[self._chunk_bytes :]


def _quickest_seeking(prepared: Prepared) -> Seeking:
    is_regular = prepared.encoding.constant and not prepared.damage and prepared.encoding.joined_at_s is None
    return Seeking.BY_BIT_RATE if is_regular else Seeking.BY_STAMPS
