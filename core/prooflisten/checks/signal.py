"""Turning the scan's events into defects, and those into the artifact score."""

import math
from collections.abc import Iterable, Sequence

from prooflisten.audio.scan.events import Event
from prooflisten.findings import Defect, Json, Kind, Severity
from prooflisten.settings.sound import SignalSettings

ERROR_WEIGHT = 3  # an ERROR counts as this many WARNINGs
SECONDS_PER_COUNT = 30  # noise or clipping counts once more for each of these that it lasts
HALVING_RATE = 3.0  # weighted defects a minute that take the score half of the way down to 1


def signal_defects(events: Iterable[Event], settings: SignalSettings) -> list[Defect]:
    return [defect for event in events if (defect := _defect(event, settings))]


def artifact_score(defects: Sequence[Defect], duration_s: float) -> float:
    """5 with no signal defect, falling towards 1 with their weight per minute."""
    weight = 0.0
    for defect in defects:
        lasts_s = (defect.end_s or 0) - (defect.start_s or 0)
        count = max(1.0, lasts_s / SECONDS_PER_COUNT, math.sqrt(defect.context.get("count", 1)))
        weight += count * (ERROR_WEIGHT if defect.severity is Severity.ERROR else 1)
    per_minute = weight / max(1.0, duration_s / 60)
    return round(1 + 4 * math.pow(0.5, per_minute / HALVING_RATE), 2)


def _defect(event: Event, settings: SignalSettings) -> Defect | None:
    seconds, level_db = event.end_s - event.start_s, event.level_db or 0.0
    against_speech = f"{abs(level_db):.0f} dB {'under' if level_db < 0 else 'over'} the speech"
    match event.sound:
        case "silence" if seconds > settings.long_silence_s:
            kind, severe, message = Kind.LONG_SILENCE, seconds > 10, f"A silence of {seconds:.1f} s"
        case "dropout":
            kind, severe = Kind.DROPOUT, seconds >= 0.2 or event.count > 1
            message = (
                f"The audio drops out {f'{event.count} times' if event.count > 1 else f'for {seconds * 1000:.0f} ms'}"
            )
        case "clipping":
            kind, severe, message = Kind.CLIPPING, seconds >= 3, f"Clipped peaks for {seconds:.2f} s"
        case "click":
            kind, severe, message = Kind.CLICK, False, f"{event.count} clicks" if event.count > 1 else "A click"
        case "noise" | "hum" if level_db > (settings.background_db if event.throughout else settings.noise_db):
            kind, severe = Kind.NOISE, level_db > -15
            sound = f"Hum at {event.hertz:.0f} Hz" if event.hertz else "Noise"
            message = f"{sound} {'throughout' if event.throughout else f'for {seconds:.1f} s'}, {against_speech}"
        case _:
            return None
    context: Json = {"level_db": event.level_db, "hertz": event.hertz, "count": event.count}
    return Defect(
        kind=kind,
        severity=Severity.ERROR if severe else Severity.WARNING,
        message=message,
        start_s=round(event.start_s, 3),
        end_s=round(event.end_s, 3),
        context={key: value for key, value in context.items() if value is not None},
    )
