"""The real steps, store, commands and page in this process, with a stand-in for the models.

A reading is a piece of the example's speech. The stand-in knows it by its length, and hears what the test says.
"""

import csv
import io
import json
from contextlib import ExitStack, closing
from types import SimpleNamespace

import pytest
import soundfile
from fastapi.testclient import TestClient
from sqlalchemy import select
from typer.testing import CliRunner

from prooflisten.settings import Settings
from prooflisten.store.tables import Step, StepState
from prooflisten_cli.main import app
from prooflisten_cli.review.server import create_app
from prooflisten_workers.embedded import run_batch, start_or_resume
from prooflisten_workers.steps.execute import run_step
from prooflisten_workers.steps.worker import Worker
from prooflisten_workers.submission import Request, gather
from tests.support.hearings import hearing
from tests.support.sounds import speech

RATE = 16_000
SHORTEST_S, STEP_S = 3.0, 0.01
PROFILES = {"level": {"rms_db": {"min": -30, "max": -12}}}


class Studio(ExitStack):
    def __init__(self, folder, database_url=None):
        super().__init__()
        self.folder, self._said = folder, []
        self._settings = {"home": folder / "home", "database_url": database_url, "threads": 1}
        patch = self.enter_context(pytest.MonkeyPatch.context())
        listener = SimpleNamespace(
            load=lambda **_: None, windows_at_once=1, hear_raw=lambda block, *_: self._hear(block)
        )
        listener.hear_together = lambda groups, _: [self._hear(block) for clips in groups for block, _ in clips]
        score = {"speech_s": 2.0, "mos": 4.5, "voice": None}
        patch.setattr("prooflisten_workers.steps.decode.load_listener", lambda *_, **__: listener)
        patch.setattr("prooflisten_workers.steps.score.score_block", lambda *_: score)
        patch.setenv("PROOFLISTEN_SPEAKER__MODEL", "ge2e")
        for name, value in self._settings.items():
            patch.setenv(f"PROOFLISTEN_{name.upper()}", str(value or ""))
        self.web = self.enter_context(TestClient(create_app(Settings()), base_url="http://localhost"))

    def record(self, file, said, *, quiet=False):
        """Writes a reading of `said`. The same words give the same audio."""
        if said not in self._said:
            self._said.append(said)
        samples = speech(seconds=SHORTEST_S + STEP_S * self._said.index(said))
        path = self.write(file, "")
        soundfile.write(path, samples * (0.1 if quiet else 1), RATE)
        return path

    def write(self, file, text):
        path = self.folder / file
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        return path

    def check(self, path, *, mode="audit", profile="level", crash_after=None, options=None, **request):
        """`crash_after` is the number of steps after which the process dies. Returns the batch."""
        worker = Worker.connect(Settings(mode=mode, profile=profile, profiles=PROFILES, max_wer=0.6, **options or {}))
        with closing(worker.database):
            request = Request(paths=[self.folder / path], **request)
            with start_or_resume(worker, gather(request, worker.settings, worker.media, copy_audio=False)) as batch:
                if crash_after is None:
                    run_batch(worker, batch.id)
                for _ in range(crash_after or 0):
                    ready = select(Step.id).filter_by(batch_id=batch.id, state=StepState.READY)
                    with worker.database.read() as session:
                        step_id = session.scalar(ready.where(Step.kind != "verdict").order_by(Step.id).limit(1))
                    if step_id:
                        run_step(worker, step_id)
        return batch

    def run(self, *arguments):
        done = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
        return done.exit_code, done.stdout

    def gate(self, *flags):
        status, output = self.run("gate", "--json", *flags)
        verdict = json.loads(output)
        assert status == (0 if verdict["passed"] else 1)
        return verdict

    def defects(self, *flags):
        return json.loads(self.run("defects", "--json", *flags)[1])["defects"]

    def pickups(self):
        return list(
            csv.DictReader(io.StringIO(self.run("export", "--format", "pickups", "--out", "-")[1].lstrip("\ufeff")))
        )

    def page(self):
        return self.web.get("/page/book?project=1").json()

    def decide(self, defect, decision, note=None):
        return self.web.put(f"/api/defects/{defect['id']}/decision", json={"decision": decision, "note": note})

    def _hear(self, block):
        said = self._said[round((block.audio_s - SHORTEST_S) / STEP_S)]
        return hearing(said, said)
