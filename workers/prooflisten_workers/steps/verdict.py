"""Verdict: accounts for every metric, applies the pass rule, and lets the batch's results stand."""

from collections import defaultdict

from sqlalchemy import insert, select
from sqlalchemy.orm import Session

from prooflisten.checks.pass_rule import absent_measurements
from prooflisten.store.projects import lock_project
from prooflisten.store.results import measurement_row
from prooflisten.store.standings import restate_batch
from prooflisten.store.tables import Batch, MeasurementRow, StepKind, Take
from prooflisten.store.verdicts import store_verdicts
from prooflisten_workers.steps.worker import Job


def run_verdict(job: Job) -> None:
    job.worker.media.remove_blocks(job.batch.token)
    with job.lease.finish() as session:
        lock_project(session, job.batch.project_id)
        _account_for_metrics(session, job.batch)
        store_verdicts(session, Take.batch_id == job.batch.id)
        restate_batch(session, job.batch)


def _account_for_metrics(session: Session, batch: Batch) -> None:
    in_batch = Take.batch_id == batch.id
    present = defaultdict(list)
    for take_id, metric in session.execute(select(Take.id, MeasurementRow.metric).join(MeasurementRow).where(in_batch)):
        present[take_id].append(metric)
    aspects = {metric: check["aspect"] for check in batch.checks.values() for metric in check["metrics"]}
    rows = [
        measurement_row(measurement, take_id, StepKind.VERDICT, aspects[measurement.metric])
        for take_id, failure in session.execute(select(Take.id, Take.failure).where(in_batch))
        for measurement in absent_measurements(present[take_id], batch.checks, batch.mode, failure)
    ]
    if rows:
        session.execute(insert(MeasurementRow), rows)
