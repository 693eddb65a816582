"""Homes with projects that have a history, for tests that move or remove them."""

import sqlite3
import zipfile
from contextlib import closing
from functools import cache
from types import SimpleNamespace

import pytest
import soundfile

from prooflisten import Store
from prooflisten.scoring.voice import VoiceChoice
from prooflisten.settings import Settings
from prooflisten.store.migrate import open_database
from tests.support.hearings import hearing
from tests.support.released import rows_by_table
from tests.support.sounds import ffmpeg, speech
from tests.support.studio import RATE, Studio

TEXT, SAID = "Maelis saw the old house by the river.", "Maelis saw the old umbrella by the river."


class Home(Studio):
    """Every recording makes the same slip, and has a DC offset. `heard` counts the blocks that were decoded."""

    def __init__(self, folder, database_url=None):
        super().__init__(folder, database_url)
        self.heard, patch = 0, self.enter_context(pytest.MonkeyPatch.context())
        patch.setattr("prooflisten_workers.steps.score.choose_voice_model_afresh", lambda *_: VoiceChoice("ge2e"))
        patch.setattr("prooflisten_workers.steps.consistency.voice_print", lambda *_: None)

    def book(self, folder, *seconds):
        for number, length in enumerate(seconds, start=1):
            self.write(f"{folder}/0{number}.txt", TEXT)
            soundfile.write(self.folder / folder / f"0{number}.wav", speech(seconds=length) * 0.5 + 0.05, RATE)
        return folder

    def with_history(self):
        """Project `book` has a replaced take, a chapter that has left, decisions, a logged defect and masters."""
        self.check(self.book("book", 5, 3, 4))
        for name in ("03.wav", "03.txt"):
            (self.folder / "book" / name).unlink()
        self.check(self.book("book", 5, 3.2), references={None: self.folder / "book/01.wav"})
        self.decide(self.defects("--project", "book", "--kind", "substitution")[0], "dismissed", "He may say so")
        with Store(Settings().database) as store:
            store.log_defect("book", "export", "WARNING", "No cover yet")
        ffmpeg("-f", "lavfi", "-i", "color=s=16x16", "-frames:v", "1", self.folder / "cover.png")
        self.master("--project", "book", "--cover", self.folder / "cover.png")

    def master(self, *flags):
        return self.run("master", "--out", self.folder / "final", "--format", "flac", *flags)

    def export(self, name="book"):
        self.run("project", "export", name, "--out", archive := self.folder / f"{name}.zip")
        return archive

    def answers(self, name="book"):
        listed = self.web.get("/api/projects").json()["projects"]
        page = self.web.get(f"/page/book?project={next(each['id'] for each in listed if each['name'] == name)}").json()
        del page["revision"]
        return {"defects": self.defects("--project", name), "gate": self.gate("--project", name), "page": page}

    def plays(self, take):
        return self.web.get(f"/page/takes/{take['id']}/sound?start_s=0&end_s=0.1").status_code == 200

    def rows(self):
        with closing(open_database(Settings().database)) as database:
            return rows_by_table(database)

    def media(self, folder=""):
        return {path.name for path in (self.folder / "home/media" / folder).rglob("*") if path.is_file()}

    def _hear(self, block):
        self.heard += 1
        return hearing(SAID, SAID)


def exported_book(tmp_path_factory):
    """Made once for all tests."""
    return _exported_book(tmp_path_factory.getbasetemp() / "exported")


@cache
def _exported_book(folder):
    with Home(folder) as home:
        home.check(home.book("other", 1), mode="delivery")  # so that the book's ids do not start at 1
        home.with_history()
        return SimpleNamespace(folder=home.folder, archive=home.export(), answers=home.answers())


def altered(archive, out, *statements, **members):
    """A copy of an archive, with SQL run on its rows. A member is given new bytes, or None to leave it out."""
    with zipfile.ZipFile(archive) as old, zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as new:
        rows = out.with_suffix(".db")
        rows.write_bytes(old.read("project.db"))
        with closing(sqlite3.connect(rows)) as database:
            database.executescript(";".join(statements))
        for name, content in (
            {name: old.read(name) for name in old.namelist()} | {"project.db": rows.read_bytes()} | members
        ).items():
            if content is not None:
                new.writestr(name, content)
    return out
