from dataclasses import replace

import pytest

from prooflisten.manuscript.document import Manuscript
from prooflisten.manuscript.script import Script
from prooflisten.proofing.aligned import AlignedText
from prooflisten.proofing.triage import still_in_doubt
from prooflisten.recognition.hearing import Comparison
from tests.support.hearings import STORY, hearing, letters, proof

SCRIPT = Script(Manuscript(STORY), "en")


def weighed(said, log_ratio, probability):
    """A hearing in which Whisper has compared its wording of the one difference with the manuscript's."""
    heard = hearing(said, probability=probability)
    chapter = AlignedText([heard], SCRIPT, None)
    ((expected, span),) = chapter.differences
    wordings = SCRIPT.wording.written(expected), chapter.heard.written(span)
    comparisons = () if log_ratio is None else (Comparison(chapter.heard.times(span)[0], *wordings, log_ratio),)
    return replace(heard, comparisons=comparisons)


def needs_second_opinion(heard):
    chapter = AlignedText([heard], SCRIPT, None)
    return bool(still_in_doubt(SCRIPT, chapter.heard, heard, chapter.differences))


def test_a_word_that_whisper_barely_prefers_is_cleared_and_is_no_defect_even_on_a_last_pass():
    heard = weighed(STORY.replace("folded", "faulted"), 0.2, 0.5)
    assert not needs_second_opinion(heard)
    assert proof(STORY, heard, sensitivity=0.9).defects == ()


def test_stray_letters_do_not_reopen_what_was_cleared():
    heard = weighed(STORY.replace("folded", "faulted"), 1.5, 0.5)
    garbled = letters(STORY.replace("captain folded her", "captain xqxqxqxqxq her"))
    assert proof(STORY, replace(heard, letters=(garbled,)), sensitivity=0.9).defects == ()


@pytest.mark.parametrize(
    ("said", "log_ratio", "probability"),
    [
        (STORY.replace("folded", "faulted"), 9, 0.95),
        (STORY.replace("folded", "faulted"), None, 0.5),
        (STORY.replace("folded", "ooh ah folded"), 0.2, 0.5),
        (STORY.replace("and no chart agreed ", ""), 0.2, 0.5),
        (STORY.replace("folded", "faulted ~"), 0.2, 0.5),
    ],
    ids=["Whisper is sure", "Whisper was not asked", "babble", "a passage", "voice without words"],
)
def test_the_second_opinion_is_asked_about_everything_else(said, log_ratio, probability):
    assert needs_second_opinion(weighed(said, log_ratio, probability))
