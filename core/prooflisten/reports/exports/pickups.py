"""The list that goes to the narrator."""

import io
from collections.abc import Mapping, Sequence

from prooflisten.checks.registry import registry
from prooflisten.reports.exports.markers import on_one_line
from prooflisten.reports.exports.timecodes import editor_time
from prooflisten.reports.spreadsheet import write_csv, xlsx
from prooflisten.store.records import DefectRecord

WIDTHS = {
    "Chapter": 20,
    "Page": 7,
    "Time": 12,
    "Issue": 44,
    "Said": 26,
    "Should be": 26,
    "Sentence": 60,
    "Severity": 11,
    "Kind": 14,
    "Note": 32,
    "To fix": 36,
}
M4B_WIDTHS = WIDTHS | {"Time in file": 13}

Starts = Mapping[int | None, float]  # for each chapter of an M4B, where in the file it starts


def as_csv(defects: Sequence[DefectRecord], starts: Starts | None = None) -> bytes:
    file = io.StringIO()
    write_csv(file, list(M4B_WIDTHS if starts else WIDTHS), (_row(defect, starts) for defect in defects))
    return file.getvalue().encode("utf-8-sig", "backslashreplace")  # without the mark Excel garbles accents


def as_xlsx(defects: Sequence[DefectRecord], starts: Starts | None = None, *, book: str = "") -> bytes:
    rows = (_row(defect, starts) for defect in defects)
    return xlsx("Pickups", M4B_WIDTHS if starts else WIDTHS, rows, subject=on_one_line(book))


def _row(defect: DefectRecord, starts: Starts | None) -> list[str]:
    cells = [
        defect["file"],
        defect["context"].get("page"),
        None if defect["start_s"] is None else editor_time(defect["start_s"]),
        defect["message"],
        defect["heard"],
        defect["expected"],
        defect["context"].get("sentence"),
        defect["severity"],
        defect["kind"],
        defect["note"],
        registry().remedy(defect["kind"], defect["context"]),
    ]
    if starts:
        start_s = starts.get(defect["chapter_id"])
        cells.append(None if start_s is None else editor_time(start_s + (defect["start_s"] or 0.0)))
    return ["" if cell is None else on_one_line(str(cell)) for cell in cells]
