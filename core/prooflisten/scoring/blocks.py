"""Scoring blocks with the MOS and voice models, and judging how a chapter sounds."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from prooflisten.audio.block import Block
from prooflisten.audio.prepare import Prepared
from prooflisten.checks.signal import artifact_score, signal_defects
from prooflisten.checks.voice_change import voice_changes
from prooflisten.findings import Defect, Findings, Json, Kind, Measurement, Severity
from prooflisten.hashing import key_of
from prooflisten.scoring.mos import MOS_MODEL, estimate_mos, mos_key
from prooflisten.scoring.voice import load_voice_encoder, voice_key
from prooflisten.scoring.voice_track import VoiceTrack, print_of, track_voice
from prooflisten.settings import Settings

VERSION = 4
SHORTEST_SPEECH_S = 0.25


@dataclass(frozen=True, kw_only=True)
class SoundVerdict:
    findings: Findings
    voice: Json | None  # the chapter's voice print; None without speech or an encoder


def scoring_key(settings: Settings, voice_model: str) -> str:
    """Stands for the weights that would score on this host. It loads none. Raises ModelError if one cannot be found."""
    return key_of(mos_key(settings), voice_model, voice_key(voice_model, settings), VERSION)


def score_block(block: Block, settings: Settings, voice_model: str | None) -> Json:
    """A block's MOS, and its voice unless `voice_model` is None."""
    score: Json = {"speech_s": round(block.speech_s, 2), "mos": None, "voice": None}
    if block.speech_s >= SHORTEST_SPEECH_S:
        score["mos"] = round(estimate_mos(np.concatenate([block.cut(turn) for turn in block.turns]), settings), 3)
        if voice_model and (track := track_voice(block, load_voice_encoder(voice_model, settings))):
            score["voice"] = {"model": voice_model, **track.to_json()}
    return score


def judge_sound(prepared: Prepared, scores: Sequence[Json], settings: Settings) -> SoundVerdict:
    """`scores` are those of all the chapter's blocks, in order."""
    findings = _judge_mos(prepared, scores) + _judge_signal(prepared, settings)
    voiced = [score for score in scores if score["voice"]]
    if not voiced:
        return SoundVerdict(findings=findings, voice=None)
    track = VoiceTrack.joined([score["voice"] for score in voiced])
    voice = print_of(track.fair, voiced[0]["voice"]["model"], sum(score["speech_s"] for score in voiced))
    return SoundVerdict(findings=findings + Findings(defects=tuple(voice_changes(track))), voice=voice)


def _judge_mos(prepared: Prepared, scores: Sequence[Json]) -> Findings:
    scored = [score for score in scores if score["mos"] is not None]
    if scored:
        mean = np.average([score["mos"] for score in scored], weights=[score["speech_s"] for score in scored])
        mos = Measurement(
            metric="mos_score", value=round(float(mean), 3), model=MOS_MODEL, settings={"version": VERSION}
        )
        return Findings((mos,))
    message = f"No speech was found in its {prepared.duration_s:.1f} s: check that it is the right file, and whole"
    absent = Defect(kind=Kind.MISSING, severity=Severity.ERROR, message=message)
    # A silent file has had its defect already.
    return Findings(
        (Measurement.not_applicable("mos_score", "no speech was found"),), () if prepared.silent else (absent,)
    )


def _judge_signal(prepared: Prepared, settings: Settings) -> Findings:
    if prepared.events is None:
        return Findings((Measurement.failed("artifact_score", "the signal was not scanned"),))
    # A gap in the file is filled with silence, and is one fault, not two.
    events = [
        event
        for event in prepared.events
        if not any(
            d.at_s - 0.1 <= event.start_s and event.end_s <= d.at_s + (d.lost_s or 0) + 0.1 for d in prepared.damage
        )
    ]
    defects = signal_defects(events, settings.signal)
    score = Measurement(
        metric="artifact_score",
        value=artifact_score(defects, prepared.duration_s),
        model="signal defects per minute",
        settings={**settings.signal.model_dump(), "version": VERSION},
    )
    return Findings((score,), tuple(defects))
