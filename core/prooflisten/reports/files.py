"""Writes a batch's reports."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from prooflisten.atomic import write_atomically
from prooflisten.reports.documents import DefectsDocument, ReportDocument, batch_defects_document, report_document
from prooflisten.store.database import Database
from prooflisten.store.media import MediaStore
from prooflisten.store.queries import find_batch


@dataclass(frozen=True, kw_only=True)
class Reports:
    report: ReportDocument
    defects: DefectsDocument
    files: tuple[Path, ...]


def to_json(document: Mapping[str, object]) -> str:
    return json.dumps(document, indent=1, ensure_ascii=False, allow_nan=False, default=lambda time: time.isoformat())


def write_reports(database: Database, media: MediaStore, batch_id: int, folder: Path) -> Reports:
    from prooflisten.reports.standalone import report_html  # the query commands need only `to_json`

    with database.read() as session:
        batch = find_batch(session, batch_id)
        report, defects = report_document(session, batch), batch_defects_document(session, batch)
    documents = {folder / "defects.json": defects, folder / "report.json": report}
    for path, document in documents.items():
        _write(path, to_json(document))
    page = folder / "report.html"
    _write(page, report_html(database, media, batch_id))
    return Reports(report=report, defects=defects, files=(page, *documents))


def _write(path: Path, text: str) -> None:
    with write_atomically(path) as file:
        file.write(text.encode("utf-8", "backslashreplace") + b"\n")
