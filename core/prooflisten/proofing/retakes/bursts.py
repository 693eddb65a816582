"""A recording as bursts of sound between the waveform's own pauses. A cut takes whole bursts."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from prooflisten.audio.frames import FRAMES_PER_S, Flags, Floats, runs
from prooflisten.proofing.retakes.spelt import Speech

# Levels are against the loud sounds of the speech, and lengths are in frames.
_SOUND_DB, _NOISY_SOUND_DB, _OVER_ROOM_DB = -30, -18, 8
_VOICE_DB, _KNOCK_DB = -15, -10
_SHORTEST_PAUSE, _SHORTEST_PAUSE_OF_WORDS = 6, 16  # a recogniser's word times are too loose for the first
_PAUSE_OF_A_BREATH = 26  # which may fill it from end to end
_LEAST_VOICE = 6
_DIES_AWAY, _DIES_AWAY_DB = 8, 12  # as a clap does
_PART_OF_A_WORD = 12  # a sound with no voice that is this near, such as a released "t"
_MARGIN, _DECAY, _BREATH, _QUIET = 10, 40, 60, 5  # where in a pause a cut is sought, and over how long it is quiet

_Span = tuple[int, int]


class Pause(NamedTuple):
    start_s: float
    quiet_s: float  # where to cut, so as to keep what belongs to the burst on its other side
    end_s: float

    @property
    def seconds(self) -> float:
        return self.end_s - self.start_s


class Burst(NamedTuple):
    letters: str  # none, if it is a clap or a cough
    is_voice: bool
    before: Pause
    after: Pause

    @property
    def start_s(self) -> float:
        return self.before.end_s

    @property
    def end_s(self) -> float:
        return self.after.start_s


class Sound(NamedTuple):
    """A hundred frames to the second."""

    levels_db: Floats
    has_pitch: Flags
    room_db: float


def find_bursts(sound: Sound, speech: Speech) -> list[Burst]:
    levels_db = sound.levels_db
    loud_db = float(np.quantile(levels_db[levels_db >= min(sound.room_db + _OVER_ROOM_DB, levels_db.max())], 0.9))
    sounds = _sounds(sound, speech, loud_db)
    voices, knocks, rest = [], [], []
    for (start, end), letters in zip(sounds, _letters_of(sounds, speech), strict=True):
        own_db = levels_db[start:end] - loud_db
        has_voice = (sound.has_pitch[start:end] & (own_db > _VOICE_DB)).sum() >= _LEAST_VOICE
        is_knock = own_db.max() > _KNOCK_DB and (not has_voice or _dies_away(own_db))
        is_clap = is_knock and not has_voice and _dies_away(own_db)  # whatever the models make of it
        if not is_clap and (len(letters) > 1 + is_knock or (has_voice and not is_knock)):
            voices.append((start, end))
        else:
            rest.append((start, end))
            knocks += [(start, end)] * bool(is_knock)
    voices = _with_their_parts(voices, rest)
    said = dict(zip(voices, _letters_of(voices, speech), strict=True))
    spans = sorted([*voices, *(knock for knock in knocks if not _lies_in(voices, knock))])
    edges = [0, *(edge for span in spans for edge in span), len(levels_db)]
    pauses = list(zip(edges[::2], edges[1::2], strict=True))
    return [
        Burst(said.get(span, ""), span in said, _before(levels_db, *pauses[at]), _after(levels_db, *pauses[at + 1]))
        for at, span in enumerate(spans)
    ]


def nearest(spans: Sequence[tuple[float, float]], start: float, end: float) -> tuple[int, float]:
    """The span that this stretch overlaps most, or else is nearest to, and by how much they overlap."""
    first = max(0, bisect_right(spans, start, key=lambda span: span[0]) - 1)
    stop = min(len(spans), bisect_left(spans, end, key=lambda span: span[0]) + 1)
    overlap, at = max(
        (min(end, spans[at][1]) - max(start, spans[at][0]), at) for at in range(first, max(stop, first + 1))
    )
    return at, overlap


def _sounds(sound: Sound, speech: Speech, loud_db: float) -> list[_Span]:
    from scipy.ndimage import median_filter

    levels_db = median_filter(sound.levels_db, 3)  # a room's rumble flickers
    is_sound = levels_db > max(loud_db + _SOUND_DB, min(sound.room_db + _OVER_ROOM_DB, loud_db + _NOISY_SOUND_DB))
    is_said = np.zeros(len(is_sound), bool)
    is_said[np.minimum(np.rint(speech.sure_s * FRAMES_PER_S).astype(int), len(is_said) - 1)] = True
    shortest = _SHORTEST_PAUSE if speech.is_by_letter else _SHORTEST_PAUSE_OF_WORDS
    for start, end in runs((levels_db < loud_db + _VOICE_DB) & ~sound.has_pitch & ~is_said):
        if end - start >= _PAUSE_OF_A_BREATH and all(b - a < shortest for a, b in runs(~is_sound[start:end])):
            is_sound[start + _QUIET : end - _QUIET] = False
    return runs(is_sound | is_said, shortest - 1)  # muttered words are no pause


def _letters_of(spans: Sequence[_Span], speech: Speech) -> list[str]:
    letters = [""] * len(spans)
    for start_s, end_s, some in speech.pieces if spans else ():
        at, overlap = nearest(spans, start_s * FRAMES_PER_S, end_s * FRAMES_PER_S)
        if overlap > -_PART_OF_A_WORD:
            letters[at] += some
        elif not speech.is_by_letter:  # a recogniser starts a word early, at a clap or a breath
            letters[min(bisect_left(spans, (start_s * FRAMES_PER_S, 0)), len(spans) - 1)] += some
    return letters


def _dies_away(levels_db: Floats) -> bool:
    """At its loudest at once, and soon far quieter."""
    later_db = levels_db[_DIES_AWAY : _DIES_AWAY + 2]
    onset_db = levels_db[:3].max()
    return bool(onset_db >= levels_db.max() - 3 and (later_db < onset_db - _DIES_AWAY_DB).all())


def _with_their_parts(voices: list[_Span], others: Sequence[_Span]) -> list[_Span]:
    for start, end in others if voices else ():
        at, overlap = nearest(voices, start, end)
        if overlap >= -_PART_OF_A_WORD:
            voices[at] = min(start, voices[at][0]), max(end, voices[at][1])
    return voices


def _lies_in(spans: Sequence[_Span], span: _Span) -> bool:
    return bool(spans) and nearest(spans, *span)[1] > 0


def _before(levels_db: Floats, start: int, end: int) -> Pause:
    margin = min(_MARGIN, (end - start) // 3)
    return _pause(levels_db, start, end, range(max(start + margin, end - _BREATH), end - margin))


def _after(levels_db: Floats, start: int, end: int) -> Pause:
    margin = min(_MARGIN, (end - start) // 3)
    return _pause(levels_db, start, end, range(start + margin, min(end - margin, start + _DECAY)))


def _pause(levels_db: Floats, start: int, end: int, searched: range) -> Pause:
    quiet = start
    if searched:
        around = np.arange(searched.start - _QUIET // 2, searched.stop + _QUIET // 2)
        quiet = searched[np.convolve(levels_db.take(around, mode="clip"), np.ones(_QUIET), "valid").argmin()]
    return Pause(start / FRAMES_PER_S, quiet / FRAMES_PER_S, end / FRAMES_PER_S)
