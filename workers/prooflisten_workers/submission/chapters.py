"""Which chapter of its project each submitted file is, and which chapters have left the book."""

import re
from collections.abc import Sequence

from sqlalchemy import select, update
from sqlalchemy.orm import Session, aliased

from prooflisten.inputs.files import folded
from prooflisten.store.columns import storable
from prooflisten.store.database import NO_SYNC
from prooflisten.store.tables import Batch, Chapter, Take
from prooflisten_workers.submission.gather import Gathered

_EXTENSION = re.compile(r"\.[^\W\d]\w{1,4}(?=(#\d+)?$)")  # an M4B's chapters are "book.m4b#01"


def stem_of(file: str) -> str:
    """Equal for 01.wav and for the 01.mp3 that was mastered from it."""
    return without_extension(folded(file))


def without_extension(file: str) -> str:
    return _EXTENSION.sub("", file)


def chapters_of(session: Session, batch: Batch, gathered: Gathered, moved_from: str | None) -> list[Chapter]:
    """One for each item. A chapter that comes again on its own keeps its place in the book."""
    in_project = select(Chapter).where(Chapter.project_id == batch.project_id)
    known = session.scalars(in_project.order_by(Chapter.shown_take_id.asc().nulls_first())).all()
    if moved_from and gathered.folder:
        for chapter in known:
            chapter.source = _moved(chapter.source, moved_from, storable(gathered.folder))
    source, files = storable(gathered.source), [storable(item.entry.name) for item in gathered.items]
    by_file, named = {chapter.file: chapter for chapter in known}, set(files)
    by_stem = {stem_of(chapter.file): chapter for chapter in known if chapter.file not in named}
    chapters = [
        by_file.get(file) or by_stem.pop(stem_of(file), None) or Chapter(project_id=batch.project_id, source=source)
        for file in files
    ]
    others = [] if batch.afresh else [c for c in set(known) - set(chapters) if c.shown_take_id is not None]
    first_free = max((c.position for c in known if others and c.source != source), default=-1) + 1
    for offset, (chapter, file) in enumerate(zip(chapters, files, strict=True)):
        chapter.file, chapter.removed_by = file, None
        if not others or chapter.source == source:
            chapter.position, chapter.source = first_free + offset, source
    session.add_all(chapters)
    session.flush()
    return chapters


def supersede(session: Session, batch: Batch, chapters: Sequence[Chapter], gathered: Gathered) -> list[str]:
    """Make way for the new takes. Returns the files of the chapters that their folder or manifest no longer lists."""
    replaced = {chapter.id for chapter in chapters}
    latest = select(Take.id, Chapter).join(Chapter).where(Chapter.project_id == batch.project_id, Take.is_latest)
    outdated, removed = [], []
    for take_id, chapter in session.execute(latest.order_by(Chapter.position)):
        is_unlisted = batch.afresh or (gathered.is_whole_source and chapter.source == storable(gathered.source))
        if chapter.id in replaced or is_unlisted:
            outdated.append({"id": take_id, "is_latest": False})
        if chapter.id not in replaced and is_unlisted:
            chapter.removed_by = batch.id
            removed.append(chapter.file)
    if outdated:
        session.execute(update(Take), outdated)
    return removed


def note_new_places(session: Session, batch: Batch) -> None:
    """Earlier takes of the same audio are played from where it is now."""
    new = aliased(Take)
    same_audio = new.batch_id == batch.id, new.chapter_id == Take.chapter_id, new.audio_key == Take.audio_key
    earlier = update(Take).where(*same_audio, Take.batch_id < batch.id, ~Take.audio_in_store)
    place = {name: getattr(new, name) for name in ("audio_path", "audio_stamp", "audio_in_store")}
    session.execute(earlier.values(place), execution_options=NO_SYNC)


def _moved(source: str, old: str, new: str) -> str:
    return re.sub(rf"^{re.escape(old)}(?=$|[/\\])", lambda _: new, source, flags=re.MULTILINE)
