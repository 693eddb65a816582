"""What every kind of audio source tells and yields."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from enum import Enum, auto
from pathlib import Path
from typing import BinaryIO, Literal, Protocol

from prooflisten.audio.block import Samples


@dataclass(frozen=True)
class RemoteFile:
    """A file that never changes, and is fetched piece by piece as it is read."""

    name: str
    connect: Callable[[], BinaryIO] = field(compare=False)

    def open(self, _mode: Literal["rb"]) -> BinaryIO:
        return self.connect()


AudioFile = Path | RemoteFile


class Seeking(Enum):
    """How a place in a compressed file is found."""

    EXACT = auto()  # to the sample, though that may mean decoding all that comes before
    BY_STAMPS = auto()  # to a millisecond or two
    BY_BIT_RATE = auto()  # to the frame, and without reading what comes before: for a sound MP3 of constant bit rate


@dataclass(frozen=True, kw_only=True)
class Damage:
    """A place where the file does not hold what it should."""

    cause: Literal["gap", "truncated", "not_a_number"]
    at_s: float
    lost_s: float | None  # None if the file doesn't say


@dataclass(frozen=True, kw_only=True)
class Encoding:
    codec: str  # "pcm", "flac", "mp3", "aac", "opus", ...
    lossless: bool
    kbps: float | None = None  # the mean, for lossy codecs
    constant: bool | None = None  # whether the bit rate is; known for MP3
    joined_at_s: float | None = None  # where a second file begins, header and all, as after `cat`
    changes_at_s: float | None = None  # where the sample rate or the number of channels first changes


class Source(Protocol):
    rate: int
    channels: int
    declared_s: float | None  # the length, if the file states it in a way that can be believed
    damage: list[Damage]  # grows while reading; times are from the start of the file

    def read(self, start: int, end: int | None) -> Iterator[Samples]:
        """Frames from `start` up to `end`, in pieces of any size and of shape (frames, channels)."""

    def outlasts(self, seconds: float) -> bool:
        """Whether the file is longer than this, as far as can be told at once. Asked before reading."""

    def encoding(self) -> Encoding:
        """Complete once the audio has been read."""
