"""What is wrong with a file as a file: its encoding, its channels, and places that would not decode."""

from collections.abc import Iterator, Sequence

from prooflisten.audio.source import Damage, Encoding
from prooflisten.checks.delivery import missed_rule
from prooflisten.checks.profiles import Profile
from prooflisten.findings import Defect, Kind, Severity

BIT_RATE_SLACK = 0.98  # a measured mean falls a little short of the encoder's setting


def clock_time(seconds: float) -> str:
    minutes, tenths = divmod(round(seconds * 10), 600)
    hours, minutes = divmod(minutes, 60)
    return f"{f'{hours}:{minutes:02}' if hours else minutes}:{tenths / 10:04.1f}"


def judge_encoding(encoding: Encoding, rate: int, duration_s: float, profile: Profile) -> Iterator[Defect]:
    if profile.sample_rates and rate not in profile.sample_rates:
        allowed = " or ".join(f"{allowed / 1000:g}" for allowed in profile.sample_rates)
        problem = f"the sample rate is {rate / 1000:g} kHz, and {profile.asks('sample_rates')} {allowed} kHz"
        yield missed_rule("sample_rates", problem, f"resample to {profile.sample_rates[0] / 1000:g} kHz", profile)
    if profile.max_minutes is not None and duration_s > profile.max_minutes * 60:
        wanted = f"{profile.asks('max_minutes')} at most {profile.max_minutes:g} min"
        problem = f"the file lasts {clock_time(duration_s)}, and {wanted}"
        yield missed_rule("max_minutes", problem, "split it in a pause", profile)

    codec = profile.codec or encoding.codec
    target = codec.upper()
    if profile.min_kbps:
        target += f" at {'a constant ' * profile.constant_bit_rate}{profile.min_kbps:g} kbit/s or more"
    fix = f"encode the master as {target}"
    if encoding.lossless:
        if codec != encoding.codec:
            message = f"This lossless master still needs encoding for {profile.name}: {fix}"
            yield _format_defect(message, rule="codec", profile=profile.name, fix=fix, advisory=True)
        return
    for rule, problem in _missed_by_encoder(encoding, profile):
        yield missed_rule(rule, problem, fix, profile)
        if rule not in profile.advice:  # encoding it again mends the rest
            break


def _missed_by_encoder(encoding: Encoding, profile: Profile) -> Iterator[tuple[str, str]]:
    if profile.codec and profile.codec != encoding.codec:
        yield "codec", f"the file is {encoding.codec.upper()}, and {profile.asks('codec')} {profile.codec.upper()}"
    if profile.constant_bit_rate and encoding.constant is False:
        yield "constant_bit_rate", f"the bit rate varies, and {profile.asks('constant_bit_rate')} a constant one"
    if profile.min_kbps and encoding.kbps is not None and encoding.kbps < profile.min_kbps * BIT_RATE_SLACK:
        wanted = f"{profile.asks('min_kbps')} at least {profile.min_kbps:g}"
        yield "min_kbps", f"the bit rate is {encoding.kbps:g} kbit/s, and {wanted}"


def judge_channels(channels: int, dead: Sequence[int], inverted: Sequence[int]) -> Iterator[Defect]:
    def named(channel: int) -> str:
        return f"The {('left', 'right')[channel]} channel" if channels == 2 else f"Channel {channel + 1}"

    for channel in dead:
        fix = "export the live channel as mono"
        yield _format_defect(f"{named(channel)} is silent: {fix}", dead_channel=channel + 1, fix=fix)
    for channel in inverted:
        fix = "flip its polarity"
        message = f"{named(channel)} is inverted, so the speech cancels on a mono speaker: {fix}"
        yield _format_defect(message, inverted_channel=channel + 1, fix=fix)


def judge_damage(damage: Sequence[Damage]) -> Iterator[Defect]:
    """One defect for each cause, however many places it has."""
    for cause in dict.fromkeys(place.cause for place in damage):
        places = [place for place in damage if place.cause == cause]
        where = clock_time(places[0].at_s) + (f" and in {len(places) - 1} more places" if len(places) > 1 else "")
        lost_s = sum(place.lost_s or 0 for place in places)
        if cause == "truncated":
            problem = f"The file stops decoding at {where}" + (f", {lost_s:.1f} s before its end" if lost_s else "")
        elif cause == "gap":
            problem = f"The file is damaged at {where}, and about {lost_s:.2f} s is lost"
        else:
            problem = f"The file holds samples that are not numbers (NaN or infinity) at {where}, read as silence"
        yield Defect(
            kind=Kind.UNREADABLE,
            severity=Severity.ERROR,
            stage="ingest",
            message=f"{problem}: copy or export it again",
            context={"cause": cause, "at_s": round(places[0].at_s, 3), "lost_s": round(lost_s, 3) or None},
        )


def _format_defect(message: str, **context: object) -> Defect:
    return Defect(kind=Kind.FORMAT, severity=Severity.WARNING, stage="ingest", message=message, context=context)
