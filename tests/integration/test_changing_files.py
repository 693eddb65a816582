"""A file that is saved again while it is being read."""

import os
from contextlib import closing
from importlib import import_module
from pathlib import Path

import pytest

from prooflisten.errors import AudioError, UsageError
from prooflisten.hashing import key_of_file
from prooflisten.store.media import MediaStore
from prooflisten.store.tables import DefectRow, MeasurementRow, Take
from prooflisten_workers.steps import prepare
from tests.support.batches import check_batch, connect, rows, store_batch, write_tone


def save_louder(path):
    write_tone(path, level=0.9, seconds=2)


def save_louder_with_the_same_size_and_date(path):
    before = path.stat()
    while path.stat().st_ctime_ns == before.st_ctime_ns:  # the file system's clock is coarse
        write_tone(path, level=0.9)
        os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


def begin_to_save(path):
    path.write_bytes(b"RIFF, and no more so far")


@pytest.mark.parametrize("overwrite", [save_louder, save_louder_with_the_same_size_and_date, begin_to_save])
def test_what_check_read_of_an_overwritten_file_is_not_kept_under_the_old_hash(tmp_path, monkeypatch, overwrite):
    chapter, read = write_tone(tmp_path / "book" / "01.wav"), prepare.prepare
    write_tone(tmp_path / "book" / "02.wav", hertz=300)

    def read_too_late(path, *arguments, **keywords):
        if path == chapter:
            overwrite(path)
        return read(path, *arguments, **keywords)

    worker = connect(tmp_path)
    with closing(worker.database):
        with monkeypatch.context() as patch:
            patch.setattr(prepare, "prepare", read_too_late)
            check_batch(worker, chapter.parent)
        assert [defect.message for defect in rows(worker, DefectRow)] == [
            "01.wav was moved or changed after it was submitted: check it again"
        ]
        assert [take.passed for take in rows(worker, Take)] == [False, True]

        write_tone(chapter)
        check_batch(worker, chapter.parent)

        levels = rows(worker, MeasurementRow, MeasurementRow.metric == "rms_db", MeasurementRow.value.is_not(None))
        assert [round(level.value) for level in levels] == [-23] * 3


@pytest.mark.parametrize(
    ("after", "change", "cause"),
    [("key_of_file", save_louder, "changed while it was being submitted"), ("probe", Path.unlink, "no such audio")],
)
def test_a_reference_clip_that_changes_is_a_usage_error(tmp_path, monkeypatch, after, change, cause):
    chapter, clip = write_tone(tmp_path / "book" / "01.wav"), write_tone(tmp_path / "voice.wav", seconds=6)
    gathering = import_module("prooflisten_workers.submission.gather")
    read = getattr(gathering, after)

    def read_then_change(path, *arguments, **keywords):
        result = read(path, *arguments, **keywords)
        change(path)
        return result

    monkeypatch.setattr(gathering, after, read_then_change)
    worker = connect(tmp_path)
    with closing(worker.database):
        with pytest.raises(UsageError, match=rf"^--reference: .*voice\.wav: {cause}"):
            store_batch(worker, chapter, references={None: clip})
        assert rows(worker, Take) == []


@pytest.mark.parametrize("store", ["folder", "s3"])
def test_the_store_takes_no_other_bytes_than_those_of_the_key(tmp_path, request, store):
    media = MediaStore(request.getfixturevalue("s3").url if store == "s3" else str(tmp_path / "media"))
    chapter = write_tone(tmp_path / "01.wav")
    key = key_of_file(chapter)

    save_louder(chapter)
    with pytest.raises(AudioError, match=r"01\.wav: changed while it was being submitted"):
        media.put_audio(key, chapter)
    chapter.unlink()
    with pytest.raises(AudioError, match=r"01\.wav: cannot be read"):
        media.put_audio(key, chapter)

    media.put_audio(key, write_tone(chapter))
    with media.audio(key) as stored:
        assert key_of_file(stored) == key
