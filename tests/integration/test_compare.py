"""`compare`: its statistics, its command and its route."""

import json
from itertools import product

import pytest
from scipy import stats

from prooflisten import UsageError
from prooflisten.findings import Severity
from prooflisten.kinds import PIPELINE
from prooflisten.reports.comparison.rates import Counts, difference, holm, p_value, wilson
from tests.support.comparing import add_lines, skipped, two_voices
from tests.support.review import click
from tests.support.studio import Studio


@pytest.mark.parametrize(("failed", "lines"), [(0, 1), (0, 20), (3, 20), (20, 20), (410, 100_000)])
def test_intervals_and_p_values_are_scipys(failed, lines):
    expected, found = stats.binomtest(failed, lines), wilson(failed, lines)
    assert (found.low, found.high) == pytest.approx(expected.proportion_ci(method="wilson"), abs=1e-12)
    assert p_value(Counts(lines + 9, 4, failed, lines - failed)) == pytest.approx(expected.pvalue)


@pytest.mark.parametrize("chances", [(0.05, 0.05, 0.2), (0.3, 0.02, 0.1), (0.01, 0.1, 0.1), (0.1, 0.4, 0.1)])
def test_the_interval_of_the_difference_holds_the_truth_about_95_times_in_100(chances, pairs=40):
    outcomes = [each for each in product(range(pairs + 1), repeat=3) if sum(each) <= pairs]
    weights = stats.multinomial.pmf(
        [(*each, pairs - sum(each)) for each in outcomes], pairs, [*chances, 1 - sum(chances)]
    )
    likely = [
        (weight, difference(Counts(pairs, *each)))
        for each, weight in zip(outcomes, weights, strict=True)
        if weight > 1e-7
    ]
    assert 0.94 < sum(weight for weight, found in likely if found.low <= chances[2] - chances[1] <= found.high) < 0.99


def test_many_kinds_need_more_proof():
    assert holm([0.04, 0.01, 0.03, 0.9]) == pytest.approx([0.09, 0.04, 0.09, 0.9])


@pytest.fixture
def studio(tmp_path, request):
    database_url = request.getfixturevalue("database_url") if "database_url" in request.fixturenames else None
    with Studio(tmp_path, database_url) as studio, two_voices(tmp_path, database_url) as studio.shelf:
        yield studio


def compared(studio, *arguments):
    return json.loads(studio.run("compare", *arguments, "--json")[1])


def test_two_voices_are_paired_by_their_text(studio):
    found = compared(studio, "--voice", "CLARA", "--voice", "tom")
    assert (found["pairs"], found["a"]["unpaired"], found["b"]["unpaired"]) == (20, 0, 1)
    assert found["conclusion"].startswith("A fails 1 and B fails 9 of 20 lines. A fails less often.")
    rates = {rate["kind"]: (rate["a_lines"], rate["b_lines"], rate["better"]) for rate in found["kinds"]}
    assert rates == {"omission": (1, 9, "a"), "click": (2, 0, None)}
    assert found["failed"]["difference"]["value"] == pytest.approx(0.4)
    assert [line["text"] for line in found["lines"]] == [f"Line {n} <b>goes</b> so." for n in (*range(1, 9), 18, 19)]
    assert "A is better" in studio.run("compare", "--voice", "clara", "--voice", "tom")[1]

    query = {"a_character": "clara", "b_character": "tom"}
    assert studio.web.get("/api/compare", params=query).json() == found
    page = studio.web.get("/api/compare", params=query | {"kind": "click", "offset": 1}).json()
    assert (page["differing"], page["lines"]) == (2, found["lines"][-1:])
    assert "Comparison" in studio.web.get("/api/openapi.json").json()["components"]["schemas"]

    for defect in studio.defects("--kind", "omission")[-4:]:
        studio.decide(defect, "dismissed")
    assert (
        "5 of 20 lines. These lines cannot tell" in compared(studio, "--voice", "clara", "--voice", "tom")["conclusion"]
    )


def test_a_batch_keeps_its_own_results_and_a_broken_check_counts_for_neither_side(studio, database_url):
    again = {"tom": {0: [], 1: [PIPELINE.defect("No model")], 2: [skipped(2)], 3: [click(1, Severity.ERROR)]}}
    batch = add_lines(studio.shelf, again, mode="test")
    found = compared(studio, 1, batch)
    assert (found["pairs"], found["b"]["unchecked"], found["failed"]["a_lines"], found["failed"]["b_lines"]) == (
        3,
        1,
        3,
        2,
    )
    assert {line["a"]["file"] for line in found["lines"]} == {"tom/0.wav", "tom/3.wav"}
    assert "not all checked alike" in found["notices"][0]
    now = compared(studio, 1, "lines", "--voice", "tom")
    assert (now["pairs"], now["failed"]["only_a"], now["failed"]["only_b"]) == (20, 1, 0)
    assert "17 of the pairs" in now["notices"][-1]

    add_lines(studio.shelf, {"ann": {99: []}}, project="other")
    refusals = {
        "both sides are the same": [1],
        "its characters are: clara, tom": ["lines", "--voice", "ann"],
        "no checked line with the same text": ["lines", "other"],
        "there is no batch 9": [1, 9],
        "unknown kind": [1, 2, "--kind", "hiss"],
        "name what to compare": [],
    }
    for refusal, arguments in refusals.items():
        with pytest.raises(UsageError, match=refusal):
            compared(studio, *arguments)
