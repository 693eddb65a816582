"""The defects of the signal, and the artifact score that they add up to."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

from prooflisten.audio.prepare import Prepared
from prooflisten.checks.declaring import check
from prooflisten.checks.evidence import Frames
from prooflisten.checks.metrics import THRESHOLD, Metric
from prooflisten.checks.profiles import Range
from prooflisten.checks.signal_defects import KINDS, MUSIC, because_of, signal_defects
from prooflisten.findings import Defect, Measurement, Severity
from prooflisten.settings import Options

ARTIFACT_SCORE = Metric(
    name="artifact_score",
    label="Artifact score",
    limit=lambda options: Range(min=options.min_artifact_score),
    is_judged_by_check=True,
)

ERROR_WEIGHT = 3  # an ERROR counts as this many WARNINGs
SECONDS_PER_COUNT = 30  # noise or clipping counts once more for each of these that it lasts
HALVING_RATE = 3.0  # weighted defects a minute that take the score half of the way down to 1


@check(kinds=[*KINDS, THRESHOLD], metrics=[ARTIFACT_SCORE], version=2)
def signal(frames: Frames, prepared: Prepared, options: Options) -> Iterator[Defect | Measurement]:
    defects = signal_defects(replace(prepared, events=tuple(frames.events)), options.signal)
    yield from defects
    artifacts = [defect for defect in defects if defect.context.get("group") != MUSIC]
    score = artifact_score(artifacts, frames.duration_s)
    yield ARTIFACT_SCORE.measured(score, model="signal defects per minute", settings=options.signal.model_dump())
    if missed := ARTIFACT_SCORE.missed_limit(score, options):
        # The score shares a cause only where that cause is all that holds it down.
        without = {
            cause: artifact_score([d for d in artifacts if d.context.get("group") != cause], frames.duration_s)
            for cause in sorted({defect.context["group"] for defect in artifacts if "group" in defect.context})
        }
        cause = max(without, key=without.__getitem__, default=None)
        yield because_of(missed, cause) if cause and without[cause] >= options.min_artifact_score else missed


def artifact_score(defects: Sequence[Defect], duration_s: float) -> float:
    """5 with no signal defect, falling towards 1 with their weight per minute."""
    weight = 0.0
    for defect in defects:
        lasts_s = (defect.end_s or 0) - (defect.start_s or 0)
        count = max(1.0, lasts_s / SECONDS_PER_COUNT, math.sqrt(defect.context.get("count", 1)))
        weight += count * (ERROR_WEIGHT if defect.severity is Severity.ERROR else 1)
    per_minute = weight / max(1.0, duration_s / 60)
    return round(1 + 4 * math.pow(0.5, per_minute / HALVING_RATE), 2)
