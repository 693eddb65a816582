"""The page's record of each chapter and defect in a window."""

from collections import defaultdict
from collections.abc import Sequence

from sqlalchemy import select
from sqlalchemy.orm import Session

from prooflisten.audio.reader import Span
from prooflisten.checks.pass_rule import can_be_dismissed
from prooflisten.checks.registry import registry
from prooflisten.reports.book.listing import Listing, open_counts
from prooflisten.reports.book.verdict import reasons_of
from prooflisten.reports.book.window import Window
from prooflisten.reports.changes import change_counts, changes_of
from prooflisten.reports.figures import figures_of
from prooflisten.reports.page_data import Cause, FixedDefect, PageChapter, PageDefect
from prooflisten.reports.selection import Extent
from prooflisten.store.database import in_chunks
from prooflisten.store.decisions import names_in
from prooflisten.store.items import gather
from prooflisten.store.queries import DEFECT_COLUMNS
from prooflisten.store.records import DefectRecord
from prooflisten.store.tables import DefectRow, Step, StepKind, StepState, Take

LEAD_IN_S, LEAD_OUT_S = 2.0, 1.5
SAMPLE_S = 8.0  # how much of its start stands for a whole file
MOST_REASONS = 3  # the chapter's defects say the rest


class Records:
    def __init__(self, session: Session, extent: Extent, listing: Listing, window: Window) -> None:
        self._session, self._extent, self._listing, self._window = session, extent, listing, window
        self._takes = {take.chapter_id: take for take in extent.takes_of(session, window.chapter_ids)}
        self._changes = {each.chapter_id: each for each in changes_of(session, extent, among=self._takes)}

    def chapters(self) -> list[PageChapter]:
        """In the book's order."""
        takes, tabled = list(self._takes.values()), set(self._window.tabled)
        figures = figures_of(self._session, self._extent, self._takes)
        reasons, proofed = reasons_of(self._session, self._extent, takes), _proofed_parcels(self._session, takes)
        chapters: list[PageChapter] = []
        for number, take in self._takes.items():
            changes, why, places = self._changes.get(number), reasons.get(number, []), self._listing.by_chapter[number]
            chapters.append(
                {
                    "id": number,
                    "take_id": take.id,
                    "batch_id": take.batch_id,
                    "file": take.file,
                    "character": take.character,
                    "matched": take.matched,
                    "duration_s": take.duration_s,
                    "is_checked": take.passed is not None,
                    "is_proofed": take.passed is not None or (take.batch_id, take.parcel) in proofed,
                    "metrics": figures[number].values,
                    "failed_metrics": figures[number].failed,
                    "least_mos": figures[number].least_mos,
                    "since_batch": changes.since_batch if changes else None,
                    "changes": change_counts([changes]) if changes else None,
                    "fixed": [_fixed(old) for old in gather(changes.fixed)] if changes else [],
                    "passed": not why,
                    "reasons": why[:MOST_REASONS],
                    "reason_count": len(why),
                    "place_count": len(places),
                    "open": open_counts(places),
                    "in_table": number in tabled,
                }
            )
        return chapters

    def defects(self) -> list[PageDefect]:
        """In listening order."""
        rows = {
            row.id: row
            for some in in_chunks(place.id for place in self._window.places)
            for row in self._session.execute(select(*DEFECT_COLUMNS).where(DefectRow.id.in_(some)))
        }
        listed = {item[0] for item in self._window.listed}
        defects: list[PageDefect] = []
        for place in self._window.places:
            row, take = rows[place.id], self._takes.get(place.chapter_id or 0)
            changes = self._changes.get(place.chapter_id or 0)
            defects.append(
                {
                    "id": place.id,
                    "chapter_id": place.chapter_id,
                    "severity": place.severity,
                    "kind": place.kind,
                    "message": row.message,
                    "start_s": row.start_s,
                    "end_s": row.end_s,
                    "expected": row.expected,
                    "heard": row.heard,
                    "confidence": row.confidence,
                    "decision": place.decision,
                    "note": place.note,
                    "key": place.key,
                    "cause": place.cause,
                    "number": place.number,
                    "in_list": place.item[0] in listed,
                    "fix": registry().remedy(place.kind, row.context),
                    "details": row.context.get("details"),
                    "page": row.context.get("page"),
                    "blocks": place.blocks,
                    "dismissable": can_be_dismissed(row),
                    "names": names_in(place.kind, row.expected),
                    "change": changes.of(place.id) if changes else None,
                    "play": _span_to_play(row.start_s, row.end_s, take.duration_s or 0.0) if take else None,
                }
            )
        return defects

    def causes(self) -> dict[str, Cause]:
        held = set(self._window.places)
        causes: dict[str, Cause] = {}
        for cause, item in {place.cause: place.item for place in self._window.places if place.cause}.items():
            absent: dict[str, list[int]] = defaultdict(list)
            for place in item:
                if place not in held:
                    absent[place.decision or ""].append(place.id)
            causes[cause] = {"count": len(item), "files": len({place.chapter_id for place in item}), "absent": absent}
        return causes


def _proofed_parcels(session: Session, takes: Sequence[Take]) -> set[tuple[int, int]]:
    """Each with its batch, of the batches that have yet to give their verdicts."""
    unfinished = {take.batch_id for take in takes if take.passed is None}
    done = select(Step.batch_id, Step.parcel).filter_by(kind=StepKind.PROOF, state=StepState.DONE)
    return {(row.batch_id, row.parcel) for row in session.execute(done.where(Step.batch_id.in_(unfinished)))}


def _fixed(old: DefectRecord) -> FixedDefect:
    return {"severity": old["severity"], "kind": old["kind"], "message": old["message"], "start_s": old["start_s"]}


def _span_to_play(start_s: float | None, end_s: float | None, duration_s: float) -> Span | None:
    start_s, end_s = (0.0, SAMPLE_S) if start_s is None else (start_s - LEAD_IN_S, (end_s or start_s) + LEAD_OUT_S)
    start_s, end_s = round(max(0.0, start_s), 2), round(min(duration_s, end_s), 2)
    return (start_s, end_s) if start_s < end_s else None
