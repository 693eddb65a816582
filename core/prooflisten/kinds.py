"""What is said of every defect of one kind. The page, the exports and the pass rule all read it here."""

import re
from dataclasses import dataclass

from prooflisten.errors import AudioError, MissingAudioError
from prooflisten.findings import Context, Defect, Kind, Severity


@dataclass(frozen=True, kw_only=True)
class DefectKind:
    name: str  # as `defects.json` has it
    label: str  # as a person reads it
    remedy: str  # in lower case, such as "read the sentence again"
    severity: Severity = Severity.WARNING
    error_from: float | None = None  # the `size` from which a defect is an ERROR
    is_rule: bool = False  # even a WARNING stops a pass, unless it is advice
    is_binding: bool = False  # a reviewer cannot dismiss it, unless it is advice
    stage: str = "quality"  # or "ingest", for what is wrong with the files themselves

    def __post_init__(self) -> None:
        if not re.fullmatch(r"[a-z][a-z0-9_]*", self.name):
            raise ValueError(f"write the kind {self.name!r} in lower-case letters, digits and underscores")
        Kind.declare(self.name)

    def defect(
        self,
        message: str,
        *,
        start_s: float | None = None,
        end_s: float | None = None,
        size: float | None = None,
        severity: Severity | None = None,
        expected: str | None = None,
        heard: str | None = None,
        confidence: float | None = None,
        context: Context | None = None,
    ) -> Defect:
        """Without times it concerns the whole file. `severity` is for a kind whose causes have no common size."""
        is_large = size is not None and self.error_from is not None and size >= self.error_from
        end_s = start_s if end_s is None else end_s
        return Defect(
            kind=Kind(self.name),
            severity=severity or (Severity.ERROR if is_large else self.severity),
            stage=self.stage,
            message=message,
            start_s=_rounded(start_s),
            end_s=_rounded(end_s),
            expected=expected,
            heard=heard,
            confidence=_rounded(confidence),
            context=context or {},
        )


def _rounded(value: float | None) -> float | None:
    return None if value is None else round(float(value), 3)


# These also come from outside any check.
CLASH = DefectKind(
    name="clash", label="Shared file", remedy="give each line a file of its own", is_rule=True, stage="ingest"
)
MISSING = DefectKind(
    name="missing", label="Missing", remedy="supply what is missing", severity=Severity.ERROR, stage="ingest"
)
UNREADABLE = DefectKind(
    name="unreadable", label="Unreadable", remedy="copy or export it again", severity=Severity.ERROR, stage="ingest"
)
TO_COME = DefectKind(
    name="to_come",
    label="Still to come",
    remedy="record and check them, or dismiss this if they are no part of the book",
    is_rule=True,
    stage="ingest",
)
MARKED = DefectKind(name="marked", label="Marked", remedy="read the sentence again", severity=Severity.ERROR)
PIPELINE = DefectKind(
    name="pipeline", label="Pipeline", remedy="mend the cause, and check it again", severity=Severity.CRITICAL
)


def audio_defect(error: AudioError) -> Defect:
    return (MISSING if isinstance(error, MissingAudioError) else UNREADABLE).defect(str(error))
