"""`report.html`: the review page with its data and sound inside, within a bounded size."""

from base64 import b64encode
from collections import defaultdict
from collections.abc import Iterable

from prooflisten.audio.reader import Span
from prooflisten.causes import by_cause
from prooflisten.findings import Kind, Severity
from prooflisten.reports.book import book_document
from prooflisten.reports.changes import change_counts, changes_of
from prooflisten.reports.chapter import ChapterDocuments
from prooflisten.reports.excerpts import excerpt_span, mp3_excerpts
from prooflisten.reports.page import render_page
from prooflisten.reports.page_data import PageBook, PageDefect
from prooflisten.reports.selection import find_extent
from prooflisten.store.database import Database
from prooflisten.store.media import MediaStore
from prooflisten.store.queries import Scope
from prooflisten.store.tables import Decision

MOST_CHAPTERS = 1000
MOST_DEFECTS = 3000
MOST_CHARACTERS = 2_000_000  # of text, over all chapters
MOST_AUDIO_S = 30 * 60  # at 8 kB of page a second


def report_html(database: Database, media: MediaStore, batch_id: int) -> str:
    with database.read() as session:
        extent = find_extent(session, Scope(batch=batch_id))
        book, retaken = _bounded(book_document(session, extent)), change_counts(changes_of(session, extent))
        takes = {take.chapter_id: take for take in extent.takes_of(session, (c["id"] for c in book["chapters"]))}
        chapters, share = ChapterDocuments(session), MOST_CHARACTERS // max(1, len(book["chapters"]))
        details = {c["take_id"]: chapters.document(takes[c["id"]], share) for c in book["chapters"]}
    sounds: list[str] = []
    for chapter_id, wanted in _to_excerpt(book["defects"]).items():
        for span, mp3 in sorted(mp3_excerpts(media, takes[chapter_id], list(wanted)).items()):
            for defect in wanted[span]:
                defect["play"], defect["sound"] = span, len(sounds)
            sounds.append(b64encode(mp3).decode())
    return render_page(book["project"], {"book": book, "details": details, "sounds": sounds, "retaken": retaken})


def _urgency(defect: PageDefect) -> tuple[bool, int, bool, float]:
    is_dismissed = defect["decision"] == Decision.DISMISSED
    return is_dismissed, -Severity(defect["severity"]).rank, defect["start_s"] is None, -(defect["confidence"] or 1)


def _most_urgent_first(defects: Iterable[PageDefect]) -> list[PageDefect]:
    """The items take turns with their places, so that a crackle crowds out no other defect."""
    items = by_cause(sorted(defects, key=_urgency), lambda defect: defect["cause"])
    turns = [(turn, place) for places in items for turn, place in enumerate(places)]
    turns.sort(key=lambda each: (each[1]["decision"] == Decision.DISMISSED, each[0]))
    return [place for _, place in turns]


def _bounded(book: PageBook) -> PageBook:
    """Keep the failed chapters and the worst defects, and count the rest."""
    troubled = {defect["chapter_id"] for defect in book["defects"]}
    worst_first = sorted(book["chapters"], key=lambda chapter: (chapter["passed"], chapter["id"] not in troubled))
    kept = {None, *(chapter["id"] for chapter in worst_first[:MOST_CHAPTERS])}
    listed = _most_urgent_first(defect for defect in book["defects"] if defect["chapter_id"] in kept)
    kept_defects = {defect["id"] for defect in listed[:MOST_DEFECTS]}
    items = by_cause(book["defects"], lambda defect: defect["cause"])
    kept_items = [places for places in items if any(place["id"] in kept_defects for place in places)]
    return book | {
        "chapters": [chapter for chapter in book["chapters"] if chapter["id"] in kept],
        "defects": [defect for defect in book["defects"] if defect["id"] in kept_defects],
        "left_out": {
            "chapters": len(worst_first[MOST_CHAPTERS:]),
            "defects": len(items) - len(kept_items),
            "places": sum(map(len, kept_items)) - len(kept_defects),
        },
    }


def _to_excerpt(defects: list[PageDefect]) -> dict[int, dict[Span, list[PageDefect]]]:
    """By chapter and span, the defects whose sound fits in. A delivery rule is a matter for a meter, not the ear."""
    chosen: dict[int, dict[Span, list[PageDefect]]] = defaultdict(lambda: defaultdict(list))
    room_s = float(MOST_AUDIO_S)
    for defect in _most_urgent_first(defects):
        chapter_id, play = defect["chapter_id"], defect["play"]
        if chapter_id is None or play is None or defect["kind"] == Kind.DELIVERY:
            continue
        span = excerpt_span(*play)
        if span not in chosen[chapter_id]:
            room_s -= span[1] - span[0]
        if room_s < 0:
            break
        chosen[chapter_id][span].append(defect)
    return chosen
