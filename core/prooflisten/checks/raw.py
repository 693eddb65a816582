"""A raw recording's evidence: where its retakes are, found from all that was recorded."""

from collections.abc import Sequence

import numpy as np

from prooflisten.checks.evidence import Frames
from prooflisten.findings import Defect, Kind, Severity
from prooflisten.proofing.aligned import AlignedText
from prooflisten.proofing.retakes.bursts import Sound
from prooflisten.proofing.retakes.choosing import with_best_readings
from prooflisten.proofing.retakes.recording import RawRecording
from prooflisten.scoring.voice_track import VoiceTrack

_SPOILING = (Kind.DROPOUT, Kind.CLIPPING, Kind.NOISE)


def find_retakes(frames: Frames, rough: AlignedText, sounds: Sequence[Defect], *, has_text: bool) -> RawRecording:
    """`sounds` are the defects of the signal."""
    has_pitch = np.concatenate([np.zeros(0, bool), *(pitch > 0 for _, pitch in frames.timbre())])
    sound = Sound(frames.level_db, has_pitch, frames.room_db)
    spoiling = (each for each in sounds if each.kind in _SPOILING and each.severity is Severity.ERROR)
    spoilt = [(each.start_s or 0.0, each.end_s or 0.0) for each in spoiling]
    return with_best_readings(RawRecording.of(sound, rough, has_text=has_text), rough if has_text else None, spoilt)


def kept_voice(track: VoiceTrack, raw: RawRecording) -> VoiceTrack:
    """A director may speak in a retake. A short clip may have no window that is clear of one, and keeps them all."""
    kept = np.array([not raw.is_cut(*span) for span in track.spans])
    if not (kept & ~track.closer).any():
        return track
    return VoiceTrack(spans=track.spans[kept], vectors=track.vectors[kept], closer=track.closer[kept])
