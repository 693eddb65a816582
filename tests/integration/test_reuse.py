"""Results are reused only if the same weights made them, and reusing them costs no model."""

import os
import shutil
from collections import Counter, defaultdict

import pytest
import soundfile
from sqlalchemy import event, select, update

from prooflisten.audio.block import RATE
from prooflisten.hashing import key_of_file
from prooflisten.models import digests
from prooflisten.proofing.listener import Listener, load_listener
from prooflisten.recognition.whisper.files import whisper_folder
from prooflisten.scoring import voice
from prooflisten.settings import Settings
from prooflisten.store.columns import utc_now
from prooflisten.store.leases import claim
from prooflisten.store.tables import Batch, BlockRow, Runner, Step, StepKind, Take, TranscriptLine
from prooflisten_workers.live.capture import Capture, CaptureRequest
from prooflisten_workers.steps.execute import run_step
from prooflisten_workers.steps.keys import MIXED, Keys, file_hearings
from prooflisten_workers.steps.worker import Job
from tests.support.batches import check_batch, connect, rows, store_batch, write_tone
from tests.support.ecapa import save_ecapa
from tests.support.hub import Hub
from tests.support.sounds import speech


@pytest.fixture
def book(tmp_path):
    (tmp_path / "book").mkdir()
    soundfile.write(tmp_path / "book" / "01.wav", speech()[: 4 * RATE], RATE)
    return tmp_path / "book"


@pytest.fixture(scope="module")
def converted():
    return whisper_folder(Settings().recogniser.model, Settings().model_cache)


def auditor(tmp_path, recogniser, voice_model, database_url=None, **settings):
    models = {
        "recogniser": {"model": str(recogniser), "second_opinion": "none"},
        "speaker": {"model": str(voice_model)},
    }
    return connect(
        tmp_path, database_url, mode="audit", profile="none", model_cache=tmp_path / "cache", **models, **settings
    )


def work_of(worker, batch):
    steps = rows(worker, Step, Step.batch_id == batch.id, Step.kind.in_([StepKind.DECODE, StepKind.SCORE]))
    assert all(step.state == "done" for step in steps)
    return {step.kind for step in steps}


def forbid_loading(patch):
    def refuse(*arguments, **_):
        pytest.fail(f"a model was loaded or read: {arguments}")

    def read_if_small(file):
        return key_of_file(file) if file.stat().st_size < 100_000 else refuse(file)

    patch.setattr(voice, "_load", refuse)
    patch.setattr(Listener, "load", refuse)
    patch.setattr(digests, "key_of_file", read_if_small)
    digests._noted_digest.cache_clear()  # as in a new process


def test_new_weights_under_an_old_name_are_run_and_unchanged_ones_are_not_even_read(tmp_path, book, converted):
    recogniser, encoder = shutil.copytree(converted, tmp_path / "whisper"), save_ecapa(tmp_path / "ecapa")
    worker = auditor(tmp_path, recogniser, encoder)
    assert work_of(worker, check_batch(worker, book)) == {"decode", "score"}

    save_ecapa(encoder, seed=1)
    assert work_of(worker, check_batch(worker, book)) == {"score"}
    with worker.database.read() as session:
        first, second = (session.get_one(BlockRow, (take, 0)).score["voice"] for take in (1, 2))
    assert first != second

    listener, before = load_listener(worker.settings, side_by_side=True), (recogniser / "model.bin").stat()
    with (recogniser / "model.bin").open("r+b") as file:
        file.seek(10_000_000)
        file.write(b"retrained")
    os.utime(recogniser / "model.bin", ns=(before.st_atime_ns, before.st_mtime_ns))
    assert work_of(worker, check_batch(worker, book)) == {"decode"}
    assert load_listener(worker.settings, side_by_side=True) is not listener

    with pytest.MonkeyPatch.context() as patch:
        forbid_loading(patch)
        batch = store_batch(worker, book)
        with worker.database.write() as session:
            session.get_one(Batch, batch.id).voice_model = None
        run_step(worker, rows(worker, Step, Step.batch_id == batch.id, Step.kind == StepKind.PREPARE)[0].id)
    assert work_of(worker, batch) == set()


def test_a_capture_transcribes_the_rest_with_the_recogniser_that_it_has_loaded(tmp_path, book):
    worker, shown = connect(tmp_path, mode="audit", profile="none", threads=2, speaker={"model": "ge2e"}), []
    request = CaptureRequest(paths=[book / "01.wav"], idle_s=0.1)
    with Capture(worker, request, lambda _, line: shown.append(line), print) as capture:
        stored = capture.listen()
        listener = load_listener(worker.settings)
        assert not shown
        capture.transcribe_the_rest(stored)
    assert shown
    assert load_listener(worker.settings) is listener


def test_scores_that_two_sets_of_weights_share_are_not_lent(tmp_path, book, converted):
    encoder = save_ecapa(tmp_path / "ecapa")
    worker = auditor(tmp_path, converted, encoder, block_seconds=2)
    batch = store_batch(worker, book)
    run_step(worker, rows(worker, Step, Step.kind == StepKind.PREPARE)[0].id)

    @event.listens_for(worker.database.engine, "after_cursor_execute")
    def retrain_after_a_block(connection, cursor, statement, *_):
        if statement.startswith("UPDATE blocks") and "score_s" in statement:
            save_ecapa(encoder, seed=1)

    run_step(worker, rows(worker, Step, Step.kind == StepKind.SCORE)[0].id)
    event.remove(worker.database.engine, "after_cursor_execute", retrain_after_a_block)
    assert all(block.score_s for block in rows(worker, BlockRow))
    for seed in (0, 1):
        save_ecapa(encoder, seed=seed)
        batch = store_batch(worker, book)
        run_step(worker, rows(worker, Step, Step.batch_id == batch.id, Step.kind == StepKind.PREPARE)[0].id)
        assert rows(worker, Step, Step.batch_id == batch.id, Step.kind == StepKind.SCORE)


def test_a_block_that_its_lender_finishes_meanwhile_comes_with_its_lines_or_not_at_all(
    tmp_path, postgres_url, converted
):
    tone = write_tone(tmp_path / "book" / "01.wav", seconds=65)
    worker = auditor(tmp_path, converted, "ge2e", postgres_url)

    def prepare_a_take():
        batch = store_batch(worker, tone)
        (step,) = rows(worker, Step, Step.batch_id == batch.id, Step.kind == StepKind.PREPARE)
        assert run_step(worker, step.id) == "done"

    def lender_finishes(index):
        with worker.database.write() as session:
            session.execute(update(BlockRow).filter_by(take_id=1, index=index).values(finished_at=utc_now()))
            session.add(TranscriptLine(take_id=1, block_index=index, line=0, start_s=0, end_s=1, text="Heard"))

    prepare_a_take()
    lender_finishes(0)
    still_to_finish = [1]

    @event.listens_for(worker.database.engine, "after_cursor_execute")
    def between_the_two_copies(connection, cursor, statement, *_):
        copies = statement.startswith("INSERT INTO transcripts") or "hearing=blocks_1.hearing" in statement
        if copies and still_to_finish:
            lender_finishes(still_to_finish.pop())

    prepare_a_take()
    reused = [block.index for block in rows(worker, BlockRow, BlockRow.take_id == 2, BlockRow.reused)]
    lines = [line.block_index for line in rows(worker, TranscriptLine, TranscriptLine.take_id == 2)]
    assert (still_to_finish, reused, lines) == ([], [0], [0])


def test_a_failed_call_to_the_hub_holds_for_one_batch(tmp_path, book, converted, monkeypatch):
    hub = Hub(monkeypatch, tmp_path / "hub", save_ecapa(tmp_path / "published"))
    worker = auditor(tmp_path, converted, "auto")
    hub.is_up = False
    assert work_of(worker, check_batch(worker, book)) == {"decode", "score"}
    with pytest.MonkeyPatch.context() as patch:
        forbid_loading(patch)
        assert work_of(worker, check_batch(worker, book)) == set()
    hub.is_up = True
    assert work_of(worker, check_batch(worker, book)) == {"score"}
    hub.is_up = False  # it has been downloaded
    assert work_of(worker, check_batch(worker, book)) == set()
    assert [batch.voice_model for batch in rows(worker, Batch)] == ["ge2e", "ge2e", voice.ECAPA, voice.ECAPA]
    assert "the hub is down" in rows(worker, Batch)[1].voice_notice


def test_on_a_cluster_one_failed_call_does_not_leave_the_batch_without_voices(tmp_path, book, converted, monkeypatch):
    hub = Hub(monkeypatch, tmp_path / "hub", save_ecapa(tmp_path / "published"))
    worker = auditor(tmp_path, converted, "ecapa")
    batch = store_batch(worker, book)
    with worker.database.write() as session:
        session.get_one(Batch, batch.id).runner = Runner.CLUSTER
    run_step(worker, rows(worker, Step, Step.kind == StepKind.PREPARE)[0].id)
    for hub.is_up in (False, True):
        run_step(worker, rows(worker, Step, Step.kind == StepKind.SCORE)[0].id)
    assert [(batch.voice_model, batch.voice_notice) for batch in rows(worker, Batch)] == [(voice.ECAPA, None)]


def test_a_host_that_decodes_with_other_weights_than_were_prepared_for_lends_nothing(tmp_path, book):
    (recogniser := tmp_path / "whisper").mkdir()
    worker = auditor(tmp_path, recogniser, "ge2e")
    store_batch(worker, book)
    run_step(worker, rows(worker, Step, Step.kind == StepKind.PREPARE)[0].id)
    job = Job(worker, claim(worker.database, rows(worker, Step, Step.kind == StepKind.DECODE)[0].id, "host", 60))
    file_hearings(job)
    assert rows(worker, Take)[0].decode_key == Keys(job.settings).decode(job.takes[0])
    (recogniser / "model.bin").write_text("other weights")
    file_hearings(job)
    assert rows(worker, Take)[0].decode_key == MIXED


def test_the_python_api_asks_the_hub_again_after_a_while(tmp_path, monkeypatch):
    hub = Hub(monkeypatch, tmp_path / "hub", save_ecapa(tmp_path / "published"))
    settings, chosen = Settings(model_cache=tmp_path / "cache"), []
    for hub.is_up, seconds in ((False, 0), (True, 1), (True, voice.ASK_AGAIN_S)):
        monkeypatch.setattr(voice, "monotonic", lambda seconds=seconds: seconds)
        chosen.append(voice.choose_voice_model(settings).name)
    assert chosen == ["ge2e", "ge2e", voice.ECAPA]


@pytest.mark.parametrize(("copies", "seconds"), [(2, 12), (10, 4)], ids=["chapters", "clips of one parcel"])
def test_identical_files_of_a_batch_are_decoded_once(tmp_path, book, converted, database_url, copies, seconds):
    for number in range(copies):
        soundfile.write(book / f"{number + 1:02}.wav", speech()[: seconds * RATE], RATE)
    soundfile.write(book / "other.wav", speech("02")[: 4 * RATE], RATE)
    worker = auditor(tmp_path, converted, "ge2e", database_url, block_seconds=8)
    batch = store_batch(worker, book)
    for kind in (StepKind.PREPARE, StepKind.DECODE):  # so that no twin has finished when another is prepared
        with worker.database.read() as session:
            step_ids = session.scalars(select(Step.id).filter_by(batch_id=batch.id, kind=kind).order_by(Step.id)).all()
        for step_id in step_ids:
            run_step(worker, step_id)
    with worker.database.read() as session:
        fresh = session.scalars(select(BlockRow.take_id).where(~BlockRow.reused).distinct()).all()
        lines = session.execute(select(TranscriptLine.take_id, TranscriptLine.text).order_by(TranscriptLine.start_s))
        heard = defaultdict(str)
        for take_id, text in lines:
            heard[take_id] += text
    assert sorted(fresh) == [1, copies + 1]
    assert sorted(Counter(heard.values()).values()) == [1, copies]
