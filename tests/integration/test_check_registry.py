"""Checks that are wrong, that break, or that a host lacks. None of them may let a chapter pass."""

from dataclasses import replace

import pytest

from prooflisten.audio.prepare import Prepared
from prooflisten.checking import Book, CheckSettings, DefectKind, Metric, Range, Words, check
from prooflisten.checks.judge import judge_chapter
from prooflisten.checks.registry import registry
from prooflisten.errors import UsageError
from prooflisten.settings import Options
from prooflisten.store.tables import DefectRow, MeasurementRow, Take
from prooflisten_workers.control import retry_batch
from prooflisten_workers.embedded import run_batch
from tests.support.batches import check_batch, connect, rows, store_batch, write_tone
from tests.support.judging import evidence

TOO_LONG = DefectKind(name="too_long", label="Too long", remedy="split it", error_from=2)
LENGTH = Metric(name="length_s", label="Length", unit="s", digits=1, limit=lambda settings: Range(max=settings.most_s))


class LengthSettings(CheckSettings):
    most_s: float = 0.5


@pytest.fixture
def install(monkeypatch):
    def add(added):
        monkeypatch.setitem(registry().checks, added.name, added)
        for metric in added.metrics:
            monkeypatch.setitem(registry().metrics, metric.name, metric)

    return add


@check(metrics=[LENGTH], version=2)
def length(prepared: Prepared, settings: LengthSettings):
    yield LENGTH.measured(prepared.duration_s)


def test_a_metric_outside_its_limit_fails_the_chapter_and_its_setting_moves_the_limit(install, tmp_path):
    install(length)
    tone = write_tone(tmp_path / "book" / "1.wav")
    check_batch(worker := connect(tmp_path), tone)
    check_batch(connect(tmp_path, checks={"length": {"most_s": 2}}), tone)
    assert [take.reasons for take in rows(worker, Take)] == [["Length 1.0 s is over the limit of 0.5 s"], []]


def test_a_check_that_breaks_is_one_defect_spares_the_others_and_can_be_retried(install, tmp_path):
    install(replace(length, judge=lambda prepared, settings: 1 / 0))
    worker = connect(tmp_path, checks={"length": {"most_s": 2}})
    batch = check_batch(worker, write_tone(tmp_path / "book" / "1.wav"))
    (defect,) = rows(worker, DefectRow)
    assert (defect.severity, defect.message) == (
        "CRITICAL",
        "The check length failed: ZeroDivisionError: division by zero",
    )
    statuses = {row.metric: row.status for row in rows(worker, MeasurementRow)}
    assert (statuses["rms_db"], statuses["length_s"]) == ("measured", "failed")

    install(length)
    assert retry_batch(worker, batch.id) == 1
    run_batch(worker, batch.id)
    assert (rows(worker, DefectRow), rows(worker, Take)[0].passed) == ([], True)


def test_a_host_with_an_older_check_passes_nothing(install, tmp_path):
    install(length)
    worker = connect(tmp_path, checks={"length": {"most_s": 2}})
    batch = store_batch(worker, write_tone(tmp_path / "book" / "1.wav"))
    install(replace(length, version=1))
    run_batch(worker, batch.id)
    assert not rows(worker, Take)[0].passed
    assert "lacks version 2 of the check length" in rows(worker, DefectRow)[0].message


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"lenght": {}}, "checks.lenght is not a setting"),
        ({"length": {"most": 1}}, "checks.length.most is not a setting"),
        ({"length": {"most_s": "long"}}, "checks.length.most_s: input should be a valid number"),
    ],
)
def test_a_wrong_setting_is_named(install, settings, message):
    install(length)
    with pytest.raises(UsageError, match=message):
        registry().stamps(Options(checks=settings))


@pytest.mark.parametrize(
    ("finding", "cause"),
    [
        (LENGTH.measured(1), "does not declare the metric length_s"),
        (DefectKind(name="other", label="", remedy="").defect("x"), "does not declare the kind other"),
        (TOO_LONG.defect("x", start_s=float("nan")), "not JSON compliant"),
    ],
)
def test_what_is_undeclared_or_cannot_be_stored_is_the_checks_failure(finding, cause):
    @check(kinds=[TOO_LONG], version=1)
    def careless(words: Words):
        yield finding

    (defect,) = judge_chapter(evidence(hearings=[]), [careless]).defects
    assert (defect.kind, cause in defect.message) == ("pipeline", True)


def test_a_kinds_size_decides_its_severity():
    assert [TOO_LONG.defect("x", size=size).severity for size in (None, 1.9, 2)] == ["WARNING", "WARNING", "ERROR"]


def test_a_check_must_ask_for_evidence_that_exists():
    def untyped(words): ...
    def mixed(book: Book[Words], words: Words): ...

    for judge in (untyped, mixed):
        with pytest.raises(TypeError, match="must ask for evidence"):
            check(version=1)(judge)
