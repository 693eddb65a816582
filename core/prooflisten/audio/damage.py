"""Saying where a file is damaged."""

from collections.abc import Sequence

from prooflisten.audio.source import Damage


def clock_time(seconds: float) -> str:
    minutes, tenths = divmod(round(seconds * 10), 600)
    hours, minutes = divmod(minutes, 60)
    return f"{f'{hours}:{minutes:02}' if hours else minutes}:{tenths / 10:04.1f}"


def describe_damage(places: Sequence[Damage]) -> str:
    """`places` all have one cause."""
    where = clock_time(places[0].at_s) + (f" and in {len(places) - 1} more places" if len(places) > 1 else "")
    lost_s = sum(place.lost_s or 0 for place in places)
    if places[0].cause == "truncated":
        problem = f"stops decoding at {where}" + (f", {lost_s:.1f} s before its end" if lost_s else "")
    elif places[0].cause == "gap":
        problem = f"is damaged at {where}, and about {lost_s:.2f} s is lost"
    else:
        problem = f"holds samples that are not numbers (NaN or infinity) at {where}, read as silence"
    return f"{problem}: copy or export it again"


def by_cause(damage: Sequence[Damage]) -> list[list[Damage]]:
    causes = dict.fromkeys(place.cause for place in damage)
    return [[place for place in damage if place.cause == cause] for cause in causes]
