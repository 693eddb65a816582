"""WAV files joined end to end, as `cat` joins them: each part keeps its own header."""

import io
import re
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import BinaryIO, NamedTuple

from prooflisten.audio.source import AudioFile
from prooflisten.audio.wav import OPENING, WavHeader, data_end, read_header
from prooflisten.errors import AudioError

SEARCHED_BYTES = 2**20  # at a time
OPENING_BYTES = 12
LARGEST_WAV, LARGEST_TAGS = 2**32, 2**24
_KIND = re.compile(b"WAVE")  # far quicker to search for than the whole opening


class WavPart(NamedTuple):
    header: WavHeader
    frames: int  # that are there, whatever the header says

    @property
    def lost_s(self) -> float:
        return ((self.header.declared_bytes or 0) // self.header.frame_bytes - self.frames) / self.header.rate


def wav_parts(path: AudioFile, first: WavHeader, name: str) -> tuple[WavPart, ...]:
    status = path.stat() if isinstance(path, Path) else None
    return _remembered_parts(path, first, name, status and (status.st_size, status.st_ctime_ns))


@lru_cache(maxsize=8)
def _remembered_parts(path: AudioFile, first: WavHeader, name: str, _version: object) -> tuple[WavPart, ...]:
    """The search may read the whole file, which is opened again for each excerpt."""
    with path.open("rb") as file:
        return tuple(_parts(file, first, name))


def _parts(file: BinaryIO, first: WavHeader, name: str) -> Iterator[WavPart]:
    size = file.seek(0, io.SEEK_END)
    header: WavHeader | None = first
    while header:
        # Without a length, as from a pipe, the next header may be anywhere.
        start = header.data_start + (header.declared_bytes or 0)
        reach = LARGEST_TAGS if header.declared_bytes else LARGEST_WAV
        following = _next_opening(file, start, min(size, start + reach))
        yield WavPart(header, max(0, data_end(file, header, following) - header.data_start) // header.frame_bytes)
        try:
            header = read_header(file, name, following) if following else None
        except AudioError as error:
            raise AudioError(
                f"{name}: is WAV files joined end to end, and not all are PCM; export it as one"
            ) from error


def _next_opening(file: BinaryIO, start: int, end: int) -> int | None:
    for offset in range(start, end, SEARCHED_BYTES):
        file.seek(offset)
        data = file.read(SEARCHED_BYTES + OPENING_BYTES)
        for kind in _KIND.finditer(data, OPENING_BYTES - 4):
            if OPENING.match(data, kind.end() - OPENING_BYTES):
                return offset + kind.end() - OPENING_BYTES
    return None
