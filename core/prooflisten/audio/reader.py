"""Streaming any supported audio, whole or a span of it, in memory that does not grow with its length."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path

import numpy as np

from prooflisten.audio.arrays import ArrayAudio
from prooflisten.audio.block import Samples, to_samples
from prooflisten.audio.channels import Downmix
from prooflisten.audio.pcm import ArraySource, WavSource
from prooflisten.audio.source import AudioFile, Damage, Encoding, Seeking, Source
from prooflisten.audio.wav import NotPcmWavError, read_header
from prooflisten.audio.wav_parts import wav_parts
from prooflisten.errors import AudioError, MissingAudioError

Span = tuple[float, float]

LOWEST_RATE, HIGHEST_RATE = 8_000, 192_000
CHUNK_S = 5
LOUDEST_SAMPLE = 1e6  # floats may pass full scale, but their squares must stay finite
SEEK_OPTIONS: dict[Seeking, dict[str, str]] = {
    Seeking.EXACT: {},
    # FFmpeg thins its index of frames when that fills 1 MB, and would then decode hours to reach an early place.
    Seeking.BY_STAMPS: {"indexmem": str(64 << 20)},
    Seeking.BY_BIT_RATE: {"fflags": "+fastseek"},
}


class AudioReader:
    """One pass over a source. Times count from the start of the span."""

    def __init__(self, source: Source, name: str, span_s: Span | None, max_hours: float | None) -> None:
        if not LOWEST_RATE <= source.rate <= HIGHEST_RATE:
            raise AudioError(f"{name}: its sample rate is {source.rate} Hz; resample it to between 8 and 192 kHz")
        self._source, self._max_hours = source, max_hours
        self.name, self.rate, self.channels = name, source.rate, source.channels
        self._start = max(0, to_samples(span_s[0], self.rate)) if span_s else 0
        self._end = max(self._start, to_samples(span_s[1], self.rate)) if span_s else None
        self._not_a_number: list[Damage] = []
        self.frames_read = 0
        if max_hours is not None and source.outlasts(max_hours * 3600):
            raise self._too_long()

    @property
    def declared_s(self) -> float | None:
        """The length that the file states for this span, if it can be believed."""
        if self._source.declared_s is None:
            return None
        end_s = self._source.declared_s if self._end is None else min(self._source.declared_s, self._end / self.rate)
        return max(0.0, end_s - self._start / self.rate)

    @property
    def damage(self) -> list[Damage]:
        start_s = self._start / self.rate
        found = [
            replace(damage, at_s=max(0.0, damage.at_s - start_s))
            for damage in self._source.damage
            if damage.cause == "truncated" or damage.at_s + (damage.lost_s or 0) >= start_s
        ]
        return sorted(found + self._not_a_number, key=lambda damage: damage.at_s)

    @property
    def encoding(self) -> Encoding:
        return self._source.encoding()

    def chunks(self, first: int = 0) -> Iterator[Samples]:
        """Finite floats of shape (frames, channels). Every chunk but the last is CHUNK_S long.

        Unless it seeks exactly, a reader can start again at any chunk but chunk 0.
        """
        size = CHUNK_S * self.rate
        chunk, filled = np.empty((size, self.channels), np.float32), 0
        for piece in self._source.read(self._start + first * size, self._end):
            while len(piece):
                taken, piece = piece[: size - filled], piece[size - filled :]
                chunk[filled : filled + len(taken)] = taken
                filled += len(taken)
                if filled == size:
                    yield self._checked(chunk)
                    chunk, filled = np.empty_like(chunk), 0
        if filled:
            yield self._checked(chunk[:filled])

    def _checked(self, chunk: Samples) -> Samples:
        unusable = ~(np.abs(chunk) <= LOUDEST_SAMPLE)
        if unusable.any():
            places = np.flatnonzero(unusable.any(axis=1))
            at_s = (self.frames_read + int(places[0])) / self.rate
            self._not_a_number.append(Damage(cause="not_a_number", at_s=at_s, lost_s=len(places) / self.rate))
            chunk[unusable] = 0
        self.frames_read += len(chunk)
        if self._max_hours is not None and self.frames_read / self.rate > self._max_hours * 3600:
            raise self._too_long()
        return chunk

    def _too_long(self) -> AudioError:
        limit = f"longer than the limit of {self._max_hours:g} h a file"
        return AudioError(f"{self.name}: {limit}; split it or raise max_file_hours")


@contextmanager
def open_audio(
    audio: AudioFile | ArrayAudio,
    *,
    span_s: Span | None = None,
    name: str | None = None,
    max_hours: float | None = None,
    seeking: Seeking = Seeking.EXACT,
) -> Iterator[AudioReader]:
    """Open a file by its content, whatever its extension. `name` is what messages call it."""
    if isinstance(audio, ArrayAudio):
        yield AudioReader(ArraySource(audio), name or "the audio array", span_s, max_hours)
        return
    name = name or audio.name
    with ExitStack() as stack:
        yield AudioReader(_open_file(audio, name, seeking, stack), name, span_s, max_hours)


def _open_file(path: AudioFile, name: str, seeking: Seeking, stack: ExitStack) -> Source:
    try:
        if isinstance(path, Path) and not path.is_file():
            raise MissingAudioError(f"{name}: no such audio file; correct the path or supply the file")
        if isinstance(path, Path) and path.stat().st_size == 0:
            raise MissingAudioError(f"{name}: the file is empty; export or generate it again")
        file = stack.enter_context(path.open("rb"))
        if header := read_header(file, name):
            return WavSource(file, wav_parts(path, header, name))
    except NotPcmWavError:
        pass
    except OSError as error:
        raise AudioError(f"{name}: cannot be read ({error.strerror}); check its path and permissions") from error
    from prooflisten.audio.compressed import CompressedSource
    from prooflisten.audio.container import open_container

    container = stack.enter_context(open_container(path, name, **SEEK_OPTIONS[seeking]))
    return CompressedSource(container, path, name, seeking)


def read_mono(audio: Path | ArrayAudio, *, span_s: Span | None = None, name: str | None = None) -> tuple[Samples, int]:
    """An excerpt in one array, with its rate. A span past the end gives what there is, which may be nothing."""
    with open_audio(audio, span_s=span_s, name=name) as reader:
        downmix = Downmix(reader.channels)
        return np.concatenate([np.zeros(0, np.float32), *map(downmix, reader.chunks())]), reader.rate
