"""Groups a parcel's blocks into runs. They are fixed here, so that results never depend on scheduling."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from sqlalchemy import select
from sqlalchemy.orm import Session

from prooflisten.audio.runs import RUN_S, run_number
from prooflisten.store.database import now
from prooflisten.store.step_graph import BLOCK_MARKS
from prooflisten.store.tables import BlockRow, Step, StepState, Take
from prooflisten_workers.submission.batch import label_of


def plan_runs(session: Session, prepare_step: Step, takes: Sequence[Take]) -> None:
    """For each run, add the steps that some of its blocks still need."""
    by_id = {take.id: take for take in takes}
    prepared = select(Take.id).where(Take.id.in_(by_id), Take.duration_s.is_not(None))
    rows = session.scalars(
        select(BlockRow).where(BlockRow.take_id.in_(prepared)).order_by(BlockRow.take_id, BlockRow.index)
    )
    moment = now(session)
    for number, run in enumerate(_runs(rows.all())):
        its_takes = [by_id[take_id] for take_id in dict.fromkeys(row.take_id for row in run)]
        minutes = f" {_clock(run[0].end_s - run[0].audio_s)}-{_clock(run[-1].end_s)}" if len(its_takes) == 1 else ""
        for row in run:
            row.run = number
        for kind, mark in BLOCK_MARKS.items():
            if left := [row for row in run if getattr(row, mark.key) is None]:
                session.add(
                    Step(
                        batch_id=prepare_step.batch_id,
                        parcel=prepare_step.parcel,
                        kind=kind,
                        run=number,
                        label=label_of(its_takes) + minutes,
                        audio_s=sum(row.audio_s for row in left),
                        state=StepState.READY,
                        ready_at=moment,
                    )
                )
    session.flush()


def _runs(rows: Sequence[BlockRow]) -> Iterator[list[BlockRow]]:
    """A longer file is split by its own times alone, whatever it is submitted with; one-block clips share runs."""
    clips: list[BlockRow] = []
    for _, group in groupby(rows, lambda row: row.take_id):
        blocks = list(group)
        if len(blocks) > 1:
            yield from (list(run) for _, run in groupby(blocks, lambda row: run_number(row.end_s, row.audio_s)))
            continue
        clips += blocks
        if sum(row.audio_s for row in clips) >= RUN_S:
            yield clips
            clips = []
    if clips:
        yield clips


def _clock(seconds: float) -> str:
    return "{}:{:02}".format(*divmod(round(seconds), 60))
