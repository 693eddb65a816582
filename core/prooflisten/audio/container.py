"""Opening a file with FFmpeg's libraries, as nothing but one local audio file."""

import io
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Any

import av
from av.container import InputContainer

from prooflisten.audio.source import AudioFile
from prooflisten.errors import AudioError

# Playlist formats (HLS, DASH, concat, ...) are not listed, so nothing that a file points to is ever opened.
FORMATS = (
    "aac,ac3,act,aea,aiff,amr,ape,asf,au,avi,avr,caf,codec2,dsf,dss,dts,dtshd,eac3,flac,flv,iff,ircam,loas,matroska,"
    "mlp,mov,mp3,mpc,mpc8,mpeg,mpegts,mxf,nistsphere,nut,ogg,oma,osq,pvf,qcp,qoa,rm,shn,sox,tak,truehd,tta,voc,vqf,w64,"
    "wav,wv,wve,xwma"
)
LARGEST_OGG_PAGE = 65_307
# Tags are often not UTF-8. From version 19 PyAV always escapes such bytes, and no longer takes the argument.
LENIENT_TAGS: dict[str, Any] = {"metadata_errors": "surrogateescape"} if int(av.__version__.split(".")[0]) < 19 else {}


@contextmanager
def open_container(path: AudioFile, name: str, **options: str) -> Iterator[InputContainer]:
    options |= {"format_whitelist": FORMATS, "protocol_whitelist": "file"}
    with nullcontext(f"file:{path}") if isinstance(path, Path) else path.open("rb") as file:
        try:
            container = av.open(file, "r", container_options=options, **LENIENT_TAGS)
        except (av.FFmpegError, ValueError) as error:
            raise AudioError(
                f"{name}: not an audio file, or its header is damaged; export it again as WAV, FLAC, MP3 or M4A"
            ) from error
        with container:
            yield container


def bytes_in(path: AudioFile) -> int:
    with path.open("rb") as file:
        return file.seek(0, io.SEEK_END)


def ogg_is_cut_short(path: AudioFile) -> bool:
    """Ogg states no length, so a file is cut short if it ends within a page."""
    with path.open("rb") as file:
        file.seek(max(0, bytes_in(path) - LARGEST_OGG_PAGE))
        ending = file.read()
    page = ending.rfind(b"OggS\0")
    if page < 0 or len(ending) < page + 27:
        return True
    body = page + 27 + ending[page + 26]
    return body + sum(ending[page + 27 : body]) > len(ending)
