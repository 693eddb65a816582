"""The rules by which retakes are found, on recordings that are made up from text."""

from itertools import pairwise

import pytest

from prooflisten.audio.block import RATE
from prooflisten.audio.scan.events import Event
from prooflisten.checks.pass_rule import reasons_to_fail
from prooflisten.proofing.retakes import apart
from tests.support.raw import Session

ONE = "The ferry left the harbour at dawn."
TWO = "Nobody on board had slept, | and the cook was already shouting at the gulls."
THREE = "By noon a grey island rose ahead of them."
TEXT = " ".join((ONE, TWO, THREE)).replace("| ", "")
MISREAD = TWO.replace("gulls", "passengers")
OTHERWISE_MISREAD = TWO.replace("cook", "lieutenant")


def plain(said):
    return " ".join(word.split("/")[0] for word in said.split() if word not in "|*")


def retakes(*attempts):
    return [("retake", plain(attempt)) for attempt in attempts]


CASES = {
    "two words": ("{} Nobody on | {} {}", ["Nobody on"]),
    "a word broken off": ("{} Nobody on board had sle | {} {}", ["Nobody on board had sle"]),
    "a clap": ("{} Nobody on board | * | {} {}", ["Nobody on board"]),
    "a cue": ("{} Nobody aboard | correction | {} {}", ["Nobody aboard correction"]),
    "a cue with no pause": ("{} Nobody on oh sorry let me see | {} {}", ["Nobody on oh sorry let me see"]),
    "chatter": ("{} Nobody on board | is that a van outside | {} {}", ["Nobody on board is that a van outside"]),
    "nothing like the text": ("{} Mubbly pum | again | {} {}", ["Mubbly pum again"]),
    "several": ("{} Nobody on board had | * | Nobody on | {} {}", ["Nobody on board had", "Nobody on"]),
    "at the start": ("The ferry | {} {} {}", ["The ferry"]),
    "the last sentence": (f"{{}} {{}} {THREE} Again. {{}}", [f"{THREE} Again."]),
    "back two sentences": (f"{ONE} {TWO} By noon a | {{}} {{}} {{}}", [f"{ONE} {TWO} By noon a"]),
    "begun again, then left": ("{} {} Again. Nobody on board | {}", ["Again. Nobody on board"]),
    "begun again at the end": ("{} {} {} By noon a", ["By noon a"]),
}


@pytest.mark.parametrize("spelt", [True, False], ids=["letters", "words"])
@pytest.mark.parametrize("case", CASES)
def test_each_abandoned_attempt_is_one_defect_and_the_rest_is_faultless(case, spelt):
    said, attempts = CASES[case]
    session = Session(said.format(ONE, TWO, THREE), TEXT, spelt=spelt)

    findings = session.findings()

    assert session.defects() == retakes(*attempts)
    assert (findings.value("wer_score"), findings.value("artifact_score")) == (0, 5)
    assert "".join(word.text for word in session.evidence.words).strip() == TEXT
    for cut in findings.defects:
        for at_s in cut.start_s, cut.end_s:
            assert not session.samples[round((at_s - 0.05) * RATE) : round((at_s + 0.05) * RATE)].any()
    assert all(a.end_s <= b.start_s for a, b in pairwise(findings.defects))
    assert all(any(cut.start_s < clap.start_s < cut.end_s for cut in findings.defects) for clap in session.claps)


def test_a_retake_is_a_warning_that_stops_a_pass_and_names_its_sentence():
    (retake,) = Session(f"{ONE} Nobody on | {TWO} {THREE}", TEXT).findings().defects

    assert (retake.severity, retake.context["sentence"]) == ("WARNING", plain(TWO))
    assert reasons_to_fail([retake], {}) == [retake.message]


def test_without_the_setting_it_is_a_repeat_and_a_click():
    session = Session(f"{ONE} Nobody on board had | * | {TWO} {THREE}", TEXT, raw=False)

    assert {kind for kind, _ in session.defects()} == {"repeat", "click"}


def test_a_narrator_may_start_again_within_a_sentence_if_she_paused_there():
    again = "and the cook was already shouting at the gulls."
    paused = Session(f"{ONE} Nobody on board had slept, | and the cook was | {again} {THREE}", TEXT)
    unbroken = Session(f"{ONE} Nobody on board had slept, and the cook was | {again} {THREE}", TEXT)

    assert paused.defects() == retakes("and the cook was")
    assert [kind for kind, _ in unbroken.defects()] == ["repeat"]


def test_a_second_reading_that_no_cut_could_put_in_place_goes_unless_it_is_the_better():
    unbroken, end = TWO.replace("| ", ""), "and the cook was already shouting at the gulls."
    no_better = Session(f"{ONE} {unbroken} Again. {end} {THREE}", TEXT)
    better = Session(f"{ONE} {unbroken.replace('cook', 'lieutenant')} Again. {end} {THREE}", TEXT)

    assert no_better.defects() == retakes(f"Again. {end}")
    assert "retake" not in dict(better.defects())


def test_chatter_that_is_a_little_like_the_text_before_is_cut_too():
    chatter = "fetch the hammer and draw"
    session = Session(f"{ONE} Nobody on board | {chatter} | {TWO} {THREE}", TEXT)

    assert session.defects() == retakes(f"Nobody on board {chatter}")


def test_a_false_start_that_whisper_left_out_is_found_by_its_letters():
    assert Session(f"{ONE} ~Nobody ~on ~board | {TWO} {THREE}", TEXT).defects() == [("retake", None)]


@pytest.mark.parametrize("first", ["Nobody/knowbuddy on", "Nobody/ah on", "Nobody on"])
@pytest.mark.parametrize("last", ["Nobody/knowbuddy on", "Nobody/nobby | on", "Nobody on"])
def test_a_garbled_first_word_is_not_lost(first, last):
    session = Session(f"{ONE} {first} board had | {TWO.replace('Nobody on', last)} {THREE}", TEXT)

    assert session.defects() == retakes("Nobody on board had")
    assert session.findings().defects[0].end_s < session.words[11].start_s


@pytest.mark.parametrize(
    ("readings", "cut", "faults"),
    [
        ((MISREAD, TWO), [MISREAD], []),
        ((TWO, MISREAD), [MISREAD], []),
        ((TWO, TWO.replace("was already shouting ", "")), [TWO.replace("was already shouting ", "")], []),
        ((TWO, MISREAD, OTHERWISE_MISREAD), [MISREAD, OTHERWISE_MISREAD], []),
        ((OTHERWISE_MISREAD, MISREAD), [OTHERWISE_MISREAD], [("substitution", "passengers")]),
        (("Nobody on board had slept, |", MISREAD), ["Nobody on board had slept,"], [("substitution", "passengers")]),
    ],
)
def test_the_last_complete_reading_is_kept_unless_an_earlier_one_is_better(readings, cut, faults):
    assert Session(" ".join((ONE, *readings, THREE)), TEXT).defects() == retakes(*cut) + faults


def test_a_dropout_in_the_last_reading_is_a_fault_too():
    said = f"{ONE} {TWO} Again. {TWO} {THREE}"
    at_s = Session(said, TEXT).words[-12].start_s

    spoilt = Session(said, TEXT, events=[Event(sound="dropout", start_s=at_s, end_s=at_s + 0.3)])

    assert Session(said, TEXT).defects() == retakes(f"{TWO} Again.")
    assert spoilt.defects() == retakes(f"Again. {TWO}")


def test_a_chosen_reading_is_the_one_that_is_proofed():
    session = Session(f"{ONE} Nobody on | {MISREAD} Again. {TWO} {THREE}", TEXT)
    unfinished, misread, last = (
        each["start_s"] for each in session.findings().defects[0].context["details"]["readings"]
    )

    assert session.defects(misread) == [
        *retakes("Nobody on"),
        ("substitution", "passengers"),
        *retakes(f"Again. {TWO}"),
    ]
    assert session.defects(misread, last) == session.defects(unfinished) == session.defects()


def test_the_manuscripts_words_have_the_times_of_the_kept_reading():
    session = Session(f"{ONE} Nobody on board | {TWO} {THREE}", TEXT)

    assert session.evidence.aligned.times_of(range(7, 10)) == (session.words[10].start_s, session.words[12].end_s)


@pytest.mark.parametrize("refrain", ["No, | no, | no.", f"{THREE} {THREE}", "He said, | again, | he said it."])
def test_what_the_manuscript_repeats_is_no_retake(refrain):
    said = f"{ONE} {refrain} {TWO} {refrain}"

    assert Session(said, plain(said)).defects() == []


def test_a_refrain_that_is_read_once_too_often_loses_one_reading():
    assert Session(f"{ONE} {THREE} {THREE} {THREE} {TWO}", plain(f"{ONE} {THREE} {THREE} {TWO}")).defects() == retakes(
        THREE
    )


@pytest.mark.parametrize(
    ("said", "kinds"),
    [
        (f"{ONE} {THREE}", {"omission"}),
        (f"{ONE} Is that a van outside. {TWO} {THREE}", {"insertion"}),
        (f"{ONE} {THREE} {TWO}", {"omission", "repeat"}),
    ],
)
def test_what_was_not_said_twice_is_not_cut(said, kinds):
    found = {kind for kind, _ in Session(said, TEXT).defects()}

    assert found
    assert found <= kinds


def test_an_announcement_stays_while_its_false_start_goes():
    session = Session(f"Chapter thr | Chapter three. The ferry | {ONE} {TWO} {THREE} End of chapter three.", TEXT)

    assert session.defects() == retakes("Chapter thr", "The ferry")


def test_a_chapter_is_found_in_a_whole_book_with_its_retakes_left_in():
    before, after = (" ".join(f"Line {word}{n * 'a'} is of no account here." for n in range(40)) for word in "xy")
    said = f"{ONE} Nobody on board | {ONE} {TWO} {THREE} {THREE}"

    session = Session(said, f"{before}\n\n{TEXT}\n\n{after}", whole_book=True)

    assert session.defects() == retakes(f"{ONE} Nobody on board", THREE)


@pytest.mark.parametrize(
    ("attempt", "is_cut"),
    [
        ("Nobody on board had |", True),
        ("Nobody aboard | correction |", True),
        ("Nobody | * |", True),
        (TWO, True),
        ("Nobody. ", False),
        ("Nobody on board had eaten anything, |", False),
    ],
)
def test_with_no_manuscript_it_takes_a_cue_or_several_words_said_again(attempt, is_cut):
    assert Session(f"{ONE} {attempt} {TWO} {THREE}", None).defects() == retakes(attempt) * is_cut


def test_another_language_has_its_own_cues():
    text = "Die Fähre verließ den Hafen am Morgen. Niemand an Bord hatte geschlafen."
    session = Session(text.replace("Niemand", "Jemand | nochmal | Niemand"), text, spelt=False, language="de")

    assert session.defects() == retakes("Jemand nochmal")


@pytest.mark.parametrize("said", ["|", "*", "Yes."])
def test_next_to_nothing_has_no_retake(said):
    assert "retake" not in [defect.kind for defect in Session(said, "Yes.").findings().defects]


def test_no_two_attempts_at_a_passage_are_heard_in_one_window():
    session = Session(f"{ONE} Nobody on board | again | Nobody ~on | {TWO}", TEXT)
    block, (hearing,) = session.block, session.evidence.recorded.hearings

    def numbers(layers):
        return [[block.turns.index(turn) for some in layer for turn in some.turns] for layer in layers]

    assert numbers(apart.layers_by_letters(block, hearing.letters, "en")) == [[0, 4, 5], [3], [1, 2]]
    assert numbers(apart.layers_by_voice(block, hearing)) == [[0, 1, 2, 4, 5], [3]]
