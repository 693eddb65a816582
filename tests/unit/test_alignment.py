import random

from hypothesis import given
from hypothesis import strategies as st

from prooflisten.proofing.alignment import Difference, gaps, matches


def prose(count, seed):
    """Words with the frequencies of a language: a few are everywhere."""
    ranks = range(1, 5000)
    return [f"w{rank}" for rank in random.Random(seed).choices(ranks, [1 / rank for rank in ranks], k=count)]


def unmatched(expected, heard):
    whole = Difference(range(len(expected)), range(len(heard)))
    return list(gaps(matches(expected, heard, whole), whole))


@given(st.lists(st.sampled_from("abcd")), st.lists(st.sampled_from("abcd")))
def test_applying_the_differences_turns_the_manuscript_into_what_was_heard(expected, heard):
    rebuilt = list(expected)
    for written, said in reversed(unmatched(expected, heard)):
        rebuilt[written.start : written.stop] = heard[said.start : said.stop]
    assert rebuilt == heard


def test_a_skip_is_one_gap_though_its_common_words_would_fit():
    text = prose(3000, 1)
    assert [(len(gap.expected), len(gap.heard)) for gap in unmatched(text, text[:1000] + text[1900:])] == [(900, 0)]


def test_a_short_reading_between_a_long_skip_and_long_stray_speech_is_found():
    text = prose(4000, 2)
    heard = text[:500] + text[2000:2100] + prose(1500, 3) + text[2100:]
    assert [(len(gap.expected), len(gap.heard)) for gap in unmatched(text, heard)] == [(1500, 0), (0, 1500)]


def test_ten_hours_of_words_are_aligned_word_for_word():
    text = prose(100_000, 4)
    heard = ["wrong" if index % 50 == 25 else word for index, word in enumerate(text)]
    found = unmatched(text, heard[:40_000] + heard[42_000:])
    assert sum(gap.size for gap in found) == 2000 + 98_000 // 50
    assert max(gap.size for gap in found) >= 2000


def test_text_that_repeats_itself_gains_no_false_skip():
    text = prose(30, 5) * 12
    heard = [*text[:45], "wrong", *text[46:]]
    assert unmatched(text, heard) == [Difference(range(45, 46), range(45, 46))]
