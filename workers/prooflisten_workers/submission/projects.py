"""Which project a submission belongs to. With no name given, a book is known by its folder and by its content."""

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import count
from pathlib import Path, PurePath

from sqlalchemy import exists, select
from sqlalchemy.orm import Session

from prooflisten.hashing import key_of_file
from prooflisten.store.columns import storable
from prooflisten.store.projects import ensure_project, lock_project
from prooflisten.store.tables import Batch, Chapter, Project, Take
from prooflisten_workers.submission.chapters import stem_of
from prooflisten_workers.submission.gather import Gathered

FILES_COMPARED = 25  # of a book, its longest
KEYS_SOUGHT = 200


@dataclass(frozen=True)
class Placement:
    project: Project  # locked
    moved_from: str | None = None  # the folder that the book has left for this one
    notice: str | None = None


def place(session: Session, gathered: Gathered) -> Placement:
    if gathered.folder is None:
        return Placement(ensure_project(session, gathered.project))
    folder = storable(gathered.folder)
    if gathered.project_was_named:
        project = ensure_project(session, gathered.project)
        return _recognised(session, project, gathered, gathered.folder) or Placement(project)
    may_be_joined = select(Project).where(Project.named_by_default | (Project.name == gathered.project))
    came_from_here = may_be_joined.join(Batch).where(Batch.folder == folder).order_by(Batch.id.desc())
    resident = session.scalar(came_from_here.limit(1))
    audio_keys = [item.audio.key for item in gathered.items[:KEYS_SOUGHT] if item.audio.key]
    has_its_audio = Project.id.in_(select(Chapter.project_id).join(Take).where(Take.audio_key.in_(audio_keys)))
    if resident and session.scalar(may_be_joined.where(Project.id == resident.id, has_its_audio)):
        lock_project(session, resident.id)
        return _recognised(session, resident, gathered, gathered.folder) or Placement(resident)
    name = gathered.project
    is_namesake = (Project.name == name) | Project.name.endswith(f"/{name}", autoescape=True)
    for project in session.scalars(may_be_joined.where(has_its_audio | is_namesake).order_by(Project.id.desc())).all():
        if found := _recognised(session, project, gathered, gathered.folder):
            lock_project(session, project.id)
            return found
    if resident:
        lock_project(session, resident.id)
        return Placement(resident, notice=_all_new(resident) if len(gathered.items) > 1 else None)
    return _new_project(session, gathered, folder)


def _recognised(session: Session, project: Project, gathered: Gathered, folder: str) -> Placement | None:
    """If most of this book now lies in another folder than last time. Two books may share their credits."""
    last = session.scalar(select(Batch.folder).filter_by(project_id=project.id).order_by(Batch.id.desc()).limit(1))
    if last is None or last == storable(folder):
        return None
    shown = select(Take).join(Chapter).where(Chapter.project_id == project.id, Take.id == Chapter.shown_take_id)
    takes = session.scalars(shown.order_by(Take.duration_s.desc().nulls_last()).limit(FILES_COMPARED)).all()
    known_audio = defaultdict(set)
    history = select(Take.chapter_id, Take.audio_key).where(Take.chapter_id.in_([take.chapter_id for take in takes]))
    for chapter_id, key in session.execute(history.where(Take.audio_key.is_not(None))):
        known_audio[chapter_id].add(key)
    submitted = {stem_of(storable(item.entry.name)): item for item in gathered.items}
    same_audio, same_text = set(), set()
    for take in takes:
        item = submitted.get(stem_of(take.file))
        if (item.audio.key if item else _key_on_disk(folder, take.file)) in known_audio[take.chapter_id]:
            same_audio.add(take)
        if item and take.text_key and item.text.key == take.text_key:
            same_text.add(take)
    has_left = not os.path.exists(last)  # noqa: PTH110 (Path.exists raises where a folder cannot be searched)
    # The same text in other audio may be another narrator's recording, unless the first one is gone.
    if not _is_most(same_audio | same_text if same_audio or has_left else set(), takes):
        return None
    # A move lets this folder remove chapters, so it takes more proof.
    was_here = exists().where(Batch.project_id == project.id, Batch.folder == storable(folder))
    has_moved = has_left and _is_most(same_audio, takes) and not session.scalar(select(was_here))
    is_surprising = not gathered.project_was_named and project.name != gathered.project
    notice = f"this is the book of project {project.name!r}, last checked in {last}; --project NAME keeps them apart"
    return Placement(project, last if has_moved else None, notice if is_surprising else None)


def _is_most(some: Iterable[Take], book: Iterable[Take]) -> bool:
    return 2 * sum(take.duration_s or 1 for take in some) > sum(take.duration_s or 1 for take in book)


def _key_on_disk(folder: str, file: str) -> str | None:
    path = Path(os.path.normpath(Path(folder, file)))  # an imported chapter's name may lead anywhere
    with suppress(OSError):
        return key_of_file(path) if path.is_relative_to(folder) and path.is_file() else None
    return None


def _new_project(session: Session, gathered: Gathered, folder: str) -> Placement:
    from_elsewhere = Batch.folder.is_distinct_from(folder)
    for name in _names(gathered.project, folder):
        project = ensure_project(session, name)  # which waits for another submission that is taking this name
        if not session.scalar(select(exists().where(Batch.project_id == project.id, from_elsewhere))):
            break
    project.named_by_default = not gathered.is_capture
    notice = (
        f"project {gathered.project!r} holds another book, so this one is project {project.name!r}; "
        f"to make it a new take of that book, give --project {gathered.project!r}"
    )
    return Placement(project, notice=None if project.name == gathered.project else notice)


def _names(name: str, folder: str) -> Iterator[str]:
    """audio, B/audio, books/B/audio and so on."""
    yield name
    for parent in reversed(PurePath(folder).parts[1:-1]):
        yield (name := f"{parent}/{name}")
    yield from (f"{name} ({number})" for number in count(2))


def _all_new(project: Project) -> str:
    return (
        f"all the audio is new, and counts as new takes of project {project.name!r}, which was checked in this folder; "
        "if it is another book, give --project NAME"
    )
