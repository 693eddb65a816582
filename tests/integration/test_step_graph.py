"""The step graph is whole, and those who read it follow it."""

from dataclasses import replace
from itertools import pairwise

import pytest
from sqlalchemy import delete, select

from prooflisten.store.leases import claim
from prooflisten.store.step_graph import BLOCK_MARKS, GRAPH, KINDS_OF_SCOPE, QUEUES, WAVES, Scope
from prooflisten.store.tables import WHOLE_BATCH, Batch, DefectRow, Making, Step, StepKind, Take
from prooflisten_cli.commands import services
from prooflisten_workers.forecast.costs import Costs
from prooflisten_workers.forecast.plans import plan_of_whole
from prooflisten_workers.forecast.work import Rate
from prooflisten_workers.steps.execute import HANDLERS, run_step
from prooflisten_workers.submission.batch import add_steps
from tests.support.batches import connect, rows, steps_in, store_batch, write_tone

OF_SOME_BATCHES = {kind for kind, node in GRAPH.items() if node.makes_audio or node.reads_reply}
CHECKING = tuple(filter(None, (tuple(kind for kind in wave if kind not in OF_SOME_BATCHES) for wave in WAVES)))


@pytest.fixture
def worker(tmp_path):
    worker = connect(tmp_path, mode="audit")
    yield worker
    worker.database.close()


@pytest.fixture
def batch(worker, tmp_path, monkeypatch):
    """One real chapter is prepared. The later steps only end, so no model is loaded."""
    for kind in GRAPH.keys() - {StepKind.PREPARE}:
        monkeypatch.setitem(HANDLERS, kind, finish)
    return store_batch(worker, write_tone(tmp_path / "book" / "01.wav"))


@pytest.fixture
def making_batch(worker, batch):
    with worker.database.write() as session:
        session.execute(delete(Step))
        (stored := session.get_one(Batch, batch.id)).makes = Making.MASTER
        stored.is_reply = True  # so that it has every kind of step
        add_steps(session, stored, session.scalars(select(Take)).all())


def finish(job):
    with job.lease.finish():
        pass


def run_in_waves(worker):
    waves = []
    while ready := steps_in(worker, "ready"):
        waves.append(tuple(step.kind for step in ready))
        for step in ready:
            run_step(worker, step.id)
    return tuple(waves)


def test_every_kind_of_step_has_a_node_a_handler_and_a_wave():
    assert list(GRAPH) == list(StepKind) == [kind for wave in WAVES for kind in wave]
    assert HANDLERS.keys() == GRAPH.keys()


def test_the_graph_has_the_shape_that_the_fan_in_needs():
    for earlier, wave in pairwise(WAVES):
        assert all(GRAPH[kind].waits_for == earlier for kind in wave)
    scopes = [{GRAPH[kind].scope for kind in wave} for wave in WAVES]
    assert all(len(of_wave) == 1 for of_wave in scopes)
    assert scopes == sorted(scopes, key=lambda of_wave: Scope.BATCH in of_wave)
    assert CHECKING[1] == KINDS_OF_SCOPE[Scope.RUN] == tuple(BLOCK_MARKS)  # prepare adds them ready to run
    assert all(GRAPH[kind].resumes for kind in BLOCK_MARKS)


def test_the_help_of_worker_names_every_queue():
    assert ",".join(QUEUES) in services.worker.__annotations__["queues"].__metadata__[0].help


def test_a_batch_and_its_forecast_go_through_the_same_waves(worker, batch):
    assert run_in_waves(worker) == CHECKING
    assert rows(worker, Batch)[0].state == "done"
    of_batch = rows(worker, Step, Step.parcel == WHOLE_BATCH)
    assert tuple(step.kind for step in of_batch) == (StepKind.CONSISTENCY, StepKind.VERDICT)

    with worker.database.read() as session:
        plan = plan_of_whole(session, batch, Costs(rates=dict.fromkeys(GRAPH, Rate(1, 0)), audio_s_per_byte=None))
    (parcel,) = plan.parcels
    assert tuple(tuple(task.kind for task in wave) for wave in (*parcel, *plan.tail) if wave) == CHECKING


def test_the_fan_in_follows_the_graph_and_not_the_order_of_the_rows(worker, batch):
    with worker.database.write() as session:
        session.execute(delete(Step).where(Step.kind == StepKind.CONSISTENCY))
        session.add(Step(batch_id=batch.id, parcel=WHOLE_BATCH, kind="consistency", label="book", state="waiting"))
    assert run_in_waves(worker) == CHECKING


def test_a_batch_that_makes_its_takes_goes_through_every_wave(worker, making_batch):
    assert run_in_waves(worker) == WAVES


@pytest.mark.parametrize("kind", StepKind, ids=str)
def test_a_failure_is_worded_by_the_graph(worker, making_batch, kind, monkeypatch):
    monkeypatch.setitem(GRAPH, kind, replace(GRAPH[kind], purpose="do its job", stage="its own"))
    monkeypatch.setitem(HANDLERS, kind, lambda job: 1 / 0)
    run_in_waves(worker)
    (defect,) = rows(worker, DefectRow, DefectRow.kind == "pipeline")
    assert (defect.message, defect.stage) == ("Could not do its job: ZeroDivisionError: division by zero", "its own")
    assert (defect.take_id is None) == (GRAPH[kind].scope is Scope.BATCH)


@pytest.mark.parametrize(("resumes", "attempts"), [(True, 1), (False, 3)])
def test_only_a_step_that_resumes_is_forgiven_its_attempts(worker, batch, resumes, attempts, monkeypatch):
    monkeypatch.setitem(GRAPH, StepKind.PREPARE, replace(GRAPH[StepKind.PREPARE], resumes=resumes))
    lease = claim(worker.database, steps_in(worker, "ready")[0].id, "host", 30)
    lease.renew(attempts=3)
    with lease.commit():
        pass
    assert steps_in(worker, "running")[0].attempts == attempts
