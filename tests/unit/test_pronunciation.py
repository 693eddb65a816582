"""Names: what counts against a chapter, what is one cause, and what is said in two ways."""

from dataclasses import replace

import numpy as np
import pytest

from prooflisten.checks.chapter import ChapterEvidence
from prooflisten.findings import Kind, Severity
from prooflisten.manuscript.words import Wording
from prooflisten.proofing.alignment import Difference
from prooflisten.proofing.names.locating import locate
from prooflisten.proofing.names.sound import distances, unpack_sound
from prooflisten.proofing.word_errors import proof_aligned
from prooflisten.recognition.transcript import Transcript
from prooflisten.settings import Options
from tests.support.hearings import STORY, hearing, proof
from tests.support.judging import chapter, evidence, judged_together
from tests.support.said_names import recorded, sound_of

SURE = {"sensitivity": 0.9}  # made-up hearings hold none of the recogniser's comparisons


def defects_of(*chapters, settled=()):
    """Of each chapter, as (kind, heard, group), from the check of the chapter and that of the book together."""
    book = [chapter(str(at), is_settled=at in settled, **each) for at, each in enumerate(chapters)]
    options, found = Options(**SURE), []
    for each, of_book in zip(chapters, judged_together(book, "pronunciation", options=options), strict=True):
        own: ChapterEvidence = evidence(**each)
        defects = (*proof_aligned(own.aligned, options, 1e4, with_names=False).defects, *of_book.defects)
        found.append([(d.kind, d.heard, d.context.get("group")) for d in sorted(defects, key=lambda d: d.start_s)])
    return found


def marked(*chapters, **more):
    return [[heard for kind, heard, _ in each if kind == "pronunciation"] for each in defects_of(*chapters, **more)]


def test_a_misheard_name_is_reported_but_is_no_word_error():
    found = proof("The miller called for John at noon.", hearing("The miller called for Mary at noon."), **SURE)
    assert [(d.kind, d.severity, d.heard) for d in found.defects] == [(Kind.SUBSTITUTION, Severity.WARNING, "Mary")]
    assert found.value("wer_score") == 0


@pytest.mark.parametrize("heard", ["gee yum duh la roach foo co lean core", "Geeyomdlaroshfukolyankor"])
def test_how_a_long_foreign_name_was_heard_is_never_an_error(heard):
    name = "Guillaume Armand de la Rochefoucauld Liancourt"
    found = proof(STORY.replace("the cook", name), hearing(STORY.replace("the cook", heard)), sensitivity=1)
    assert {(d.kind, d.severity) for d in found.defects} == {(Kind.SUBSTITUTION, Severity.WARNING)}
    assert found.value("wer_score") == 0


def test_a_skipped_passage_is_an_error_though_it_is_all_names():
    found = proof(STORY.replace("the cook", "Ysolde, Caoimhe, Tadhg, Oisin, the cook"), hearing(STORY))
    assert [(d.kind, d.severity) for d in found.defects] == [(Kind.OMISSION, Severity.ERROR)]
    assert found.value("wer_score") > 0.05


def test_a_wrong_word_beside_a_name_still_counts():
    text = STORY.replace("The captain folded", "Then Ysolde folded")
    found = proof(text, hearing(STORY.replace("The captain folded", "Then Izolda burnt")), sensitivity=1)
    assert found.measurements[0].settings["errors"] == 1


def test_a_word_that_is_always_misheard_has_one_group_and_a_slip_has_none():
    said = STORY.replace("harbour", "arbor").replace("the cook", "a cook")
    first, second = (
        proof(STORY, hearing(text), sensitivity=1).defects for text in (said, said.replace("arbor", "arbour"))
    )
    assert [d.expected for d in first] == ["harbour", "the"]
    assert first[0].context["group"] == second[0].context["group"]
    assert "group" not in first[1].context


def test_a_name_said_one_way_is_one_cause_however_it_is_spelt():
    first, second = defects_of(
        recorded("Caoimhe", "Keeva/kiva", "Kiefer/kiva"), recorded("Caoimhe", "key bar/kiva", "Quiva/kiva", seed=1)
    )
    assert len(first + second) == 4
    assert {(kind, group) for kind, _, group in first + second} == {(Kind.SUBSTITUTION, "caoimhe")}


def test_another_name_or_an_added_word_stays_an_item_of_its_own():
    (found,) = defects_of(recorded("Caoimhe", *["Keeva/kiva"] * 3, "Margaret/margret", "young Keeva/kiva"))
    assert [each[:2] for each in found[3:]] == [(Kind.SUBSTITUTION, "Margaret"), (Kind.SUBSTITUTION, "young Keeva")]
    assert len({group for _, _, group in found}) == 3


def test_two_names_side_by_side_are_not_settled_as_one_of_them():
    (together,), (apart,) = (
        defects_of(recorded(f"Caoimhe{between}Giolla", *["Margo Tiller/kiva"] * 2)) for between in (" ", ", ")
    )
    assert {group for _, _, group in together} == {"caoimhe"}
    assert apart
    assert not {group for _, _, group in apart} & {"caoimhe", "giolla"}


def test_a_name_that_was_mostly_heard_right_is_cleared_by_its_sound():
    readings = ["Tanuki/tanuki"] * 4
    assert defects_of(recorded("Tanuki", *readings, "don't give/tanuki")) == [[]]
    assert defects_of(recorded("Tanuki", *readings, "don't give/dontgiv")) != [[]]


def test_the_odd_places_are_one_cause_across_chapters_and_are_listed_once():
    usual, odd = "Shivon/shivon", "Seeoban/seobhan"
    first, second = defects_of(recorded("Siobhan", usual, odd, usual), recorded("Siobhan", usual, usual, odd, seed=1))
    at_odd_places = [each for each in first + second if each[1] == "Seeoban"]
    assert [kind for kind, _, _ in at_odd_places] == ["pronunciation"] * 2
    assert at_odd_places[0][2] == at_odd_places[1][2] is not None


def test_a_name_that_is_reported_as_skipped_is_not_also_said_like_its_neighbour():
    (found,) = defects_of(recorded("wazir Tolmak", *["wazir Tolmak/tolmak"] * 3, "was ear/ier"))
    assert [kind for kind, _, _ in found] == [Kind.OMISSION]


def test_two_sounds_that_are_spelt_alike_are_told_apart():
    assert marked(recorded("Hermione", *["Hermione/ermyani"] * 3, "Hermione/hurmiown")) == [["Hermione"]]


def test_two_odd_ways_are_two_causes():
    (found,) = defects_of(recorded("Hermione", *["Hermione/ermyani"] * 4, "Hermione/hurdiowk", "Hermione/azmbcqlt"))
    assert len({group for _, _, group in found}) == len(found) == 2


def test_a_rare_odd_way_is_found_among_hundreds_of_places():
    readings = ["Hermione/ermyani"] * 150
    readings[101] = "Hermeon/hurdiowk"
    assert marked(recorded("Hermione", *readings)) == [["Hermeon"]]


def test_a_new_chapter_is_compared_with_those_that_are_finished():
    old, new = recorded("Hermione", *["Hermeon/hurdiowk"] * 2), recorded("Hermione", *["Hermione/ermyani"] * 3, seed=1)
    assert marked(old, new) == [["Hermeon"] * 2, []]
    assert marked(old, new, settled=[0]) == [[], ["Hermione"] * 3]


def test_the_word_list_may_allow_two_ways():
    readings = [*["Keeva/kiva"] * 3, "Kweeva/qwefa"]
    assert marked(recorded("Caoimhe", *readings, lexicon=["Caoimhe = keeva"])) == [["Kweeva"]]
    assert marked(recorded("Caoimhe", *readings, lexicon=["Caoimhe = keeva, kweeva"])) == [[]]


def test_without_sounds_only_a_steady_spelling_shows_an_odd_way():
    assert marked(recorded("Siobhan", "Shivon", "Shivonne", "Shivon", "Seeobakhan")) == [["Seeobakhan"]]
    assert marked(recorded("Siobhan", "Shivon", "Chevrolet", "Jevun", "Seeobakhan")) == [[]]
    assert marked(recorded("Zau", "zaw", "zaw", "zaw", "zal")) == [[]]


def test_a_hearing_from_before_names_were_kept_still_reports_them():
    old = recorded("Caoimhe", "Margaret")
    old["hearings"] = [replace(old["hearings"][0], names=())]
    assert [heard for _, heard, _ in defects_of(old)[0]] == ["Margaret"]


def test_sounds_are_near_only_if_they_are_the_same_word():
    sounds = [unpack_sound(sound_of(way, seed)) for seed, way in enumerate(["kiva", "kiva", "avik", "qwefo"])]
    apart = distances(sounds, sounds)
    assert apart[0, 1] < 0.3 < 0.5 < apart[0, 2] < apart[0, 3]
    assert np.allclose(distances(sounds[:1], sounds), apart[:1], atol=1e-5)


@pytest.mark.parametrize(
    ("heard", "found"),
    [
        ("we met count Piro there", [("Piro", 1.5, 2.0)]),
        ("we met count pea row there", [("pea row", 1.5, 2.5)]),
        ("we met Countpyro there", [("pyro", pytest.approx(1.28, abs=0.01), 1.5)]),
        ("we met County row there", [("row", 1.5, 2.0)]),
        ("we met count there", []),
    ],
)
def test_a_name_is_located_however_it_was_split(heard, found):
    expected, said = Wording("we met Count Piro there", "en"), Transcript(hearing(heard).words, "en")
    whole = Difference(range(len(expected)), range(len(said)))
    assert [place[1:] for place in locate(expected, said, whole, [3])] == found


def test_a_small_word_that_matches_by_chance_does_not_misplace_a_name():
    expected = Wording("as soon as the Piro saw he was alone he ran off", "en")
    said = Transcript(hearing("as soon as they pero sore the wassalone he ran off").words, "en")
    whole = Difference(range(len(expected)), range(len(said)))
    assert [place.heard for place in locate(expected, said, whole, [4])] == ["pero"]
