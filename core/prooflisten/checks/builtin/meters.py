"""The meters' readings, which a delivery profile then holds to its rules."""

from collections.abc import Iterator

from prooflisten.audio.prepare import VERSION, Prepared
from prooflisten.checks.declaring import check
from prooflisten.checks.metrics import Metric
from prooflisten.findings import Measurement

METERS = [
    Metric(name="rms_db", label="RMS", unit="dB", digits=1),
    Metric(name="peak_db", label="Peak", unit="dB", digits=1),
    Metric(name="noise_floor_db", label="Noise floor", unit="dB", digits=1),
    Metric(name="lufs", label="Loudness", unit="LUFS", digits=1),
    Metric(name="true_peak_db", label="True peak", unit="dB", digits=1),
    Metric(name="head_s", label="Room tone at the start", unit="s", digits=1),
    Metric(name="tail_s", label="Room tone at the end", unit="s", digits=1),
]
ROOM_TONE = ("head_s", "tail_s")


@check(metrics=METERS, version=1)
def meters(prepared: Prepared) -> Iterator[Measurement]:
    for meter in METERS:
        if (value := getattr(prepared.levels, meter.name)) is None:
            yield meter.not_applicable("no speech was found" if meter.name in ROOM_TONE else "shorter than 0.4 s")
        else:
            model = "ITU-R BS.1770" if meter.name in ("lufs", "true_peak_db") else "meter"
            yield meter.measured(value, model=model, settings={"rate": prepared.rate, "version": VERSION})
