"""What POST /api/batches makes of the files that it is sent."""

import gzip
import json
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from itertools import count
from threading import Barrier

import pytest

from prooflisten.store.tables import ManuscriptRow, Runner
from prooflisten_workers.cluster.mirror import mirror_host
from prooflisten_workers.serving import intake
from tests.support.batches import check_batch, rows, write_tone
from tests.support.sending import Desk, wav
from tests.support.sounds import ffmpeg

_numbers = count(1)


@pytest.fixture(scope="module")
def desk(tmp_path_factory):
    with closing(Desk(tmp_path_factory.mktemp("desk"))) as desk:
        yield desk


@pytest.fixture
def book():
    return f"book {next(_numbers)}"


def texts(desk, batch):
    stored = {row.key: row.text.strip() for row in rows(desk.context.worker, ManuscriptRow)}
    return {file: stored.get(take.manuscript_key) for file, take in desk.takes(batch).items()}


def test_a_batch_is_answered_at_once_and_later_says_whether_it_passed(desk, book):
    queued = desk.send({"10.wav": wav(), "2.wav": wav(level=0.9), "cover.jpg": b"-"}, project=book)
    assert (queued["state"], queued["passed"], queued["runner"]) == ("queued", None, "server")
    assert queued["notices"] == ["cover.jpg: passed over, as its name is not that of audio or text"]
    assert desk.run(queued)["passed"] is False
    assert not any(desk.context.scratch.own_folder().iterdir())

    assert desk.run(desk.send({"2.wav": wav(330)}, project=book))["passed"] is True
    gate = desk.web.get(f"/api/projects/{queued['project_id']}/gate").json()
    assert (gate["passed"], [chapter["file"] for chapter in gate["chapters"]]) == (True, ["2.wav", "10.wav"])
    assert desk.web.get("/api/projects/nobody/gate").status_code == 404


def test_a_name_stays_the_chapters_and_is_never_a_path(desk, book, tmp_path):
    target, long = tmp_path / "escaped.wav", "é" * 300 + ".wav"
    names = {
        "../../x.wav": "x.wav",
        str(target): target.as_posix().lstrip("/"),
        "C:\\takes\\y.wav": "y.wav",
        "D:/C:../z.wav": "z.wav",
        "n\0ul.wav": "n ul.wav",
        "caf\udce9.wav": "caf%E9.wav",
        "a.wav": "a.wav",
        "A.wav": "A.wav",
        "a.wav/b.wav": "a.wav/b.wav",
        long: long,
    }
    batch = desk.send({name: wav(200 + at) for at, name in enumerate(names)}, project=book)
    assert desk.takes(batch).keys() == set(names.values())
    assert len({take.audio_key for take in desk.takes(batch).values()}) == len(names)
    assert desk.run(batch)["passed"]
    assert not list(tmp_path.iterdir())
    assert not list(desk.context.settings.home.parent.rglob("*.wav"))


@pytest.mark.parametrize(
    ("files", "fields", "cause"),
    [
        ({"a.wav": b"1", "./a.wav": b"2"}, {}, "a.wav: two files have this name"),
        ({"..": b"1"}, {}, "is no file's name"),
        ({"x" * 1000 + ".wav": b"1"}, {}, "too long"),
        ({"book.txt": b"Words."}, {}, "none of the files is audio"),
        ({}, {}, "none of the files is audio"),
        ({"a.wav": b"1"}, {"manuscript": ("book.docx", b"no zip"), "mode": "audit"}, "book.docx: "),
        ({"a.wav": b"1", "lines.csv": b"sound,words\na.wav,Hi"}, {}, "lines.csv: has no header row"),
        ({"a.wav": b"1", "lines.csv": b"audio,text\nb.wav,Hi"}, {}, "no audio that the manifest names came"),
    ],
)
def test_what_cannot_be_a_book_is_refused_and_nothing_is_stored(desk, book, files, fields, cause):
    assert cause in desk.send(files, project=book, status=400, **fields)["detail"]
    assert desk.web.get(f"/api/projects/{book}/gate").status_code == 404


def test_neither_a_manifest_nor_a_profile_can_name_a_file_of_the_server(desk, book, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    own = write_tone(tmp_path / "own.wav")
    (tmp_path / "own.txt").write_text("The server's secret.")
    (tmp_path / "own.toml").write_text("max_minutes = 1")
    climbing = "../" * 20 + own.as_posix()
    for row in (f"{own},", f"{climbing},", f"a.wav,{own.with_suffix('.txt')}", "a.wav,../own.txt", f"file://{own},"):
        manifest = f"audio,manuscript\na.wav,\n{row}\n"
        assert "lines.csv" in desk.send({"a.wav": wav(), "lines.csv": manifest}, project=book, status=400)["detail"]
    assert "unknown profile" in desk.send({"a.wav": wav()}, project=book, profile="own.toml", status=400)["detail"]

    manifest = "audio,manuscript\na.wav,own.txt\nown.wav,\n"
    batch = desk.send({"a.wav": wav(), "lines.csv": manifest}, project=book, mode="audit")
    assert texts(desk, batch) == {"a.wav": None, "own.wav": None}
    assert desk.takes(batch)["own.wav"].audio_key is None
    defects = desk.web.get("/api/defects", params={"batch": batch["id"], "kind": "missing"}).json()["defects"]
    assert sorted(defect["message"].partition(";")[0] for defect in defects) == [
        "own.txt: was not sent",
        "own.wav: was not sent",
    ]


def test_a_manifest_gives_texts_and_voices_and_may_come_again_with_one_take(desk, book):
    lines = [{"audio": "wavs/b.wav", "text": "Bee.", "speaker": "Anna"}, {"audio": "wavs/a.wav", "text": "Ay."}]
    manifest = {"lines.jsonl.gz": gzip.compress("\n".join(map(json.dumps, lines)).encode())}
    first = desk.send({"a.wav": wav(), "b.wav": wav(330), "c.wav": wav(), **manifest}, project=book, mode="audit")
    assert texts(desk, first) == {"b.wav": "Bee.", "a.wav": "Ay."}
    assert first["notices"] == ["c.wav: passed over, as the manifest does not list it"]
    again = desk.send({"a.wav": wav(440), **manifest}, project=book)
    assert (texts(desk, again), desk.chapters(book)) == ({"a.wav": "Ay."}, ["b.wav", "a.wav"])
    assert desk.takes(desk.send({"b.wav": wav(550)}, project=book))["b.wav"].character == "Anna"


def test_a_new_take_keeps_its_text_its_place_and_the_books_options(desk, book):
    files = {"audio/1.wav": wav(), "text/1.txt": "Eins.", "audio/3.wav": wav(330), "text/3.txt": "Drei."}
    options = {"mode": "audit", "language": "de", "profile": "podcast", "sensitivity": 0.9, "raw": True}
    desk.send(files, project=book, **options)
    retake = desk.send({"1.flac": wav(440), "audio/2.wav": wav(550)}, project=book)
    assert texts(desk, retake) == {"audio/1.flac": "Eins.", "audio/2.wav": None}
    assert desk.chapters(book) == ["audio/1.flac", "audio/2.wav", "audio/3.wav"]
    assert desk.batches()[-1].options.model_dump(include=set(options)) == options

    corrected = desk.send({"3.txt": "Drei, verbessert.", "1.wav": wav(660)}, project=book, profile="acx")
    assert texts(desk, corrected) == {"audio/1.wav": "Eins.", "audio/3.wav": "Drei, verbessert."}
    assert (desk.batches()[-1].options.profile, corrected["notices"]) == ("acx", [])
    desk.send({"9.wav": wav()}, project=book, afresh=True)
    assert desk.chapters(book) == ["9.wav"]


def test_one_manuscript_serves_later_chapters_and_can_be_replaced_alone(desk, book):
    first = desk.send({"1.wav": wav(), "ferry.txt": "One. Two."}, project=book, mode="audit")
    later = desk.send({"2.wav": wav(330)}, project=book)
    assert (texts(desk, later), desk.takes(later)["2.wav"].whole_book) == ({"2.wav": "One. Two."}, True)
    corrected = desk.send({"ferry 2.md": "One. Too."}, project=book)
    assert texts(desk, corrected) == {"1.wav": "One. Too.", "2.wav": "One. Too."}
    assert desk.takes(corrected)["1.wav"].audio_key == desk.takes(first)["1.wav"].audio_key


def test_a_text_for_a_book_that_was_checked_from_disk_brings_its_audio_into_the_store(desk, book, tmp_path):
    audio = write_tone(tmp_path / "1.wav", hertz=123)
    check_batch(desk.context.worker, audio, project=book)
    batch = desk.send({"1.txt": "One."}, project=book)
    audio.unlink()
    assert desk.run(batch)["passed"]


def test_an_m4b_is_split_and_a_shorter_one_takes_its_place(desk, book, tmp_path):
    def m4b(chapters):
        marks = "".join(f"[CHAPTER]\nTIMEBASE=1/1\nSTART={at}\nEND={at + 1}\n" for at in range(chapters))
        (tmp_path / "marks").write_text(";FFMETADATA1\n" + marks)
        sound = "-f", "lavfi", "-i", f"sine=d={chapters}"
        ffmpeg(*sound, "-i", tmp_path / "marks", "-map_chapters", 1, tmp_path / "b.m4b")
        return (tmp_path / "b.m4b").read_bytes()

    batch = desk.send({"b.m4b": m4b(3), "credits.wav": wav()}, project=book)
    assert desk.takes(batch)["b.m4b#02"].span_s == (1.0, 2.0)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(intake, "OPENED_BY_NATIVE_CODE", ())  # one child process is enough for this test
        desk.send({"b.m4b": m4b(2)}, project=book)
    assert desk.chapters(book) == ["b.m4b#01", "b.m4b#02", "credits.wav"]


def test_a_key_makes_one_batch_even_in_a_race_and_goes_with_nothing_else(tmp_path, database_url, monkeypatch):
    all_have_read, gather = Barrier(3, timeout=60), intake.gather_upload

    def gather_together(*arguments):
        all_have_read.wait()
        return gather(*arguments)

    files = {"1.wav": wav(), "2.wav": wav(330)}
    with closing(Desk(tmp_path, database_url=database_url)) as desk, ThreadPoolExecutor(3) as callers:
        with monkeypatch.context() as patch:
            patch.setattr(intake, "gather_upload", gather_together)
            answers = list(callers.map(lambda _: desk.send(files, key="k"), range(3)))
        answers.append(desk.send(dict(reversed(files.items())), idempotency_key="k"))
        for other_files, fields in (({"1.wav": wav()}, {}), (files, {"project": "other"}), (files, {"language": "fr"})):
            assert "use a new key" in desk.send(other_files, key="k", status=409, **fields)["detail"]
        assert {answer["id"] for answer in answers} == {batch.id for batch in desk.batches()} == {1}
        assert desk.send(files, key="another")["id"] != 1


def test_cancel_and_retry(desk, book):
    path = f"/api/batches/{desk.send({'1.wav': wav(777)}, project=book)['id']}"
    assert desk.web.post(f"{path}/retry").status_code == 409
    for _ in range(2):
        cancelled = desk.web.post(f"{path}/cancel").json()
        assert (cancelled["state"], cancelled["passed"]) == ("cancelled", False)
    assert desk.run(desk.web.post(f"{path}/retry").json())["passed"]
    assert desk.web.post(f"{path}/retry").json()["state"] == "done"
    assert {desk.web.post(f"/api/batches/9999/{verb}").status_code for verb in ("cancel", "retry")} == {404}


def test_batches_go_to_the_workers_while_there_are_any(yard, tmp_path):
    database = {"database_url": yard.worker.settings.database_url}
    with closing(Desk(tmp_path, broker_url=yard.worker.settings.broker_url, **database)) as desk:
        stranded = desk.send({"1.wav": wav()})
    yard.scheduler.round()
    assert [message["batch"] for message in yard.queued("prepare")] == [stranded["id"]]
    with closing(Desk(tmp_path, **database)) as desk:
        desk.web.post(f"/api/batches/{stranded['id']}/cancel")
        assert desk.web.post(f"/api/batches/{stranded['id']}/retry").json()["runner"] == Runner.SERVER
        mirror_host(yard.worker, is_decoding=False)
        assert desk.send({"2.wav": wav()})["runner"] == Runner.CLUSTER
