"""Score limits and the pass rule."""

from collections.abc import Iterable, Mapping
from typing import Any, Protocol

from prooflisten.findings import METRICS, Defect, Findings, Kind, Measurement, Severity, Status
from prooflisten.settings import Mode, Options

MODEL_METRICS = ("wer_score", "mos_score", "speaker_similarity", "artifact_score")
UNCHECKED_KINDS = (Kind.MISSING, Kind.UNREADABLE, Kind.PIPELINE)


class Judged(Protocol):
    """A defect, in memory or stored."""

    @property
    def kind(self) -> str: ...
    @property
    def severity(self) -> str: ...
    @property
    def message(self) -> str: ...
    @property
    def context(self) -> Mapping[str, Any]: ...


def missed_limits(findings: Findings, options: Options) -> Findings:
    """A defect for each of WER, MOS and artifact score that misses its limit."""
    min_mos = options.min_test_mos if options.mode is Mode.TEST else options.min_mos
    defects = []
    if (wer := findings.value("wer_score")) is not None and wer > options.max_wer:
        message = f"Word error rate {wer:.1%} is over the limit of {options.max_wer:.1%}"
        defects.append(_threshold(Severity.ERROR, message, "wer_score", wer, options.max_wer))
    for metric, name, limit in (
        ("mos_score", "MOS", min_mos),
        ("artifact_score", "Artifact score", options.min_artifact_score),
    ):
        if (value := findings.value(metric)) is not None and value < limit:
            message = f"{name} {value:.2f} is under the limit of {limit:g}"
            defects.append(_threshold(Severity.WARNING, message, metric, value, limit))
    return Findings(defects=tuple(defects))


def _threshold(severity: Severity, message: str, metric: str, value: float, limit: float) -> Defect:
    context = {"metric": metric, "value": value, "limit": limit}
    return Defect(kind=Kind.THRESHOLD, severity=severity, message=message, context=context)


def absent_measurements(present: Iterable[str], mode: Mode, failure: str | None) -> tuple[Measurement, ...]:
    """Account for every metric that no check reported: nothing unchecked may look passed."""
    unmeasured = METRICS if mode is Mode.GENERATE else () if mode.uses_models else MODEL_METRICS
    known = set(present)
    return tuple(
        Measurement.not_applicable(metric, f"not measured in {mode} mode")
        if metric in unmeasured
        else Measurement.failed(metric, failure or "its check did not run")
        for metric in METRICS
        if metric not in known
    )


def can_be_dismissed(defect: Judged) -> bool:
    """The shop rejects even a small miss of a rule, whatever a reviewer thinks. Its advice may be left."""
    return defect.kind != Kind.DELIVERY or bool(defect.context.get("advisory"))


def stops_a_pass(defect: Judged) -> bool:
    is_missed_rule = defect.kind in (Kind.DELIVERY, Kind.THRESHOLD, Kind.CONSISTENCY)
    return defect.severity != Severity.WARNING or (is_missed_rule and not defect.context.get("advisory"))


def reasons_to_fail(open_defects: Iterable[Judged], statuses: Mapping[str, str]) -> list[str]:
    """Why a chapter does not pass, given each metric's status. No reason means that it passes."""
    reasons = [defect.message for defect in open_defects if stops_a_pass(defect)]
    if failed := [metric for metric, status in statuses.items() if status == Status.FAILED]:
        reasons.append("Nothing was measured" if len(failed) == len(METRICS) else f"Not measured: {', '.join(failed)}")
    return reasons
