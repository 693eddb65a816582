from collections import Counter
from itertools import count

from hypothesis import given
from hypothesis import strategies as st

from prooflisten_workers.scheduling.policy import (
    BatchLine,
    HostState,
    free_hosts,
    missing_from_queue,
    pool_room,
    take_turns,
)


def line(batch_id, steps, priority=0):
    return BatchLine(batch_id=batch_id, priority=priority, steps=steps)


def test_a_higher_priority_goes_first_and_equal_ones_alternate():
    chosen, _ = take_turns([line(1, "abc"), line(2, "xy"), line(3, "!?", priority=1)], 6, {})

    assert "".join(chosen) == "!?axby"


def test_a_new_chapter_is_next_however_long_the_book_ahead_of_it():
    _, served = take_turns([line(1, count(1))], 50, {})

    assert take_turns([line(1, count(51)), line(2, ["chapter"])], 1, served)[0] == ["chapter"]


@given(st.integers(1, 6), st.lists(st.integers(0, 5), max_size=30))
def test_equal_batches_are_never_more_than_one_turn_apart(batches, rooms):
    served, turns = {}, Counter(dict.fromkeys(range(batches), 0))
    for room in rooms:
        chosen, served = take_turns([line(batch, [batch] * 5) for batch in range(batches)], room, served)
        turns.update(chosen)

        assert len(chosen) == room
        assert max(turns.values()) - min(turns.values()) <= 1


def test_only_a_host_that_is_up_idle_and_not_live_is_free():
    hosts = [
        HostState(host="down", is_up=False),
        HostState(host="live", is_live=True),
        HostState(host="busy", is_busy=True),
        HostState(host="free"),
    ]

    assert free_hosts(hosts) == ["free"]


def test_a_pools_queue_grows_only_with_the_steps_that_run():
    assert pool_room(running=0, unclaimed=0) == 2
    assert pool_room(running=10, unclaimed=4) == 8
    assert pool_room(running=0, unclaimed=5) == 0


def test_the_oldest_messages_are_the_missing_ones():
    assert missing_from_queue("abc", 1) == "ab"
    assert missing_from_queue("abc", 4) == ""
