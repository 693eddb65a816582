"""What the review page's scripts are given. Each record goes out as JSON just as it is."""

from typing import Literal, NotRequired, TypedDict

from prooflisten.audio.reader import Span
from prooflisten.findings import Json

Metrics = dict[str, float]  # those of a chapter that have a value
Piece = str | tuple[str, int]  # plain text, or the text of a defect with its id


class MetricWording(TypedDict):
    label: str
    unit: str
    digits: int


class Limit(TypedDict):
    min: float | None
    max: float | None


class BatchRules(TypedDict):
    mode: str
    profile: str
    limits: dict[str, Limit]  # by metric
    at: str  # when the batch was submitted


class FixedDefect(TypedDict):
    severity: str
    kind: str
    message: str
    start_s: float | None
    cause: str | None


class PageChapter(TypedDict):
    id: int
    take_id: int
    batch_id: int
    file: str
    character: str | None
    matched: str | None  # its part of a whole book's manuscript
    duration_s: float | None
    is_checked: bool
    metrics: Metrics
    failed_metrics: list[str]
    least_mos: float | None  # its own limit, which is lower than its batch's if it is short
    since_batch: int | None  # of the earlier take that it is compared with
    fixed: list[FixedDefect]
    passed: bool
    reasons: list[str]  # the first few
    reason_count: int


class PageDefect(TypedDict):
    """One place. The page lists those that have one cause as one item."""

    id: int
    chapter_id: int | None
    severity: str
    kind: str
    message: str
    start_s: float | None
    end_s: float | None
    expected: str | None
    heard: str | None
    confidence: float | None
    decision: str | None
    note: str | None
    key: str  # equal for the same fault in the same audio
    cause: str | None  # equal for the places of one item
    fix: str
    details: Json | None  # whatever is particular to its check
    page: str | None
    blocks: bool  # it stops its chapter from passing
    dismissable: bool
    names: list[str]  # what "This name is right" would add to the word list
    change: Literal["new", "remaining"] | None  # None with no earlier take to compare with
    play: Span | None
    sound: NotRequired[int]  # in `report.html`, which of its excerpts to play


class LeftOut(TypedDict):
    """What did not fit into `report.html`."""

    chapters: int
    passed: int
    duration_s: float
    defects: int  # whole items
    places: int  # of the items that it has


class PageBook(TypedDict):
    project: str
    project_id: int
    batch_id: int | None  # None for the state of each chapter
    revision: str
    passed: bool
    reasons: list[str]  # those that concern no one chapter
    is_running: bool
    notices: list[str]
    kinds: dict[str, str]  # each one's label
    metrics: dict[str, MetricWording]
    batches: dict[int, BatchRules]
    chapters: list[PageChapter]
    defects: list[PageDefect]
    causes: dict[str, int]  # how many places each has
    left_out: NotRequired[LeftOut]


class ChapterDetail(TypedDict):
    """It has the manuscript's text, or failing that the transcript."""

    waveform: str | None
    text: NotRequired[list[Piece]]
    announcements: NotRequired[list[Json]]  # spoken before and after that text
    transcript: NotRequired[list[tuple[float, str]]]  # each line with its start
