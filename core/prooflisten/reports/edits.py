"""The list of a book's edits, for a spreadsheet."""

import io
from collections.abc import Iterable

from prooflisten.audio.edit_list import Join
from prooflisten.reports.exports.timecodes import editor_time
from prooflisten.reports.spreadsheet import write_csv

HEADER = (
    *("File", "Time", "Until", "Edit", "Text"),
    *("Source", "Source from", "Source to", "Pickup file", "Pickup time"),
    *("Gain dB", "Room tone s", "Warning"),
)


def edits_csv(joins: Iterable[tuple[str, str, Join]]) -> bytes:
    """Each join comes after the names of its edited file and its unedited one."""
    file = io.StringIO()
    write_csv(file, HEADER, (_row(*each) for each in joins))
    return file.getvalue().encode("utf-8-sig", "backslashreplace")  # without the mark Excel garbles accents


def _row(file: str, source: str, join: Join) -> tuple[object, ...]:
    pickup = join.edit.pickup
    return (
        *(file, *map(editor_time, join.new_s), join.edit.name, join.edit.text),
        *(source, *map(editor_time, join.old_s), pickup and pickup.file, pickup and editor_time(pickup.start_s)),
        *(join.gain_db, join.room_tone_s, "; ".join(join.warnings)),
    )
