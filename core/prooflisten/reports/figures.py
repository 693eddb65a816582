"""The measurements of some chapters, as the review page shows them."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from sqlalchemy import case, select, true
from sqlalchemy.orm import Session

from prooflisten.checks.aspects import Aspect
from prooflisten.checks.builtin.mos import MOS
from prooflisten.findings import Status
from prooflisten.reports.page_data import Metrics
from prooflisten.reports.selection import Extent
from prooflisten.store.database import in_chunks
from prooflisten.store.tables import MeasurementRow, Standing, Take


@dataclass
class Figures:
    values: Metrics = field(default_factory=dict)
    failed: list[str] = field(default_factory=list)
    least_mos: float | None = None

    def add(self, metric: str, value: float | None, status: str, least_mos: float | None) -> None:
        if value is not None:
            self.values[metric] = round(value, 4)
        elif status == Status.FAILED:
            self.failed.append(metric)
        self.least_mos = least_mos or self.least_mos


def figures_of(
    session: Session, extent: Extent, chapter_ids: Iterable[int], metrics: Sequence[str] = ()
) -> dict[int, Figures]:
    """By chapter. With no `metrics`, all of them."""
    least_mos = case((MeasurementRow.metric == MOS.name, MeasurementRow.settings["limit"].as_float()))
    measured = select(
        MeasurementRow.take_id,
        MeasurementRow.aspect,
        MeasurementRow.metric,
        MeasurementRow.value,
        MeasurementRow.status,
        least_mos,
    ).where(MeasurementRow.metric.in_(metrics) if metrics else true())
    found: dict[int, Figures] = defaultdict(Figures)
    for some in in_chunks(chapter_ids):
        # Joined here, since PostgreSQL would read both tables whole to join a few hundred chapters' rows.
        chapters = _whose_results(session, extent, some)
        for takes in in_chunks({take_id for take_id, _ in chapters}):
            rows = session.execute(measured.where(MeasurementRow.take_id.in_(takes)))
            for take_id, aspect, metric, value, status, limit in rows:
                if chapter_id := chapters.get((take_id, aspect)):
                    found[chapter_id].add(metric, value, status, limit)
    return found


def _whose_results(session: Session, extent: Extent, chapter_ids: Sequence[int]) -> dict[tuple[int, str], int]:
    """For each take and aspect that counts, its chapter."""
    if extent.batch:
        takes = select(Take.id, Take.chapter_id).where(Take.chapter_id.in_(chapter_ids), extent.is_its_take())
        return {(take_id, aspect): chapter_id for take_id, chapter_id in session.execute(takes) for aspect in Aspect}
    standing = select(Standing.take_id, Standing.aspect, Standing.chapter_id).where(
        Standing.chapter_id.in_(chapter_ids)
    )
    return {(take_id, aspect): chapter_id for take_id, aspect, chapter_id in session.execute(standing)}
