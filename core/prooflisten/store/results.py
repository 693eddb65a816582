"""Writing results. A step replaces what it wrote before, so running it again doubles nothing."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime
from typing import TYPE_CHECKING

from sqlalchemy import ColumnElement, delete, insert, select, update
from sqlalchemy.orm import Session

from prooflisten.audio.block import Block
from prooflisten.findings import Defect, Findings, Json
from prooflisten.store.same_fault import fingerprint_of, nearest_twin, on_same_audio, subject_of
from prooflisten.store.tables import Batch, BlockRow, DefectRow, MeasurementRow, Take, TranscriptLine

if TYPE_CHECKING:
    from prooflisten.stages.listen import Hearing

SUBMISSION = "submit"  # in place of a step's kind: found before any step ran
FAILURE = "failure"  # likewise: the pipeline gave up
REVIEW_COLUMNS = ("decision", "note", "decided_at")


def save_findings(session: Session, take: Take, step: str, findings: Findings) -> None:
    metrics = [measurement.metric for measurement in findings.measurements]
    outdated = (MeasurementRow.step == step) | MeasurementRow.metric.in_(metrics)
    session.execute(delete(MeasurementRow).where(MeasurementRow.take_id == take.id, outdated))
    if findings.measurements:
        rows = [
            {**vars(m), "settings": dict(m.settings), "take_id": take.id, "step": step} for m in findings.measurements
        ]
        session.execute(insert(MeasurementRow).execution_options(render_nulls=True), rows)
    place = {"project_id": take.chapter.project_id, "batch_id": take.batch_id, "chapter_id": take.chapter_id}
    _replace_defects(
        session,
        findings.defects,
        place | {"take_id": take.id, "step": step},
        take=take,
        written_before=(DefectRow.take_id == take.id) & (DefectRow.step == step),
    )


def save_batch_defects(session: Session, batch: Batch, step: str, defects: Sequence[Defect]) -> None:
    """Defects that belong to no file, such as a chapter that has no audio."""
    _replace_defects(
        session,
        defects,
        {"project_id": batch.project_id, "batch_id": batch.id, "step": step},
        take=None,
        written_before=(DefectRow.batch_id == batch.id) & DefectRow.take_id.is_(None) & (DefectRow.step == step),
    )


def mark_superseded(session: Session, project_id: int) -> None:
    """After new takes have come. A row that someone holds is left for next time, so that this waits for nobody."""
    outdated = select(DefectRow.id).join(Take).where(DefectRow.project_id == project_id, ~Take.is_latest)
    free = outdated.where(DefectRow.superseded.is_(None)).with_for_update(of=DefectRow, skip_locked=True)
    marking = update(DefectRow).where(DefectRow.id.in_(free.correlate(None))).values(superseded=True)
    session.execute(marking, execution_options={"synchronize_session": False})


def fail_take(session: Session, take: Take, defect: Defect) -> None:
    """Record that a take cannot be checked in full. However many steps fail on it, it gets one defect."""
    first = update(Take).where(Take.id == take.id, Take.failure.is_(None))
    if session.scalar(first.values(failure=defect.message).returning(Take.id)):
        save_findings(session, take, FAILURE, Findings(defects=(defect,)))


def block_row(take_id: int, block: Block, ready_at: datetime) -> BlockRow:
    turns = [[int(turn.start), int(turn.end)] for turn in block.turns]
    return BlockRow(
        take_id=take_id,
        index=block.index,
        audio_s=block.audio_s,
        end_s=block.end_s,
        prep_s=block.prep_s,
        turns=len(turns),
        layout={"start": int(block.start), "length": len(block.samples), "turns": turns},
        reused=False,
        ready_at=ready_at,
    )


def save_hearing(
    session: Session,
    take_id: int,
    index: int,
    hearing: "Hearing",
    *,
    decode_s: float,
    with_manuscript: bool,
    host: str,
    started_at: datetime,
    finished_at: datetime,
) -> None:
    session.execute(
        update(BlockRow)
        .where(BlockRow.take_id == take_id, BlockRow.index == index)
        .values(
            hearing=hearing.to_json(),
            decode_s=decode_s,
            decoding="manuscript" if with_manuscript else "free",
            host=host,
            started_at=started_at,
            finished_at=finished_at,
        )
    )
    session.add_all(
        TranscriptLine(
            take_id=take_id, block_index=index, line=number, start_s=line.start_s, end_s=line.end_s, text=line.text
        )
        for number, line in enumerate(hearing.lines)
    )


def _replace_defects(
    session: Session,
    defects: Sequence[Defect],
    place: Json,
    *,
    take: Take | None,
    written_before: ColumnElement[bool],
) -> None:
    decided = defaultdict(list)
    if defects:
        reviewed = on_same_audio(place["project_id"], take).where(DefectRow.decided_at.is_not(None))
        for row in session.scalars(reviewed.order_by(DefectRow.decided_at.desc())):
            decided[subject_of(row)].append(row)
    rows = []
    for ordinal, defect in enumerate(defects):
        twin = nearest_twin(defect, decided[subject_of(defect)])
        fingerprint = fingerprint_of(defect, place.get("chapter_id"), take and (take.audio_key, take.span_s))
        review = {name: twin and getattr(twin, name) for name in REVIEW_COLUMNS}
        found = {**vars(defect), "context": dict(defect.context), "ordinal": ordinal, "fingerprint": fingerprint}
        rows.append(found | place | review)
    session.execute(delete(DefectRow).where(written_before))
    if rows:
        session.execute(insert(DefectRow).execution_options(render_nulls=True), rows)
