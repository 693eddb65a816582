"""What all voice encoders share."""

from abc import ABC, abstractmethod

import numpy as np

from prooflisten.audio.block import RATE, Samples, Turn
from prooflisten.audio.voice_windows import voice_windows
from prooflisten.errors import AudioError, ModelError, one_line

LEVEL_DB = -23.0  # every window is brought to this, so that loudness is no part of a voice
BATCH = 32
MOST_WINDOWS = 120


class VoiceEncoder(ABC):
    name: str
    limits: tuple[float, float]  # the least similarity of one voice to itself, in an audit and in a test
    stranger: float  # under this similarity, even a few seconds of speech are hardly the same person's
    stride: int  # a slow encoder looks at one window in this many, and closer only where the voice seems to change

    @abstractmethod
    def _encode(self, windows: Samples) -> Samples: ...

    def embed_windows(self, windows: Samples) -> Samples:
        """A unit vector for each row of 16 kHz speech."""
        levelled = windows * (10 ** (LEVEL_DB / 20) / np.maximum(windows.std(axis=1, keepdims=True), 1e-6))
        try:
            vectors = [self._encode(batch) for batch in np.array_split(levelled, -(-len(levelled) // BATCH))]
        except Exception as error:  # each runtime has its own
            raise ModelError(
                f"the voice encoder {self.name} failed ({one_line(error)}): check speaker.model"
            ) from error
        return unit(np.nan_to_num(np.concatenate(vectors)))

    def embed(self, samples: Samples) -> Samples:
        """One unit vector for a clip at 16 kHz."""
        windows = voice_windows(samples, [Turn(0, len(samples))]).samples
        if not len(windows):
            raise AudioError(f"no speech in {len(samples) / RATE:.1f} s of audio: a voice needs some")
        return unit(self.embed_windows(windows[:: 1 + len(windows) // MOST_WINDOWS]).mean(axis=0))


def unit(vectors: Samples) -> Samples:
    scaled: Samples = vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-12)
    return scaled
