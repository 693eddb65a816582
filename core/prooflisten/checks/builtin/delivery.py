"""Holding a file's levels against a profile. Each failure says how to fix it."""

import math
from collections.abc import Iterator

from prooflisten.audio.meters import Levels
from prooflisten.audio.prepare import Prepared
from prooflisten.checks.builtin.meters import METERS, ROOM_TONE
from prooflisten.checks.declaring import check
from prooflisten.checks.profiles import Profile, Range
from prooflisten.findings import Context, Defect
from prooflisten.kinds import DefectKind

# The shop rejects even a small miss, whatever a reviewer thinks. The size is by how many dB the loudness is out.
DELIVERY = DefectKind(
    name="delivery", label="Delivery", remedy="master it again", error_from=3.0, is_rule=True, is_binding=True
)
MARGIN_DB = 0.3  # advice aims this far inside a limit, since encoding moves levels a little
LOUDNESS, PEAKS = ("rms_db", "lufs"), ("peak_db", "true_peak_db")


def missed_rule(
    rule: str,
    problem: str,
    fix: str,
    profile: Profile,
    *,
    size: float | None = None,
    advisory: bool = False,
    context: Context | None = None,
) -> Defect:
    details = Context(rule=rule, profile=profile.name, fix=fix) | (context or {})
    if advisory or rule in profile.advice:
        details["advisory"], size = True, None
    return DELIVERY.defect(f"{problem[0].upper()}{problem[1:]}: {fix}", size=size, context=details)


@check(kinds=[DELIVERY], version=1)
def delivery(prepared: Prepared, profile: Profile) -> Iterator[Defect]:
    for meter in [] if prepared.silent else METERS:
        metric = meter.name
        advised: Range | None = getattr(profile, metric)
        value: float | None = getattr(prepared.levels, metric)
        if advised is None or (value is not None and advised.holds(value)):
            continue
        required = profile.ranges.get(metric)
        if value is None:
            cause = "no speech was found" if metric in ROOM_TONE else "the file is shorter than 0.4 s"
            problem, fix = f"{meter.label} cannot be measured, as {cause}", "supply the whole recording"
            yield missed_rule(metric, problem, fix, profile, advisory=required is None, context=Context(metric=metric))
            continue
        limits = required if required and not required.holds(value) else advised
        advisory, limit = limits is not required, limits.missed_end(value)
        shown = _number(value, 1 if abs(value - limit) >= 0.1 else 3)
        wanted = f"{'recommends' if advisory else 'wants'} {_wanted(limits, meter.unit)}"
        yield missed_rule(
            metric,
            f"{meter.label} is {shown} {meter.unit}, and {profile.name} {wanted}",
            _fix(metric, value, advised, prepared.levels, profile),
            profile,
            size=abs(value - limit) if metric in LOUDNESS else None,
            advisory=advisory,
            context=Context(metric=metric, value=value, limit=limit),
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
    metric, label = ("true_peak_db", "true peak") if profile.true_peak_db else ("peak_db", "peak")
    peak = getattr(levels, metric) + gain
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
