"""Removing media that no row needs any more, safely beside submissions of the same audio.

A submission puts its audio in the store, or finds it there, some time before its rows are committed, and a sweep in
between sees no use for that audio. So sweeps and the transactions that name audio take turns, and the latter look
whether a sweep came first.
"""

import time
from collections.abc import Iterable, Mapping, Sequence
from datetime import timedelta
from pathlib import Path

from sqlalchemy import delete, func, select, update
from sqlalchemy.orm import Session

from prooflisten.errors import LostMediaError
from prooflisten.store.database import NO_SYNC, VALUES_A_STATEMENT, Database, in_chunks, now, upsert
from prooflisten.store.media import Folder, MediaStore
from prooflisten.store.ownership import stored_audio
from prooflisten.store.tables import Batch, Discard, Take

POSTGRES_LOCK_ID = 0x6D656469
LONGEST_TURN_S = 2.0  # of a sweep, for which submissions wait
REMEMBERED = timedelta(days=7)  # longer than any submission takes


def hold_off_removals(session: Session) -> None:
    """Until this writing transaction ends. On SQLite the transaction itself is the lock."""
    if session.get_bind().dialect.name == "postgresql":
        session.execute(select(func.pg_advisory_xact_lock_shared(POSTGRES_LOCK_ID)))


def hold_off_submissions(session: Session) -> None:
    """Take this before any lock on a batch or a project."""
    if session.get_bind().dialect.name == "postgresql":
        session.execute(select(func.pg_advisory_xact_lock(POSTGRES_LOCK_ID)))


def reclaim_audio(session: Session, media: MediaStore, sources: Mapping[str, Path | None]) -> None:
    """For the transaction whose rows first name stored audio, by key. What a sweep has taken is put back."""
    for key in swept_audio(session, media, sources):
        if not (source := sources[key]):
            raise LostMediaError("its audio was deleted with another project just now: run the command again")
        media.put_audio(key, source)


def swept_audio(session: Session, media: MediaStore, keys: Iterable[str]) -> list[str]:
    """Those that a sweep has taken. The others are safe if this transaction's rows name them."""
    hold_off_removals(session)
    discarded = select(Discard.name).filter_by(folder=Folder.AUDIO)
    suspects = (key for some in in_chunks(keys) for key in session.scalars(discarded.where(Discard.name.in_(some))))
    return [key for key in suspects if media.size_of_audio(key) is None]


def discard(session: Session, folder: Folder, names: Iterable[str]) -> None:
    """The next sweep removes each of them, unless a row uses it then."""
    if rows := [{"folder": folder, "name": name} for name in sorted(set(names))]:
        again = upsert(session, Discard).on_conflict_do_update(
            index_elements=["folder", "name"], set_={"removed_at": None}
        )
        session.execute(again, rows)


def sweep(database: Database, media: MediaStore) -> int:
    """Also finishes a sweep that was interrupted. Returns the bytes of audio that it freed."""
    freed = 0
    while True:
        with database.write() as session:
            hold_off_submissions(session)
            due = select(Discard.folder, Discard.name).filter_by(removed_at=None)
            if not (folder := session.scalar(due.limit(1))):
                forgotten = delete(Discard).where(Discard.removed_at < now(session) - REMEMBERED)
                session.execute(forgotten, execution_options=NO_SYNC)
                return freed
            names = due.with_only_columns(Discard.name).where(Discard.folder == folder).limit(VALUES_A_STATEMENT)
            freed += _take_a_turn(session, media, Folder(folder), session.scalars(names).all())


def _take_a_turn(session: Session, media: MediaStore, folder: Folder, names: Sequence[str]) -> int:
    used, removed, freed = _in_use(session, folder, names), [], 0
    deadline = time.monotonic() + LONGEST_TURN_S
    for name in (name for name in names if name not in used):
        freed += folder is Folder.AUDIO and (media.size_of_audio(name) or 0)
        media.remove(folder, name)
        removed.append(name)
        if time.monotonic() > deadline:
            break
    done = update(Discard).where(Discard.folder == folder, Discard.name.in_([*used, *removed]))
    session.execute(done.values(removed_at=now(session)), execution_options=NO_SYNC)
    return freed


def _in_use(session: Session, folder: Folder, names: Sequence[str]) -> set[str]:
    if folder is Folder.AUDIO:
        return stored_audio(session, among=names)
    column = Take.audio_key if folder is Folder.EXCERPTS else Batch.token
    return set(filter(None, session.scalars(select(column).where(column.in_(names)))))
