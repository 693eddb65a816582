"""Copies of a book's audio as WAV files, with the defects as cues."""

import tempfile
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from sqlalchemy import select
from sqlalchemy.orm import Session

from prooflisten.audio.pcm_file import open_pcm
from prooflisten.audio.wav_writer import Cue, write_wav
from prooflisten.errors import UsageError
from prooflisten.hashing import key_of_file
from prooflisten.reports.exports import defects_to_list, markers
from prooflisten.reports.exports.names import stems
from prooflisten.reports.exports.saving import Replaced, save_exports
from prooflisten.reports.selection import Selection
from prooflisten.store.media import MediaStore
from prooflisten.store.tables import Chapter, Take

SUFFIX = ".cues.wav"


@dataclass(frozen=True, kw_only=True)
class Cued:
    name: str
    book: str
    take: Take
    cues: list[Cue]
    originals: set[str | None]  # the audio keys of the book's takes

    def save(self, path: Path, media: MediaStore, home: Path) -> Replaced | None:
        if path.is_file() and key_of_file(path) in self.originals:
            raise UsageError(f"--out would overwrite {path}, which is a take of {self.book}: choose another name")
        with tempfile.TemporaryDirectory(prefix="prooflisten-") as folder:
            with media.audio_of(self.take) as audio, open_pcm(audio, self.take.file, self.take.span_s) as pcm:
                write_wav(copy := Path(folder, "audio"), pcm.form, pcm.stored(0, pcm.frames), self.cues)
            return save_exports({path: copy}, self.book, home)


def cued_copies(session: Session, selection: Selection, accepted_only: bool) -> list[Cued]:
    """One for each chapter that has audio and something to mark."""
    by_chapter = defaultdict(list)
    for defect in defects_to_list(session, selection, accepted_only):
        by_chapter[defect["chapter_id"]].append(defect)
    project = selection.project
    keys = set(session.scalars(select(Take.audio_key).join(Chapter).where(Chapter.project_id == project.id)))
    names = stems([(take.chapter.file, take.chapter_id) for take in selection.takes])
    return [
        Cued(name=name + SUFFIX, book=project.name, take=take, cues=markers.cues(defects), originals=keys)
        for take, name in zip(selection.takes, names, strict=True)
        if take.duration_s and (defects := by_chapter[take.chapter_id])
    ]
