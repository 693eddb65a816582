"""Where each book is on its way to masters. It takes the same few queries for one book as for hundreds."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from sqlalchemy import Row, case, exists, func, select
from sqlalchemy.orm import Session

from prooflisten.findings import Json, Kind
from prooflisten.kinds import TO_COME
from prooflisten.proofing.kinds import RETAKE
from prooflisten.store.pickups import outstanding_pickups
from prooflisten.store.pickups.heard_takes import CALLS_FOR_A_PICKUP
from prooflisten.store.queries import IS_CURRENT, IS_OPEN
from prooflisten.store.tables import (
    Batch,
    BatchState,
    Decision,
    DefectRow,
    Making,
    PickupAttempt,
    PickupRow,
    Project,
    Take,
)
from prooflisten.store.tally import Tally, tallies
from prooflisten.store.to_come import titles_to_come

# Mastering, the edit and the narrator see to these, and to what a profile only advises.
NEED_NO_DECISION = Kind.DELIVERY, RETAKE.name, TO_COME.name
NEEDS_DECISION = DefectRow.kind.not_in(NEED_NO_DECISION) & DefectRow.context["advisory"].as_string().is_(None)
IS_OVER = Batch.state.in_([BatchState.DONE, BatchState.CANCELLED])
IS_CRASH = (DefectRow.kind == Kind.PIPELINE) & DefectRow.step.is_not(None)  # which a retry may mend


class BookStage(StrEnum):
    CHECKING = "checking"
    RECEIVING = "receiving"
    EDITING = "editing"
    MASTERING = "mastering"
    STOPPED = "stopped"
    EMPTY = "empty"
    RECORDING = "recording"
    IN_REVIEW = "in_review"
    PACK_DUE = "pack_due"
    AWAITING_PICKUPS = "awaiting_pickups"
    READY_TO_EDIT = "ready_to_edit"
    NEEDS_TAKES = "needs_takes"
    READY_TO_MASTER = "ready_to_master"
    MASTERED = "mastered"


STAGE_WHILE = {None: BookStage.CHECKING, Making.EDIT: BookStage.EDITING, Making.MASTER: BookStage.MASTERING}


@dataclass(frozen=True, kw_only=True)
class Situation:
    project: Project
    tally: Tally
    batches: Sequence[Row[Any]]  # oldest first
    to_come: Sequence[str]
    pickups_outstanding: int
    received_after: int  # the batch after which its newest usable pickup counts; 0 if it has none
    # Its open defects, by what they wait for.
    to_decide: int = 0
    to_record: int = 0
    retakes: int = 0
    crashes: int = 0

    @property
    def stage(self) -> BookStage:
        if running := next((batch for batch in self.batches if not batch.is_over), None):
            return BookStage.RECEIVING if running.is_reply else STAGE_WHILE[running.makes]
        is_right = self.tally.passed or self.tally.lacks_only_mastering
        has_pickups_to_splice = self.received_after >= max(1, self._last(Making.EDIT))
        has_retakes_to_cut = self.retakes and self._last(Making.EDIT) < self._last(None)
        is_mastered = self._last(Making.MASTER) > max(self._last(None), self._last(Making.EDIT))
        first_that_holds = {
            BookStage.STOPPED: self.crashes or any(batch.left_unchecked for batch in self.batches),
            BookStage.EMPTY: not self.tally.chapters,
            BookStage.AWAITING_PICKUPS: self.pickups_outstanding,
            BookStage.RECORDING: self.to_come,
            BookStage.READY_TO_EDIT: has_pickups_to_splice
            or (has_retakes_to_cut and not self.to_decide and not self.to_record),
            BookStage.MASTERED: is_mastered and is_right,
            BookStage.IN_REVIEW: self.to_decide,
            BookStage.PACK_DUE: self.to_record,
            BookStage.READY_TO_MASTER: is_right,
        }
        return next((stage for stage, holds in first_that_holds.items() if holds), BookStage.NEEDS_TAKES)

    def to_json(self) -> Json:
        tally, newest = self.tally, self.batches[-1] if self.batches else None
        return {
            "id": self.project.id,
            "name": self.project.name,
            "stage": self.stage,
            "is_at_work": not all(batch.is_over for batch in self.batches),
            "passed": tally.passed,
            "chapters": tally.chapters,
            "failing": tally.failing,
            "to_come": len(self.to_come),
            "open": tally.open,
            "undecided": tally.undecided,
            "pickups_outstanding": self.pickups_outstanding,
            "changed_at": ((newest.finished_at or newest.created_at) if newest else self.project.created_at),
        }

    def _last(self, making: Making | None) -> int:
        """The id of its last batch that made its takes in this way, or 0."""
        return max((batch.id for batch in self.batches if batch.makes == making and not batch.is_reply), default=0)


def situations(session: Session, projects: Sequence[Project]) -> list[Situation]:
    ids = [project.id for project in projects]
    tallied, to_come = tallies(session, ids), titles_to_come(session, ids)
    outstanding, waiting, batches = outstanding_pickups(session, ids), _waiting(session, ids), _batches(session, ids)
    received_after = _received_after(session, ids)
    return [
        Situation(
            project=project,
            tally=tallied[project.id],
            batches=batches[project.id],
            to_come=to_come.get(project.id, ()),
            pickups_outstanding=outstanding.get(project.id, 0),
            received_after=received_after.get(project.id) or 0,
            **waiting.get(project.id, {}),
        )
        for project in projects
    ]


def _batches(session: Session, project_ids: Collection[int]) -> dict[int, list[Row[Any]]]:
    still_counts = exists().where(Take.batch_id == Batch.id, Take.is_latest)
    left_unchecked = case((Batch.state == BatchState.CANCELLED, still_counts)).label("left_unchecked")
    columns = Batch.id, Batch.project_id, Batch.makes, Batch.is_reply, Batch.created_at, Batch.finished_at
    batches: dict[int, list[Any]] = defaultdict(list)
    found = select(*columns, IS_OVER.label("is_over"), left_unchecked).where(Batch.project_id.in_(project_ids))
    for row in session.execute(found.order_by(Batch.id)):
        batches[row.project_id].append(row)
    return batches


def _waiting(session: Session, project_ids: Collection[int]) -> dict[int, dict[str, int]]:
    conditions = {
        "to_decide": DefectRow.decision.is_(None) & NEEDS_DECISION,
        "to_record": (DefectRow.decision == Decision.ACCEPTED) & CALLS_FOR_A_PICKUP,
        "retakes": DefectRow.kind == RETAKE.name,
        "crashes": IS_CRASH,
    }
    counts = select(DefectRow.project_id, *(func.count(case((holds, 1))) for holds in conditions.values()))
    counts = counts.where(DefectRow.project_id.in_(project_ids), DefectRow.superseded.is_(None), IS_OPEN, IS_CURRENT)
    rows = session.execute(counts.outerjoin(Take, Take.id == DefectRow.take_id).group_by(DefectRow.project_id))
    return {project_id: dict(zip(conditions, found, strict=True)) for project_id, *found in rows}


def _received_after(session: Session, project_ids: Collection[int]) -> dict[int, int | None]:
    is_needed = exists().where(
        DefectRow.chapter_id == PickupRow.chapter_id, Take.id == DefectRow.take_id, CALLS_FOR_A_PICKUP, IS_CURRENT
    )
    usable = select(PickupRow.project_id, func.max(PickupAttempt.usable_after)).join(PickupAttempt)
    usable = usable.where(PickupRow.project_id.in_(project_ids), is_needed)
    return dict(session.execute(usable.group_by(PickupRow.project_id)).all())
