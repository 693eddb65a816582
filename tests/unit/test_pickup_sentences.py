from dataclasses import replace

import pytest

from prooflisten.findings import Defect, Kind, Severity
from prooflisten.manuscript.document import Manuscript, Mark
from prooflisten.manuscript.script import Script
from tests.support.hearings import STORY, WORD_S, hearing, proof
from tests.support.judging import evidence

FERRY = "The ferry left the harbour at dawn."
NOBODY = "Nobody on board had slept, and the cook was already shouting at the gulls."
NOON = "By noon a grey island rose ahead of them."
PAGED = Manuscript(STORY, pages=(Mark(0, "7"), Mark(STORY.index(NOON), "8")))


def place(defect):
    return defect.context.get("sentence"), defect.context.get("page")


def with_pause(heard, before_word):
    at = [word.text.strip() for word in heard.words].index(before_word)
    later = (word._replace(start_s=word.start_s + 1, end_s=word.end_s + 1) for word in heard.words[at:])
    return replace(heard, words=(*heard.words[:at], *later))


@pytest.mark.parametrize(
    ("said", "wanted"),
    [
        ("gulls once more like always. By", (NOBODY, "7")),
        ("gulls. And so it went by", (NOON, "8")),
        ("gulls. Already shouting at the gulls. By", (NOBODY, "7")),
        (f"gulls. {NOON} By", (NOON, "8")),
        ("gulls. By noon a grey. By", (NOON, "8")),
    ],
    ids=["at the end", "at the start", "the end again", "the next one twice", "a false start"],
)
def test_words_added_between_two_sentences_go_with_the_one_they_were_said_in(said, wanted):
    said = STORY.replace("gulls. By", said)
    (defect,) = proof(PAGED, hearing(said, said)).defects
    assert place(defect) == wanted
    assert PAGED.page_at(defect.context["text_start"]) == wanted[1]


@pytest.mark.parametrize(("pause_before", "wanted"), [("By", (NOBODY, "7")), ("Sorry", (NOON, "8"))])
def test_an_aside_between_two_sentences_goes_with_the_nearer_in_time(pause_before, wanted):
    heard = with_pause(hearing(STORY.replace("By", "Sorry that was my chair creaking. By")), pause_before)
    (defect,) = proof(PAGED, heard).defects
    assert place(defect) == wanted


def test_words_added_at_the_end_of_a_files_part_stay_in_that_part():
    said = f"{FERRY} {NOBODY} ~ ~ ~ ~"
    (defect,) = proof(PAGED, hearing(said), part=(0, STORY.index(NOON))).defects
    assert place(defect) == (NOBODY, "7")


def sound_at(word, said, script, length_s=0.01, whole_book=False):
    start_s = said.split().index(word) * WORD_S + 0.1
    sound = Defect(kind=Kind.NOISE, severity=Severity.WARNING, message="", start_s=start_s, end_s=start_s + length_s)
    return evidence(hearings=[hearing(said)], script=script, whole_book=whole_book).with_sentence(sound)


@pytest.mark.parametrize(
    "said",
    [STORY, STORY.replace(FERRY, ""), STORY.replace("dawn.", "dawn, as it did on every day of the year.")],
    ids=["faithful", "after a skip", "after added words"],
)
@pytest.mark.parametrize(("word", "wanted"), [("gulls.", (NOBODY, "7")), ("By", (NOON, "8"))])
def test_a_sound_defect_has_the_sentence_and_page_that_were_being_read(said, word, wanted):
    defect = sound_at(word, said, Script(PAGED, "en"))
    assert place(defect) == wanted
    assert "text_start" not in defect.context  # which would mark those words as misread


def test_a_long_sound_has_every_sentence_that_it_spoils():
    assert place(sound_at("cook", STORY, Script(PAGED, "en"), length_s=5)) == (f"{NOBODY} {NOON}", "7")


@pytest.mark.parametrize("text", [None, "Quite another book lay open here, " * 5], ids=["none", "the wrong one"])
def test_without_its_manuscript_a_sound_defect_has_the_sentence_that_was_heard(text):
    assert place(sound_at("island", STORY, text and Script(Manuscript(text), "en"))) == (NOON, None)


def test_a_sound_in_a_file_without_speech_has_no_sentence():
    assert sound_at("~", "~", None).context == {}
