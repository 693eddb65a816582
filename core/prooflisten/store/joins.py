"""The edits that a chapter calls for, the joins that its audio has, and which of them a reviewer has undone."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

from sqlalchemy import ColumnElement, select
from sqlalchemy.orm import Session

from prooflisten.audio.edit_list import Edit, EditList, Join
from prooflisten.hashing import key_of
from prooflisten.proofing.kinds import RETAKE
from prooflisten.store.projects import lock_project
from prooflisten.store.retakes import cuts_of, has_audio_of
from prooflisten.store.starts import Start, starts_of
from prooflisten.store.tables import Chapter, DefectRow, Making, Production, Take
from prooflisten.store.tables.made import JoinRuling

TOUCHING_S = 0.011
SAME_PLACE = 0.5  # of the longer of two cuts; a later check draws a retake a little differently


@dataclass(frozen=True, kw_only=True)
class JoinState:
    edit: Edit
    unedited: Take
    edited_id: int | None  # the take that has `made`
    made: Join | None  # None if the chapter's current audio lacks it
    is_called_for: bool  # by an open retake, or a pickup that was received
    rulings: Sequence[JoinRuling]

    @property
    def key(self) -> str:
        return key_of(self.edit.start_s, self.edit.end_s, self.edit.pickup_hash)[:12]

    @property
    def is_undone(self) -> bool:
        return any(ruling.is_undone for ruling in self.rulings)

    @property
    def is_wanted(self) -> bool:
        return self.is_called_for and not self.is_undone

    @property
    def is_waiting(self) -> bool:
        """The next `edit` will make it, or take it away."""
        return self.is_wanted != (self.made is not None)


def joins_of(session: Session, chapters: ColumnElement[bool]) -> list[JoinState]:
    """Of the chapters that meet the condition, in listening order."""
    has_any = Chapter.id.in_(select(DefectRow.chapter_id).filter_by(kind=RETAKE.name))
    return [join for start in starts_of(session, Making.EDIT, chapters & has_any) for join in _joins(session, start)]


def rule_on(session: Session, join: JoinState, *, is_undone: bool) -> None:
    lock_project(session, join.unedited.chapter.project_id)
    for ruling in join.rulings:
        ruling.is_undone = is_undone
    if is_undone and not join.rulings:
        place = {"start_s": join.edit.start_s, "end_s": join.edit.end_s, "pickup_hash": join.edit.pickup_hash}
        session.add(JoinRuling(take_id=join.unedited.id, **place, is_undone=True))
    session.flush()


def unheeded_rulings(session: Session, project_ids: Collection[int]) -> Iterator[tuple[int, str]]:
    """A book does not pass while its audio is not what the reviewer has asked for."""
    ruled = Chapter.project_id.in_(project_ids) & Chapter.id.in_(select(Take.chapter_id).join(JoinRuling))
    waiting = (join for join in joins_of(session, ruled) if join.rulings and join.is_waiting)
    for (chapter, is_made), count in Counter((join.unedited.chapter, bool(join.made)) for join in waiting).items():
        joins = f"{count} {'undone' if is_made else 'restored'} join{'s' * (count > 1)}"
        yield chapter.project_id, f"{chapter.file} still {'has' if is_made else 'lacks'} {joins}: run `edit` again"


def _joins(session: Session, start: Start) -> list[JoinState]:
    edited_id = next((parent.made_id for parent in start.ancestors if parent.making == Making.EDIT), None)
    outcome = edited_id and session.scalar(select(Production.outcome).filter_by(take_id=edited_id))
    made = {join.edit: join for join in EditList.model_validate(outcome).joins} if outcome else {}
    rulings = session.scalars(select(JoinRuling).join(Take).where(has_audio_of(start.take))).all()
    called_for = [*_retakes(session, start.take), *_pickups(session, start.take)]
    found = [(edit, next((made.pop(e) for e in list(made) if _is_same(edit, e)), None)) for edit in called_for]
    return [
        JoinState(
            edit=edit,
            unedited=start.take,
            edited_id=edited_id if join else None,
            made=join,
            is_called_for=edit not in made,
            rulings=[ruling for ruling in rulings if _is_same(edit, ruling)],
        )
        for edit, join in sorted([*found, *made.items()], key=lambda pair: (pair[0].start_s, pair[0].end_s))
    ]


def _is_same(edit: Edit, other: Edit | JoinRuling) -> bool:
    if edit.pickup or other.pickup_hash:
        return edit.pickup_hash == other.pickup_hash
    shared_s = min(edit.end_s, other.end_s) - max(edit.start_s, other.start_s)
    return shared_s >= SAME_PLACE * max(edit.end_s - edit.start_s, other.end_s - other.start_s)


def _retakes(session: Session, take: Take) -> list[Edit]:
    """Several attempts at one passage are cut as one."""
    edits: list[Edit] = []
    for cut in cuts_of(session, take):
        edit = Edit(start_s=cut.start_s, end_s=cut.end_s, text=cut.heard)
        if edits and cut.start_s - edits[-1].end_s <= TOUCHING_S:
            earlier = edits.pop()
            edit = Edit(start_s=earlier.start_s, end_s=cut.end_s, text=f"{earlier.text} / {cut.heard}")
        edits.append(edit)
    return edits


def _pickups(session: Session, take: Take) -> list[Edit]:
    return []
