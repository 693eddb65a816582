"""Finding each pickup in a reply by its words, and its edges by its sound."""

import numpy as np
import pytest

from prooflisten.checks.evidence import Frames, InMemory
from prooflisten.checks.reply.edges import edges_of
from prooflisten.proofing.lines import Lines, find_lines
from prooflisten.proofing.placing import place
from prooflisten.recognition.transcript import Transcript
from tests.support.hearings import by_character, hearing

BREAD = "She carried a basket of bread for the market."
WAVES = "The children counted the waves and tried not to look afraid."


def lines_of(*sentences, language="en"):
    return Lines(Lines.manuscript_of(sentences), language)


def found_in(said, *sentences):
    heard = Transcript(hearing(said).words, "en")
    return [(each.line, heard.written(each.heard) + ".") for each in find_lines(lines_of(*sentences), heard)]


def test_lines_are_found_in_any_order_between_slates_and_chatter():
    said = f"Pickup two. {WAVES} Was that all right? Pickup one, take one. {BREAD} Take two. {BREAD}"
    assert found_in(said, BREAD, WAVES) == [(1, WAVES), (0, BREAD), (0, BREAD)]


def test_a_false_start_and_a_lead_in_are_no_part_of_the_reading():
    assert found_in(f"The fog came down. The children, sorry, {WAVES} Then it rained.", WAVES) == [(0, WAVES)]


@pytest.mark.parametrize(
    "said",
    [
        "He married a basket of bread for the market.",
        "And then she carried a basket of bread for the market.",
        "She carried a basket of, of bread for the mark it.",
        "She carried a basket of bread.",
    ],
)
def test_a_wrong_reading_is_found_whole(said):
    assert found_in(f"Pickup one. {said} Done.", BREAD, WAVES) == [(0, said)]


def test_a_pause_in_the_waveform_parts_words_whose_times_touch():
    heard = Transcript(hearing(f"She carried {BREAD}").words, "en")
    assert [found.heard.start for at_s in ([], [1.1]) for found in find_lines(lines_of(BREAD), heard, at_s)] == [0, 2]


def test_talk_that_only_shares_some_words_is_no_reading():
    assert (
        found_in("She said that the market was shut. The children are home, and I look a fright.", BREAD, WAVES) == []
    )


def test_a_short_line_is_not_taken_out_of_a_longer_one():
    assert found_in("No, I will not go. No.", "No.", "No, I will not go.") == [(1, "No, I will not go."), (0, "No.")]


def test_a_number_is_found_however_it_is_written():
    assert found_in("Three. It was 47.", "It was forty-seven.") == [(0, "It was 47.")]


def test_a_script_without_spaces():
    heard = Transcript(by_character("第二条。他们在岛上等了很久。好了。").words, "zh")
    (found,) = find_lines(lines_of("船在早上七点离开。", "他们在岛上等了很久。", language="zh"), heard)
    assert (found.line, heard.written(found.heard)) == (1, "他们在岛上等了很久")


def test_a_block_is_weighed_against_the_lines_that_its_edges_cut():
    lines = lines_of(BREAD, WAVES)
    heard = Transcript(hearing(f"to look afraid. Pickup one. {BREAD} Again. She carried a").words, "en")
    assert [
        (lines.wording.written(written) + ".", heard.written(said)) for written, said in place(lines, heard, None)
    ] == [
        (WAVES, "to look afraid"),
        (BREAD, BREAD[:-1]),
        (BREAD, "She carried a"),
    ]


def sounding(*stretches):
    frames = Frames(10.0, (), InMemory())
    frames.level_db = np.full(1000, -70.0)
    for start_s, end_s in stretches:
        frames.level_db[round(start_s * 100) : round(end_s * 100)] = -20
    return frames


def test_edges_follow_the_sound_and_not_the_recognisers_times():
    """The first word is timed from the slate's end, and the last stops before its released consonant."""
    frames = sounding((1, 2), (3, 5), (5.1, 5.2), (7, 8))
    edges = edges_of(frames, [(1.9, 3.3), (4.5, 4.8)], (1.5, 1.9), (7, 7.5))
    assert edges == ((3, 5.2), (2, 7), False)


def test_a_short_pause_will_do_where_there_is_no_other():
    assert edges_of(sounding((1, 2), (2.1, 4)), [(2.1, 4)], (1.5, 2), None) == ((2.1, 4), (2, 9), False)


def test_an_attempt_that_runs_on_from_its_slate_cannot_be_cut_out():
    assert edges_of(sounding((1, 4)), [(2, 4)], (1.5, 2), None).runs_on
