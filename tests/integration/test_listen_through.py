"""The text that follows, a reviewer's own defects and the place reached, through the real steps and server."""

import io

import pytest
import soundfile
from sqlalchemy import select

from prooflisten.store.listening import shares_listened
from prooflisten.store.tables import Take
from tests.support.hearings import hearing
from tests.support.sounds import hiss, speech
from tests.support.studio import RATE, Studio

TEXT = "𠮷 😀 “The ferry left.”\n\n“Nobody slept at all.”"
SAID = "The ferry left. Nobody slept at all."


class Desk(Studio):
    def __init__(self, folder, database_url=None, text=TEXT, quiet=False):
        super().__init__(folder, database_url)
        self.record("book/01.wav", SAID, quiet=quiet)
        if text:
            self.write("book/01.txt", text)
        self.check("book")

    def chapter(self, number=1):
        return self.web.get(f"/page/listen/{number}").json()

    def text(self):
        return self.web.get(f"/page/takes/{self.chapter()['take_id']}/text").json()

    def mark(self, words=None, status=201, **values):
        place = {"text_start": TEXT.index(words), "text_end": TEXT.index(words) + len(words)} if words else {}
        answer = self.web.post("/api/chapters/1/defects", json=place | values)
        assert answer.status_code == status, answer.text
        return answer.json()

    def marked(self):
        return self.web.get("/api/defects?kind=marked").json()["defects"]

    def play(self, *spans):
        news = {"position_s": spans[-1][1], "spans": spans}
        return self.web.post(f"/page/takes/{self.chapter()['take_id']}/played", json=news).json()

    def share(self):
        with self.web.app.state.context.database.read() as session:
            return shares_listened(session, [1, 2]).get(1)

    def _hear(self, block):
        return hearing(SAID, SAID)


@pytest.fixture
def desk(tmp_path, database_url):
    with Desk(tmp_path, database_url) as desk:
        yield desk


@pytest.fixture(scope="module")
def shared_desk(tmp_path_factory):
    """For the tests that change nothing."""
    with Desk(tmp_path_factory.mktemp("desk"), quiet=True) as desk:
        yield desk


def test_the_text_comes_cut_into_timed_words(shared_desk):
    text = shared_desk.text()
    first, second = text["paragraphs"]
    assert text["is_manuscript"]
    assert first["pieces"] == ["", "𠮷", " 😀 “", "The", " ", "ferry", " ", "left", ".”"]
    assert "".join(second["pieces"]) == TEXT[second["start"] :] == "“Nobody slept at all.”"
    assert (first["starts_s"], second["starts_s"]) == ([0, 0, 0.5, 1], [1.5, 2, 2.5, 3])


def test_the_tape_is_the_take_and_answers_ranges(shared_desk):
    def asked(wanted):
        return shared_desk.web.get("/page/takes/1/tape", headers={"Range": wanted})

    whole = asked("bytes=0-")
    assert soundfile.read(io.BytesIO(whole.content))[0] == pytest.approx(speech(seconds=3) / 10, abs=1e-4)
    part, size = asked("bytes=41-50"), len(whole.content)
    assert (part.status_code, part.headers["content-range"]) == (206, f"bytes 41-50/{size}")
    assert part.content == whole.content[41:51]
    for wanted in (f"bytes={size}-", "bytes=9-2", "bytes=-5", "bytes=0-1,4-5", "x"):
        assert (asked(wanted).status_code, asked(wanted).headers["content-range"]) == (416, f"bytes */{size}")


@pytest.mark.parametrize(
    ("body", "status"),
    [
        ({}, 400),
        ({"text_start": 4}, 422),
        ({"text_start": 1, "text_end": 3}, 400),  # an emoji is no word
        ({"text_start": 900, "text_end": 10**30}, 400),
        ({"start_s": 2, "end_s": 1}, 422),
        ({"start_s": 60, "end_s": 61}, 400),
        ({"start_s": 0, "end_s": 1, "text_start": 0, "text_end": 9}, 422),
        ({"start_s": 0, "end_s": 1, "severity": "CRITICAL"}, 422),
        ({"start_s": 0, "end_s": 1, "take_id": 99}, 404),
    ],
)
def test_a_wrong_place_is_refused(shared_desk, body, status):
    shared_desk.mark(status=status, **body)
    assert shared_desk.marked() == []


def test_a_defect_that_a_check_raised_cannot_be_changed_or_removed(shared_desk):
    address = f"/api/defects/{shared_desk.defects()[0]['id']}"
    for answer in (shared_desk.web.delete(address), shared_desk.web.patch(address, json={"note": "x"})):
        assert (answer.status_code, "dismiss it instead" in answer.text) == (400, True)
    assert "post" in shared_desk.web.get("/api/openapi.json").json()["paths"]["/api/chapters/{chapter_id}/defects"]


def test_an_own_defect_is_one_like_any_other_until_it_is_removed(desk):
    defect = desk.mark("obody sle", note=" Sounds bored ")
    assert desk.mark("Nobody slept", note="Sounds bored")["id"] == defect["id"]
    start = TEXT.index("Nobody")
    assert defect["context"] == {"text_start": start, "text_end": start + 12, "sentence": "“Nobody slept at all.”"}
    assert (defect["start_s"], defect["end_s"], defect["decision"]) == (1.5, 2.5, "accepted")
    assert desk.gate()["chapters"][0]["reasons"] == ['The reviewer marked "Nobody slept"']
    assert [row["Note"] for row in desk.pickups() if row["Kind"] == "marked"] == ["Sounds bored"]
    assert ["Nobody slept", defect["id"]] in desk.web.get("/page/takes/1").json()["text"]

    change = {"severity": "WARNING", "start_s": 0.6, "end_s": 0.7}
    changed = desk.web.patch(f"/api/defects/{defect['id']}", json=change).json()
    assert (changed["id"], changed["note"], changed["start_s"]) == (defect["id"], "Sounds bored", 0.6)
    assert changed["context"] == {"sentence": "𠮷 😀 “The ferry left.”"}
    assert desk.gate()["passed"]
    assert desk.web.delete(f"/api/defects/{defect['id']}").status_code == 204
    desk.check("book")
    assert desk.marked() == []


def test_own_work_outlasts_checks_a_new_name_and_a_master_but_not_a_new_recording(desk):
    first = desk.mark("ferry", note="Said with a sneer")
    desk.play([0.5, 1.0], [1.2, 2.0])
    desk.check("book", mode="delivery")
    desk.check("book", crash_after=1)
    assert [defect["id"] for defect in desk.marked()] == [first["id"]]
    desk.check("book")
    (again,) = desk.marked()
    assert again["batch_id"] > first["batch_id"]
    assert not desk.gate()["passed"]
    assert (desk.chapter()["position_s"], desk.chapter()["played"], desk.share()) == (2, [[0.5, 2]], 0.5)

    desk.run("master", "--out", desk.folder / "final", "--no-sample", "--profile", "acx")
    (mastered,) = desk.marked()
    later_s = mastered["start_s"] - first["start_s"]
    assert later_s > 0.1  # it was given more room tone
    assert (mastered["file"], mastered["note"], mastered["context"]) == ("01.mp3", first["note"], first["context"])
    assert desk.chapter()["position_s"] == pytest.approx(2 + later_s, abs=0.01)
    assert desk.share() == pytest.approx(1.5 / desk.chapter()["duration_s"], abs=0.01)
    desk.decide(first, "dismissed", "On second thoughts")  # from a page that still shows the first take
    assert [(each["decision"], each["note"]) for each in desk.marked()] == [("dismissed", "On second thoughts")]

    for suffix in (".wav", ".txt"):
        (desk.folder / f"book/01{suffix}").rename(desk.folder / f"book/one{suffix}")
    desk.check("book")
    assert [(each["file"], each["start_s"]) for each in desk.marked()] == [("one.wav", first["start_s"])]
    desk.record("book/one.wav", f"{SAID} ")
    desk.check("book")
    assert (desk.marked(), desk.share()) == ([], None)


def test_another_manuscript_leaves_an_own_defect_its_times(tmp_path):
    with Desk(tmp_path) as desk:
        desk.mark("slept")
        desk.write("book/01.txt", SAID)
        desk.check("book")
        assert [(each["start_s"], list(each["context"])) for each in desk.marked()] == [(2.0, ["sentence"])]


def test_a_page_of_a_replaced_recording_marks_nothing_and_forgets_nothing(tmp_path):
    with Desk(tmp_path) as desk:
        desk.record("book/01.wav", f"{SAID} ")
        desk.check("book")
        desk.play([1, 2])
        assert "replaced" in desk.mark("ferry", status=400, take_id=1)["detail"]
        desk.web.post("/page/takes/1/played", json={"position_s": 3, "spans": [[0, 3]]})
        assert desk.chapter()["played"] == [[1, 2]]


def test_with_no_manuscript_the_transcript_follows_and_can_be_marked(tmp_path):
    with Desk(tmp_path, text=None) as desk:
        text = desk.text()
        assert (text["is_manuscript"], "".join(text["paragraphs"][0]["pieces"]).strip()) == (False, SAID)
        defect = desk.mark(text_start=6, text_end=7)
        assert (defect["expected"], defect["context"]) == ("ferry", {"sentence": "The ferry left."})


def test_listening_goes_on_with_the_last_chapter_or_the_first_unfinished_one(tmp_path):
    def goes_on_with():
        return desk.web.get("/projects/1/listen", follow_redirects=False).headers["location"]

    with Desk(tmp_path) as desk:
        desk.record("book/02.wav", "Two.")
        desk.check("book")
        assert goes_on_with() == "/listen/1"
        second = f"/page/takes/{desk.chapter(2)['take_id']}/played"
        desk.web.post(second, json={"position_s": 1, "spans": [[0, 1]]})
        assert goes_on_with() == "/listen/2"
        desk.web.post(second, json={"position_s": 2.9, "spans": [[1, 2.9]]})  # the rest is room tone
        assert goes_on_with() == "/listen/1"
        assert [each["played_s"] for each in desk.chapter()["chapters"]] == [0, 3.01]


def test_a_take_in_s3_plays(tmp_path, s3, monkeypatch):
    monkeypatch.setenv("PROOFLISTEN_MEDIA_URL", s3.url)
    with Studio(tmp_path) as studio:
        soundfile.write(path := studio.write("book/01.flac", ""), samples := hiss(30, level_db=-20), RATE)
        studio.check("book", mode="delivery")
        context = studio.web.app.state.context
        with context.database.write() as session:
            take = session.scalars(select(Take)).one()
            context.media.put_audio(take.audio_key, path)
            take.audio_in_store = True
        path.unlink()
        part = studio.web.get("/page/takes/1/tape", headers={"Range": f"bytes={44 + 2 * 27 * RATE}-"})
    heard = soundfile.read(io.BytesIO(part.content), samplerate=RATE, channels=1, format="RAW", subtype="PCM_16")[0]
    assert heard == pytest.approx(samples[27 * RATE :], abs=1e-4)
