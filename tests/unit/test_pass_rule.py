import pytest

from prooflisten import Defect, Kind, Severity
from prooflisten.checks.pass_rule import absent_measurements, reasons_to_fail
from prooflisten.checks.registry import registry
from prooflisten.findings import Status
from prooflisten.settings import Mode, Options


@pytest.mark.parametrize(
    ("kind", "severity", "context", "passes"),
    [
        (Kind.SUBSTITUTION, Severity.WARNING, {}, True),
        (Kind.OMISSION, Severity.ERROR, {}, False),
        (Kind.PIPELINE, Severity.CRITICAL, {}, False),
        (Kind.DELIVERY, Severity.WARNING, {}, False),
        (Kind.DELIVERY, Severity.WARNING, {"advisory": True}, True),
        (Kind.THRESHOLD, Severity.WARNING, {}, False),
        (Kind.CONSISTENCY, Severity.WARNING, {}, False),
    ],
)
def test_errors_and_missed_rules_stop_a_pass(kind, severity, context, passes):
    defect = Defect(kind=kind, severity=severity, message="why", context=context)
    assert reasons_to_fail([defect], {}) == ([] if passes else ["why"])


def test_a_failed_metric_never_passes_and_one_that_does_not_apply_does():
    assert reasons_to_fail([], {"wer_score": Status.NOT_APPLICABLE}) == []
    assert reasons_to_fail([], {"wer_score": Status.FAILED}) == ["Not measured: wer_score"]


@pytest.mark.parametrize(
    ("metric", "value", "mode", "severity"),
    [
        ("wer_score", 0.03, Mode.AUDIT, None),
        ("wer_score", 0.031, Mode.AUDIT, Severity.ERROR),
        ("mos_score", 3.8, Mode.AUDIT, None),
        ("mos_score", 3.79, Mode.AUDIT, Severity.WARNING),
        ("mos_score", 3.9, Mode.TEST, Severity.WARNING),
        ("artifact_score", 3.5, Mode.AUDIT, None),
        ("artifact_score", 3.4, Mode.AUDIT, Severity.WARNING),
    ],
)
def test_a_score_at_its_limit_is_within_it(metric, value, mode, severity):
    defect = registry().metrics[metric].missed_limit(value, Options(mode=mode))
    assert (defect and defect.severity) == severity


@pytest.mark.parametrize(("mode", "failed"), [(Mode.AUDIT, 11), (Mode.DELIVERY, 7), (Mode.GENERATE, 0)])
def test_a_metric_that_the_mode_wants_and_nobody_measured_has_failed(mode, failed):
    absent = absent_measurements([], registry().stamps(Options()), mode, None)
    assert [measurement.metric for measurement in absent] == list(registry().metrics)
    assert sum(measurement.status is Status.FAILED for measurement in absent) == failed
