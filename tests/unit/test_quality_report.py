import json

import numpy as np
import pytest

from prooflisten import QualityConfig, QualityReport, UsageError

GOOD = {"mos_score": 3.8, "wer_score": 0.0, "speaker_similarity": 0.8}


def report_of(values):
    report = QualityReport()
    for name, value in values.items():
        report.add_metric(name, value, 1, True)
    return report


def test_figures_at_their_limits_pass_and_the_config_given_decides():
    assert report_of(GOOD).evaluate(QualityConfig()) is True
    assert report_of(GOOD).evaluate(QualityConfig(min_mos=3.9)) is False


@pytest.mark.parametrize(("name", "bad"), [("mos_score", 3.7), ("wer_score", 0.04), ("speaker_similarity", 0.79)])
def test_each_of_the_three_figures_must_be_present_and_within_its_limit(name, bad, monkeypatch):
    monkeypatch.setenv("PROOFLISTEN_SPEAKER__MODEL", "ge2e")
    for value in (bad, None, float("nan")):
        assert report_of(GOOD | {name: value}).evaluate(QualityConfig()) is False
    assert report_of({other: GOOD[other] for other in GOOD if other != name}).evaluate(QualityConfig()) is False


def test_a_saved_report_is_strict_json_and_loads_whole(tmp_path):
    report = report_of({"mos_score": np.float32(4.25), "wer_score": float("inf")})
    report.save(tmp_path / "new" / "report.json")
    assert json.loads((tmp_path / "new" / "report.json").read_text()) == {
        "passed": False,
        "metrics": {
            "mos_score": {"value": 4.25, "threshold": 1, "passed": True},
            "wer_score": {"value": None, "threshold": 1, "passed": False},
        },
    }
    assert QualityReport.load(tmp_path / "new" / "report.json").to_dict() == report.to_dict()


def test_another_file_is_refused_by_name(tmp_path):
    (tmp_path / "other.json").write_text("[]")
    with pytest.raises(UsageError, match=r"other\.json"):
        QualityReport.load(tmp_path / "other.json")
