"""A raw book for `edit`, with the real steps and store. Its retakes and pickups are planted, and no model runs."""

from contextlib import closing

import pytest
import soundfile
from sqlalchemy import func, select

from prooflisten.hashing import key_of_file
from prooflisten.store.pickups import Splice
from prooflisten.store.tables import DefectRow, PickupRow, Take
from prooflisten_cli.review.context import Context
from tests.support.hearings import hearing
from tests.support.sounds import speech
from tests.support.spoil import click
from tests.support.studio import RATE, Studio

TEXT = "One two three."
RETAKES = ((3.8, 6.6), (11.4, 16.2))  # in pauses of the example's first chapter
CLICK_S = 18.0


class CuttingRoom(Studio):
    def __init__(self, folder, database_url=None):
        with pytest.MonkeyPatch.context() as patch:  # the server's own process would load the real models
            patch.setattr(Context, "at_work", lambda context: closing(context.database))
            super().__init__(folder, database_url)
        self.worker, self.blocks_heard = self.web.app.state.context.worker, 0
        first = speech(seconds=20) * 0.5
        click(first, RATE, CLICK_S, shape="burst")
        for file, samples in (("01.wav", first), ("02.flac", speech("02", seconds=7))):
            self.write(f"book/{file.partition('.')[0]}.txt", TEXT)
            soundfile.write(folder / "book" / file, samples, RATE)

    def check_raw(self, drift_s=0.0, **options):
        batch = self.check("book", options={"raw": True}, **{"profile": "none"} | options)
        with self.worker.database.write() as session:
            take_id = session.scalar(select(func.min(Take.id)).filter_by(batch_id=batch.id))
            owners = {"project_id": batch.project_id, "batch_id": batch.id, "chapter_id": 1, "take_id": take_id}
            for number, (start_s, end_s) in enumerate(RETAKES, 1):
                what = {"stage": "quality", "severity": "WARNING", "kind": "retake", "message": "A retake"}
                place = {"start_s": start_s + drift_s, "end_s": end_s + drift_s, "heard": f"=<b>Try</b> {number}"}
                context = {"details": {"pauses": [[start_s, start_s], [end_s, end_s]]}}
                session.add(DefectRow(**owners, **what, **place, context=context, step="planted", ordinal=number))

    def receive(self, patch):
        """A pickup for the second chapter."""
        path = self.folder / 'sent "back".flac'
        soundfile.write(path, speech("02", rate=48_000, seconds=12) / 4, 48_000)
        self.worker.media.put_audio(key := key_of_file(path), path)
        times = {"speech_s": (0.8, 3.35), "quiet_s": (0, 3.8), "replaced_s": (0.8, 3.3), "between_s": (0, 3.9)}
        splice = Splice(number=1, sentence=TEXT, audio_key=key, name=path.name, is_skipped=False, **times)
        patch.setattr("prooflisten.store.edits.splices_of", lambda _, take: [splice] * (take.chapter_id == 2))
        with self.worker.database.write() as session:
            place = {"text_start": 0, "text_before": "", "is_asked_for": True}
            session.add(PickupRow(project_id=1, number=1, chapter_id=2, sentence=TEXT, **place))

    def edit(self, *flags, out="edited", status=0):
        done = self.run("edit", "--out", self.folder / out, *flags)
        assert done[0] == status, done[1]
        return done[1]

    def files(self, folder="edited"):
        paths = sorted(path for path in (self.folder / folder).rglob("*") if path.is_file())
        return {path.relative_to(self.folder / folder).as_posix(): path.read_bytes() for path in paths}

    def joins(self, **query):
        return self.web.get("/api/projects/1/joins", params=query).json()["joins"]

    def undo(self, join, undone=True):
        return self.web.put(f"/api/chapters/{join['chapter_id']}/joins/{join['key']}", json={"undone": undone})

    def _hear(self, block):
        self.blocks_heard += 1
        return hearing(TEXT, TEXT)
