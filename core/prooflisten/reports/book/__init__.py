"""What the review page is given of a book: its totals, and a window on its chapters and defects."""

from collections.abc import Iterable, Sequence

from sqlalchemy import ColumnElement, func, select
from sqlalchemy.orm import Session

from prooflisten.checks.builtin.voice_match import SIMILARITY, similarity_limit
from prooflisten.checks.profiles import Range
from prooflisten.checks.registry import registry
from prooflisten.hashing import key_of
from prooflisten.reports.book.listing import Listing, is_decided
from prooflisten.reports.book.overview import overview_of
from prooflisten.reports.book.records import Records
from prooflisten.reports.book.window import PAGE_SIZE, Wanted, is_small, whole_window, window_on
from prooflisten.reports.page_data import BatchRules, Limit, PageBook
from prooflisten.reports.selection import Extent
from prooflisten.store.book_reasons import book_reasons
from prooflisten.store.database import in_chunks
from prooflisten.store.projects import lexicon_of
from prooflisten.store.tables import Batch, DefectRow, Standing, Step, StepState, Take


def book_document(session: Session, extent: Extent, wanted: Wanted | None = None) -> PageBook:
    """With nothing `wanted`, the whole book, however large."""
    listing = Listing(session, extent, asked := wanted or Wanted())
    is_whole = wanted is None or is_small(session, extent, listing)
    overview = overview_of(session, extent, listing) if asked.overview or is_whole else None
    if is_whole:
        window = whole_window(session, extent, listing, asked)
    else:
        window = window_on(session, extent, listing, asked, overview)
    records = Records(session, extent, listing, window)
    charted = [chapter["id"] for chapter in overview["charted"]] if overview else []
    batches = _batches(session, extent, {*window.chapter_ids, *charted})
    return {
        "project": extent.project.name,
        "project_id": extent.project.id,
        "batch_id": extent.batch.id if extent.batch else None,
        "revision": revision_of(session, extent.project.id),
        "is_running": not all(batch.is_over for batch in batches),
        "notices": list(dict.fromkeys(b.voice_notice for b in batches if b.voice_notice and b.voice_model)),
        "kinds": {kind: registry().kind(kind).label for kind in {item[0].kind for item in listing.items}},
        "metrics": {
            m.name: {"label": m.label, "unit": m.unit, "digits": m.digits} for m in registry().metrics.values()
        },
        "batches": {batch.id: _rules(batch) for batch in batches},
        "item_count": len(listing.items),
        "decided_count": sum(map(is_decided, listing.items)),
        "overview": overview,
        "is_whole": is_whole,
        "in_hand": {"chapter_id": window.chapter_id, "key": window.defect.key if window.defect else None},
        "page_size": PAGE_SIZE,
        "queue": window.queue,
        "table": window.table,
        "chapters": records.chapters(),
        "defects": records.defects(),
        "causes": records.causes(),
    }


def checks_of(project_id: int) -> ColumnElement[bool]:
    """The batches that bear on the book. A narrator's reply has none of its chapters."""
    return (Batch.project_id == project_id) & Batch.is_reply.is_not(True)


def revision_of(session: Session, project_id: int) -> str:
    """Changes whenever a document of the book would, and costs far less."""
    batches = select(Batch.id, Batch.state).where(checks_of(project_id)).order_by(Batch.id)
    unfinished = select(Batch.id).where(checks_of(project_id), Batch.finished_at.is_(None))
    steps = select(func.count()).where(Step.batch_id.in_(unfinished), Step.state == StepState.DONE)
    defects = select(func.max(DefectRow.id), func.count()).where(DefectRow.project_id == project_id)
    decided = select(func.max(DefectRow.decided_at)).filter_by(project_id=project_id)
    queries = batches, steps, defects, decided.where(DefectRow.decided_at.is_not(None))
    found = [str(session.execute(query).all()) for query in queries]
    return key_of(found, lexicon_of(session, project_id), book_reasons(session, [project_id])[project_id])


def _batches(session: Session, extent: Extent, chapter_ids: Iterable[int]) -> Sequence[Batch]:
    """Those whose results for these chapters are shown, or are awaited."""
    if extent.batch:
        return [extent.batch]
    standing = select(Take.batch_id).join(Standing).distinct()
    ids = {
        each
        for some in in_chunks(chapter_ids)
        for each in session.scalars(standing.where(Standing.chapter_id.in_(some)))
    }
    return session.scalars(select(Batch).where(Batch.id.in_(ids)).order_by(Batch.id)).all()


def _rules(batch: Batch) -> BatchRules:
    options, ranges = batch.options, dict(batch.options.rules.ranges)
    for check in (check for name, check in registry().checks.items() if name in batch.checks):
        ranges |= {m.name: m.limit(check.settings_in(options)) for m in check.metrics if m.limit}
    if batch.voice_model:
        ranges[SIMILARITY.name] = Range(min=similarity_limit(options, batch.voice_model))
    limits = {metric: Limit(min=limit.min, max=limit.top) for metric, limit in ranges.items()}
    return {"mode": options.mode, "profile": options.profile, "limits": limits, "at": batch.created_at.isoformat()}
