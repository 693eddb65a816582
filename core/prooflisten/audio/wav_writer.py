"""Writing PCM WAV files with cues. libsndfile is not used: it writes no cue's text, and dates a file of floats."""

import struct
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from prooflisten.audio.block import Samples, to_samples
from prooflisten.audio.wav import FLOAT, PCM, WavHeader

LARGEST_FIELD = 0xFFFFFFFF
LONG_SIZES = struct.Struct("<QQQI")  # of RF64; a shorter file keeps their room as a JUNK chunk


class Cue(NamedTuple):
    """A marker, or a region if it has a length."""

    start_s: float
    end_s: float
    label: str
    note: str = ""


def to_bytes(frames: Samples, form: WavHeader) -> bytes:
    """The reverse of `WavHeader.to_frames`. It adds no dither, so that it changes no sample that fits."""
    if form.is_float:
        return frames.astype(f"<f{form.sample_bytes}").tobytes()
    full_scale = 2 ** (8 * form.sample_bytes - 1)
    steps: np.ndarray = np.clip(np.rint(frames.astype(np.float64) * full_scale), -full_scale, full_scale - 1)
    if form.sample_bytes == 1:
        return np.asarray(steps + full_scale, np.uint8).tobytes()
    return steps.astype("<i4", order="C").reshape(-1, 1).view(np.uint8)[:, : form.sample_bytes].tobytes()


def write_wav(path: Path, form: WavHeader, samples: Iterable[bytes], cues: Sequence[Cue] = ()) -> None:
    """`path` is a scratch file: it is partial until this returns."""
    with path.open("wb") as file:
        file.write(_header(form, 0, 0))
        size = sum(map(file.write, samples))
        file.write(bytes(size % 2) + _cue_chunks(cues, form.rate))
        file_size = file.tell()
        file.seek(0)
        file.write(_header(form, size, file_size - 8))


def _header(form: WavHeader, data_size: int, riff_size: int) -> bytes:
    shape = form.channels, form.rate, form.rate * form.frame_bytes, form.frame_bytes, 8 * form.sample_bytes
    description = _chunk(b"fmt ", struct.pack("<HHIIHH", FLOAT if form.is_float else PCM, *shape))
    kind, long_sizes = b"RIFF", _chunk(b"JUNK", bytes(LONG_SIZES.size))
    if riff_size >= LARGEST_FIELD:
        kind = b"RF64"
        long_sizes = _chunk(b"ds64", LONG_SIZES.pack(riff_size, data_size, data_size // form.frame_bytes, 0))
        riff_size = data_size = LARGEST_FIELD
    return (
        struct.pack("<4sI4s", kind, riff_size, b"WAVE")
        + long_sizes
        + description
        + struct.pack("<4sI", b"data", data_size)
    )


def _cue_chunks(cues: Sequence[Cue], rate: int) -> bytes:
    """Laid out as iZotope RX does it. A cue's place has 32 bits, which is a day at 48 kHz."""
    points, texts = [], []
    for number, cue in enumerate((cue for cue in cues if to_samples(cue.end_s, rate) <= LARGEST_FIELD), 1):
        start, length = to_samples(cue.start_s, rate), to_samples(cue.end_s - cue.start_s, rate)
        points.append(struct.pack("<II4s8xI", number, start, b"data", start))
        if length > 0:
            texts.append(_chunk(b"ltxt", struct.pack("<II4s8x", number, length, b"rgn ")))
        for kind, text in ((b"labl", cue.label), (b"note", cue.note)):
            if text:
                texts.append(_chunk(kind, struct.pack("<I", number) + text.encode(errors="replace") + b"\0"))
    if not points:
        return b""
    return _chunk(b"cue ", struct.pack("<I", len(points)), *points) + _chunk(b"LIST", b"adtl", *texts)


def _chunk(label: bytes, *parts: bytes) -> bytes:
    body = b"".join(parts)
    return label + struct.pack("<I", len(body)) + body + bytes(len(body) % 2)
