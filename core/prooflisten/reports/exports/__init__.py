"""Exports: markers for editors, the pickup list, and transcripts. Dismissed defects are in none of them."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from sqlalchemy.orm import Session

from prooflisten.errors import UsageError
from prooflisten.recognition.hearing import Line
from prooflisten.reports.chapter import transcript_of
from prooflisten.reports.exports import markers, pickups, regenerate, transcripts
from prooflisten.reports.exports.timelines import Timeline, timelines
from prooflisten.reports.selection import Selection
from prooflisten.store.media import MediaStore
from prooflisten.store.queries import IS_OPEN, find_defects
from prooflisten.store.records import DefectRecord
from prooflisten.store.tables import Decision, DefectRow

# No name ends in a bare ".txt": in the book's own folder that would overwrite a manuscript.
MARKERS = {
    "audacity": (".audacity.txt", markers.audacity),
    "reaper": (".reaper.csv", markers.reaper),
    "audition": (".audition.csv", markers.audition),
}
TRANSCRIPTS = {
    "srt": (".srt", transcripts.srt),
    "vtt": (".vtt", transcripts.vtt),
    "txt": (".transcript.txt", transcripts.txt),
    "jsonl": (".jsonl", transcripts.jsonl),
}
PICKUPS = ("pickups.xlsx", "pickups.csv")
CUED = "wav"  # too large to be an `Export`: see cued.py
FORMATS = (*MARKERS, CUED, "pickups", "regenerate", *TRANSCRIPTS)


@dataclass(frozen=True, kw_only=True)
class Export:
    name: str  # a relative path that stays inside its folder
    content: bytes
    is_empty: bool = False  # it has nothing to list
    is_part: bool = False  # one chapter of an M4B, which has a file of its own too


def export_files(
    session: Session, selection: Selection, form: str, *, accepted_only: bool, media: MediaStore
) -> Iterator[Export]:
    if (form := known_format(form)) in TRANSCRIPTS:
        return _transcripts(session, selection, form)
    if form == CUED:
        raise UsageError(f"{CUED} is as large as the book: write it with `prooflisten export --format {CUED}`")
    if form == "regenerate":
        return _failed_lines(session, selection, media, accepted_only)
    defects = defects_to_list(session, selection, accepted_only)
    return _markers(defects, selection, form) if form in MARKERS else _pickups(pickups.by_sentence(defects), selection)


def known_format(form: str) -> str:
    if (form := form.strip().lower()) not in FORMATS:
        raise UsageError(f"unknown format {form!r}: use one of {', '.join(FORMATS)}")
    return form


def defects_to_list(session: Session, selection: Selection, accepted_only: bool) -> list[DefectRecord]:
    wanted = DefectRow.decision == Decision.ACCEPTED if accepted_only else IS_OPEN
    return list(find_defects(session, selection.scope, where=[wanted]))


def _transcripts(session: Session, selection: Selection, form: str) -> Iterator[Export]:
    suffix, write = TRANSCRIPTS[form]
    for timeline in timelines(selection.takes):
        lines = [
            Line(start_s + line.start_s, start_s + line.end_s, line.text)
            for take, start_s in timeline.takes
            for line in transcript_of(session, take)
            if line.text.strip()
        ]
        yield _file(timeline, suffix, write(lines), is_empty=not lines)


def _failed_lines(session: Session, selection: Selection, media: MediaStore, accepted_only: bool) -> Iterator[Export]:
    if accepted_only:
        chapters = {defect["chapter_id"] for defect in defects_to_list(session, selection, accepted_only)}
        takes = [take for take in selection.takes if take.chapter_id in chapters]
    else:
        takes = regenerate.failed_takes(session, selection)
    for name, content, is_empty in regenerate.lists_of(
        takes, regenerate.listed_lines(session, selection, media), media
    ):
        yield Export(name=name, content=content, is_empty=is_empty)


def _markers(defects: Sequence[DefectRecord], selection: Selection, form: str) -> Iterator[Export]:
    by_chapter = defaultdict(list)
    for defect in defects:
        by_chapter[defect["chapter_id"]].append(defect)
    suffix, write = MARKERS[form]
    for timeline in timelines(selection.takes):
        found = [_moved(each, start_s) for take, start_s in timeline.takes for each in by_chapter[take.chapter_id]]
        yield _file(timeline, suffix, write(found), is_empty=not found)


def _moved(defect: DefectRecord, by_s: float) -> DefectRecord:
    return defect | {"start_s": by_s + (defect["start_s"] or 0.0), "end_s": by_s + (defect["end_s"] or 0.0)}


def _pickups(defects: Sequence[DefectRecord], selection: Selection) -> Iterator[Export]:
    starts: pickups.Starts = {take.chapter_id: take.span_s[0] for take in selection.takes if take.span_s}
    contents = pickups.as_xlsx(defects, starts, book=selection.project.name), pickups.as_csv(defects, starts)
    for name, content in zip(PICKUPS, contents, strict=True):
        yield Export(name=name, content=content, is_empty=not defects)


def _file(timeline: Timeline, suffix: str, text: str, *, is_empty: bool) -> Export:
    content = text.encode("utf-8", "backslashreplace")
    return Export(name=timeline.stem + suffix, content=content, is_empty=is_empty, is_part=timeline.is_part)
