"""The measurements of some chapters, as the review page shows them."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from sqlalchemy import case, select
from sqlalchemy.orm import Session

from prooflisten.checks.builtin.mos import MOS
from prooflisten.findings import Status
from prooflisten.reports.page_data import Metrics
from prooflisten.reports.selection import Extent
from prooflisten.store.database import in_chunks
from prooflisten.store.queries import IS_CURRENT_MEASUREMENT
from prooflisten.store.tables import MeasurementRow, Take


@dataclass
class Figures:
    values: Metrics = field(default_factory=dict)
    failed: list[str] = field(default_factory=list)
    least_mos: float | None = None


def figures_of(
    session: Session, extent: Extent, chapter_ids: Iterable[int], metrics: Sequence[str] = ()
) -> dict[int, Figures]:
    """By chapter. With no `metrics`, all of them."""
    least_mos = case((MeasurementRow.metric == MOS.name, MeasurementRow.settings["limit"].as_float()))
    measured = select(Take.chapter_id, MeasurementRow.metric, MeasurementRow.value, MeasurementRow.status, least_mos)
    measured = measured.join_from(Take, MeasurementRow).where(
        extent.is_its_take() if extent.batch else IS_CURRENT_MEASUREMENT
    )
    if metrics:
        measured = measured.where(MeasurementRow.metric.in_(metrics))
    found: dict[int, Figures] = defaultdict(Figures)
    for some in in_chunks(chapter_ids):
        for chapter_id, metric, value, status, limit in session.execute(measured.where(Take.chapter_id.in_(some))):
            figures = found[chapter_id]
            if value is not None:
                figures.values[metric] = round(value, 4)
            elif status == Status.FAILED:
                figures.failed.append(metric)
            figures.least_mos = limit or figures.least_mos
    return found
