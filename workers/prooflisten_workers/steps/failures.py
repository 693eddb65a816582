"""What becomes of a step that raised an error or lost its worker. The caller holds the batch's lock."""

from dataclasses import replace

from sqlalchemy import exists, select
from sqlalchemy.orm import Session

from prooflisten.kinds import PIPELINE
from prooflisten.store.leases import end_step, make_ready
from prooflisten.store.results import fail_take, save_batch_defects
from prooflisten.store.step_graph import GRAPH, Scope
from prooflisten.store.tables import Batch, BlockRow, Step, StepState, Take

WORKER_DIED = "its worker died or froze"


def retry_or_give_up(session: Session, step: Step, cause: str, max_attempts: int) -> None:
    if step.attempts < max_attempts:
        make_ready(session, step.id, error=cause)
    else:
        give_up(session, step, cause)


def give_up(session: Session, step: Step, cause: str) -> None:
    """Raise a CRITICAL defect and let the batch go on. Of several takes, only the one in hand is failed."""
    attempts = f" after {step.attempts} attempts" if step.attempts > 1 else ""
    node = GRAPH[step.kind]
    defect = replace(PIPELINE.defect(f"Could not {node.purpose}{attempts}: {cause}"), stage=node.stage)
    if node.scope is Scope.BATCH:
        save_batch_defects(session, session.get_one(Batch, step.batch_id), step.kind, [defect])
    elif step.take_in_hand is not None:
        fail_take(session, session.get_one(Take, step.take_in_hand), defect)
        given_up = [*step.takes_given_up, step.take_in_hand]
        make_ready(session, step.id, attempts=0, error=cause, takes_given_up=given_up)
        return
    else:
        takes = select(Take).where(Take.batch_id == step.batch_id, Take.parcel == step.parcel)
        if node.block_mark is not None:
            takes = takes.where(
                exists().where(BlockRow.take_id == Take.id, BlockRow.run == step.run, node.block_mark.is_(None))
            )
        for take in session.scalars(takes).all():
            fail_take(session, take, defect)
    end_step(session, step, StepState.FAILED, error=cause)
