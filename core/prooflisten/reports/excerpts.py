"""Short pieces of a take's audio, to play in a page."""

import io
import logging
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np

from prooflisten.audio.block import Samples, to_samples
from prooflisten.audio.channels import Downmix
from prooflisten.audio.reader import Span, open_audio, read_mono
from prooflisten.errors import AudioError, StorageError
from prooflisten.hashing import key_of
from prooflisten.store.media import MediaStore
from prooflisten.store.tables import Take

VERSION = 1
LONGEST_S = 12.0  # of an excerpt in a report
RATE = 24_000
MP3_BITS_PER_S = 48_000
MOST_SEEKS = 20  # a seek in an MP3 reads it from the start, so past this many one pass is quicker

logger = logging.getLogger(__name__)


def excerpt_span(start_s: float, end_s: float) -> Span:
    return start_s, min(end_s, round(start_s + LONGEST_S, 2))


def mp3_excerpts(media: MediaStore, take: Take, spans: Sequence[Span]) -> dict[Span, bytes]:
    """Kept in the media store by content. Those that cannot be had, as when the file has moved, are left out."""
    found = {span: mp3 for span in spans if (mp3 := stored_excerpt(media, take, span))}
    if wanted := sorted(set(spans) - set(found)):
        try:
            with media.audio_of(take) as path:
                cut = {span: _mp3(samples, rate) for span, samples, rate in _read(path, take, wanted) if len(samples)}
            found |= cut  # only now is it known that the file did not change meanwhile
            for span, mp3 in cut.items():
                media.put_excerpt(_key(take, span), mp3)
        except (AudioError, StorageError) as error:
            logger.debug("excerpts of %s were not cut or not kept: %s", take.file, error)
    return found


def stored_excerpt(media: MediaStore, take: Take, span: Span) -> bytes | None:
    with suppress(StorageError):
        return media.excerpt(_key(take, span))
    return None


def wav_excerpt(path: Path, take: Take, span: Span) -> bytes:
    """At the file's own rate, so that a click sounds as it does there."""
    import soundfile

    samples, rate = read_mono(path, span_s=_in_file(take, span), name=take.chapter.file)
    file = io.BytesIO()
    soundfile.write(file, np.clip(samples, -1, 1), rate, format="WAV", subtype="PCM_16")
    return file.getvalue()


def _key(take: Take, span: Span) -> str:
    """In a folder for each audio, so that they can go where it goes."""
    return f"{take.audio_key}/{key_of(take.audio_key, _in_file(take, span), VERSION)}"


def _in_file(take: Take, span: Span) -> Span:
    """A take may be one chapter of an M4B, and its times count from that chapter's start."""
    first_s, last_s = take.span_s or (0.0, np.inf)
    return min(first_s + span[0], last_s), min(first_s + span[1], last_s)


def _read(path: Path, take: Take, spans: Sequence[Span]) -> Iterator[tuple[Span, Samples, int]]:
    if len(spans) <= MOST_SEEKS:
        for span in spans:
            yield span, *read_mono(path, span_s=_in_file(take, span), name=take.chapter.file)
        return
    whole = _in_file(take, (0.0, max(end_s for _, end_s in spans)))
    with open_audio(path, span_s=whole, name=take.chapter.file) as reader:
        downmix, rate = Downmix(reader.channels), reader.rate
        pieces: dict[Span, list[Samples]] = {span: [] for span in spans}
        at = 0
        for mono in map(downmix, reader.chunks()):
            for span in list(pieces):
                start, end = (to_samples(time_s, rate) - at for time_s in span)
                if start >= len(mono):
                    break
                pieces[span].append(mono[max(0, start) : end])
                if end <= len(mono):
                    yield span, np.concatenate(pieces.pop(span)), rate
            at += len(mono)
        yield from ((span, np.concatenate(rest), rate) for span, rest in pieces.items() if rest)


def _mp3(samples: Samples, rate: int) -> bytes:
    import av  # libsndfile has the same encoder, but only at a setting that takes three times as long
    import soxr

    frame = av.AudioFrame.from_ndarray(np.clip(soxr.resample(samples, rate, RATE), -1, 1)[None], "fltp", "mono")
    frame.sample_rate = RATE
    file = io.BytesIO()
    with av.open(file, "w", "mp3") as container:
        stream = container.add_stream("libmp3lame", RATE, layout="mono", bit_rate=MP3_BITS_PER_S)
        container.mux([*stream.encode(frame), *stream.encode(None)])
    return file.getvalue()
