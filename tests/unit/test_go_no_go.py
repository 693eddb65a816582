import pytest

from prooflisten.timing.go_no_go import judge
from prooflisten.timing.timings_file import Timings
from prooflisten_cli.timing_output import print_go_no_go
from prooflisten_workers.bench.drain import Drain
from prooflisten_workers.bench.go_no_go import go_no_go_report
from tests.support.timings import steady

CALM = [0.01, 0.02, 0.01]
FAST = steady([3] * 10)


def failures(blocks, overshoots=CALM):
    return {rule.name: rule.flip for rule in judge(blocks, overshoots) if not rule.passed}


def test_a_fast_calm_machine_passes_all_four_rules():
    assert [(rule.name, rule.value, rule.passed) for rule in judge(FAST, CALM)] == [
        ("lag", 6, True),
        ("backlog", 0, True),
        ("load", 0.2, True),
        ("drain", 0.02, True),
    ]


def test_one_slow_block_fails_the_lag_rule_alone():
    assert failures(steady([2, 2, 20, 2, 2, 2])) == {"lag": "a real-time factor under 0.125, where it is 0.167"}


def test_a_backlog_carried_into_the_next_copy_fails_the_backlog_rule_alone():
    # A recording that starts with a short block: doubled, it arrives while the last one is still being decoded.
    blocks = steady([5], 1) + steady([0, 1, 1, 5])[1:]
    assert list(failures(blocks)) == ["backlog"]


def test_half_the_time_spent_working_fails_the_load_rule_alone():
    assert failures(steady([7.5] * 10)) == {"load": "a real-time factor under 0.250, where it is 0.250"}
    assert failures(steady([7.4] * 10)) == {}


def test_the_worst_of_the_drain_runs_fails_the_drain_rule_alone():
    assert failures(FAST, [0.01, 1.0, 0.01]) == {"drain": "a worst overshoot under 1 s, where it is 1.000 s"}


def test_a_lag_of_exactly_thirty_seconds_fails():
    assert list(failures(steady([15, 0, 0, 0]))) == ["lag"]


def test_no_audio_cannot_be_judged():
    with pytest.raises(ValueError, match="hold audio"):
        judge([], CALM)


@pytest.mark.parametrize(("work_s", "word"), [(3, "go"), (10, "no-go")])
def test_the_printed_answer_names_the_failed_rule_its_flip_and_its_scope(capsys, work_s, word):
    timings = {seconds: Timings(blocks=steady([work_s] * 4, seconds)) for seconds in (30, 20, 10)}
    print_go_no_go(go_no_go_report(timings, [Drain(overshoots_s=CALM, decodes=1)] * 3, "a model"))
    lines = capsys.readouterr().out.splitlines()
    assert [line.split()[0] for line in lines[2:5]] == ["30", "20", "10"]
    failed = ["The load rule failed. It would pass with a real-time factor under 0.250, where it is 0.333."]
    assert lines[lines.index(f"Verdict: {word}") + 1 : -1] == (failed if word == "no-go" else [])
    assert "one recogniser only" in lines[-1]
