"""Mixing channels down to one, and what that shows about them."""

import numpy as np

from prooflisten.audio.block import Samples
from prooflisten.audio.frames import Floats

DEAD_RATIO = 1e-3  # 30 dB under the strongest channel
INVERTED_CORRELATION = -0.5
LEAST_OFFSET, FEWEST_FRAMES = 0.003, 2**15  # speech alone may have a smaller mean, or any mean for a moment


class Downmix:
    """Averages the channels, leaving out a dead one and turning back an inverted one, which would cancel the speech.

    It decides on all that it has heard so far, so the mix does not flip in every pause. A DC offset is taken out
    first: it would pass for sound in a dead channel, and for opposite polarity in two live ones.
    """

    def __init__(self, channels: int) -> None:
        self._products = np.zeros((channels, channels))
        self._sums, self._frames = np.zeros(channels), 0
        self._offsets: Floats | None = None

    def __call__(self, frames: Samples) -> Samples:
        """Mono from (frames, channels)."""
        frames = self._centred(frames)
        if frames.shape[1] == 1:
            return frames[:, 0]
        self._products += frames.T @ frames
        weights = np.ones(frames.shape[1], np.float32)
        weights[list(self.inverted)] = -1
        # A channel that is dead so far may come alive, as the second speaker of an interview does.
        energies = np.einsum("ij,ij->j", frames, frames)
        weights[[c for c in self.dead if energies[c] < DEAD_RATIO * energies.max()]] = 0
        mono: Samples = frames @ (weights / np.abs(weights).sum())
        return mono

    def _centred(self, frames: Samples) -> Samples:
        self._sums += [channel.sum(dtype=np.float64) for channel in frames.T]
        self._frames += len(frames)
        if self._frames < FEWEST_FRAMES:
            return frames
        means = self._sums / self._frames
        offsets = np.where(np.abs(means) < LEAST_OFFSET, 0, means)
        before, self._offsets = offsets if self._offsets is None else self._offsets, offsets
        if not (before.any() or offsets.any()):
            return frames
        return frames - np.linspace(before, offsets, len(frames), dtype=np.float32)  # a step would be a click

    @property
    def dead(self) -> tuple[int, ...]:
        energies = self._products.diagonal()
        return tuple(np.flatnonzero(energies < DEAD_RATIO * energies.max()).tolist())

    @property
    def inverted(self) -> tuple[int, ...]:
        """Channels whose polarity is opposite to that of the first live one."""
        energies, dead = self._products.diagonal(), self.dead
        first, *others = (c for c in range(len(energies)) if c not in dead)
        return tuple(
            c
            for c in others
            if self._products[first, c] < INVERTED_CORRELATION * (energies[first] * energies[c]) ** 0.5
        )
