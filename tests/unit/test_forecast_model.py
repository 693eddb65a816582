import pytest
from hypothesis import given
from hypothesis import strategies as st

from prooflisten_workers.forecast.model import Plan, Task, finish_times, idle_hosts
from prooflisten_workers.forecast.plans import plan_of_blocks
from prooflisten_workers.forecast.work import Interval, Sample, rate_of, shares_of_hosts
from prooflisten_workers.scheduling import policy
from tests.support.timings import rows

work = st.integers(0, 50)
chapters = st.lists(st.tuples(work, st.lists(st.tuples(work, work), max_size=4), work), max_size=6)


def chapter(prepare, runs, proof):
    middle = [task for decode, score in runs for task in (Task("decode", decode), Task("score", score))]
    return [[Task("prepare", prepare)], middle, [Task("proof", proof)]]


def decodes(count, seconds=10, **plan):
    return Plan(parcels=[[[Task("decode", seconds)] * count]], **plan)


@pytest.mark.parametrize(("hosts", "finish_s"), [(1, 60), (2, 30), (4, 20), (6, 10), (100, 10)])
def test_each_host_decodes_one_run_at_a_time(hosts, finish_s):
    assert finish_times([decodes(6)], idle_hosts(hosts)) == {0: finish_s}


def test_a_stage_waits_for_the_one_before_and_the_tail_for_every_chapter():
    plan = Plan(parcels=[chapter(1, [(10, 4)], 2), chapter(1, [], 0)], tail=[[Task("verdict", 3)]])
    assert finish_times([plan], idle_hosts(8)) == {0: pytest.approx(1 + 10 + 2 + 3)}


def test_each_host_loads_its_models_once():
    assert finish_times([decodes(6, load_s=7)], idle_hosts(2)) == {0: 37}


def test_batches_take_turns_and_an_urgent_one_goes_first():
    book, chapter_, urgent = decodes(20, batch_id=1), decodes(2, batch_id=2), decodes(3, batch_id=3, priority=1)
    assert finish_times([book, chapter_, urgent], idle_hosts(1)) == {3: 30, 2: 70, 1: 250}


def test_a_live_or_absent_host_decodes_nothing():
    held = [policy.HostState(host="live", is_live=True), policy.HostState(host="gone", is_up=False)]
    assert finish_times([decodes(2)], held) == {}
    assert finish_times([decodes(2)], [*held, *idle_hosts(1)]) == {0: 20}


def test_the_model_follows_a_change_in_the_schedulers_policy(monkeypatch):
    free_hosts = policy.free_hosts
    monkeypatch.setattr(policy, "free_hosts", lambda hosts: [name for name in free_hosts(hosts) if name == "0"])
    assert finish_times([decodes(6)], idle_hosts(6)) == {0: 60}


@given(book=chapters, hosts=st.integers(1, 5))
def test_no_work_is_lost_or_invented(book, hosts):
    plan = Plan(parcels=[chapter(*each) for each in book], tail=[[Task("consistency", 1)], [Task("verdict", 1)]])
    finish_s = finish_times([plan], idle_hosts(hosts))[0]
    assert plan.work_s / hosts - 1e-3 <= finish_s <= plan.work_s + 1e-3


def test_recorded_blocks_are_decoded_in_runs_of_five_minutes():
    plan = plan_of_blocks(rows(*((30, 30 * (index + 1), 0.1, 2) for index in range(25))), 0)
    assert finish_times([plan], idle_hosts(3)) == {0: pytest.approx(2.5 + 20)}


def test_steps_that_ran_together_share_their_host_but_not_another():
    intervals = [Interval(1, "a", 0, 0, 10), Interval(2, "a", 0, 2, 6), Interval(3, "b", 0, 0, 10)]
    assert shares_of_hosts(intervals) == {1: 8, 2: 2, 3: 10}


def test_a_step_that_fills_the_gaps_is_charged_only_the_time_that_it_ran_alone():
    intervals = [Interval(1, "a", 0, 0, 10), Interval(2, "a", 0, 2, 6, True), Interval(3, "a", 0, 8, 13, True)]
    assert shares_of_hosts(intervals) == {1: 10, 2: 0, 3: 3}


def test_a_handover_counts_as_work_but_a_long_wait_does_not():
    intervals = [Interval(1, "a", 0, 0, 10), Interval(2, "a", 0, 10.25, 20.25), Interval(3, "a", 0, 500, 510)]
    assert shares_of_hosts(intervals) == {1: 10, 2: 10.25, 3: 11}


def test_a_slow_first_step_is_model_loading_and_a_slow_later_one_is_work():
    steady = [Sample("a", 100, 2)] * 3
    assert rate_of([Sample("a", 100, 12), *steady]) == pytest.approx((0.02, 10))
    assert rate_of([*steady, Sample("a", 100, 12)]) == pytest.approx((0.045, 0))
    assert rate_of([Sample("a", 100, 12)]) == pytest.approx((0.12, 0))
