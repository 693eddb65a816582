"""A pickup, brought to the rate, channels and level of the take that it goes into."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
import soxr

from prooflisten.audio.block import Samples, to_samples
from prooflisten.audio.channels import Downmix
from prooflisten.audio.edit_list import Item, Pickup, Role
from prooflisten.audio.reader import open_audio
from prooflisten.audio.wav import WavHeader
from prooflisten.errors import AudioError
from prooflisten.production.editing.contour import Contour, sounding_db

OUTSIDE_S = 0.05  # of its speech, where its pauses are sought
AROUND_S = 3  # of its file, in which its room is heard
HIGHEST_PEAK = 0.99


class Splice(NamedTuple):
    items: list[Item]  # that play together
    lead_s: float  # before its speech starts
    trail_s: float
    gain_db: float
    warnings: list[str]


@dataclass(frozen=True)
class PickupFiles:
    paths: Mapping[str, Path]  # by audio key
    form: WavHeader  # of the take, as are these channels
    dead_channels: Sequence[int]
    inverted_channels: Sequence[int]

    def read(self, pickup: Pickup, start: int, end: int) -> Samples:
        """Frames of its file at the take's rate. They may end early."""
        # From whole seconds, where the samples of both rates coincide, and with a margin for the filter.
        first_s, last_s = max(0, start // self.form.rate - 1), end // self.form.rate + 2
        with open_audio(self.paths[pickup.audio_key], span_s=(first_s, last_s), name=pickup.file) as reader:
            frames = np.concatenate([np.zeros((0, reader.channels), np.float32), *reader.chunks()])
            if reader.rate != self.form.rate:
                frames = soxr.resample(frames, reader.rate, self.form.rate, "VHQ")
        return frames[start - first_s * self.form.rate :][: end - start]

    def splice(self, pickup: Pickup, speech_db: float) -> Splice:
        """Only its speech is taken, since its pauses may sound unlike the take's."""
        rate, first_s = self.form.rate, max(0, math.floor(pickup.start_s) - AROUND_S)
        frames = self.read(pickup, first_s * rate, to_samples(pickup.end_s + AROUND_S, rate))
        if len(frames) <= (pickup.start_s - first_s) * rate:
            raise AudioError(f"{pickup.file}: ends before pickup {pickup.number}; receive it again")
        mono_of = self._mono_of(frames)
        frames = as_played(frames, mono_of)
        contour = Contour([frames], rate, frames.shape[1])
        edges_s = pickup.start_s - first_s - OUTSIDE_S, pickup.end_s - first_s + OUTSIDE_S
        before, after = (contour.pause_at(time_s, 0) for time_s in edges_s)
        start, end = (min(len(frames), to_samples(s, rate)) for s in (before.latest_s, after.earliest_s))
        if end <= start:
            raise AudioError(f"{pickup.file}: holds no speech where pickup {pickup.number} was heard; receive it again")
        wanted_db = speech_db - sounding_db(contour.levels_during(before.latest_s, after.earliest_s))
        gain_db = round(min(wanted_db, 20 * math.log10(HIGHEST_PEAK / (abs(frames[start:end]).max() + 1e-9))), 2)
        item = Item(role=Role.PICKUP, pickup=pickup, offset=first_s * rate + start, length=end - start, mono_of=mono_of)
        gain = round(10 ** (gain_db / 20), 6)
        warnings = {
            "the pickup has no pause before it": before.is_rough,
            "the pickup has no pause after it": after.is_rough,
            f"the pickup is left {wanted_db - gain_db:.0f} dB too quiet, or it would clip": wanted_db - gain_db >= 1,
        }
        return Splice(
            items=[item.model_copy(update={"pan": pan, "gain": sign * gain}) for pan, sign in self._sides],
            lead_s=before.gap_s[1] - before.latest_s,
            trail_s=after.earliest_s - after.gap_s[0],
            gain_db=gain_db,
            warnings=[warning for warning, holds in warnings.items() if holds],
        )

    @property
    def _sides(self) -> list[tuple[int, int]]:
        """The pan and polarity that put a voice where the take has its own."""
        if self.form.channels != 2 or not (self.dead_channels or self.inverted_channels):
            return [(0, 1)]
        live = (channel for channel in (0, 1) if channel not in self.dead_channels)
        return [(2 * channel - 1, -1 if channel in self.inverted_channels else 1) for channel in live]

    def _mono_of(self, frames: Samples) -> tuple[int, ...]:
        channels = frames.shape[1]
        (downmix := Downmix(channels))(frames)
        if channels > 2 or downmix.dead or downmix.inverted:
            return (int(frames.var(axis=0).argmax()),)
        return (0, 1) if channels == 2 and (self.form.channels != 2 or self._sides != [(0, 1)]) else ()


def as_played(frames: Samples, mono_of: Sequence[int]) -> Samples:
    return frames[:, list(mono_of)].mean(axis=1, keepdims=True) if mono_of else frames
