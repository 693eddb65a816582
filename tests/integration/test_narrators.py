"""A book whose second and fourth chapters are in another voice."""

import pytest

from prooflisten.scoring.voice_print import VoicePrint
from tests.support.studio import Studio

NARRATORS = "/api/projects/1/narrators"
VOICES = {"1.wav": [1, 0], "2.wav": [0, 1], "3.wav": [1, 0], "4.wav": [0, 1], "5.wav": [1, 0]}


@pytest.fixture
def studio(tmp_path, database_url, monkeypatch):
    def voice(stored):
        return VoicePrint(model="ge2e", speech_s=90.0, vector=VOICES[stored.take.file])

    monkeypatch.setattr("prooflisten.store.recorded.StoredTake.voice", property(voice))
    with Studio(tmp_path, database_url) as studio:
        for file in VOICES:
            studio.record(f"book/{file}", f"This is {file}.")
        studio.check("book")
        yield studio


def say(studio, **chapter_ids):
    narrators = [{"narrator": name, "chapter_ids": ids} for name, ids in chapter_ids.items()]
    return studio.web.put(NARRATORS, json={"narrators": narrators})


def odd_ones(studio):
    failing = [chapter["file"] for chapter in studio.gate()["chapters"] if not chapter["passed"]]
    assert failing == [defect["file"] for defect in studio.defects("--kind", "consistency")]
    return failing


def test_two_narrators_pass_once_they_are_named_and_stay_named(studio):
    assert odd_ones(studio) == ["2.wav", "4.wav"]
    voices = studio.web.get(NARRATORS).json()["voices"]
    assert [[chapter["id"] for chapter in voice["chapters"]] for voice in voices] == [[1, 3, 5], [2, 4]]

    assert [voice["narrator"] for voice in say(studio, Second=[2, 4]).json()["voices"]] == [None, "Second"]
    assert odd_ones(studio) == []
    studio.record("book/4.wav", "This is a new take.")
    studio.check("book")
    assert odd_ones(studio) == []

    studio.web.put(NARRATORS, json={"narrators": [{"narrator": None, "chapter_ids": [2, 4]}]})
    assert odd_ones(studio) == ["2.wav", "4.wav"]


def test_a_chapter_that_is_unlike_its_own_narrator_still_fails(studio):
    say(studio, First=[1, 3], Second=[2, 4, 5])
    assert odd_ones(studio) == ["5.wav"]
    refusal = say(studio, First=[5, 99])
    assert (refusal.status_code, odd_ones(studio)) == (400, ["5.wav"])
    assert "no chapter 99" in refusal.text
