"""One chapter's defects as markers for an audio editor. A defect of the whole file is a point at its start."""

import io
import re
from collections.abc import Sequence

from prooflisten.audio.wav_writer import Cue
from prooflisten.reports.exports.timecodes import editor_time
from prooflisten.reports.spreadsheet import write_csv
from prooflisten.store.records import DefectRecord

_BREAKS = re.compile(r"[\s\x00-\x1f\x7f-\x9f]+")


def audacity(defects: Sequence[DefectRecord]) -> str:
    labels = ((*_times(defect), _name_and_note(defect)) for defect in defects)
    return "".join(f"{start_s:.6f}\t{end_s:.6f}\t{text}\n" for start_s, end_s, text in labels)


def reaper(defects: Sequence[DefectRecord]) -> str:
    rows = []
    for number, defect in enumerate(defects, 1):
        start_s, end_s = _times(defect)
        extent = (editor_time(end_s), editor_time(end_s - start_s)) if end_s > start_s else ("", "")
        rows.append(
            (f"{'R' if end_s > start_s else 'M'}{number}", _name_and_note(defect), editor_time(start_s), *extent)
        )
    file = io.StringIO()
    write_csv(file, ("#", "Name", "Start", "End", "Length"), rows)
    return file.getvalue()


def audition(defects: Sequence[DefectRecord]) -> str:
    """Audition quotes no field, so none may hold a tab or a line break."""
    rows = [("Name", "Start", "Duration", "Time Format", "Type", "Description")]
    for defect in defects:
        start_s, end_s = _times(defect)
        rows.append(
            (_name(defect), editor_time(start_s), editor_time(end_s - start_s), "decimal", "Cue", _note(defect))
        )
    return "".join("\t".join(row) + "\r\n" for row in rows)


def cues(defects: Sequence[DefectRecord]) -> list[Cue]:
    return [Cue(*_times(defect), _name(defect), _note(defect)) for defect in defects]


def on_one_line(text: str) -> str:
    return _BREAKS.sub(" ", text).strip()


def _times(defect: DefectRecord) -> tuple[float, float]:
    start_s = round(defect["start_s"] or 0.0, 3)
    return start_s, max(start_s, round(defect["end_s"] or 0.0, 3))


# These start with words of our own, so that a spreadsheet takes none for a formula.
def _name(defect: DefectRecord) -> str:
    return on_one_line(f"{defect['severity']} {defect['kind']}: {defect['message']}")


def _note(defect: DefectRecord) -> str:
    return on_one_line(f"Note: {defect['note']}") if defect["note"] else ""


def _name_and_note(defect: DefectRecord) -> str:
    return " | ".join(filter(None, (_name(defect), _note(defect))))
