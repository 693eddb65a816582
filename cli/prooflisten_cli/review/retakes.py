"""Choosing among the readings of a passage."""

from fastapi import APIRouter
from pydantic import BaseModel, ConfigDict, Field

from prooflisten.store.chosen import keep_reading
from prooflisten.store.items import item_of
from prooflisten.store.records import ItemRecord
from prooflisten.store.tables import DefectRow
from prooflisten_cli.review import records
from prooflisten_cli.review.context import Id, Store, fetch

router = APIRouter(prefix="/api", generate_unique_id_function=lambda route: route.name)


class KeptReading(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)

    reading: int = Field(description="Its place in the retake's `context.details.readings`, counted from 0")


@router.put("/defects/{defect_id}/kept-reading", response_model=records.Defect)
def choose_reading(store: Store, defect_id: Id, kept: KeptReading) -> ItemRecord:
    """Keep another complete reading of a retake's passage. Its retakes then name the spans of all the others."""
    with store.database.read() as session:
        defect = fetch(session, DefectRow, defect_id)
    keep_reading(store.database, defect, kept.reading)
    with store.database.read() as session:
        return item_of(session, fetch(session, DefectRow, defect_id))
