"""Writing results. A step replaces what it wrote before, so running it again doubles nothing."""

from collections.abc import Iterator, Sequence
from datetime import datetime

from sqlalchemy import ColumnElement, delete, func, insert, select, tuple_, update
from sqlalchemy.orm import Session

from prooflisten.audio.block import Block
from prooflisten.audio.block_frames import frames_of
from prooflisten.causes import cause_of
from prooflisten.checks.aspects import Aspect
from prooflisten.checks.registry import registry
from prooflisten.findings import Defect, Findings, Json, Measurement
from prooflisten.hashing import key_of
from prooflisten.recognition.hearing import Hearing
from prooflisten.store.columns import Base
from prooflisten.store.same_fault import Review, fingerprint_of
from prooflisten.store.tables import Batch, BlockRow, DefectRow, MeasurementRow, Take, TranscriptLine

SUBMISSION = "submit"  # in place of a step's kind: found before any step ran
FAILURE = "failure"  # likewise: the pipeline gave up
REVIEWER = "reviewer"  # likewise: a person marked it
TAKES_A_STATEMENT = 200


def save_findings(session: Session, take: Take, step: str, findings: Findings) -> None:
    save_all_findings(session, step, [(take, findings)])


def save_all_findings(session: Session, step: str, found: Sequence[tuple[Take, Findings]]) -> None:
    """For takes of one batch, in a few statements however many they are."""
    for first in range(0, len(found), TAKES_A_STATEMENT):
        some = found[first : first + TAKES_A_STATEMENT]
        take_ids = [take.id for take, _ in some]
        review = Review(session, some[0][0].chapter.project_id, [take for take, findings in some if findings.defects])
        measurements = [
            measurement_row(m, take.id, step, registry().aspect_of_metric(m.metric))
            for take, findings in some
            for m in findings.measurements
        ]
        renewed = tuple_(MeasurementRow.take_id, MeasurementRow.metric).in_(
            [(row["take_id"], row["metric"]) for row in measurements]
        )
        outdated = MeasurementRow.take_id.in_(take_ids) & ((MeasurementRow.step == step) | renewed)
        _replace(session, MeasurementRow, outdated, measurements)
        defects = [
            row | {"batch_id": take.batch_id}
            for take, findings in some
            for row in _defect_rows(findings.defects, step, take.chapter.project_id, take, review)
        ]
        _replace(session, DefectRow, DefectRow.take_id.in_(take_ids) & (DefectRow.step == step), defects)


def add_defects(session: Session, take: Take, step: str, defects: Sequence[Defect]) -> None:
    """After those that the step wrote, which stay."""
    last = session.scalar(select(func.max(DefectRow.ordinal)).filter_by(take_id=take.id, step=step)) or 0
    review = Review(session, take.chapter.project_id, [take])
    for row in _defect_rows(defects, step, take.chapter.project_id, take, review):
        session.add(DefectRow(**row | {"batch_id": take.batch_id, "ordinal": last + 1 + row["ordinal"]}))


def measurement_row(measurement: Measurement, take_id: int, step: str, aspect: str) -> Json:
    return {
        **vars(measurement),
        "settings": dict(measurement.settings),
        "take_id": take_id,
        "step": step,
        "aspect": aspect,
    }


def defect_columns(defect: Defect) -> Json:
    return {name: value for name, value in vars(defect).items() if name != "check"}


def save_batch_defects(session: Session, batch: Batch, step: str, defects: Sequence[Defect]) -> None:
    """Defects that belong to no file, such as a chapter that has no audio."""
    review = Review(session, batch.project_id, None)
    rows = [row | {"batch_id": batch.id} for row in _defect_rows(defects, step, batch.project_id, None, review)]
    outdated = (DefectRow.batch_id == batch.id) & DefectRow.take_id.is_(None) & (DefectRow.step == step)
    _replace(session, DefectRow, outdated, rows)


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
        frames=frames_of(block),
        reused=False,
        ready_at=ready_at,
    )


def save_hearing(
    session: Session,
    take_id: int,
    index: int,
    hearing: Hearing,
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


def _defect_rows(
    defects: Sequence[Defect], step: str, project_id: int, take: Take | None, review: Review
) -> Iterator[Json]:
    for ordinal, defect in enumerate(defects):
        cause = cause_of(defect.kind, defect.context)
        yield {
            **defect_columns(defect),
            "project_id": project_id,
            "chapter_id": take and take.chapter_id,
            "take_id": take and take.id,
            "step": step,
            "ordinal": ordinal,
            "aspect": _aspect_of(defect, step),
            "cause_key": cause and key_of(project_id, cause),
            "fingerprint": fingerprint_of(defect, take),
            **review.of(defect, take),
        }


def _aspect_of(defect: Defect, step: str) -> Aspect | None:
    """None for a failure of the pipeline, which spoils all that its take was to give."""
    if defect.check:
        return registry().checks[defect.check].aspect
    return Aspect.TEXT if step == SUBMISSION else None  # a submission finds fault only with the manuscript


def _replace(session: Session, table: type[Base], outdated: ColumnElement[bool], rows: Sequence[Json]) -> None:
    # Keeping the session's objects in step would look at every one of them, for every statement.
    session.execute(delete(table).where(outdated), execution_options={"synchronize_session": False})
    if rows:
        session.execute(insert(table).execution_options(render_nulls=True), rows)
