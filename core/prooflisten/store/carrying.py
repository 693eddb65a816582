"""A reviewer's own work follows its sound into each new take of a chapter.

No check would find a reviewer's own defect again, so it is copied. Its copies share a fingerprint.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache, partial

from sqlalchemy import ColumnElement, select
from sqlalchemy.orm import Session

from prooflisten.audio.reader import Span
from prooflisten.audio.time_map import TimeMap
from prooflisten.checks.aspects import Aspect
from prooflisten.store.lineage import Lineage, audio_of
from prooflisten.store.listening import carry_progress
from prooflisten.store.results import REVIEWER
from prooflisten.store.shared_sound import map_between
from prooflisten.store.tables import Chapter, DefectRow, Standing, Take
from prooflisten.store.verdicts import refresh_verdicts

ASPECT = Aspect.SOUND  # they stand with the take that was last listened to, so a lesser check leaves them alone
IS_OWN = DefectRow.step == REVIEWER
ENOUGH_KEPT_S = 1.0  # of a long passage; less may be only the pauses around it

_COPIED = (
    *("project_id", "step", "aspect", "fingerprint", "stage", "severity", "kind", "message", "expected"),
    *("created_at", "decision", "note", "decided_at"),
)

Own = tuple[DefectRow, Take]


def copies_of(defect: DefectRow) -> ColumnElement[bool]:
    return IS_OWN & (DefectRow.project_id == defect.project_id) & (DefectRow.fingerprint == defect.fingerprint)


def carry_over(session: Session, project_id: int, chapters: ColumnElement[bool]) -> None:
    """Once the standings of these chapters are up to date."""
    carry_progress(session, chapters)
    carry_own_defects(session, project_id, chapters)


def carry_own_defects(session: Session, project_id: int, chapters: ColumnElement[bool]) -> None:
    of_project = IS_OWN & (DefectRow.project_id == project_id)
    by_chapter: dict[int, list[Own]] = defaultdict(list)
    for defect, take in session.execute(select(DefectRow, Take).join(Take).where(of_project)):
        by_chapter[take.chapter_id].append((defect, take))
    if not by_chapter:
        return
    standing = select(Take).join(Standing).join(Chapter, Chapter.id == Standing.chapter_id)
    marked = select(DefectRow.chapter_id).where(of_project)
    marked_audio = select(Take.audio_key).join(DefectRow).where(of_project).correlate(None)
    concerned = Take.chapter_id.in_(marked) | Take.audio_key.in_(marked_audio)
    standing = standing.where(Standing.aspect == ASPECT, Take.audio_key.is_not(None), concerned)
    still_there = {(take.chapter_id, audio_of(take)) for take in session.scalars(standing)}
    # As a decision does, it follows its audio to another name, but does not spread to a second copy of it.
    left_behind = defaultdict(list)
    for defect, take in (own for each in by_chapter.values() for own in each):
        if (take.chapter_id, audio_of(take)) not in still_there:
            left_behind[audio_of(take)].append((defect, take))
    takes = session.scalars(standing.where(chapters).execution_options(populate_existing=True)).all()
    lineage = Lineage(session, {*by_chapter, *(take.chapter_id for take in takes)})
    copies = [
        copy
        for take in takes
        for copy in _copies(lineage, take, [*by_chapter[take.chapter_id], *left_behind[audio_of(take)]])
    ]
    session.add_all(copies)
    session.flush()
    refresh_verdicts(session, {copy.take_id for copy in copies if copy.take_id})


def _copies(lineage: Lineage, take: Take, earlier: Sequence[Own]) -> Iterator[DefectRow]:
    present = {defect.fingerprint for defect, source in earlier if source.id == take.id}
    map_from = cache(partial(map_between, lineage, new=take))
    for defect, source in sorted(earlier, key=lambda own: (own[1].manuscript_key != take.manuscript_key, own[0].id)):
        if defect.fingerprint in present or not (times := _passage_in(map_from(source), defect)):
            continue
        present.add(defect.fingerprint)
        context = defect.context.copy()
        if take.manuscript_key not in (None, source.manuscript_key):
            context.pop("text_start", None)
            context.pop("text_end", None)
        place = {"batch_id": take.batch_id, "chapter_id": take.chapter_id, "take_id": take.id, "context": context}
        yield DefectRow(**{name: getattr(defect, name) for name in _COPIED}, **place, start_s=times[0], end_s=times[1])


def _passage_in(time_map: TimeMap, defect: DefectRow) -> Span | None:
    """None if it was cut out, or if most of what is there now is new sound."""
    start_s, end_s = defect.start_s or 0.0, defect.end_s or 0.0
    if not (parts := time_map.to_new(start_s, max(end_s, start_s + 1e-6))):
        return None
    kept_s, first_s, last_s = sum(to_s - from_s for from_s, to_s in parts), parts[0][0], parts[-1][1]
    is_kept = kept_s >= max(min((end_s - start_s) / 2, ENOUGH_KEPT_S), (last_s - first_s) / 2)
    return (round(first_s, 3), round(last_s, 3)) if is_kept else None
