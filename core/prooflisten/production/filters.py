"""The stages of a stream of audio. Each takes and gives chunks of shape (frames, channels)."""

import math
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction

import av
import av.filter
import numpy as np
import soxr

from prooflisten.audio.block import Samples

Chunks = Iterable[Samples]

HIGH_PASS_HZ = 70  # under the lowest voices
BUTTERWORTH_Q = (0.5412, 1.3066)  # two stages, for 24 dB an octave
LIMITER_RATE = 88_200  # or more, so that it sees the peaks between the samples
ATTACK_MS, RELEASE_MS = 5, 60


def ahead(chunks: Chunks) -> Iterator[Samples]:
    """The same chunks, each made on a second thread while the last is being used."""
    stream = iter(chunks)
    with ThreadPoolExecutor(1, "ahead") as thread:
        coming = thread.submit(next, stream, None)
        while (chunk := coming.result()) is not None:
            coming = thread.submit(next, stream, None)
            yield chunk


def layout_of(channels: int) -> str:
    return ("mono", "stereo")[channels - 1]


def to_frame(chunk: Samples, rate: int, position: int) -> av.AudioFrame:
    interleaved = np.ascontiguousarray(chunk, np.float32).reshape(1, -1)
    frame = av.AudioFrame.from_ndarray(interleaved, format="flt", layout=layout_of(chunk.shape[1]))
    frame.sample_rate, frame.time_base, frame.pts = rate, Fraction(1, rate), position
    return frame


class Filters:
    """A chain of FFmpeg's filters, each given as its name and its arguments."""

    def __init__(self, rate: int, channels: int, *filters: tuple[str, str]) -> None:
        self._rate, self._channels, self._position = rate, channels, 0
        self._graph = graph = av.filter.Graph()
        source = graph.add_abuffer(
            sample_rate=rate, format="flt", layout=layout_of(channels), time_base=Fraction(1, rate)
        )
        graph.link_nodes(source, *(graph.add(*each) for each in filters), graph.add("abuffersink")).configure()

    def frames(self, chunk: Samples | None) -> Iterator[av.AudioFrame]:
        """What is ready once this chunk is in. None ends the stream."""
        if chunk is None:
            self._graph.push(None)
        elif len(chunk):
            self._graph.push(to_frame(chunk, self._rate, self._position))
            self._position += len(chunk)
        while True:
            try:
                frame = self._graph.pull()
            except (av.BlockingIOError, av.EOFError):
                return
            assert isinstance(frame, av.AudioFrame)
            yield frame

    def __call__(self, chunk: Samples | None) -> Samples:
        """For a chain that ends in interleaved floats."""
        pieces = [frame.to_ndarray().reshape(-1, self._channels) for frame in self.frames(chunk)]
        return np.concatenate([np.zeros((0, self._channels), np.float32), *pieces], dtype=np.float32)

    def over(self, chunks: Chunks) -> Iterator[Samples]:
        yield from map(self, chunks)
        yield self(None)


_FLOATS = ("aformat", "sample_fmts=flt")


def high_pass(rate: int, channels: int) -> Filters:
    stages = (("highpass", f"frequency={HIGH_PASS_HZ}:width_type=q:width={q}:precision=f64") for q in BUTTERWORTH_Q)
    return Filters(rate, channels, *stages, _FLOATS)


def resampled(chunks: Chunks, rate: int, new_rate: int, channels: int) -> Iterator[Samples]:
    if rate == new_rate:
        yield from chunks
        return
    stream = soxr.ResampleStream(rate, new_rate, channels)
    yield from (stream.resample_chunk(np.ascontiguousarray(chunk)) for chunk in chunks)
    yield stream.resample_chunk(np.zeros((0, channels), np.float32), last=True)


def limited(chunks: Chunks, rate: int, new_rate: int, channels: int, ceiling_db: float) -> Iterator[Samples]:
    """Resampled, with the true peak held to the ceiling. What stays under it, away from a peak, is unchanged."""
    high_rate, ceiling = new_rate * math.ceil(LIMITER_RATE / new_rate), 10 ** (ceiling_db / 20)
    # The filter takes no limit under -24 dB, so it limits at full scale. `level` would normalise its output.
    arguments = f"limit=1:level=false:latency=true:attack={ATTACK_MS}:release={RELEASE_MS}"
    limiter = Filters(high_rate, channels, ("alimiter", arguments), _FLOATS)
    raised = resampled((chunk / np.float32(ceiling) for chunk in chunks), rate, high_rate, channels)
    return (chunk * np.float32(ceiling) for chunk in resampled(limiter.over(raised), high_rate, new_rate, channels))
