"""Any recording as a plain WAV file, in which every sample can be reached at once and copied as it is."""

import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from prooflisten.audio.block import Samples
from prooflisten.audio.container import open_container
from prooflisten.audio.reader import Span, open_audio
from prooflisten.audio.wav import NotPcmWavError, WavHeader, read_header
from prooflisten.audio.wav_parts import WavPart, wav_parts
from prooflisten.audio.wav_writer import to_bytes, write_wav

FRAMES_AT_ONCE = 2**18
LOSSY_SAMPLE_BYTES = 3  # such a file has no depth of its own


class PcmFile:
    def __init__(self, file: BinaryIO, part: WavPart, on_read: Callable[[], None]) -> None:
        self._file, self._on_read = file, on_read
        self.form, self.frames = part

    def stored(self, start: int, end: int) -> Iterator[bytes]:
        for first in range(start, min(end, self.frames), FRAMES_AT_ONCE):
            yield self._bytes(first, min(end, first + FRAMES_AT_ONCE))

    def read(self, start: int, end: int) -> Samples:
        frames = self.form.to_frames(self._bytes(start, end))
        frames[~(abs(frames) < 1e6)] = 0  # a file of floats may hold what is not a number
        return frames

    def _bytes(self, start: int, end: int) -> bytes:
        self._on_read()
        self._file.seek(self.form.data_start + start * self.form.frame_bytes)
        return self._file.read(max(0, min(end, self.frames) - start) * self.form.frame_bytes)


@contextmanager
def open_pcm(
    path: Path, name: str, span_s: Span | None = None, on_read: Callable[[], None] = lambda: None
) -> Iterator[PcmFile]:
    """What is not one whole WAV file is first decoded to a scratch file. `on_read` may raise, to stop the work."""
    with tempfile.TemporaryDirectory(prefix="prooflisten-") as folder:
        if len(parts := _parts_of(path, name)) != 1 or span_s:
            _decode(path, name, span_s, path := Path(folder, "audio"), on_read)
            parts = _parts_of(path, name)
        with path.open("rb") as file:
            yield PcmFile(file, parts[0], on_read)


def _parts_of(path: Path, name: str) -> tuple[WavPart, ...]:
    with path.open("rb") as file, suppress(NotPcmWavError):
        if header := read_header(file, name):
            return wav_parts(path, header, name)
    return ()


def _decode(path: Path, name: str, span_s: Span | None, to: Path, on_read: Callable[[], None]) -> None:
    with open_audio(path, span_s=span_s, name=name) as reader:
        sample_bytes, is_float = _depth_of(path, name) if reader.encoding.lossless else (LOSSY_SAMPLE_BYTES, False)
        shape = {"rate": reader.rate, "channels": reader.channels, "sample_bytes": sample_bytes}
        form = WavHeader(**shape, is_float=is_float, data_start=0, declared_bytes=None)

        def samples() -> Iterator[bytes]:
            for chunk in reader.chunks():
                on_read()
                yield to_bytes(chunk, form)

        write_wav(to, form, samples())


def _depth_of(path: Path, name: str) -> tuple[int, bool]:
    """FFmpeg holds 24 bits in 32, and does not tell them apart. The decoded floats hold no more than 24."""
    with open_container(path, name) as container:
        kind = container.streams.audio[0].format.packed.name
    return {"u8": (1, False), "s16": (2, False), "flt": (4, True), "dbl": (4, True)}.get(kind, (3, False))
