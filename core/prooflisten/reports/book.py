"""What the review page knows of a whole book: its chapters, their figures and limits, and its defects."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from types import SimpleNamespace

from sqlalchemy import ColumnElement, func, select
from sqlalchemy.orm import Session

from prooflisten.audio.reader import Span
from prooflisten.checks.builtin.mos import MOS
from prooflisten.checks.builtin.voice_match import SIMILARITY, similarity_limit
from prooflisten.checks.pass_rule import can_be_dismissed, stops_a_pass
from prooflisten.checks.profiles import Range
from prooflisten.checks.registry import registry
from prooflisten.findings import Status
from prooflisten.hashing import key_of
from prooflisten.reports.changes import Changes, changes_of
from prooflisten.reports.page_data import BatchRules, FixedDefect, Limit, Metrics, PageBook, PageChapter, PageDefect
from prooflisten.reports.selection import Selection
from prooflisten.store.decisions import names_in
from prooflisten.store.gate import project_verdict
from prooflisten.store.items import cause_in_project, gather
from prooflisten.store.projects import lexicon_of
from prooflisten.store.queries import IS_CURRENT_MEASUREMENT, Scope, find_batch, find_defects, find_project
from prooflisten.store.records import DefectRecord
from prooflisten.store.tables import Batch, Chapter, DefectRow, MeasurementRow, Standing, Step, StepState, Take
from prooflisten.store.verdicts import batch_reasons

LEAD_IN_S, LEAD_OUT_S = 2.0, 1.5
SAMPLE_S = 8.0  # how much of its start stands for a whole file
MOST_REASONS = 3  # the chapter's defects say the rest


def book_document(session: Session, selection: Selection) -> PageBook:
    revision = revision_of(session, selection.scope)  # first, so that a change meanwhile shows as a newer one
    takes = {take.chapter_id: take for take in selection.takes}
    defects = list(find_defects(session, selection.scope, with_fingerprint=True))
    by_chapter = defaultdict(list)
    for defect in defects:
        by_chapter[defect["chapter_id"]].append(defect)
    metrics, failed = _metrics(session, selection)
    least_mos = _least_mos(session, selection)
    changes = changes_of(session, selection, by_chapter, metrics)
    batches = _batches(session, selection)
    reasons, why = _reasons_to_fail(session, selection)
    places = [_defect(defect, takes, changes) for defect in defects]
    return {
        "project": selection.project.name,
        "project_id": selection.project.id,
        "batch_id": selection.batch.id if selection.batch else None,
        "revision": revision,
        "passed": not reasons and not any(why.values()),
        "reasons": reasons,
        "is_running": not all(batch.is_over for batch in batches),
        "notices": list(dict.fromkeys(b.voice_notice for b in batches if b.voice_notice and b.voice_model)),
        "kinds": {kind: registry().kind(kind).label for kind in {defect["kind"] for defect in defects}},
        "metrics": {
            m.name: {"label": m.label, "unit": m.unit, "digits": m.digits} for m in registry().metrics.values()
        },
        "batches": {batch.id: _rules(batch) for batch in batches},
        "chapters": [
            _chapter(take, metrics[number], failed[number], why[number], changes.get(number), least_mos.get(number))
            for number, take in takes.items()
        ],
        "defects": places,
        "causes": dict(Counter(place["cause"] for place in places if place["cause"])),
    }


def revision_of(session: Session, scope: Scope) -> str:
    """Changes whenever the book's document would, and costs far less."""
    project = find_project(session, scope.project) if scope.batch is None else find_batch(session, scope.batch).project
    batches = select(Batch.id, Batch.state).where(Batch.project_id == project.id).order_by(Batch.id)
    unfinished = select(Batch.id).where(Batch.project_id == project.id, Batch.finished_at.is_(None))
    steps = select(func.count()).where(Step.batch_id.in_(unfinished), Step.state == StepState.DONE)
    defects = select(func.max(DefectRow.id), func.max(DefectRow.decided_at)).where(DefectRow.project_id == project.id)
    found = [str(session.execute(query).all()) for query in (batches, steps, defects)]
    return key_of(found, lexicon_of(session, project.id))


def _reasons_to_fail(session: Session, selection: Selection) -> tuple[list[str], Mapping[int, list[str]]]:
    """Those of the whole book, and those of each chapter. For a project it is what `gate` says."""
    if selection.batch:
        unfinished = [f"Not checked: batch {selection.batch.id} is {selection.batch.state}"]
        why = {take.chapter_id: unfinished if take.passed is None else take.reasons for take in selection.takes}
        reasons = batch_reasons(session, selection.batch)
    else:
        verdict = project_verdict(session, selection.project.id)
        why, reasons = defaultdict(list), list(verdict.reasons)
        why.update((chapter.chapter_id, list(chapter.reasons)) for chapter in verdict.chapters)
    return reasons, why


def _batches(session: Session, selection: Selection) -> Sequence[Batch]:
    """Those whose results are shown, or are awaited."""
    if selection.batch:
        return [selection.batch]
    standing = select(Take.batch_id).join(Standing).join(Chapter, Chapter.id == Standing.chapter_id)
    wanted = Batch.id.in_(standing.where(Chapter.project_id == selection.project.id))
    return session.scalars(select(Batch).where(wanted).order_by(Batch.id)).all()


def _metrics(session: Session, selection: Selection) -> tuple[dict[int, Metrics], dict[int, list[str]]]:
    values: dict[int, Metrics] = defaultdict(dict)
    failed = defaultdict(list)
    measured = select(Take.chapter_id, MeasurementRow.metric, MeasurementRow.value, MeasurementRow.status)
    rows = session.execute(measured.select_from(MeasurementRow).join(Take).join(Chapter).where(_shown(selection)))
    for chapter_id, metric, value, status in rows:
        if value is not None:
            values[chapter_id][metric] = round(value, 4)
        elif status == Status.FAILED:
            failed[chapter_id].append(metric)
    return values, failed


def _least_mos(session: Session, selection: Selection) -> dict[int, float | None]:
    measured = select(Take.chapter_id, MeasurementRow.settings).select_from(MeasurementRow).join(Take).join(Chapter)
    rows = session.execute(measured.where(_shown(selection), MeasurementRow.metric == MOS.name))
    return {chapter_id: settings.get("limit") for chapter_id, settings in rows}


def _shown(selection: Selection) -> ColumnElement[bool]:
    """Which measurements the page has."""
    return selection.holds if selection.batch else IS_CURRENT_MEASUREMENT & (Chapter.project_id == selection.project.id)


def _rules(batch: Batch) -> BatchRules:
    options, ranges = batch.options, dict(batch.options.rules.ranges)
    for check in (check for name, check in registry().checks.items() if name in batch.checks):
        ranges |= {m.name: m.limit(check.settings_in(options)) for m in check.metrics if m.limit}
    if batch.voice_model:
        ranges[SIMILARITY.name] = Range(min=similarity_limit(options, batch.voice_model))
    limits = {metric: Limit(min=limit.min, max=limit.top) for metric, limit in ranges.items()}
    return {"mode": options.mode, "profile": options.profile, "limits": limits, "at": batch.created_at.isoformat()}


def _chapter(
    take: Take,
    metrics: Metrics,
    failed: list[str],
    reasons: list[str],
    changes: Changes | None,
    least_mos: float | None,
) -> PageChapter:
    return {
        "id": take.chapter_id,
        "take_id": take.id,
        "batch_id": take.batch_id,
        "file": take.file,
        "character": take.character,
        "matched": take.matched,
        "duration_s": take.duration_s,
        "is_checked": take.passed is not None,
        "metrics": metrics,
        "failed_metrics": failed,
        "least_mos": least_mos,
        "since_batch": changes.since_batch if changes else None,
        "fixed": [_fixed(old) for old in gather(changes.fixed)] if changes else [],
        "passed": not reasons,
        "reasons": reasons[:MOST_REASONS],
        "reason_count": len(reasons),
    }


def _fixed(old: DefectRecord) -> FixedDefect:
    return {
        "severity": old["severity"],
        "kind": old["kind"],
        "message": old["message"],
        "start_s": old["start_s"],
        "cause": _cause_key(old),
    }


def _cause_key(defect: DefectRecord) -> str | None:
    cause = cause_in_project(defect)
    return cause and key_of(cause)[:16]


def _defect(defect: DefectRecord, takes: Mapping[int, Take], changed: Mapping[int, Changes]) -> PageDefect:
    judged, chapter_id = SimpleNamespace(**defect), defect["chapter_id"]
    take, changes = (None, None) if chapter_id is None else (takes.get(chapter_id), changed.get(chapter_id))
    return {
        "id": defect["id"],
        "chapter_id": defect["chapter_id"],
        "severity": defect["severity"],
        "kind": defect["kind"],
        "message": defect["message"],
        "start_s": defect["start_s"],
        "end_s": defect["end_s"],
        "expected": defect["expected"],
        "heard": defect["heard"],
        "confidence": defect["confidence"],
        "decision": defect["decision"],
        "note": defect["note"],
        "key": (defect["fingerprint"] or key_of(defect["id"]))[:16],
        "cause": _cause_key(defect),
        "fix": registry().remedy(defect["kind"], defect["context"]),
        "details": defect["context"].get("details"),
        "page": defect["context"].get("page"),
        "blocks": stops_a_pass(judged),
        "dismissable": can_be_dismissed(judged),
        "names": names_in(defect["kind"], defect["expected"]),
        "change": ("remaining" if defect["id"] in changes.remaining else "new") if changes else None,
        "play": _span_to_play(defect, take.duration_s) if take and take.duration_s else None,
    }


def _span_to_play(defect: DefectRecord, duration_s: float) -> Span | None:
    if defect["start_s"] is None:
        start_s, end_s = 0.0, SAMPLE_S
    else:
        start_s, end_s = defect["start_s"] - LEAD_IN_S, (defect["end_s"] or defect["start_s"]) + LEAD_OUT_S
    start_s, end_s = round(max(0.0, start_s), 2), round(min(duration_s, end_s), 2)
    return (start_s, end_s) if start_s < end_s else None
