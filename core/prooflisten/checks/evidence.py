"""What a check can ask for about one chapter. All of it was measured earlier, so a check reads no audio."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Protocol

import numpy as np

from prooflisten.audio.block_frames import BlockFrames, bands_db, levels_db, pitch_hz
from prooflisten.audio.frames import FRAMES_PER_S, Floats
from prooflisten.audio.prepare import Prepared
from prooflisten.audio.scan.events import Event
from prooflisten.manuscript.script import Script
from prooflisten.proofing.matching.part import Part
from prooflisten.recognition.hearing import HeardWord, Hearing
from prooflisten.scoring.blocks import BlockScore
from prooflisten.scoring.voice_print import VoicePrint

DIGITAL_SILENCE_DB = -90.0  # with dither


class Recorded(Protocol):
    """What the steps measured of a chapter, in memory or in the store. None stands for what is absent or unfinished."""

    @property
    def prepared(self) -> Prepared | None: ...
    @property
    def frames(self) -> Sequence[BlockFrames]: ...
    @property
    def scores(self) -> Sequence[BlockScore] | None: ...
    @property
    def voice(self) -> VoicePrint | None: ...  # if it was kept; it follows from the scores
    @property
    def hearings(self) -> Sequence[Hearing] | None: ...
    @property
    def script(self) -> Script | None: ...
    @property
    def whole_book(self) -> bool: ...  # the script is the whole book's, and the chapter reads a part of it


@dataclass(frozen=True, kw_only=True)
class InMemory:
    prepared: Prepared | None = None
    frames: Sequence[BlockFrames] = ()
    scores: Sequence[BlockScore] | None = None
    voice: VoicePrint | None = None
    hearings: Sequence[Hearing] | None = None
    script: Script | None = None
    whole_book: bool = False


class Frames:
    """The chapter's sound, a hundred frames to the second."""

    per_second = FRAMES_PER_S

    def __init__(self, duration_s: float, events: Sequence[Event], recorded: Recorded) -> None:
        self.duration_s, self.events, self._recorded = duration_s, events, recorded

    def without(self, is_cut: Callable[[float, float], bool]) -> "Frames":
        """The same times, with no speech and no event in the stretches that are cut."""
        kept = Frames(self.duration_s, [e for e in self.events if not is_cut(e.start_s, e.end_s)], self._recorded)
        kept.speech = [turn for turn in self.speech if not is_cut(*turn)]
        return kept

    @cached_property
    def level_db(self) -> Floats:
        """Each frame's RMS, in dB under full scale."""
        return np.concatenate([np.zeros(0), *map(levels_db, self._recorded.frames)])

    @cached_property
    def room_db(self) -> float:
        """The level of the quietest moments, digital silence aside."""
        steady_db = np.maximum(np.maximum(self.level_db[:-2], self.level_db[1:-1]), self.level_db[2:])
        steady_db = steady_db[steady_db > DIGITAL_SILENCE_DB]
        return float(np.quantile(steady_db, 0.02)) if len(steady_db) else DIGITAL_SILENCE_DB

    def timbre(self) -> Iterator[tuple[Floats, Floats]]:
        """Block by block: each frame's level in each band, and its pitch. Nothing, if an old version stored them."""
        if all("bands" in block for block in self._recorded.frames):
            yield from ((bands_db(block), pitch_hz(block)) for block in self._recorded.frames)

    @cached_property
    def speech(self) -> list[tuple[float, float]]:
        """The start and end of each stretch of speech, in seconds, with a little of the pause on either side."""
        return [(start_s, end_s) for block in self._recorded.frames for start_s, end_s in block["speech"]]


class Words(tuple[HeardWord, ...]):
    """The words that were heard, in order."""


class BlockScores(tuple[BlockScore, ...]):
    """Each block's MOS, in order."""


@dataclass(frozen=True)
class Placement:
    """Where in a whole book's manuscript a chapter lies."""

    part: Part | None  # None if it matches no part
    heard: str
