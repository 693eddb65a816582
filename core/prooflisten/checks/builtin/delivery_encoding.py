"""Holding a file's rate, length and encoding against a profile."""

from collections.abc import Iterator

from prooflisten.audio.damage import clock_time
from prooflisten.audio.prepare import Prepared
from prooflisten.audio.source import Encoding
from prooflisten.checks.builtin.delivery import DELIVERY, missed_rule
from prooflisten.checks.builtin.file_format import FORMAT
from prooflisten.checks.declaring import check
from prooflisten.checks.profiles import Profile
from prooflisten.findings import Context, Defect

BIT_RATE_SLACK = 0.98  # a measured mean falls a little short of the encoder's setting


@check(kinds=[DELIVERY, FORMAT], version=1)
def delivery_encoding(prepared: Prepared, profile: Profile) -> Iterator[Defect]:
    if prepared.silent:
        return
    encoding, rate, duration_s = prepared.encoding, prepared.rate, prepared.duration_s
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
            yield FORMAT.defect(message, context=Context(rule="codec", profile=profile.name, fix=fix, advisory=True))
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
