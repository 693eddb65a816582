"""A recording's voice over time."""

import base64
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self, TypedDict

import numpy as np

from prooflisten.audio.block import RATE, Block, Samples, Turn
from prooflisten.audio.frames import Flags, Floats
from prooflisten.audio.voice_windows import voice_windows
from prooflisten.scoring.voice_encoder import VoiceEncoder, unit

FEWEST_PROBES = 3
CLOSER_LOOK = (-1, 1)  # the windows around a suspect probe
SUSPECT_RATIO = 1.25  # of a probe's distance from the others, to their distance from each other


class StoredTrack(TypedDict):
    model: str
    spans: list[list[float]]
    vectors: str  # a byte for each number
    closer: list[int]


@dataclass(frozen=True, kw_only=True)
class VoiceTrack:
    spans: Floats  # start and end of each window, in seconds
    vectors: Samples  # a unit vector for each
    closer: Flags  # taken for a closer look at a suspect, so no fair sample of the recording

    @property
    def fair(self) -> Samples:
        sample: Samples = self.vectors[~self.closer]
        return sample

    def to_json(self, model: str) -> StoredTrack:
        scaled = self.vectors * (127 / np.maximum(np.abs(self.vectors).max(axis=1, keepdims=True), 1e-12))
        vectors = base64.b64encode(np.rint(scaled).astype(np.int8).tobytes()).decode()
        return {
            "model": model,
            "spans": np.round(self.spans, 2).tolist(),
            "vectors": vectors,
            "closer": np.flatnonzero(self.closer).tolist(),
        }

    @classmethod
    def joined(cls, stored: Sequence[StoredTrack]) -> Self:
        spans = np.array([span for track in stored for span in track["spans"]], float)
        packed = np.frombuffer(b"".join(base64.b64decode(track["vectors"]) for track in stored), np.int8)
        closer = np.array([index in track["closer"] for track in stored for index in range(len(track["spans"]))])
        return cls(spans=spans, vectors=unit(packed.astype(np.float32).reshape(len(spans), -1)), closer=closer)


def track_voice(block: Block, encoder: VoiceEncoder) -> VoiceTrack | None:
    """Embed a block's speech; with a slow encoder, a bounded part of it. None if it has no speech."""
    windows = voice_windows(block.samples, [Turn(a - block.start, b - block.start) for a, b in block.turns])
    count = len(windows.spans)
    if not count:
        return None
    probes = min(count, max(FEWEST_PROBES, round(count / encoder.stride)))
    chosen = ((np.arange(probes) + 0.5) * count / probes).astype(int).tolist()
    vectors = encoder.embed_windows(windows.samples[chosen])
    if probes < count and (suspect := _suspect(vectors)) is not None:
        near = [i for i in (chosen[suspect] + step for step in CLOSER_LOOK) if 0 <= i < count and i not in chosen]
        if near:
            chosen, vectors = chosen + near, np.concatenate([vectors, encoder.embed_windows(windows.samples[near])])
    order = np.argsort(chosen)
    return VoiceTrack(
        spans=np.array(windows.spans)[chosen][order] + block.start / RATE,
        vectors=vectors[order],
        closer=order >= probes,
    )


def _suspect(probes: Samples) -> int | None:
    distances = 1 - probes @ probes.T
    furthest = int(distances.sum(axis=1).argmax())
    others = np.delete(np.arange(len(probes)), furthest)
    among_others = distances[np.ix_(others, others)][np.triu_indices(len(others), 1)]
    return furthest if distances[furthest, others].mean() > SUSPECT_RATIO * np.median(among_others) else None
