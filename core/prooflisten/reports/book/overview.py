"""What the overview says of the whole book: its verdict, its length, and a sample of its chapters for the charts."""

from math import ceil

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from prooflisten.reports.book.listing import Listing, open_counts
from prooflisten.reports.book.verdict import verdict_of
from prooflisten.reports.figures import figures_of
from prooflisten.reports.page_data import ChartedChapter, Overview
from prooflisten.reports.selection import IN_BOOK_ORDER, Extent
from prooflisten.store.tables import Chapter, Take
from prooflisten.store.to_come import titles_to_come

CHARTED = ("rms_db", "lufs", "mos_score", "speaker_similarity")
MOST_CHARTED = 500
MOST_REASONS = 100


def overview_of(session: Session, extent: Extent, listing: Listing) -> Overview:
    verdict, project_id = verdict_of(session, extent), extent.project.id
    duration_s = session.scalar(select(func.sum(Take.duration_s)).join(Chapter).where(extent.holds))
    return {
        "passed": verdict.passed,
        "reasons": list(verdict.reasons[:MOST_REASONS]),
        "reason_count": len(verdict.reasons),
        "chapter_count": verdict.chapters,
        "failing_count": verdict.failing,
        "duration_s": duration_s or 0.0,
        "open": open_counts(listing.places),
        "to_come": [] if extent.batch else titles_to_come(session, [project_id]).get(project_id, []),
        "charted": _charted(session, extent, stride=max(1, ceil(verdict.chapters / MOST_CHARTED))),
    }


def _charted(session: Session, extent: Extent, stride: int) -> list[ChartedChapter]:
    """Ids are given in order, so every so many of them are spread over the book, and the index alone finds them."""
    is_drawn = (Take.id if extent.batch else Chapter.id) % stride == 0
    chapters = select(Chapter.id, Take.file, Take.batch_id).join(Take).where(extent.holds, is_drawn)
    rows = session.execute(chapters.order_by(*IN_BOOK_ORDER).limit(2 * MOST_CHARTED)).all()
    figures = figures_of(session, extent, (row.id for row in rows), CHARTED)
    return [
        {
            "id": number,
            "file": file,
            "batch_id": batch_id,
            "metrics": figures[number].values,
            "least_mos": figures[number].least_mos,
        }
        for number, file, batch_id in rows
    ]
