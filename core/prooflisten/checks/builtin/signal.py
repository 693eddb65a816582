"""Turning the scan's events into defects, and those into the artifact score."""

import math
from collections.abc import Iterator, Sequence

from prooflisten.audio.prepare import Prepared
from prooflisten.audio.scan.events import Event
from prooflisten.checks.declaring import check
from prooflisten.checks.evidence import Frames
from prooflisten.checks.metrics import Metric
from prooflisten.checks.profiles import Range
from prooflisten.findings import Context, Defect, Measurement, Severity
from prooflisten.kinds import DefectKind
from prooflisten.settings import Options
from prooflisten.settings.sound import SignalSettings

# The size of a noise is its level against the speech, in dB, and that of the others their length in seconds.
LONG_SILENCE = DefectKind(name="long_silence", label="Long silence", remedy="shorten the pause", error_from=10)
DROPOUT = DefectKind(name="dropout", label="Dropout", remedy="export it again, or read it again", error_from=0.2)
CLIPPING = DefectKind(name="clipping", label="Clipping", remedy="read it again at a lower gain", error_from=3)
CLICK = DefectKind(name="click", label="Click", remedy="cut it out, or use a de-clicker")
NOISE = DefectKind(name="noise", label="Noise", remedy="reduce the noise, or read it again", error_from=-15)
ARTIFACT_SCORE = Metric(
    name="artifact_score", label="Artifact score", limit=lambda options: Range(min=options.min_artifact_score)
)

ERROR_WEIGHT = 3  # an ERROR counts as this many WARNINGs
SECONDS_PER_COUNT = 30  # noise or clipping counts once more for each of these that it lasts
HALVING_RATE = 3.0  # weighted defects a minute that take the score half of the way down to 1


@check(kinds=[LONG_SILENCE, DROPOUT, CLIPPING, CLICK, NOISE], metrics=[ARTIFACT_SCORE], version=1)
def signal(frames: Frames, prepared: Prepared, options: Options) -> Iterator[Defect | Measurement]:
    events = [event for event in frames.events if not _lies_in_damage(event, prepared)]
    defects = [defect for event in events if (defect := _defect(event, options.signal))]
    yield from defects
    score = artifact_score(defects, frames.duration_s)
    yield ARTIFACT_SCORE.measured(score, model="signal defects per minute", settings=options.signal.model_dump())


def artifact_score(defects: Sequence[Defect], duration_s: float) -> float:
    """5 with no signal defect, falling towards 1 with their weight per minute."""
    weight = 0.0
    for defect in defects:
        lasts_s = (defect.end_s or 0) - (defect.start_s or 0)
        count = max(1.0, lasts_s / SECONDS_PER_COUNT, math.sqrt(defect.context.get("count", 1)))
        weight += count * (ERROR_WEIGHT if defect.severity is Severity.ERROR else 1)
    per_minute = weight / max(1.0, duration_s / 60)
    return round(1 + 4 * math.pow(0.5, per_minute / HALVING_RATE), 2)


def _lies_in_damage(event: Event, prepared: Prepared) -> bool:
    """A gap in the file is filled with silence, and is one fault, not two."""
    return any(d.at_s - 0.1 <= event.start_s and event.end_s <= d.at_s + (d.lost_s or 0) + 0.1 for d in prepared.damage)


def _defect(event: Event, settings: SignalSettings) -> Defect | None:
    seconds, level_db = event.end_s - event.start_s, event.level_db or 0.0
    match event.sound:
        case "silence" if seconds > settings.long_silence_s:
            kind, size, message = LONG_SILENCE, seconds, f"A silence of {seconds:.1f} s"
        case "dropout" if event.count > 1:
            kind, size, message = DROPOUT, math.inf, f"The audio drops out {event.count} times"
        case "dropout":
            kind, size, message = DROPOUT, seconds, f"The audio drops out for {seconds * 1000:.0f} ms"
        case "clipping":
            kind, size, message = CLIPPING, seconds, f"Clipped peaks for {seconds:.2f} s"
        case "click":
            kind, size, message = CLICK, seconds, f"{event.count} clicks" if event.count > 1 else "A click"
        case "noise" | "hum" if level_db > (settings.background_db if event.throughout else settings.noise_db):
            sound = f"Hum at {event.hertz:.0f} Hz" if event.hertz else "Noise"
            extent = "throughout" if event.throughout else f"for {seconds:.1f} s"
            against_speech = f"{abs(level_db):.0f} dB {'under' if level_db < 0 else 'over'} the speech"
            kind, size, message = NOISE, level_db, f"{sound} {extent}, {against_speech}"
        case _:
            return None
    context = Context(count=event.count)
    if event.level_db is not None:
        context["level_db"] = event.level_db
    if event.hertz is not None:
        context["hertz"] = event.hertz
    return kind.defect(message, start_s=event.start_s, end_s=event.end_s, size=size, context=context)
