"""The rows that queries give. They go out as JSON just as they are, so their keys are public."""

from typing import TypedDict

from prooflisten.findings import Context, Json


class DefectRecord(TypedDict):
    id: int
    stage: str
    severity: str
    kind: str
    message: str
    chapter_id: int | None  # None, like `file`, for a defect of the whole book
    file: str | None
    start_s: float | None  # None, like `end_s`, for a defect of the whole file
    end_s: float | None
    expected: str | None
    heard: str | None
    confidence: float | None
    context: Context
    project_id: int
    batch_id: int | None  # None if a caller logged it against the project
    decision: str | None
    note: str | None


class ItemRecord(DefectRecord):
    """One cause. It has the values of its first place, the lowest id and the worst severity."""

    places: list[DefectRecord]  # at least one, in listening order


class MeasurementRecord(TypedDict):
    id: int
    chapter_id: int
    file: str
    metric: str
    value: float | None
    status: str
    note: str | None  # why there is no value
    model: str | None
    settings: Json
    project_id: int
    batch_id: int
