"""Pickups through their rounds: the real commands, steps and store, with a stand-in for the models."""

import csv
import io
import json
import re
from contextlib import closing

import pytest
import soundfile
from sqlalchemy import select

from prooflisten.errors import UsageError
from prooflisten.settings import Settings
from prooflisten.store.migrate import open_database
from prooflisten.store.pickups import outstanding_pickups, splices_of
from prooflisten.store.tables import Batch, Take
from prooflisten_workers.steps.execute import HANDLERS
from tests.support.booth import Booth, paused
from tests.support.hearings import WORD_S

FERRY = "The ferry left the harbour at dawn."
COOK = "Nobody had slept, and the cook was shouting at the gulls."
NOON = "By noon a grey island rose ahead."
DARK = "Its lighthouse had been dark for thirty winters."
MAP = "The captain folded her map and waited."
TEXT = f"{FERRY} {COOK} {NOON} {DARK} {MAP}"
BAD_COOK = COOK.replace("slept", "eaten").replace("gulls", "waiters")
READ = f"{FERRY} {BAD_COOK} {NOON} {MAP}"


@pytest.fixture(scope="module")
def checked(tmp_path_factory):
    with Booth(tmp_path_factory.mktemp("checked")) as booth:
        booth.chapter("01", TEXT, READ)
    return booth


@pytest.fixture
def booth(checked, tmp_path):
    with Booth(tmp_path, like=checked) as booth:
        yield booth


def asked(pickups):
    return {each["number"]: each["sentence"] for each in pickups if each["state"] not in ("done", "new")}


def splices(take_id=1):
    with closing(open_database(Settings().database)) as database:
        with database.read() as session:
            take = session.get_one(Take, take_id)
        return splices_of(database, take)


def outstanding():
    with closing(open_database(Settings().database)) as database, database.read() as session:
        return outstanding_pickups(session, [1, 2])


def when(words, said):
    """The start and end of the last time that they were said."""
    start = len(paused(said).rpartition(words)[0].split())
    return start * WORD_S, (start + len(words.split())) * WORD_S


def test_the_pack_has_each_sentence_once_with_its_faults_and_notes_as_text(booth):
    booth.decide(booth.defects("--kind", "omission")[0], "accepted", "=Slowly, <script>please</script>")
    assert asked(booth.pack()) == {1: COOK, 2: DARK}
    files = {path.name: path.read_bytes() for path in (booth.folder / "pack").iterdir()}
    page = files["pickups.html"].decode()
    assert re.findall("<mark>(.*?)</mark>", page) == ["slept", "gulls", DARK[:-1]]
    assert page.count("data:audio/mpeg") == 2
    assert "<script" not in page
    assert "&lt;script&gt;please" in page
    rows = list(csv.DictReader(io.StringIO(files["pickups.csv"].decode("utf-8-sig"))))
    assert [(row["Pickup"], row["Read"], row["Note"][:3]) for row in rows] == [("1", COOK, ""), ("2", DARK, "'=S")]

    booth.run("pickups", "--out", booth.folder / "again")
    assert {path.name: path.read_bytes() for path in (booth.folder / "again").iterdir()} == files


def test_a_pack_overwrites_no_other_file(booth):
    manuscript = booth.write("pack/pickups.html", "<p>A story about trucks.</p>")
    with pytest.raises(UsageError, match=r"would overwrite .*pickups\.html"):
        booth.pack()
    assert [path.read_text() for path in manuscript.parent.iterdir()] == ["<p>A story about trucks.</p>"]
    assert booth.states() == {None: "new"}


def test_numbers_outlast_new_takes_and_manuscripts_and_are_never_given_twice(booth):
    booth.pack()
    booth.chapter("01", TEXT, f"{FERRY.replace('dawn', 'midnight')} {COOK} {NOON} {MAP}")
    assert asked(booth.pack()) == {2: DARK, 3: FERRY}

    preface, reworded = "It was a long time ago.", DARK.replace("thirty", "forty")
    booth.chapter("01", f"{preface} {TEXT.replace(DARK, reworded)}", f"{preface} {READ}")
    assert asked(booth.pack()) == {1: COOK, 2: reworded}
    assert booth.states() == {1: "missing", 2: "missing", 3: "done"}


def test_a_skipped_passage_is_one_pickup_and_takes_in_those_within_it(booth):
    booth.pack()
    booth.chapter("01", TEXT, f"{FERRY} {MAP}")
    assert asked(booth.pack()) == {1: f"{COOK} {NOON} {DARK}"}


def test_only_accepted_defects_are_asked_for_and_a_reviewers_own_is_one(booth):
    booth.mark(TEXT, "her map and waited.", note="Too cheerful")
    assert asked(booth.pack("--accepted-only")) == {1: MAP}
    assert asked(booth.receive(MAP)) == {1: MAP}
    assert asked(booth.pack()) == {1: MAP, 2: COOK, 3: DARK}
    assert MAP not in (booth.folder / "pack" / "pickups.csv").read_text("utf-8")


def test_rounds_add_up_and_leave_the_book_as_it_was(tmp_path, postgres_url):
    with Booth(tmp_path, postgres_url) as booth:
        booth.chapter("01", TEXT, READ)
        booth.pack()
        before = booth.gate(), booth.defects(), booth.page(), booth.run("measurements", "--json")
        assert outstanding() == {1: 2}

        cook, dark = booth.receive(f"Pickup one. {COOK.replace('cook', 'captain')} Is that all?")
        assert (cook["state"], cook["reasons"], dark["state"]) == ("wrong", ['Read "captain" for "cook"'], "missing")
        assert (outstanding(), splices()) == ({1: 2}, [])
        booth.pack()
        assert "captain" in (booth.folder / "pack" / "pickups.csv").read_text("utf-8")

        said = f"Number two. {DARK} Again. {DARK} Once more. Its lighthouse had been dim for thirty winters."
        booth.receive(said)
        assert (booth.states(), outstanding()) == ({1: "wrong", 2: "received"}, {1: 1})
        booth.receive(COOK, "Nothing to do with it.")
        assert (booth.states(), outstanding()) == ({1: "received", 2: "received"}, {})

        misread, skipped = splices()
        assert (misread.number, misread.replaced_s, misread.is_skipped) == (1, when(BAD_COOK, READ), False)
        assert misread.between_s == (when(FERRY, READ)[1], when(NOON, READ)[0])
        assert (skipped.replaced_s, skipped.is_skipped) == ((when(NOON, READ)[1], when(MAP, READ)[0]), True)
        assert skipped.speech_s == pytest.approx(when(DARK, said), abs=0.05)
        assert skipped.quiet_s == pytest.approx((when("Again.", said)[1], when("Once", said)[0]), abs=0.05)
        assert (booth.gate(), booth.defects(), booth.page(), booth.run("measurements", "--json")) == before


def test_a_new_recording_gets_only_the_pickups_that_it_still_needs(booth):
    booth.receive(f"{COOK} {DARK}")
    booth.chapter("01", TEXT, f"{FERRY} {COOK} {NOON} {MAP}")
    assert [splice.sentence for splice in splices(take_id=3)] == [DARK]
    booth.decide(booth.defects("--kind", "omission")[0], "dismissed")
    assert (splices(take_id=3), booth.states()) == ([], {1: "done", 2: "done"})


def test_a_pickup_stays_in_later_edits_until_a_better_one_comes(booth):
    booth.receive(f"{COOK} {DARK}")
    first = splices()
    booth.edited = f"{FERRY} {COOK} {NOON} {DARK} {MAP}"
    assert booth.run("edit", "--out", booth.folder / "edited")[0] == 0
    assert (booth.states(), splices()) == ({1: "done", 2: "done"}, first)

    booth.mark(TEXT, "lighthouse")
    _, dark = booth.pack()
    assert (dark["number"], dark["reasons"]) == (2, ['After the edit: The reviewer marked "lighthouse"'])
    assert (outstanding(), splices()) == ({1: 1}, first)
    booth.receive(f"Pickup two. {DARK}")
    assert (booth.states(), outstanding()) == ({1: "done", 2: "received"}, {})
    assert [new.audio_key == old.audio_key for new, old in zip(splices(), first, strict=True)] == [True, False]


def test_a_repeated_sentence_is_replaced_with_both_its_readings(booth):
    said = f"{FERRY} {COOK} {NOON} {NOON} {DARK} {MAP}"
    booth.chapter("01", TEXT, said)
    booth.receive(NOON)
    (splice,) = splices(take_id=2)
    assert splice.replaced_s == (when(COOK, said)[1] + WORD_S, when(NOON, said)[1])


def test_a_word_that_is_spelt_otherwise_beside_a_skipped_sentence_is_not_replaced(tmp_path):
    before, said = "The raft bore on to the south-east.", "The raft bore on to the southeast."
    with Booth(tmp_path) as booth:
        booth.chapter("01", f"{FERRY} {before} {DARK} {MAP}", read := f"{FERRY} {said} {MAP}")
        assert asked(booth.pack()) == {1: DARK}
        booth.receive(DARK)
        (splice,) = splices()
    assert splice.is_skipped
    assert splice.replaced_s == pytest.approx((when("southeast.", read)[1], when(MAP, read)[0]))


def test_a_slate_tells_two_pickups_with_the_same_words_apart(booth):
    text = f"{FERRY} {DARK} {NOON} {DARK} {MAP}"
    booth.chapter("01", text, text.replace("thirty", "many"))
    assert asked(booth.pack()) == {1: DARK, 2: DARK}
    booth.receive(f"Pickup two, take one. {DARK} Sorry. {DARK}")
    assert booth.states() == {1: "missing", 2: "received"}
    booth.receive(DARK)
    first, second = splices(take_id=2)
    assert first.replaced_s[1] < when(NOON, text)[0] < second.replaced_s[0]


def test_a_person_can_hear_an_attempt_and_overrule_what_was_found_against_it(booth):
    booth.receive(said := f"Pickup two. {DARK.replace('dark', 'dim')}")
    sound = booth.web.get("/api/projects/1/pickups/2/sound").content
    assert soundfile.info(io.BytesIO(sound)).duration == pytest.approx(len(DARK.split()) * WORD_S + 0.4, abs=0.1)
    assert booth.web.post("/api/projects/1/pickups/1/use").status_code == 400
    assert booth.web.post("/api/projects/1/pickups/2/use").json()["summary"]["received"] == 1

    _, dark = booth.receive(said)
    assert (dark["state"], len(dark["attempts"]), len(booth.decoded)) == ("received", 1, 1)
    assert booth.web.get("/api/projects/1/pickups").json() == json.loads(booth.run("pickups", "--json")[1])


def test_an_unreadable_file_stops_no_other_and_received_audio_is_kept(booth):
    booth.write("reply/1.wav", "no audio")
    booth.record("reply/day two/2.wav", DARK)
    booth.write("reply/._2.wav", "junk")
    status, output = booth.run("receive", booth.folder / "reply", "--json")
    outcome = json.loads(output)
    assert (status, [error[:5] for error in outcome["errors"]]) == (3, ["1.wav"])
    assert [(each["file"], each["attempts"]) for each in outcome["files"]] == [("1.wav", 0), ("day two/2.wav", 1)]
    assert not booth.defects("--kind", "unreadable")
    (booth.folder / "reply/day two/2.wav").unlink()
    assert booth.web.get("/api/projects/1/pickups/2/sound").status_code == 200


def test_an_interrupted_reply_is_resumed_also_after_a_check(booth, monkeypatch):
    def interrupt(job):
        raise SystemExit(130)

    reply = booth.record("reply.wav", COOK)
    with monkeypatch.context() as patch:
        patch.setitem(HANDLERS, "receive", interrupt)
        assert booth.run("receive", reply)[0] == 130
    booth.chapter("01", TEXT, READ)
    assert booth.run("receive", reply)[0] == 0
    with closing(open_database(Settings().database)) as database, database.read() as session:
        assert session.scalars(select(Batch.state).filter_by(is_reply=True)).all() == ["done"]
    assert (booth.states(), len(booth.decoded)) == ({1: "received", 2: "missing"}, 1)


def test_a_book_that_needs_no_pickups_receives_none(booth):
    for defect in booth.defects():
        booth.decide(defect, "dismissed")
    assert booth.pack() == []
    with pytest.raises(UsageError, match="no pickups to receive"):
        booth.receive(COOK)
