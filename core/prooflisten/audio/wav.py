"""WAV headers and PCM samples. Recorders and pipes leave wrong length fields, so none is taken on trust."""

import io
import re
import struct
from dataclasses import dataclass
from typing import BinaryIO

import numpy as np

from prooflisten.audio.block import Samples
from prooflisten.errors import AudioError

PCM, FLOAT, EXTENSIBLE = 1, 3, 0xFFFE
SAMPLE_BYTES = {PCM: (1, 2, 3, 4), FLOAT: (4, 8)}
# What writers put for "unknown", give or take a header and some alignment.
PLACEHOLDERS = (2**31, 2**32, 2**63, 2**64)
PLACEHOLDER_SLACK = 2**17
# Others put a round number, such as sox's 0x7F000000 in AIFF. A true length is hardly ever so large and so round.
ROUND_UNITS, ROUND_SLACK, LEAST_ROUND = (2**24, 10**8), 128, 10**9
OPENING = re.compile(rb"(?:RIFF|RF64|BW64)....WAVE", re.DOTALL)
MOST_CHUNKS = 1000


class NotPcmWavError(AudioError):
    """Not a WAV file, or one that holds compressed audio."""


@dataclass(frozen=True, kw_only=True)
class WavHeader:
    rate: int
    channels: int
    sample_bytes: int
    is_float: bool
    data_start: int  # offset of the first sample
    declared_bytes: int | None  # what the header claims; None for 0 and the other ways of saying "unknown"

    @property
    def frame_bytes(self) -> int:
        return self.sample_bytes * self.channels

    def to_frames(self, data: bytes) -> Samples:
        """Floats of shape (frames, channels). A part of a frame at the end is left out."""
        count = len(data) // self.frame_bytes * self.channels
        if self.is_float:
            with np.errstate(over="ignore", invalid="ignore"):
                values = np.frombuffer(data, f"<f{self.sample_bytes}", count).astype(np.float32)
        elif self.sample_bytes == 1:
            values = np.frombuffer(data, np.uint8, count).astype(np.float32) / np.float32(128) - np.float32(1)
        elif self.sample_bytes == 3:
            widened = np.zeros((count, 4), np.uint8)
            widened[:, 1:] = np.frombuffer(data, np.uint8, count * 3).reshape(-1, 3)
            values = widened.view("<i4").astype(np.float32) / np.float32(2**31)
        else:
            values = np.frombuffer(data, f"<i{self.sample_bytes}", count).astype(np.float32)
            values /= 2 ** (8 * self.sample_bytes - 1)
        return values.reshape(-1, self.channels)


def is_placeholder(size: int) -> bool:
    """Whether this length in bytes is what a program that writes to a pipe puts for "unknown"."""
    padded = size + ROUND_SLACK
    is_round = padded >= LEAST_ROUND and any(padded % unit <= 2 * ROUND_SLACK for unit in ROUND_UNITS)
    return size == 0 or is_round or any(abs(size - placeholder) <= PLACEHOLDER_SLACK for placeholder in PLACEHOLDERS)


def read_header(file: BinaryIO, name: str, start: int = 0) -> WavHeader | None:
    """The header, or None if the file ends within it, as it does while a recorder is starting."""
    file.seek(start)
    opening = file.read(12)
    if len(opening) < 12:
        return None
    if opening.startswith(b"RIFX"):  # FFmpeg would read it as noise
        raise AudioError(f"{name}: the WAV file is big-endian (RIFX); export it as an ordinary WAV or as FLAC")
    if not OPENING.match(opening):
        raise NotPcmWavError(f"{name}: not a WAV file; record or export it as PCM WAV")
    description, long_size = b"", None
    for _ in range(MOST_CHUNKS):
        chunk = file.read(8)
        if len(chunk) < 8:
            return None
        label, size = struct.unpack("<4sI", chunk)
        body = file.tell()
        if label == b"data":
            return _header(description, body, long_size if long_size and size == 0xFFFFFFFF else size, name)
        if label == b"fmt ":
            description = file.read(min(size, 40))
        elif label == b"ds64":
            long_size = int.from_bytes(file.read(16)[8:], "little")
        file.seek(body + size + size % 2)
    raise AudioError(f"{name}: the WAV header leads to no audio; export the file again")


def _header(description: bytes, data_start: int, size: int, name: str) -> WavHeader:
    if len(description) < 16:
        raise AudioError(f"{name}: the WAV header does not describe its samples; export the file again")
    encoding, channels, rate, _, _, bits = struct.unpack_from("<HHIIHH", description)
    if encoding == EXTENSIBLE:
        encoding = int.from_bytes(description[24:26], "little")
    if not channels or not rate:
        raise AudioError(f"{name}: the WAV header gives {channels} channels at {rate} Hz; export the file again")
    sample_bytes = (bits + 7) // 8
    frame_bytes = int.from_bytes(description[12:14], "little")
    if sample_bytes == 3 and frame_bytes == 4 * channels:
        sample_bytes = 4  # 24 bits in a 32-bit slot
    if sample_bytes not in SAMPLE_BYTES.get(encoding, ()):
        raise NotPcmWavError(f"{name}: the WAV file is compressed; record or export it as PCM WAV")
    return WavHeader(
        rate=rate,
        channels=channels,
        sample_bytes=sample_bytes,
        is_float=encoding == FLOAT,
        data_start=data_start,
        declared_bytes=None if is_placeholder(size) else size,
    )


def data_end(file: BinaryIO, header: WavHeader, size: int | None = None) -> int:
    """Where the samples stop: at the declared end only if tags fill the rest of the file, else at the file's end."""
    size = file.seek(0, io.SEEK_END) if size is None else size
    declared_end = header.data_start + (header.declared_bytes or 0)
    padding = (declared_end - header.data_start) % 2
    if declared_end <= size and any(_only_tags(file, declared_end + pad, size) for pad in {padding, 0}):
        return declared_end
    return size


def _only_tags(file: BinaryIO, position: int, size: int) -> bool:
    for _ in range(MOST_CHUNKS):
        if position >= size:
            return position <= size + 1  # the last padding byte is often left out
        file.seek(position)
        chunk = file.read(8)
        if (chunk.startswith(b"TAG") and size - position == 128) or chunk[:4] in (b"ID3\x03", b"ID3\x04"):
            return True
        if len(chunk) < 8 or not all(32 <= letter < 127 for letter in chunk[:4]):
            return False
        length = int.from_bytes(chunk[4:], "little")
        position += 8 + length + length % 2
    return False
