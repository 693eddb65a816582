"""A voice print: one vector that stands for the voice of a chapter or a clip."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np

from prooflisten.audio.arrays import ArrayAudio
from prooflisten.audio.block import Block, Samples
from prooflisten.audio.channels import Downmix
from prooflisten.audio.cutter import BlockCutter
from prooflisten.audio.reader import Span, open_audio
from prooflisten.errors import AudioError
from prooflisten.scoring.voice import load_voice_encoder
from prooflisten.scoring.voice_encoder import unit
from prooflisten.scoring.voice_track import track_voice
from prooflisten.settings import Settings

SHORTEST_SPEECH_S = 5.0  # a print of less is not to be relied on
PRINT_BLOCK_S, ENOUGH_SPEECH_S = 30, 300


@dataclass(frozen=True, kw_only=True)
class VoicePrint:
    model: str
    speech_s: float
    vector: list[float]  # of length 1

    @classmethod
    def of(cls, windows: Samples, model: str, speech_s: float) -> Self:
        """The mean direction of its windows' vectors."""
        vector = [round(value, 5) for value in unit(windows.mean(axis=0)).tolist()]
        return cls(model=model, speech_s=round(speech_s, 2), vector=vector)


def cosine(first: Samples, second: Samples) -> float:
    return round(float(np.clip(unit(first) @ unit(second), -1, 1)), 4)


def voice_print(
    source: Path | ArrayAudio,
    settings: Settings,
    voice_model: str,
    *,
    span_s: Span | None = None,
    name: str | None = None,
) -> VoicePrint:
    """The print of a clip's first five minutes of speech."""
    with open_audio(source, span_s=span_s, name=name, max_hours=settings.max_file_hours) as reader:
        cutter, downmix = BlockCutter(reader.rate, PRINT_BLOCK_S), Downmix(reader.channels)
        blocks: list[Block] = []
        for chunk in reader.chunks():
            blocks += [block for block in cutter.feed(downmix(chunk)) if block.turns]
            if sum(block.speech_s for block in blocks) >= ENOUGH_SPEECH_S:
                break
        blocks += cutter.finish()
    tracks = [track_voice(block, load_voice_encoder(voice_model, settings)) for block in blocks if block.turns]
    vectors = [track.fair for track in tracks if track]
    if not vectors:
        raise AudioError(
            f"{reader.name}: no speech was found, so it has no voice; use a clip with 5 s of speech or more"
        )
    return VoicePrint.of(np.concatenate(vectors), voice_model, sum(block.speech_s for block in blocks))
