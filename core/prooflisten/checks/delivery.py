"""Holding a file's levels against a profile. Each failure says how to fix it."""

import math
from collections.abc import Iterator
from typing import NamedTuple

from prooflisten.audio.meters import Levels
from prooflisten.checks.profiles import Profile, Range
from prooflisten.findings import Defect, Json, Kind, Severity

MARGIN_DB = 0.3  # advice aims this far inside a limit, since encoding moves levels a little
NOTICEABLE_DB = 3.0


class Meter(NamedTuple):
    label: str
    unit: str


METERS = {
    "rms_db": Meter("RMS", "dB"),
    "peak_db": Meter("peak", "dB"),
    "noise_floor_db": Meter("noise floor", "dB"),
    "lufs": Meter("loudness", "LUFS"),
    "true_peak_db": Meter("true peak", "dB"),
    "head_s": Meter("room tone at the start", "s"),
    "tail_s": Meter("room tone at the end", "s"),
}
LOUDNESS, PEAKS, ROOM_TONE = ("rms_db", "lufs"), ("peak_db", "true_peak_db"), ("head_s", "tail_s")


def missed_rule(
    rule: str,
    problem: str,
    fix: str,
    profile: Profile,
    *,
    severe: bool = False,
    advisory: bool = False,
    **context: object,
) -> Defect:
    details: Json = {"rule": rule, "profile": profile.name, "fix": fix, **context}
    if advisory or rule in profile.advice:
        details["advisory"], severe = True, False
    return Defect(
        kind=Kind.DELIVERY,
        severity=Severity.ERROR if severe else Severity.WARNING,
        message=f"{problem[0].upper()}{problem[1:]}: {fix}",
        context=details,
    )


def judge_levels(levels: Levels, profile: Profile) -> Iterator[Defect]:
    for metric, (label, unit) in METERS.items():
        advised: Range | None = getattr(profile, metric)
        value: float | None = getattr(levels, metric)
        if advised is None or (value is not None and advised.holds(value)):
            continue
        required = profile.ranges.get(metric)
        if value is None:
            cause = "no speech was found" if metric in ROOM_TONE else "the file is shorter than 0.4 s"
            problem, fix = f"{label} cannot be measured, as {cause}", "supply the whole recording"
            yield missed_rule(metric, problem, fix, profile, advisory=required is None, metric=metric)
            continue
        limits = required if required and not required.holds(value) else advised
        advisory = limits is not required
        limit = limits.min if limits.min is not None and value < limits.min else limits.top
        assert limit is not None
        shown = _number(value, 1 if abs(value - limit) >= 0.1 else 3)
        wanted = f"{'recommends' if advisory else 'wants'} {_wanted(limits, unit)}"
        yield missed_rule(
            metric,
            f"{label} is {shown} {unit}, and {profile.name} {wanted}",
            _fix(metric, value, advised, levels, profile),
            profile,
            severe=metric in LOUDNESS and abs(value - limit) > NOTICEABLE_DB,
            advisory=advisory,
            metric=metric,
            value=value,
            limit=limit,
        )


def _fix(metric: str, value: float, limits: Range, levels: Levels, profile: Profile) -> str:
    change = _change(value, limits, 0.1 if metric in ROOM_TONE else MARGIN_DB)
    if metric in ROOM_TONE:
        place = "before the first word" if metric == "head_s" else "after the last word"
        return f"add {change:.1f} s of room tone {place}" if change > 0 else f"trim {-change:.1f} s {place}"
    if metric in LOUDNESS:
        return _gain_advice(change, levels, profile)
    if metric in PEAKS and change > 0:
        return f"raise by {change:.1f} dB"
    if metric in PEAKS:
        return _peak_advice(value, change, levels, profile)
    if change > 0:
        return "lay room tone under the digital silence, or turn the noise gate off"
    return f"reduce the noise by {-change:.1f} dB, with a high-pass filter, noise reduction or a quieter room"


def _gain_advice(gain: float, levels: Levels, profile: Profile) -> str:
    if gain < 0:
        return f"lower by {-gain:.1f} dB"
    metric = "true_peak_db" if profile.true_peak_db else "peak_db"
    label, peak = METERS[metric].label, getattr(levels, metric) + gain
    limits = profile.ranges.get(metric, Range(max=0))
    advice = f"raise by {gain:.1f} dB; the {label} will then be {_number(peak)} dB"
    if not limits.holds(peak):
        advice += f", so also limit it to {_number(peak + _change(peak, limits, MARGIN_DB))} dB"
    floor, floor_limits = levels.noise_floor_db, profile.noise_floor_db
    if floor is not None and floor_limits and floor_limits.holds(floor) and not floor_limits.holds(floor + gain):
        advice += f"; the noise floor will be {_number(floor + gain)} dB, so reduce the noise too"
    return advice


def _peak_advice(peak: float, gain: float, levels: Levels, profile: Profile) -> str:
    for metric in LOUDNESS:
        loudness, limits = getattr(levels, metric), profile.ranges.get(metric)
        if loudness is not None and limits and limits.min is not None and loudness + gain < limits.min:
            return f"limit the peaks to {_number(peak + gain)} dB; lowering the whole file would leave it too quiet"
    return f"lower by {-gain:.1f} dB"


def _change(value: float, limits: Range, margin: float) -> float:
    """The smallest step, in tenths, that brings the value safely inside."""
    if limits.min is not None and limits.top is not None:
        margin = min(margin, (limits.top - limits.min) / 4)
    if limits.min is not None and value < limits.min:
        return math.ceil(round((limits.min + margin - value) * 10, 6)) / 10
    assert limits.top is not None
    return math.floor(round((limits.top - margin - value) * 10, 6)) / 10


def _wanted(limits: Range, unit: str) -> str:
    low, top = (None if limit is None else f"{limit:g}".replace("-", "−") for limit in (limits.min, limits.top))
    if low and top:
        return f"{low} to {top} {unit}"
    return f"at least {low} {unit}" if low else f"{'under' if limits.max is None else 'at most'} {top} {unit}"


def _number(value: float, decimals: int = 1) -> str:
    return f"{value:.{decimals}f}".replace("-", "−")
