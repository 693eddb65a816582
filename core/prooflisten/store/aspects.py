"""The aspects of a chapter: the groups of results that one submission can renew while it leaves the others."""

from enum import StrEnum

from prooflisten.findings import METRICS, TEXT_KINDS, Defect, Kind
from prooflisten.store.tables import StepKind


class Aspect(StrEnum):
    FILE = "file"  # it exists and holds audio: every mode
    METERS = "meters"  # its levels, channels and damage: every mode but generate
    DELIVERY = "delivery"  # likewise, under a profile that has rules
    SOUND = "sound"  # its transcript, MOS, noises and voice: test and audit
    TEXT = "text"  # likewise, with a manuscript


_OF_MODELS = {
    "wer_score": Aspect.TEXT,
    "mos_score": Aspect.SOUND,
    "speaker_similarity": Aspect.SOUND,
    "artifact_score": Aspect.SOUND,
}
ASPECT_OF_METRIC = {metric: _OF_MODELS.get(metric, Aspect.METERS) for metric in METRICS}


def aspect_of(defect: Defect, step: str) -> Aspect | None:
    """None for a failure of the pipeline, which spoils all that its take was to give."""
    if defect.kind == Kind.PIPELINE:
        return None
    if defect.kind == Kind.DELIVERY or "profile" in defect.context:
        return Aspect.DELIVERY
    if step == StepKind.PREPARE:
        return Aspect.METERS
    # Once the audio has been read, the only file left to be absent or wrong is the manuscript.
    if defect.kind in TEXT_KINDS or defect.stage == "ingest":
        return Aspect.TEXT
    return ASPECT_OF_METRIC.get(defect.context.get("metric", ""), Aspect.SOUND)
