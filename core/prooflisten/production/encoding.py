"""Writing a stream of audio as a file. The same stream always gives the same bytes."""

import tempfile
from collections.abc import Mapping, Sequence
from fractions import Fraction
from functools import cache
from itertools import chain
from pathlib import Path
from types import MappingProxyType

import av
import numpy as np
from av.container import OutputContainer
from av.stream import Disposition

from prooflisten.audio.chapters import ChapterMark
from prooflisten.audio.reader import read_mono
from prooflisten.production.filters import Chunks, Filters, ahead, layout_of
from prooflisten.production.formats import CODECS, Format
from prooflisten.production.tags import open_cover

MUXER_OPTIONS = {
    "mp3": {"id3v2_version": "3"},  # which more players read than version 4
    "mp4": {"movflags": "+faststart", "brand": "M4A "},  # PyAV puts no cover in FFmpeg's own M4A muxer
    "wav": {"rf64": "auto"},
}
ENCODER_OPTIONS = {
    "libmp3lame": {"compression_level": "5"},
    "aac": {"aac_coder": "fast"},  # by FFmpeg's manual it is worse only under 64 kbit/s
}
MARK_TICK = Fraction(1, 1000)


def write_audio(
    path: Path,
    chunks: Chunks,
    form: Format,
    tags: Mapping[str, str] = MappingProxyType({}),
    cover: Path | None = None,
    marks: Sequence[ChapterMark] = (),
) -> None:
    """`path` is a scratch file: it is partial until this returns."""
    codec = CODECS[form.codec]
    encoder = "pcm_s24le" if form.codec == "pcm" and form.bits == 24 else codec.encoder
    wanted = "flt" if codec.kbps else "s16" if form.bits == 16 else "s32"
    sample_format = next(f.name for f in av.Codec(encoder, "w").audio_formats or () if f.packed.name == wanted)
    dither = ":dither_method=triangular" if wanted == "s16" else ""
    to_samples = Filters(form.rate, form.channels, ("aresample", f"osf={sample_format}{dither}"))
    options = {"fflags": "+bitexact", **MUXER_OPTIONS.get(codec.muxer, {})}  # no version, date or random serial
    with av.open(f"file:{path}", "w", format=codec.muxer, container_options=options) as container:
        container.metadata.update(tags)
        stream = container.add_stream(encoder, form.rate, dict(ENCODER_OPTIONS.get(encoder, {})))
        assert isinstance(stream, av.AudioStream)
        stream.layout, stream.format, stream.bit_rate = layout_of(form.channels), sample_format, (form.kbps or 0) * 1000
        _add_marks(container, marks)
        if cover and codec.holds_cover:
            _add_cover(container, cover)
        for chunk in chain(ahead(chunks), [None]):
            for frame in to_samples.frames(chunk):
                container.mux(stream.encode(frame))
        container.mux(stream.encode(None))


@cache
def encoder_gain_db(form: Format) -> float:
    """LAME turns its input down, by an amount that depends on the bit rate."""
    tone = np.sin(2 * np.pi * 500 * np.arange(form.rate) / form.rate).astype(np.float32) / 8
    with tempfile.TemporaryDirectory(prefix="prooflisten-") as folder:
        write_audio(path := Path(folder, "tone"), [np.repeat(tone[:, None], form.channels, axis=1)], form)
        heard, rate = read_mono(path)
    return round(float(20 * np.log10(heard[rate // 4 : rate * 3 // 4].std() / tone.std())), 2)


def _add_marks(container: OutputContainer, marks: Sequence[ChapterMark]) -> None:
    container.set_chapters(
        [
            {
                "id": number,
                "start": round(mark.start_s / MARK_TICK),
                "end": round(mark.end_s / MARK_TICK),
                "time_base": MARK_TICK,
                "metadata": {"title": mark.title},
            }
            for number, mark in enumerate(marks)
        ]
    )


def _add_cover(container: OutputContainer, cover: Path) -> None:
    with open_cover(cover) as picture:
        stream = container.add_stream_from_template(picture.streams.video[0])
        stream.disposition = Disposition.attached_pic
        stream.metadata["comment"] = "Cover (front)"
    packet = av.Packet(cover.read_bytes())
    packet.stream, packet.time_base, packet.pts, packet.dts = stream, MARK_TICK, 0, 0
    container.mux(packet)
