"""What is kept of a block's sound once its samples are gone: a level for each frame, and where the speech is."""

import base64
from typing import TypedDict

import numpy as np

from prooflisten.audio.block import RATE, Block
from prooflisten.audio.frames import HOP, Floats, decibels

STEPS_PER_DB = 2


class BlockFrames(TypedDict):
    levels: str  # a byte for each frame: how far it is under full scale
    speech: list[tuple[float, float]]  # each turn's start and end, in seconds from the start of the file


def frames_of(block: Block) -> BlockFrames:
    whole = block.samples[: len(block.samples) // HOP * HOP].reshape(-1, HOP)
    steps = np.rint(-STEPS_PER_DB * decibels(np.mean(whole**2, axis=1))).clip(0, 255).astype(np.uint8)
    speech = [(int(turn.start) / RATE, int(turn.end) / RATE) for turn in block.turns]
    return BlockFrames(levels=base64.b64encode(steps.tobytes()).decode(), speech=speech)


def levels_db(frames: BlockFrames) -> Floats:
    return np.frombuffer(base64.b64decode(frames["levels"]), np.uint8) / np.float32(-STEPS_PER_DB)
