"""Copies what a batch made out of the media store. No file is replaced unless the project made it in the same way."""

import shutil
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from os.path import lexists
from pathlib import Path

from sqlalchemy import select
from sqlalchemy.orm import aliased

from prooflisten.atomic import write_atomically
from prooflisten.checks.pass_rule import stops_a_pass
from prooflisten.errors import UsageError
from prooflisten.findings import Json, Kind
from prooflisten.hashing import key_of_file
from prooflisten.reports.exports.saving import Replaced, remove_exports, save_exports
from prooflisten.store.recorded import WITH_EVIDENCE
from prooflisten.store.tables import Batch, DefectRow, Extra, Making, Production, Take
from prooflisten_workers.made_files import PROJECT_SUFFIX, files_of
from prooflisten_workers.steps.worker import Worker
from prooflisten_workers.submission.derived import Derived, path_in
from prooflisten_workers.submission.edits import edited_name


@dataclass(frozen=True, kw_only=True)
class Delivered:
    file: str
    audio_key: str | None  # None if it could not be made
    duration_s: float | None
    levels: Json
    outcome: Json  # what was done to it
    missed: Sequence[str]  # the rules of the profile


def refuse_to_overwrite(worker: Worker, derived: Derived, out: Path) -> None:
    own = _OwnFiles(worker, derived)
    for path in (path_in(out, file) for file in derived.files):
        if lexists(path) and path not in own:
            raise UsageError(
                f"--out would overwrite {path}, which is an original or was not made by `{derived.making}` for "
                f"{derived.project.name}: choose another folder"
            )


def deliver(worker: Worker, derived: Derived, batch_id: int, out: Path) -> Replaced | None:
    """Returns the lists and projects that someone had changed since they were written. The home keeps those."""
    refuse_to_overwrite(worker, derived, out)  # again, as the work may have taken hours
    papers, written = {}, set()
    for file in files_of(worker, batch_id, out):
        written.add(path := out / file.name)
        if not file.audio_key:
            with file.open() as paper:
                papers[path] = paper.read()
        elif not (path.is_file() and key_of_file(path) == file.audio_key):
            with write_atomically(path) as copy, file.open() as audio:
                shutil.copyfileobj(audio, copy)
    if derived.making is not Making.EDIT:
        return None
    _remove_outdated(worker, derived, out, written)
    return save_exports(papers, derived.project.name, worker.settings.home.expanduser())


def _remove_outdated(worker: Worker, derived: Derived, out: Path, written: set[Path]) -> None:
    """A chapter that was copied as 01.mp3 may now be edited as 01.wav, or the other way about."""
    own, projects = _OwnFiles(worker, derived), set()
    for wanted in derived.takes:
        if path_in(out, wanted.file) in written:
            edited = path_in(out, edited_name(wanted.source.file))
            projects.add(edited.with_suffix(PROJECT_SUFFIX))
            for path in {edited, path_in(out, wanted.source.file)} - written:
                if path in own:
                    path.unlink()
    remove_exports(projects - written, derived.project.name, worker.settings.home.expanduser())


class _OwnFiles:
    """The copy of an original is the project's own only where it was put, and while nothing is made from it."""

    def __init__(self, worker: Worker, derived: Derived) -> None:
        its_batches = select(Batch.id).filter_by(project_id=derived.project.id, makes=derived.making)
        source = aliased(Take)
        takes = select(Take.audio_key, Take.audio_path, source.audio_key).where(Take.batch_id.in_(its_batches))
        takes = takes.join(Production, Production.take_id == Take.id)
        takes = takes.join(source, source.id == Production.source_take_id)
        with worker.database.read() as session:
            self._keys = set(session.scalars(select(Extra.audio_key).where(Extra.batch_id.in_(its_batches))))
            made = session.execute(takes).all()
        self._keys |= {key for key, _, source_key in made if key != source_key}
        self._copies = {(key, Path(path)) for key, path, _ in made}
        self._sources = {Path(wanted.source.audio_path).resolve() for wanted in derived.takes}

    def __contains__(self, path: Path) -> bool:
        if not path.is_file() or path.resolve() in self._sources:
            return False
        return (key := key_of_file(path)) in self._keys or (key, path) in self._copies


def results_of(worker: Worker, batch_id: int) -> list[Delivered]:
    takes = select(Take, Production.outcome).join(Production, Production.take_id == Take.id).options(*WITH_EVIDENCE)
    extras = select(Extra).filter_by(batch_id=batch_id).order_by(Extra.kind.desc())
    with worker.database.read() as session:
        missed = _by_take(session.scalars(select(DefectRow).filter_by(batch_id=batch_id, kind=Kind.DELIVERY)))
        chapters = [
            Delivered(
                file=take.file,
                audio_key=take.audio_key if take.prepared else None,
                duration_s=take.duration_s,
                levels=(take.prepared or {}).get("levels", {}),
                outcome=outcome or {},
                missed=missed.get(take.id, ()),
            )
            for take, outcome in session.execute(takes.where(Take.batch_id == batch_id).order_by(Take.id))
        ]
        return chapters + [
            Delivered(
                file=extra.file,
                audio_key=extra.audio_key,
                duration_s=outcome.get("duration_s"),
                levels=outcome.get("levels", {}),
                outcome=outcome,
                missed=outcome.get("missed", ()),
            )
            for extra in session.scalars(extras)
            for outcome in [extra.outcome or {}]
        ]


def _by_take(defects: Iterable[DefectRow]) -> dict[int | None, list[str]]:
    messages: dict[int | None, list[str]] = {}
    for defect in filter(stops_a_pass, defects):
        messages.setdefault(defect.take_id, []).append(defect.message)
    return messages
