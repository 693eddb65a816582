"""Files that can be checked as they are, but that other programs will play or measure wrongly."""

from collections.abc import Iterator

from prooflisten.audio.meters import Levels
from prooflisten.audio.source import Encoding
from prooflisten.checks.file_format import clock_time
from prooflisten.findings import Defect, Kind, Severity

LEAST_OFFSET_DB = -60.0  # from here on it fails the usual limit of the noise floor by itself
STEADY_DB = 3.0  # a true offset is there in the quietest moment too


def judge_oddities(encoding: Encoding, levels: Levels) -> Iterator[Defect]:
    if (at_s := encoding.changes_at_s) is not None:
        problem = f"The sample rate or the number of channels changes at {clock_time(at_s)}"
        yield _defect(Severity.ERROR, problem, "export it again in one format", changes_at_s=round(at_s, 3))
    elif (at_s := encoding.joined_at_s) is not None:
        problem = f"Another file is joined on at {clock_time(at_s)}, header and all, so some players stop there"
        yield _defect(Severity.WARNING, problem, "export it again as one file", joined_at_s=round(at_s, 3))
    if levels.noise_floor_db is not None and LEAST_OFFSET_DB < levels.dc_offset_db < levels.noise_floor_db + STEADY_DB:
        problem = f"A DC offset of {levels.dc_offset_db:.0f} dB raises the noise floor and the RMS"
        yield _defect(Severity.WARNING, problem, "remove it with a high-pass filter", dc_offset_db=levels.dc_offset_db)


def _defect(severity: Severity, problem: str, fix: str, **context: float) -> Defect:
    return Defect(
        kind=Kind.FORMAT,
        severity=severity,
        stage="ingest",
        message=f"{problem}: {fix}",
        context={**context, "fix": fix},
    )
