"""The chapters of a book's manuscript that no file reads yet.

A batch of one chapter passes by itself, and makes no claim to be the book. So the project has a defect for the rest,
which follows from the chapters as they stand.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence

from sqlalchemy import select
from sqlalchemy.orm import Session

from prooflisten.checks.aspects import Aspect
from prooflisten.findings import Context, Defect, Kind
from prooflisten.hashing import key_of
from prooflisten.kinds import TO_COME
from prooflisten.proofing.matching.book import gaps_and_doubles
from prooflisten.proofing.matching.part import Part, PlacedFile
from prooflisten.store.database import in_chunks
from prooflisten.store.queries import IS_CURRENT, IS_OPEN
from prooflisten.store.results import defect_columns
from prooflisten.store.tables import Chapter, Decision, DefectRow, ManuscriptRow, Standing, StepKind, Take

STANDINGS = "standings"  # in place of a step's kind


def titles_to_come(session: Session, project_ids: Collection[int]) -> dict[int, list[str]]:
    """By project, in the manuscript's order. What a reviewer has dismissed is not to come."""
    found = select(DefectRow.project_id, DefectRow.context).where(DefectRow.take_id.is_(None), IS_OPEN, IS_CURRENT)
    found = found.where(DefectRow.step.is_not(None), DefectRow.kind.in_([Kind.MISSING, TO_COME.name]))
    rows = [
        row for some in in_chunks(project_ids) for row in session.execute(found.where(DefectRow.project_id.in_(some)))
    ]
    titles: dict[int, list[str]] = defaultdict(list)
    for project_id, context in sorted(rows, key=lambda row: row.context.get("text_start", 0)):
        titles[project_id] += context.get("details", {}).get("titles", ())
    return dict(titles)


def restate_to_come(session: Session, project_id: int) -> None:
    """Call it once the standings are right. While a file has yet to find its place, the last answer holds."""
    standing = select(Take).join(Standing).join(Chapter, Chapter.id == Take.chapter_id)
    standing = standing.where(Chapter.project_id == project_id, Standing.aspect == Aspect.TEXT, Take.whole_book)
    takes = session.scalars(
        standing.order_by(Chapter.position, Chapter.id).execution_options(populate_existing=True)
    ).all()
    if any(take.passed is None for take in takes):
        return
    own = select(DefectRow).filter_by(project_id=project_id, take_id=None, step=STANDINGS)
    rows = session.scalars(own).all()
    left_out = [row for row in rows if row.decision == Decision.DISMISSED]
    kept = set()
    for defect in _unreported(session, project_id, takes):
        row = next((row for row in left_out if _holds(row.context, defect.context)), None)
        kept.add(row or _stored(session, project_id, defect, rows))
    for row in set(rows) - kept:
        session.delete(row)
    session.flush()


def _stored(session: Session, project_id: int, defect: Defect, rows: Sequence[DefectRow]) -> DefectRow:
    """The same text keeps its row, and so its note."""
    span = _span(defect.context)
    row = next((row for row in rows if _span(row.context) == span), None) or DefectRow(
        project_id=project_id, step=STANDINGS, fingerprint=key_of(span), **defect_columns(defect)
    )
    session.add(row)
    return row


def _span(context: Context) -> tuple[str, int, int]:
    return context["manuscript_key"], context["text_start"], context["text_end"]


def _unreported(session: Session, project_id: int, takes: Sequence[Take]) -> Iterator[Defect]:
    """Less what a batch has reported as missing or skipped, so that a gap is decided once."""
    files = defaultdict(list)
    for take in takes:
        part = Part.from_json(take.part) if take.part else None
        files[take.manuscript_key].append(PlacedFile(take.file, take.duration_s or 0.0, part))
    gaps = select(DefectRow.context).filter_by(project_id=project_id, step=StepKind.CONSISTENCY)
    for key in filter(None, files):
        reported = session.scalars(gaps.where(DefectRow.kind.in_([Kind.MISSING, Kind.OMISSION]), IS_CURRENT)).all()
        manuscript = session.get_one(ManuscriptRow, key).to_manuscript().without_asides
        for defect in gaps_and_doubles(files[key], manuscript, is_whole=True).book:
            context = defect.context | Context(manuscript_key=key)
            if not any(_holds(Context(manuscript_key=key) | other, context) for other in reported):
                titles = context["details"]["titles"]
                what = f"{len(titles)} chapters, {titles[0]} to {titles[-1]}" if titles[1:] else titles[0]
                yield TO_COME.defect(f"Still to come: {what}", context=context)


def _holds(outer: Context, inner: Context) -> bool:
    return (
        outer.get("manuscript_key") == inner["manuscript_key"]
        and outer.get("text_start", 0) <= inner["text_start"]
        and inner["text_end"] <= outer.get("text_end", 0)
    )
