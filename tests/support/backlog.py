"""Batches that are only steps, for trying the scheduler without any audio."""

import base64
import json

from sqlalchemy import insert

from prooflisten.store.batch_options import BatchOptions
from prooflisten.store.database import now
from prooflisten.store.projects import ensure_project
from prooflisten.store.tables import Batch, Runner, Step, StepState


def add_batch(database, kinds, *, priority=0, runner=Runner.CLUSTER, steps_per_parcel=24):
    """One ready step for each of `kinds`. Returns the batch's id."""
    with database.write() as session:
        project = ensure_project(session, "backlog")
        batch = Batch(
            project=project, runner=runner, priority=priority, source="", fingerprint="", options=BatchOptions()
        )
        session.add(batch)
        session.flush()
        ready = {"batch_id": batch.id, "label": "07.mp3 5:00-10:00", "state": StepState.READY, "ready_at": now(session)}
        rows = [{**ready, "kind": kind, "parcel": 1 + n // steps_per_parcel, "run": n} for n, kind in enumerate(kinds)]
        session.execute(insert(Step), rows)
        return batch.id


def arguments_of(message):
    """The keywords of a Celery message, as Redis holds it."""
    return json.loads(base64.b64decode(json.loads(message)["body"]))[1]
