"""The content of `defects.json`, `report.json` and `gate --json`."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import TypedDict

from sqlalchemy import select
from sqlalchemy.orm import Session

from prooflisten.findings import Json, Severity, Status
from prooflisten.proofing.credits.announcement import forgiven
from prooflisten.store.gate import ProjectVerdict
from prooflisten.store.items import find_items
from prooflisten.store.queries import Scope, find_measurements
from prooflisten.store.records import ItemRecord, MeasurementRecord
from prooflisten.store.tables import Batch, Project, Take
from prooflisten.store.to_come import titles_to_come
from prooflisten.store.verdicts import batch_reasons, is_fully_checked


class DefectsDocument(TypedDict):
    defects: list[ItemRecord]
    summary: dict[str, int]


class Unmeasured(TypedDict):
    status: str
    why: str | None


class ReportChapter(TypedDict):
    chapter_id: int
    file: str
    character: str | None
    duration_s: float | None
    passed: bool
    reasons: list[str]
    matched: str | None
    announcements: list[Json]
    metrics: dict[str, float | None]
    unmeasured: dict[str, Unmeasured]  # by metric, as are the models
    models: dict[str, str]


class ReportDocument(TypedDict):
    passed: bool
    fully_checked: bool
    reasons: list[str]  # those that concern no one chapter
    project: str
    project_id: int
    batch_id: int
    mode: str
    profile: str
    notices: list[str]
    chapters: list[ReportChapter]


def defects_document(defects: Sequence[ItemRecord]) -> DefectsDocument:
    severities = Counter(defect["severity"] for defect in defects)
    summary = {
        "total_defects": len(defects),
        "warnings": severities[Severity.WARNING],
        "errors": severities[Severity.ERROR],
        "critical": severities[Severity.CRITICAL],
    }
    return {"defects": list(defects), "summary": summary}


def batch_defects_document(session: Session, batch: Batch) -> DefectsDocument:
    return defects_document(find_items(session, Scope(batch=batch.id)))


def report_document(session: Session, batch: Batch) -> ReportDocument:
    measured: dict[int, dict[str, MeasurementRecord]] = defaultdict(dict)
    for row in find_measurements(session, Scope(batch=batch.id)):
        measured[row["chapter_id"]][row["metric"]] = row
    takes = session.scalars(select(Take).where(Take.batch_id == batch.id).order_by(Take.id))
    metrics = [metric for check in batch.checks.values() for metric in check["metrics"]]
    chapters = [_chapter(take, metrics, measured[take.chapter_id]) for take in takes]
    reasons = batch_reasons(session, batch)
    return {
        "passed": not reasons and all(chapter["passed"] for chapter in chapters),
        "fully_checked": is_fully_checked(session, batch),
        "reasons": reasons,
        "project": batch.project.name,
        "project_id": batch.project_id,
        "batch_id": batch.id,
        "mode": batch.mode,
        "profile": batch.options.profile,
        "notices": [batch.voice_notice] if batch.voice_notice and batch.voice_model else [],
        "chapters": chapters,
    }


def gate_document(session: Session, project: Project, verdict: ProjectVerdict) -> Json:
    return {
        "project": project.name,
        "passed": verdict.passed,
        "reasons": verdict.reasons,
        "to_come": titles_to_come(session, [project.id]).get(project.id, []),
        "chapters": [{**vars(chapter), "passed": not chapter.reasons} for chapter in verdict.chapters],
    }


def _chapter(take: Take, metrics: Sequence[str], measured: dict[str, MeasurementRecord]) -> ReportChapter:
    rows = {metric: measured.get(metric) for metric in (*metrics, *measured)}
    wer = measured.get("wer_score")
    return {
        "chapter_id": take.chapter_id,
        "file": take.file,
        "character": take.character,
        "duration_s": take.duration_s,
        "passed": bool(take.passed),
        "reasons": ["Its batch has not finished"] if take.passed is None else take.reasons,
        "matched": take.matched,
        "announcements": [each.to_json() for each in forgiven(wer["settings"] if wer else {})],
        "metrics": {metric: row["value"] if row else None for metric, row in rows.items()},
        "unmeasured": {metric: _why_not(row) for metric, row in rows.items() if not row or row["value"] is None},
        "models": {metric: row["model"] for metric, row in rows.items() if row and row["model"]},
    }


def _why_not(row: MeasurementRecord | None) -> Unmeasured:
    if row is None:
        return {"status": Status.FAILED, "why": "its batch has not finished"}
    return {"status": row["status"], "why": row["note"]}
