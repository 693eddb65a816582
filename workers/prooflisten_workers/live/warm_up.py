"""Getting the recogniser ready before speech has to wait for it."""

import numpy as np

from prooflisten.audio.block import RATE, Block, Turn
from prooflisten.proofing.listener import Listener


def warm_up(listener: Listener) -> None:
    """Load the model and run it once: a first call also builds kernels and buffers, which is no block's work."""
    listener.load()
    silence = np.zeros(RATE, np.float32)
    listener.hear(
        Block(index=0, audio_s=1, end_s=1, prep_s=0, start=0, samples=silence, turns=(Turn(0, RATE),)), None, None
    )
