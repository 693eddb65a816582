"""A reviewer keeps another reading of a passage. Its defects follow at once, and keep their ids."""

from collections.abc import Sequence
from dataclasses import replace

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from prooflisten.checks.aspects import WITH_MODELS
from prooflisten.checks.judge import judge_chapter
from prooflisten.checks.registry import registry
from prooflisten.errors import UsageError
from prooflisten.findings import Defect, Json
from prooflisten.proofing.kinds import RETAKE
from prooflisten.store.database import Database
from prooflisten.store.decisions import Ruling, decide_places, take_turns
from prooflisten.store.recorded import WITH_EVIDENCE, StoredTake
from prooflisten.store.results import add_defects
from prooflisten.store.retakes import has_audio_of
from prooflisten.store.same_fault import fingerprint_of
from prooflisten.store.tables import Batch, ChosenReading, Decision, DefectRow, StepKind, Take
from prooflisten.store.verdicts import refresh_verdicts

IS_CUT = "In a reading that is cut."  # goes before the note of a defect that is dismissed for that


def keep_reading(database: Database, defect: DefectRow, number: int) -> None:
    """`number` counts the readings of the retake's passage from 0. Later checks of the same recording follow."""
    readings = _readings(defect)
    if not 0 <= number < len(readings):
        raise UsageError(f"defect {defect.id} has no reading {number}: give a number from 0 to {len(readings) - 1}")
    if not readings[number]["is_complete"]:
        raise UsageError(f"reading {number} of defect {defect.id} is unfinished, so text would be lost: keep another")
    if number == defect.context["details"]["kept"]:
        return
    at_s = (readings[number]["start_s"] + readings[number]["end_s"]) / 2
    with database.read() as session:
        own = session.get_one(Take, defect.take_id)
        has_retakes = select(DefectRow.id).where(DefectRow.take_id == Take.id, DefectRow.kind == RETAKE.name).exists()
        since = select(Take, Batch).join(Batch).where(has_audio_of(own), Take.id >= own.id, has_retakes)
        takes = session.execute(since.options(*WITH_EVIDENCE)).all()
    # Judging takes seconds, so it holds no transaction.
    judged = {take.id: _judged(StoredTake(database, take, batch), at_s) for take, batch in takes}
    with database.write() as session:
        take_turns(session, defect.project_id)
        in_passage = ChosenReading.at_s.between(readings[0]["start_s"], readings[-1]["end_s"])
        of_audio = ChosenReading.take_id.in_(select(Take.id).where(has_audio_of(own)))
        session.execute(delete(ChosenReading).where(of_audio, in_passage))
        session.add(ChosenReading(take_id=own.id, at_s=at_s))
        for take_id, defects in judged.items():
            if not _renew(session, session.get_one(Take, take_id), defects, at_s) and take_id == own.id:
                raise UsageError(f"{own.file} was checked by another version: check it again with --raw, then choose")
        session.flush()
        refresh_verdicts(session, judged)


def _readings(defect: Defect | DefectRow) -> list[Json]:
    if defect.kind != RETAKE.name or not (readings := defect.context.get("details", {}).get("readings")):
        raise UsageError("only a retake has readings to choose from: accept or dismiss this defect")
    return list(readings)


def _is_of_passage(defect: Defect | DefectRow, at_s: float) -> bool:
    return defect.kind == RETAKE.name and any(each["start_s"] <= at_s <= each["end_s"] for each in _readings(defect))


def _judged(stored: StoredTake, at_s: float) -> Sequence[Defect]:
    evidence = stored.evidence()
    checks = [check for check in registry().stamped(stored.batch.checks) if check.aspect in WITH_MODELS]
    return judge_chapter(replace(evidence, chosen_s=(*evidence.chosen_s, at_s)), checks).defects


def _renew(session: Session, take: Take, judged: Sequence[Defect], at_s: float) -> bool:
    """The passage's defects only: the rest of the chapter has not changed. False if it has no such passage."""
    timed = select(DefectRow).where(DefectRow.take_id == take.id, DefectRow.start_s.is_not(None))
    rows = session.scalars(timed.where(DefectRow.step.is_not(None)).order_by(DefectRow.start_s)).all()
    old, new = [row for row in rows if _is_of_passage(row, at_s)], [one for one in judged if _is_of_passage(one, at_s)]
    if not new or len(old) != len(new):
        return False
    for row, retake in zip(old, new, strict=True):
        row.start_s, row.end_s, row.message = retake.start_s, retake.end_s, retake.message
        row.heard, row.context = retake.heard, retake.context
        session.flush()
        _rule(session, row, Ruling(None if row.decision == Decision.DISMISSED else ...))
    kept = _readings(new[0])[new[0].context["details"]["kept"]]
    for row in (row for row in rows if row.kind != RETAKE.name):
        is_for_cut, own_note = (row.note or "").startswith(IS_CUT), (row.note or "").removeprefix(IS_CUT)
        if is_for_cut and _lies_in(row, kept["start_s"], kept["end_s"]):
            _rule(session, row, Ruling(None, own_note))
        elif row.decision != Decision.DISMISSED and any(_lies_in(row, one.start_s, one.end_s) for one in new):
            _rule(session, row, Ruling(Decision.DISMISSED, f"{IS_CUT} {own_note}"))
    known = {row.fingerprint for row in rows}
    own = (one for one in judged if one.kind != RETAKE.name and _lies_in(one, kept["start_s"], kept["end_s"]))
    add_defects(session, take, StepKind.PROOF, [one for one in own if fingerprint_of(one, take) not in known])
    return True


def _lies_in(defect: Defect | DefectRow, start_s: float | None, end_s: float | None) -> bool:
    if defect.start_s is None or defect.end_s is None or start_s is None or end_s is None:
        return False
    return start_s <= (defect.start_s + defect.end_s) / 2 <= end_s


def _rule(session: Session, row: DefectRow, ruling: Ruling) -> None:
    decide_places(session, row, {row.id: ruling})
