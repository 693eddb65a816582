"""Meeting audio in blocks: resampling it, finding its turns, and carrying unfinished ones on."""

from itertools import accumulate

import numpy as np
import soxr

from prooflisten.audio.block import RATE, WINDOW_S, Block, Samples, Turn, to_samples
from prooflisten.audio.frames import FRAMES_PER_S, HOP
from prooflisten.audio.turns import PADDING, TurnFinder
from prooflisten.timing.clock import SYSTEM_CLOCK, Clock

VERSION = 4  # of where blocks and turns are cut; raising it decodes and scores all audio again
HELD_BACK = 50  # frames of a closing pause that go with the next block, since a word may be starting in them
LONGEST_BACKLOG_S = 15


class BlockCutter:
    """Cuts a stream into blocks. How the input is chunked makes no difference to them.

    A full block is given out with the first sample after it, so the last block is never empty.
    """

    def __init__(self, rate: int, block_seconds: float, clock: Clock = SYSTEM_CLOCK) -> None:
        self._rate, self._clock = rate, clock
        self._size = to_samples(block_seconds, rate)
        self._resampler = None if rate == RATE else soxr.ResampleStream(rate, RATE, 1, dtype="float32")
        self._finder = TurnFinder()
        self._finder.find(np.zeros(RATE // 10, np.float32))  # loads its libraries, which is no block's work
        self._arrived: list[Samples] = []  # at the native rate, not yet in a block
        self._waiting = 0
        self._carried: Samples = np.zeros(0, np.float32)
        self._index = self._consumed = self._start = 0

    def feed(self, samples: Samples) -> list[Block]:
        """Take mono audio at the native rate, and return the blocks that it completes."""
        self._arrived.append(np.array(samples, np.float32))
        self._waiting += len(samples)
        if self._waiting <= self._size:
            return []
        audio = np.concatenate(self._arrived)
        whole = (len(audio) - 1) // self._size * self._size
        self._arrived, self._waiting = [audio[whole:].copy()], len(audio) - whole
        return [self._cut(audio[at : at + self._size], last=False) for at in range(0, whole, self._size)]

    def finish(self) -> list[Block]:
        """The last block, with all that is left; none if no audio came."""
        arrived, waiting = self._arrived, self._waiting
        self._arrived, self._waiting = [], 0
        return [self._cut(np.concatenate(arrived), last=True)] if waiting else []

    def _cut(self, native: Samples, *, last: bool) -> Block:
        began = self._clock.now()
        native = np.nan_to_num(native, posinf=1, neginf=-1)
        fresh = native if self._resampler is None else self._resampler.resample_chunk(native, last=last)
        audio = np.concatenate([self._carried, np.clip(np.rint(fresh * 32768), -32768, 32767) / np.float32(32768)])
        turns = self._finder.find(audio)
        boundary = len(audio)
        if not last:
            turns, frame = _settled(turns, len(audio) // HOP)
            self._finder.advance(frame)
            boundary = frame * HOP
        self._consumed += len(native)
        block = Block(
            index=self._index,
            audio_s=len(native) / self._rate,
            end_s=self._consumed / self._rate,
            prep_s=self._clock.now() - began,
            start=self._start,
            samples=audio[:boundary],
            turns=tuple(Turn(self._start + a * HOP, self._start + min(b * HOP, boundary)) for a, b in turns),
        )
        self._carried = audio[boundary:].copy()
        self._index += 1
        self._start += boundary
        return block


def _settled(turns: list[tuple[int, int]], frames: int) -> tuple[list[tuple[int, int]], int]:
    """The turns that stay in this block, and the frame at which the next block starts."""
    kept = sum(end <= frames - PADDING for _, end in turns)
    # Each window costs the recogniser a whole encoder pass, so a little overflow waits for the next block.
    fitting = sum(total <= WINDOW_S * FRAMES_PER_S for total in accumulate(end - start for start, end in turns))
    if fitting < kept and frames - turns[fitting][0] <= LONGEST_BACKLOG_S * FRAMES_PER_S:
        kept = fitting
    pause_start = turns[kept - 1][1] if kept else 0
    pause_end = turns[kept][0] if kept < len(turns) else frames
    return turns[:kept], max(pause_start, min(pause_end, frames - HELD_BACK))
