"""What the API takes and gives, for OpenAPI. The keys are those of the commands' `--json`."""

from datetime import datetime
from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field

from prooflisten.findings import Severity, Status
from prooflisten.store.queries import LARGEST_ID
from prooflisten.store.tables import BatchState, Decision

LONGEST_NOTE = 2000
RowId = Annotated[int, Field(ge=0, le=LARGEST_ID)]


class Project(BaseModel):
    id: int
    name: str
    created_at: datetime


class Batch(BaseModel):
    model_config = ConfigDict(extra="allow")  # all that `status --json` has

    id: int
    project: str
    project_id: int
    state: BatchState
    passed: Annotated[bool | None, Field(description="Null until it is over. A cancelled batch has not passed")]
    is_reply: Annotated[bool, Field(description="It holds a narrator's pickups, and its `passed` stays null")]
    notices: Annotated[list[str], Field(description="What may surprise, such as a file that was passed over")]
    chapters_total: int
    blocks_done: int
    blocks_total: int
    waiting_for: str | None
    time_left_s: float | None
    created_at: datetime
    finished_at: datetime | None


class Place(BaseModel):
    id: int
    stage: str
    severity: Severity
    kind: str
    message: str
    chapter_id: int | None
    file: str | None
    start_s: float | None
    end_s: float | None
    expected: str | None
    heard: str | None
    confidence: float | None
    context: dict[str, Any]
    project_id: int
    batch_id: int | None
    decision: Decision | None
    note: str | None


class Defect(Place):
    """One cause. It has the values of its first place, the lowest id and the worst severity."""

    places: list[Place]


class Measurement(BaseModel):
    id: int
    chapter_id: int
    file: str
    metric: str
    value: float | None
    status: Status
    note: str | None
    model: str | None
    settings: dict[str, Any]
    project_id: int
    batch_id: int


class Paged(BaseModel):
    next_after_id: Annotated[int | None, Field(description="`after_id` for the next page; null on the last")]


class Projects(Paged):
    projects: list[Project]


class Batches(Paged):
    batches: list[Batch]


class Defects(Paged):
    defects: list[Defect]


class Measurements(Paged):
    measurements: list[Measurement]


class Ruling(BaseModel):
    """A key that is left out keeps its value."""

    model_config = ConfigDict(extra="forbid")

    decision: Annotated[Decision | None, Field(description="null opens the defect again")] = None
    note: Annotated[str | None, Field(max_length=LONGEST_NOTE)] = None


class PlaceRuling(Ruling):
    id: RowId


class Review(Ruling):
    """Without `places` it is for the whole defect. Once its places differ, a decision is for the undecided ones."""

    places: Annotated[
        list[PlaceRuling] | None, Field(min_length=1, description="only these; each may have values of its own")
    ] = None


class NameUndo(BaseModel):
    model_config = ConfigDict(extra="forbid")

    decision: Annotated[Decision | None, Field(description="that the defect had")]
    places: Annotated[list[RowId], Field(description="of the defect, that had that decision")] = []
    others: Annotated[list[RowId], Field(description="dismissed with it")]
    words: Annotated[list[Annotated[str, Field(min_length=1)]], Field(description="that were new to the word list")]


class ConfirmedName(BaseModel):
    words: Annotated[list[str], Field(description="now in the project's word list")]
    defects: Annotated[list[Defect], Field(description="dismissed with it")]
    undo: Annotated[NameUndo, Field(description="the body for `name-is-right/undo`")]


class Words(BaseModel):
    words: list[str]
