"""The take of each chapter from which an edit or a master is made."""

from collections.abc import Sequence
from typing import NamedTuple

from sqlalchemy import ColumnElement, select
from sqlalchemy.orm import Session
from sqlalchemy.sql.base import ExecutableOption

from prooflisten.store.lineage import Lineage, Parent, audio_of
from prooflisten.store.tables import Batch, Chapter, Making, Take


class Start(NamedTuple):
    take: Take  # the fullest check of the audio to start from
    history: Sequence[Take]  # all of its chapter's, oldest first
    ancestors: Sequence[Parent]  # of the latest


def starts_of(
    session: Session, making: Making, chapters: ColumnElement[bool], *, options: Sequence[ExecutableOption] = ()
) -> list[Start]:
    """For those of these chapters that are in a book, in its order. An edit starts from no edit, nor its master."""
    in_book = select(Take, Batch).join(Chapter, Chapter.id == Take.chapter_id).join(Batch, Batch.id == Take.batch_id)
    in_book = in_book.where(chapters, Chapter.shown_take_id.is_not(None)).options(*options)
    histories: dict[int, list[Take]] = {}
    fullness = {}
    for take, batch in session.execute(in_book.order_by(Chapter.position, Chapter.id, Take.id)):
        histories.setdefault(take.chapter_id, []).append(take)
        is_measured, is_heard = take.prepare_key is not None, batch.mode.uses_models and not take.failure
        # The copy that an edit makes of an untouched file knows nothing of its retakes.
        fullness[take] = is_measured, batch.makes != making, is_heard, take.id
    lineage, starts = Lineage(session, histories), []
    for history in histories.values():
        audio = audio_of(first := lineage.before(history[-1], making))
        alike = [take for take in history if take is first or (take.audio_key and audio_of(take) == audio)]
        starts.append(Start(max(alike, key=fullness.__getitem__), history, list(lineage.ancestors(history[-1]))))
    return starts
