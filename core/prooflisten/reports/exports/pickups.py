"""The list that goes to the narrator."""

import io
from collections.abc import Mapping, Sequence

from prooflisten.checks.registry import registry
from prooflisten.kinds import TO_COME
from prooflisten.proofing.kinds import RETAKE
from prooflisten.reports.exports.markers import on_one_line
from prooflisten.reports.exports.timecodes import editor_time
from prooflisten.reports.spreadsheet import write_csv, xlsx
from prooflisten.store.items import cause_in_project, gather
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
FAST_CHARACTERS_A_SECOND = 20
NOT_FOR_THE_NARRATOR = (RETAKE.name, TO_COME.name)

Starts = Mapping[int | None, float]  # for each chapter of an M4B, where in the file it starts


def by_sentence(places: Sequence[DefectRecord]) -> list[DefectRecord]:
    """A sentence is read again once, however many places of one cause it holds. `places` are in listening order."""
    rows: list[list[DefectRecord]] = []
    latest: dict[object, list[DefectRecord]] = {}
    for place in (place for place in places if place["kind"] not in NOT_FOR_THE_NARRATOR):
        cause = cause_in_project(place)
        if cause in latest and _share_a_sentence(latest[cause][0], place):
            latest[cause].append(place)
        else:
            rows.append([place])
            if cause:
                latest[cause] = rows[-1]
    return [item for row in rows for item in gather(row)]


def _share_a_sentence(first: DefectRecord, later: DefectRecord) -> bool:
    """Equal wording is not enough, since a refrain comes again."""
    one, other = first["context"], later["context"]
    if not (sentence := one.get("sentence")) or (first["file"], sentence) != (later["file"], other.get("sentence")):
        return False
    if "text_start" in one and "text_start" in other:
        return abs(other["text_start"] - one["text_start"]) < len(sentence)
    return ((later["start_s"] or 0.0) - (first["start_s"] or 0.0)) * FAST_CHARACTERS_A_SECOND < len(sentence)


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
