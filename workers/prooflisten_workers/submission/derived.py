"""Stores a batch whose takes are yet to be made from takes that the project has, and is then checked like any other."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import Any

from sqlalchemy import select, update
from sqlalchemy.orm import Session

from prooflisten.checks.registry import CheckStamp
from prooflisten.errors import UsageError
from prooflisten.findings import Json
from prooflisten.hashing import key_of
from prooflisten.inputs.files import folded
from prooflisten.store.batch_options import BatchOptions
from prooflisten.store.database import NO_SYNC, in_chunks, now
from prooflisten.store.media import MediaStore
from prooflisten.store.projects import lexicon_of, lock_project
from prooflisten.store.standings import restate_batch
from prooflisten.store.tables import Batch, Chapter, Extra, ExtraKind, Making, Production, Project, Runner, Take
from prooflisten_workers.forecast.costs import size_of
from prooflisten_workers.submission.batch import add_steps, parcels_of, voice_model_of_the_rest


@dataclass(frozen=True, kw_only=True)
class Wanted:
    """One take to be made."""

    source: Take
    latest_id: int  # its chapter's latest take when this was planned
    file: str
    recipe: Json
    text: Json  # the new take's columns that say what it reads


@dataclass(frozen=True, kw_only=True)
class Derived:
    project: Project
    making: Making
    out: Path | None  # None if its files are only to be downloaded
    folder: str | None  # where the book lies, which stays so
    takes: Sequence[Wanted]
    extras: dict[ExtraKind, tuple[str, Json]] = field(default_factory=dict)  # each one's file and recipe
    options: BatchOptions
    checks: dict[str, CheckStamp]
    reference_clips: list[Any]

    @property
    def files(self) -> list[str]:
        return [*(wanted.file for wanted in self.takes), *(file for file, _ in self.extras.values())]

    @property
    def fingerprint(self) -> str:
        takes = [(wanted.source.id, wanted.file, wanted.recipe, wanted.text) for wanted in self.takes]
        return key_of(self.making, str(self.out), takes, self.extras, self.options.model_dump(mode="json"), self.checks)


def path_in(out: Path, file: str) -> Path:
    """A manifest may name a file outside its own folder, but nothing is written outside `out`."""
    parts = PurePosixPath(file.replace("\\", "/")).parts
    return out.joinpath(*(part.replace(":", "_") for part in parts if part.strip("/") not in ("", "..")))


def vetted(media: MediaStore, derived: Derived) -> Derived:
    """Refuses before the work what would fail after it: names that clash, and a file that has changed."""
    file, count = Counter(folded(str(path_in(Path(), file))) for file in derived.files).most_common(1)[0]
    if count > 1:
        raise UsageError(f"{count} files would be {derived.making}ed to {file}: rename one, and check the book again")
    for source in (wanted.source for wanted in derived.takes):
        if not source.audio_in_store:
            with media.audio_of(source):
                pass
    return derived


def share_sources(media: MediaStore, derived: Derived) -> None:
    """For workers, which need nothing from this disk."""
    for source in (wanted.source for wanted in derived.takes):
        if source.audio_key and not source.audio_in_store:
            media.put_audio(source.audio_key, Path(source.audio_path))


def create_derived_batch(session: Session, derived: Derived, runner: Runner, fingerprint: str | None = None) -> Batch:
    """For the cluster, call `share_sources` first."""
    project_id = derived.project.id
    lock_project(session, project_id)
    latest = select(Take.id).join(Chapter).where(Chapter.project_id == project_id, Take.is_latest)
    if not (replaced := {wanted.latest_id for wanted in derived.takes}) <= set(session.scalars(latest)):
        raise UsageError(f"{derived.project.name} got a new take in the meantime: run the command again")
    batch = Batch(
        project=session.get_one(Project, project_id),
        runner=runner,
        makes=derived.making,
        source=str(derived.out or derived.making),
        folder=derived.folder,
        fingerprint=fingerprint or derived.fingerprint,
        options=derived.options,
        checks=derived.checks,
        lexicon=lexicon_of(session, project_id),
        reference_clips=derived.reference_clips,
        compare_with_project=True,
        created_at=now(session),
    )
    session.add(batch)
    _update(session, replaced, is_latest=False)
    if runner is Runner.CLUSTER:
        _update(session, {wanted.source.id for wanted in derived.takes}, audio_in_store=True)
    session.flush()
    batch.voice_model = voice_model_of_the_rest(session, batch)
    chapters = {chapter.id: chapter for chapter in session.scalars(select(Chapter).filter_by(project_id=project_id))}
    files, takes = {chapter.file for chapter in chapters.values()}, []
    for wanted, parcel in zip(
        derived.takes, parcels_of([size_of(w.source.audio_stamp) for w in derived.takes]), strict=True
    ):
        chapter = chapters[wanted.source.chapter_id]
        if wanted.file not in files:  # a chapter that has left the book keeps its name
            chapter.file = wanted.file
        path = path_in(derived.out or Path(), wanted.file)
        place = {"batch_id": batch.id, "parcel": parcel, "audio_path": str(path)}
        takes.append(Take(chapter=chapter, file=wanted.file, **place, **wanted.text))
    session.add_all(takes)
    session.flush()
    session.add_all(
        Production(take_id=take.id, source_take_id=wanted.source.id, recipe=wanted.recipe)
        for take, wanted in zip(takes, derived.takes, strict=True)
    )
    session.add_all(
        Extra(batch_id=batch.id, kind=kind, file=file, recipe=recipe) for kind, (file, recipe) in derived.extras.items()
    )
    restate_batch(session, batch)
    add_steps(session, batch, takes)
    return batch


def _update(session: Session, take_ids: set[int], **values: bool) -> None:
    for some in in_chunks(take_ids):
        session.execute(update(Take).where(Take.id.in_(some)).values(values), execution_options=NO_SYNC)
