"""Which parts of each chapter have been played, and where the listener stopped."""

from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from sqlalchemy import ColumnElement, func, select
from sqlalchemy.orm import Session, aliased

from prooflisten.audio.reader import Span
from prooflisten.store.database import in_chunks, now
from prooflisten.store.lineage import Lineage
from prooflisten.store.projects import lock_project
from prooflisten.store.shared_sound import map_between
from prooflisten.store.tables import Chapter, Listened, Take

SLACK_S = 0.5  # a shorter gap, such as the room tone at a join, holds no word
EDGE_S = 5.0  # the most room tone that a chapter has at either end

IS_OF_SHOWN_TAKE = (Listened.chapter_id == Chapter.id) & (Listened.take_id == Chapter.shown_take_id)


class Progress(NamedTuple):
    position_s: float = 0.0
    spans: Sequence[Span] = ()


def progress_in(session: Session, take: Take) -> Progress:
    """In this take's times, whichever of its chapter's takes was played."""
    if not (row := session.get(Listened, take.chapter_id)) or not take.duration_s:
        return Progress()
    time_map = map_between(Lineage(session, [take.chapter_id]), session.get_one(Take, row.take_id), take)
    spans = [span for played in row.spans for span in time_map.to_new(*played)]
    before = time_map.to_new(0.0, row.position_s)
    position_s = min(take.duration_s, max((end_s for _, end_s in before), default=0.0))
    return Progress(position_s, _joined(spans, take.duration_s))


def note_played(session: Session, take: Take, played: Progress) -> Progress:
    """Add to what has been played. Saying the same again changes nothing."""
    lock_project(session, take.chapter.project_id)
    spans = _joined([*progress_in(session, take).spans, *played.spans], take.duration_s or 0.0)
    progress = Progress(played.position_s, spans)
    row = session.get(Listened, take.chapter_id)
    # A page that still plays a replaced recording must not wipe out what has been heard of the new one.
    if row and row.take_id == take.chapter.shown_take_id != take.id and not _shares_sound(session, take, row.take_id):
        return progress
    session.merge(Listened(chapter_id=take.chapter_id, listened_at=now(session), **_columns(take, progress)))
    carry_progress(session, Chapter.id == take.chapter_id)
    return progress


def carry_progress(session: Session, chapters: ColumnElement[bool]) -> None:
    """Move it to each chapter's shown take, if that holds any of what was played."""
    shown = aliased(Take)
    behind = select(Listened, shown).select_from(Listened).join(Chapter).join(shown, shown.id == Chapter.shown_take_id)
    for row, take in session.execute(behind.where(chapters, Listened.take_id != shown.id)).all():
        if (progress := progress_in(session, take)).spans:
            for name, value in _columns(take, progress).items():
                setattr(row, name, value)


def shares_listened(session: Session, project_ids: Collection[int]) -> dict[int, float]:
    """From 0 to 1, of each project's length. One that nobody has listened to is left out, and costs nothing."""
    totals = select(Chapter.project_id, func.sum(Listened.played_s), func.sum(Take.duration_s)).select_from(Chapter)
    totals = totals.join(Take, Take.id == Chapter.shown_take_id).outerjoin(Listened, IS_OF_SHOWN_TAKE)
    begun = set(session.scalars(select(Chapter.project_id).join(Listened).distinct())).intersection(project_ids)
    return {
        project_id: min(1.0, played_s / length_s)
        for some in in_chunks(begun)
        for project_id, played_s, length_s in session.execute(
            totals.where(Chapter.project_id.in_(some)).group_by(Chapter.project_id)
        )
        if played_s and length_s
    }


def _shares_sound(session: Session, take: Take, other_id: int) -> bool:
    return bool(map_between(Lineage(session, [take.chapter_id]), take, session.get_one(Take, other_id)).kept)


def _columns(take: Take, progress: Progress) -> dict[str, object]:
    played_s = sum(end_s - start_s for start_s, end_s in progress.spans)
    return {"take_id": take.id, "position_s": progress.position_s, "spans": progress.spans, "played_s": played_s}


def _joined(spans: Iterable[Span], duration_s: float) -> list[Span]:
    joined: list[Span] = []
    edge_s = min(EDGE_S, duration_s / 10)
    for start_s, end_s in sorted(span for span in spans if span[0] < min(span[1], duration_s)):
        span = 0.0 if start_s <= edge_s else start_s, duration_s if end_s >= duration_s - edge_s else end_s
        if joined and span[0] <= joined[-1][1] + SLACK_S:
            joined[-1] = joined[-1][0], max(joined[-1][1], span[1])
        else:
            joined.append(span)
    return joined
