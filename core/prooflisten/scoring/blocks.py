"""Scoring a block: its MOS and its voice."""

from typing import TypedDict

import numpy as np

from prooflisten.audio.block import Block
from prooflisten.hashing import key_of
from prooflisten.scoring.mos import estimate_mos, mos_key
from prooflisten.scoring.voice import load_voice_encoder, voice_key
from prooflisten.scoring.voice_track import StoredTrack, track_voice
from prooflisten.settings import Settings

VERSION = 5  # of what a score holds; raising it scores all audio again
SHORTEST_SPEECH_S = 0.25


class BlockScore(TypedDict):
    speech_s: float
    mos: float | None  # None without speech
    voice: StoredTrack | None  # likewise, or without an encoder


def scoring_key(settings: Settings, voice_model: str) -> str:
    """Stands for the weights that would score on this host. It loads none. Raises ModelError if one cannot be found."""
    return key_of(mos_key(settings), voice_model, voice_key(voice_model, settings), VERSION)


def score_block(block: Block, settings: Settings, voice_model: str | None) -> BlockScore:
    """A block's MOS, and its voice unless `voice_model` is None."""
    score = BlockScore(speech_s=round(block.speech_s, 2), mos=None, voice=None)
    if block.speech_s >= SHORTEST_SPEECH_S:
        score["mos"] = round(estimate_mos(np.concatenate([block.cut(turn) for turn in block.turns]), settings), 3)
        if voice_model and (track := track_voice(block, load_voice_encoder(voice_model, settings))):
            score["voice"] = track.to_json(voice_model)
    return score
