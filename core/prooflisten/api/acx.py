"""The ACX rules for one file."""

from typing import Any

from prooflisten.api.in_memory import judge_alone
from prooflisten.api.sources import Audio, as_source
from prooflisten.audio.prepare import prepare
from prooflisten.checks.evidence import InMemory
from prooflisten.checks.pass_rule import stops_a_pass
from prooflisten.checks.profiles import METERS, load_profile
from prooflisten.settings import load_settings


def check_acx_compliance(path: Audio) -> dict[str, Any]:
    """`compliant` speaks of RMS and peak alone; `meets_profile` of every rule. Raises AudioError; loads no model."""
    settings, profile = load_settings(), load_profile("acx")
    prepared = prepare(as_source(path), settings)
    findings = judge_alone(InMemory(prepared=prepared), settings, profile)
    values = {metric: findings.value(metric) for metric in METERS}
    holds = {
        metric: (value := values[metric]) is not None and limits.holds(value)
        for metric, limits in profile.ranges.items()
    }
    problems = [defect.message for defect in findings.defects if stops_a_pass(defect)]
    return {
        **values,
        "rms_in_range": holds["rms_db"],
        "peak_below_limit": holds["peak_db"],
        "compliant": holds["rms_db"] and holds["peak_db"],
        "noise_floor_below_limit": holds["noise_floor_db"],
        "head_in_range": holds["head_s"],
        "tail_in_range": holds["tail_s"],
        "sample_rate": prepared.rate,
        "channels": prepared.channels,
        "duration_s": prepared.duration_s,
        "meets_profile": not problems,
        "problems": problems,
        "advice": [defect.message for defect in findings.defects if defect.context.get("advisory")],
    }
