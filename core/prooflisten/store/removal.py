"""Deleting a project, and pruning its old audio. Only the media store is touched: never a file that a user gave."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from sqlalchemy import delete, exists, func, select, update
from sqlalchemy.orm import Session

from prooflisten.errors import UsageError
from prooflisten.store.database import NO_SYNC, Database, in_chunks
from prooflisten.store.discards import discard, hold_off_submissions
from prooflisten.store.leases import lock_batch
from prooflisten.store.media import Folder
from prooflisten.store.ownership import TABLES, manuscripts_of, other_audio, project_tables, rows_of, stored_audio
from prooflisten.store.projects import lock_project
from prooflisten.store.tables import Batch, BatchState, Chapter, Extra, ManuscriptRow, Production, Project, Take


@dataclass(frozen=True, kw_only=True)
class OldAudio:
    key: str
    file: str
    batch_id: int  # the last that had it
    size: int


def delete_project(database: Database, project: Project) -> None:
    """Its rows go at once. The next sweep removes its media."""
    with database.write() as session:
        batches = _take_over(session, project)
        if running := [batch.id for batch in batches if batch.state == BatchState.RUNNING]:
            raise UsageError(f"{project.name} is being checked: wait, or run `prooflisten cancel {running[0]}` first")
        heard = session.scalars(select(Take.audio_key).where(rows_of(TABLES["takes"], project.id)))
        discard(session, Folder.EXCERPTS, filter(None, heard))
        discard(session, Folder.AUDIO, stored_audio(session, project.id))
        for folder in (Folder.MANIFESTS, Folder.BLOCKS):
            discard(session, folder, (batch.token for batch in batches))
        texts = session.scalars(manuscripts_of(project.id)).all()
        for table in reversed(project_tables()):
            session.execute(delete(table).where(rows_of(table, project.id)))
        unused = [~exists().where(column == ManuscriptRow.key) for column in (Take.manuscript_key, Take.text_key)]
        for some in in_chunks(filter(None, texts)):
            session.execute(
                delete(ManuscriptRow).where(ManuscriptRow.key.in_(some), *unused), execution_options=NO_SYNC
            )


def prune_project(database: Database, sizes: dict[str, int], project: Project) -> list[OldAudio]:
    """Its old takes keep their results and their excerpts. The next sweep removes their audio."""
    with database.write() as session:
        its_batches = [batch.id for batch in _take_over(session, project)]
        old = old_audio(session, sizes, project)
        for keys in in_chunks(each.key for each in old):
            for table, gone in ((Take, {"audio_in_store": False}), (Extra, {"audio_key": None})):
                pruned = update(table).where(table.batch_id.in_(its_batches), table.audio_key.in_(keys))
                session.execute(pruned.values(gone), execution_options=NO_SYNC)
        discard(session, Folder.AUDIO, (each.key for each in old))
    return old


def old_audio(session: Session, sizes: dict[str, int], project: Project) -> list[OldAudio]:
    """What the project holds in the media store and no longer needs."""
    its_batches = select(Batch.id).filter_by(project_id=project.id)
    needed = _needed_audio(session, project) | set(other_audio(session, project.id, but=TABLES["extras"].c.audio_key))
    takes = select(Take.batch_id, Take.file, Take.audio_key).where(Take.batch_id.in_(its_batches))
    stored = session.execute(takes.where(Take.audio_in_store).order_by(Take.id)).all()
    # A sample or an M4B goes with the masters that it was made with.
    current = {batch_id for batch_id, _, key in stored if key in needed}
    extras = session.execute(select(Extra.batch_id, Extra.file, Extra.audio_key).where(Extra.batch_id.in_(its_batches)))
    found = {}
    for batch_id, file, key, is_needed in [*((*t, False) for t in stored), *((*e, e[0] in current) for e in extras)]:
        if is_needed:
            needed.add(key)
        elif key:
            found[key] = OldAudio(key=key, file=file, batch_id=batch_id, size=sizes.get(key, 0))
    return sorted((each for each in found.values() if each.key not in needed), key=lambda each: each.batch_id)


def _needed_audio(session: Session, project: Project) -> set[str | None]:
    """That of the current takes, of pickups and of unfinished batches, and all that any of it was made from."""
    in_project = Chapter.project_id == project.id
    # If a chapter's new take could not be read or has not been checked, the one before may be all that there is.
    sound = select(func.max(Take.id)).join(Chapter).where(in_project, Chapter.shown_take_id.is_not(None))
    sound = sound.where(Take.passed.is_not(None), Take.failure.is_(None)).group_by(Take.chapter_id).correlate(None)
    is_needed = Take.is_latest | Batch.finished_at.is_(None) | Batch.is_reply.is_(True) | Take.id.in_(sound)
    takes = select(Take.id, Take.audio_key, Production.source_take_id, is_needed).select_from(Take).join(Batch)
    rows = session.execute(
        takes.outerjoin(Production, Production.take_id == Take.id).where(Batch.project_id == project.id)
    )
    audio, wanted = {}, []
    sources: dict[str, list[int]] = defaultdict(list)
    for take_id, key, source_id, needed in rows:
        audio[take_id] = key or f"take {take_id}"  # one that is yet to be made has no key
        sources[audio[take_id]] += [source_id] if source_id else []
        wanted += [take_id] if needed else []
    found: set[str | None] = set()
    while wanted:
        if (key := audio[wanted.pop()]) not in found:
            found.add(key)
            wanted += sources[key]
    return found


def _take_over(session: Session, project: Project) -> Sequence[Batch]:
    """Wait for whoever is changing the project, and keep all others out."""
    hold_off_submissions(session)
    batch_ids = session.scalars(select(Batch.id).filter_by(project_id=project.id).order_by(Batch.id)).all()
    batches = [lock_batch(session, batch_id) for batch_id in batch_ids]
    lock_project(session, project.id)
    if session.get_one(Project, project.id).name != project.name:  # SQLite gives a deleted project's id to the next
        raise UsageError(f"{project.name} has just been deleted")
    return batches
