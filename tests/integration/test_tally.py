"""The numbers that the studio and the review page show are those of `gate`."""

from dataclasses import replace

import pytest
from sqlalchemy import select, update

from prooflisten.checks.pass_rule import stops_a_pass
from prooflisten.checks.registry import registry
from prooflisten.findings import Defect, Severity
from prooflisten.store.decisions import decide
from prooflisten.store.gate import project_verdict
from prooflisten.store.projects import ensure_project
from prooflisten.store.shortfalls import is_blocking
from prooflisten.store.tables import DefectRow, MeasurementRow, Take
from prooflisten.store.tally import tallies
from tests.support.review import File, Shelf, click, too_quiet, write_scale


@pytest.fixture(params=["sqlite", "postgresql"])
def shelf(request, cli):
    shelf = Shelf(cli, request.getfixturevalue("postgres").new_database() if request.param == "postgresql" else None)
    yield shelf
    shelf.database.close()


def test_every_way_to_fail_is_counted_as_gate_has_it(shelf, tmp_path):
    crackle = [click(1, group="crackle"), click(2, Severity.ERROR, group="crackle")]
    shelf.add(File("1.wav", [click(1)]), File("2.wav"), project="passes")
    shelf.add(File("1.wav", [too_quiet()]), File("2.wav", [click(1)]), project="quiet")
    shelf.add(File("1.wav", [*crackle, too_quiet()]), File("2.wav", crackle), project="crackles")
    shelf.add(File("1.wav", [click(1, Severity.ERROR)]), project="dismissed")
    shelf.add(File("1.wav", take={"failure": "It broke"}), project="broken")
    running = shelf.add(File("1.wav"), File("2.wav"), project="running")
    unmeasured = shelf.add(File("1.wav"), project="unmeasured")
    shelf.add(File("1.wav", [click(1, Severity.ERROR)]), project="due")
    shelf.add(File("1.wav", audio=write_scale(tmp_path / "new.wav", 3)), project="due", mode="delivery")
    with shelf.database.write() as session:
        ensure_project(session, "empty")
        decide(session, session.scalars(select(DefectRow).filter_by(project_id=4)).one(), "dismissed")
        session.execute(update(Take).filter_by(batch_id=running).values(passed=None))
        take_id = session.scalar(select(Take.id).filter_by(batch_id=unmeasured))
        session.execute(update(MeasurementRow).filter_by(take_id=take_id, metric="rms_db").values(status="failed"))

    with shelf.database.read() as session:
        found = tallies(session, range(1, 10))
        gates = [project_verdict(session, number) for number in found]
    assert [(tally.passed, tally.chapters, tally.failing, tally.reasons) for tally in found.values()] == [
        (gate.passed, len(gate.chapters), sum(bool(each.reasons) for each in gate.chapters), gate.reasons)
        for gate in gates
    ]
    assert [tally.failing for tally in found.values()] == [0, 1, 2, 0, 1, 2, 1, 1, 0]
    assert [number for number, tally in found.items() if tally.passed] == [1, 4]
    assert [number for number, tally in found.items() if tally.lacks_only_mastering] == [2]
    assert (found[3].open, found[3].undecided) == ({"WARNING": 1, "ERROR": 1, "CRITICAL": 0}, 2)
    assert not any(found[4].open.values()) and not any(found[8].open.values())


def test_sql_and_the_pass_rule_agree_on_which_defects_stop_a_pass(shelf):
    plain = [Defect(kind=kind, severity=each, message="") for kind in registry().kinds for each in Severity]
    advice = [replace(defect, context={"advisory": value}) for defect in plain for value in (True, False)]
    shelf.add(File("1.wav", plain + advice))
    with shelf.database.read() as session:
        rows = session.execute(select(DefectRow, is_blocking())).all()
    assert [blocks for _, blocks in rows] == [stops_a_pass(defect) for defect, _ in rows]
    assert {blocks for defect, blocks in rows if defect.severity == Severity.WARNING} == {True, False}
