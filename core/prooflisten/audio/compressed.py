"""Everything but PCM WAV, decoded with FFmpeg's libraries. Decoding goes on past damage, and notes it."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from itertools import islice
from typing import Any

import av
import numpy as np
from av.container import InputContainer

from prooflisten.audio.block import Samples
from prooflisten.audio.container import bytes_in, ogg_is_cut_short, open_container
from prooflisten.audio.source import AudioFile, Damage, Encoding, Seeking
from prooflisten.audio.wav import is_placeholder
from prooflisten.errors import AudioError

LOSSLESS = ("pcm", "flac", "alac", "wavpack", "ape", "tak", "tta", "shorten", "wmalossless", "truehd", "mlp")
# For other containers FFmpeg guesses a length from the bit rate.
STATING_LENGTH = ("aiff", "ape", "asf", "au", "caf", "flac", "matroska", "mov", "mp3", "ogg", "tta", "w64", "wav", "wv")
PREROLL_S = 1.0  # a decoder needs what came before a place to get that place right
GAP_S = 0.02  # a smaller jump in the time stamps is rounding
LONGEST_FILLED_GAP_S = 600
SAMPLED_PACKETS = 20_000
TRUNCATION_SLACK_S = 0.25  # encoder delay and padding
LARGEST_MP3_FRAME = 1441  # bytes; the parser hands over junk together with the frame that follows it
ID3_TAG = re.compile(rb"(?:TAG.{125})?ID3[\2-\4]\0.([\0-\x7f]{4})", re.DOTALL)  # with its size, in digits of 7 bits
SHORTEST_CHANGE_S = 0.5  # damage may pass for a frame or two in another format


class CompressedSource:
    def __init__(self, container: InputContainer, path: AudioFile, name: str, seeking: Seeking = Seeking.EXACT) -> None:
        if not container.streams.audio:
            raise AudioError(f"{name}: holds no audio stream; export it again with its sound")
        self._container, self._stream = container, container.streams.audio[0]
        self._path = path
        decoder = self._stream.codec_context
        if decoder is None or not decoder.sample_rate or not decoder.layout.nb_channels:
            raise AudioError(f"{name}: not audio that can be decoded; export it again as WAV, FLAC, MP3 or M4A")
        self.rate, self.channels = decoder.sample_rate, decoder.layout.nb_channels
        self._codec = "pcm" if decoder.name.startswith("pcm_") else decoder.codec.canonical_name
        self._tick = self._stream.time_base or Fraction(1, self.rate)
        # Matroska's stamps are in milliseconds, too coarse to find a sample by.
        self._can_seek = seeking is not Seeking.EXACT or self._tick * self.rate <= 1
        self._first_stamp: int | None = None
        self._bit_rates: Counter[int] = Counter()  # packets by kbit/s
        self._bytes = self._decoded = 0
        self._unusable_bytes = 0  # since the last good packet
        self._tag_bytes = 0  # that are still to come, of a tag in mid-stream
        self._at_joint = False
        self._joined_at_s: float | None = None
        self._converter = _Converter(decoder.layout, self.rate)
        self.declared_s = self._stated_length()
        self.damage: list[Damage] = []

    def _stated_length(self) -> float | None:
        kind = self._container.format.name.split(",")[0]
        # An MP3 with a length header also states the encoder's delay.
        if kind not in STATING_LENGTH or (kind == "mp3" and not self._stream.start_time):
            return None
        if self._stream.duration:
            seconds = self._stream.duration * self._tick
            size = round(seconds * (self._stream.codec_context.bit_rate or 0) / 8)
            return None if self._codec == "pcm" and is_placeholder(size) else float(seconds)
        if self._container.duration and len(self._container.streams) == 1:
            return self._container.duration / av.time_base
        return None

    def outlasts(self, seconds: float) -> bool:
        if self.declared_s is not None:
            return self.declared_s > seconds
        if (self._container.duration or 0) / av.time_base <= seconds:
            return False
        # FFmpeg guesses from the first frames, which in a VBR file are silence and tiny. Some minutes tell better.
        with open_container(self._path, self._path.name) as again:
            packets = [(p.size, p.duration or 0) for p in islice(again.demux(audio=0), SAMPLED_PACKETS)]
        size, ticks = map(sum, zip((1, 0), *packets, strict=True))
        whole = len(packets) < SAMPLED_PACKETS
        return float(ticks * self._tick) * (1 if whole else bytes_in(self._path) / size) > seconds

    def read(self, start: int, end: int | None) -> Iterator[Samples]:
        position = 0
        for at, frames in self._placed(start):
            position = at + len(frames)
            if position > start:
                yield frames[max(0, start - at) : None if end is None else max(0, end - at)]
            if end is not None and position >= end:
                return
        reached_s = position / self.rate
        if self._container.format.name == "ogg" and ogg_is_cut_short(self._path):
            self.damage.append(Damage(cause="truncated", at_s=reached_s, lost_s=None))
        elif self.declared_s is not None and self._joined_at_s is None:  # the length of joined MP3s is a guess
            lost_s = self.declared_s - reached_s
            if lost_s - sum(gap.lost_s or 0 for gap in self.damage) * (self._codec == "mp3") > TRUNCATION_SLACK_S:
                self.damage.append(Damage(cause="truncated", at_s=reached_s, lost_s=lost_s))

    def _placed(self, start: int) -> Iterator[tuple[int, Samples]]:
        """Frames with their positions, from `start` or before. Time that the stamps skip is filled with silence."""
        origin, position = None, 0
        seeking = start > 2 * PREROLL_S * self.rate and self._can_seek
        if seeking:
            if self._first_stamp is None and next(self._frames(), None) is None:
                return
            origin = self._first_stamp
            try:
                self._container.seek(int(((origin or 0) + start) / self.rate / self._tick - PREROLL_S / self._tick),
                                     stream=self._stream)  # fmt: skip
            except av.FFmpegError:
                return
        for frame in self._frames():
            stamp = self._stamp(frame)
            if stamp is not None:
                origin = stamp - position if origin is None else origin
                if seeking:
                    position, seeking, self._unusable_bytes = stamp - origin, False, 0
                skipped = stamp - origin - position
                # Some containers go on counting at the first sample rate.
                trusted = frame.sample_rate == self.rate and not self._at_joint
                if trusted and GAP_S * self.rate < skipped <= LONGEST_FILLED_GAP_S * self.rate:
                    self._note_gap(position, skipped / self.rate)
                    for offset in range(0, skipped, self.rate):
                        yield position + offset, np.zeros((min(self.rate, skipped - offset), self.channels), np.float32)
                    position += skipped
                elif abs(skipped) > GAP_S * self.rate:
                    origin += skipped  # files joined end to end start their stamps again
            if self._at_joint:
                self._joined_at_s = self._joined_at_s or position / self.rate
            elif self._unusable_bytes and self._decoded:
                self._note_gap(position, 0)
            self._unusable_bytes, self._at_joint = 0, False
            for frames in self._converter.convert(frame, position / self.rate):
                yield position, frames
                position += len(frames)
                self._decoded += len(frames)

    def _stamp(self, frame: av.AudioFrame) -> int | None:
        if frame.pts is None:
            return None
        return round(frame.pts * self._tick.numerator * self.rate / self._tick.denominator)

    def _note_gap(self, position: int, skipped_s: float) -> None:
        if self._codec.startswith("amr"):  # it leaves its pauses out
            return
        at_s = position / self.rate
        bytes_s = self._unusable_bytes * self._decoded / self.rate / self._bytes if self._bytes else 0
        lost_s, self._unusable_bytes = max(skipped_s, bytes_s), 0
        if self.damage and at_s - (last := self.damage[-1]).at_s - (last.lost_s or 0) < 1:
            self.damage[-1] = Damage(cause="gap", at_s=last.at_s, lost_s=(last.lost_s or 0) + lost_s)
        else:
            self.damage.append(Damage(cause="gap", at_s=at_s, lost_s=lost_s))

    def _frames(self) -> Iterator[av.AudioFrame]:
        for packet in self._packets():
            if self._is_tag(packet):
                continue
            try:
                frames = self._stream.decode(packet)
            except av.FFmpegError:
                self._unusable_bytes += packet.size
                continue
            if self._codec == "mp3" and packet.size > LARGEST_MP3_FRAME:
                self._unusable_bytes += packet.size
            elif packet.duration:
                self._bytes += packet.size
                self._bit_rates[
                    round(packet.size * self._tick.denominator / (125 * packet.duration * self._tick.numerator))
                ] += 1
            if frames and self._first_stamp is None:
                self._first_stamp = self._stamp(frames[0])
            yield from frames

    def _is_tag(self, packet: "av.Packet[av.AudioStream]") -> bool:
        """MP3s joined end to end have the ID3 tags of each between them. No audio is lost there."""
        if self._codec != "mp3" or not packet.size:
            return False
        if self._tag_bytes <= 0 and (tag := ID3_TAG.match(bytes(packet))):
            self._tag_bytes = tag.end() + sum(byte << 7 * place for place, byte in enumerate(reversed(tag[1])))
        if self._tag_bytes <= 0:
            return False
        self._tag_bytes, self._at_joint = self._tag_bytes - packet.size, True
        return True

    def _packets(self) -> Iterator["av.Packet[av.AudioStream]"]:
        try:
            yield from self._container.demux(self._stream)
        except av.FFmpegError as error:
            if isinstance(error, av.error.PatchWelcomeError) and self._container.format.name == "ogg":
                self._converter.changes_at_s = self._decoded / self.rate  # which FFmpeg cannot follow in Ogg
            if self.declared_s is None:
                self.damage.append(Damage(cause="truncated", at_s=self._decoded / self.rate, lost_s=None))

    def encoding(self) -> Encoding:
        return replace(
            self._codec_and_bit_rate(), joined_at_s=self._joined_at_s, changes_at_s=self._converter.changes_at_s
        )

    def _codec_and_bit_rate(self) -> Encoding:
        if self._codec in LOSSLESS or not self._decoded:
            return Encoding(codec=self._codec, lossless=self._codec in LOSSLESS)
        if self._codec == "mp3" and self._bit_rates:
            # MP3 rates are multiples of 8; a padding byte moves a frame's by less than 1.
            nominal: Counter[int] = Counter()
            for kbps, packets in self._bit_rates.items():
                nominal[round(kbps / 8) * 8] += packets
            usual, packets = nominal.most_common(1)[0]
            if nominal.total() - packets <= 2 + 3 * len(self.damage):  # the first and last may be cut short
                return Encoding(codec="mp3", lossless=False, kbps=usual, constant=True)
        mean = round(self._bytes * self.rate / self._decoded / 125, 1)
        return Encoding(codec=self._codec, lossless=False, kbps=mean, constant=False if self._codec == "mp3" else None)


class _Converter:
    """Brings frames to floats in the file's first format, which joined files may change on the way."""

    def __init__(self, layout: av.AudioLayout, rate: int) -> None:
        self._layout, self._rate = layout, rate
        self._input: tuple[str, int, int] | None = None
        self._first_format: tuple[int, int] | None = None
        self._since_s = 0.0  # when the input last changed
        self.changes_at_s: float | None = None

    def convert(self, frame: av.AudioFrame, at_s: float) -> Iterator[Samples]:
        shape = (frame.format.name, frame.layout.nb_channels, frame.sample_rate)
        if shape != self._input:
            self._input, self._resampler = shape, av.AudioResampler("flt", self._layout, self._rate)
            self._first_format, self._since_s = self._first_format or shape[1:], at_s
        if shape[1:] != self._first_format and at_s - self._since_s > SHORTEST_CHANGE_S:
            self.changes_at_s = self.changes_at_s or self._since_s
        frame.pts = None
        channels = self._layout.nb_channels
        as_floats = shape == ("fltp", 1, self._rate) and channels == 1
        for converted in [frame] if as_floats else self._resampler.resample(frame):
            plane: Any = converted.planes[0]  # a buffer, though its stub does not say so
            yield np.frombuffer(plane, np.float32, converted.samples * channels).reshape(-1, channels)
