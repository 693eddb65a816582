"""Pickups, and what came back."""

from fastapi import APIRouter, HTTPException, Response
from sqlalchemy import select

from prooflisten.reports.pickup_pack.records import Pickups, ReplyOutcome, outcome_of_reply, records_of
from prooflisten.store.pickups import attempts_at, pickups_of, use_attempts
from prooflisten.store.tables import Batch, Project, Take
from prooflisten_cli.review.context import Id, Store, fetch

MARGIN_S = 0.2

router = APIRouter(prefix="/api", generate_unique_id_function=lambda route: route.name)


@router.get("/projects/{project_id}/pickups")
def list_pickups(store: Store, project_id: Id) -> Pickups:
    """Every sentence that wants reading again or once did, with its state."""
    with store.database.read() as session:
        fetch(session, Project, project_id)
    return records_of(pickups_of(store.database, project_id))


@router.post("/projects/{project_id}/pickups/{number}/use")
def use_pickup(store: Store, project_id: Id, number: Id) -> Pickups:
    """Let the next edit splice in this pickup's best attempt, whatever was found against it."""
    with store.database.read() as session:
        fetch(session, Project, project_id)
    use_attempts(store.database, project_id, [number])
    return list_pickups(store, project_id)


@router.get("/projects/{project_id}/pickups/{number}/sound", response_class=Response)
def hear_pickup(store: Store, project_id: Id, number: Id) -> Response:
    """Its best attempt, as a WAV file."""
    with store.database.read() as session:
        best = attempts_at(session, project_id, number)[0]
        take = session.scalars(select(Take).filter_by(batch_id=best.batch_id, audio_key=best.audio_key).limit(1)).one()
    span = max(best.quiet_from_s, best.start_s - MARGIN_S), min(best.quiet_to_s, best.end_s + MARGIN_S)
    return Response(store.sound(take, span), media_type="audio/wav")


@router.get("/batches/{batch_id}/reply")
def get_reply(store: Store, batch_id: Id) -> ReplyOutcome:
    """How many attempts were found in each file of a narrator's reply."""
    with store.database.read() as session:
        if not (batch := fetch(session, Batch, batch_id)).is_reply:
            raise HTTPException(404, f"batch {batch_id} is no narrator's reply")
        return outcome_of_reply(session, batch)
