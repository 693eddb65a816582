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


class ChangeCounts(TypedDict):
    """What some new takes did to the items of the old ones."""

    takes: int
    fixed: int
    remaining: int
    new: int


class ChartedChapter(TypedDict):
    id: int
    batch_id: int
    file: str
    metrics: Metrics
    least_mos: float | None  # its own limit, which is lower than its batch's if it is short


class PageChapter(ChartedChapter):
    take_id: int
    character: str | None
    matched: str | None  # its part of a whole book's manuscript
    duration_s: float | None
    is_checked: bool
    is_proofed: bool  # it can be reviewed, although its batch may still be running
    failed_metrics: list[str]
    since_batch: int | None  # of the earlier take that it is compared with
    changes: ChangeCounts | None
    fixed: list[FixedDefect]
    passed: bool
    reasons: list[str]  # the first few
    reason_count: int
    place_count: int  # the window may have fewer
    open: dict[str, int]  # items, by severity
    in_table: bool  # it lies in the table's stretch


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
    number: int  # among those, from 1
    in_list: bool  # its item lies in the list's stretch
    fix: str
    details: Json | None  # whatever is particular to its check
    page: str | None
    blocks: bool  # it stops its chapter from passing
    dismissable: bool
    names: list[str]  # what "This name is right" would add to the word list
    change: Literal["new", "remaining"] | None  # None with no earlier take to compare with
    play: Span | None
    sound: NotRequired[int]  # in `report.html`, which of its excerpts to play


class Cause(TypedDict):
    count: int  # of its places
    files: int
    absent: dict[str, list[int]]  # the ids of the places that the window lacks, by decision; "" is undecided


class Stretch(TypedDict):
    """The part of a filtered list that a window has."""

    page: int  # the one that it is centred on
    before: int  # rows
    after: int


class InHand(TypedDict):
    """What the book has of the chapter and the defect that were asked for."""

    chapter_id: int | None
    key: str | None


class Overview(TypedDict):
    passed: bool
    reasons: list[str]  # the first of those that concern no one chapter
    reason_count: int
    chapter_count: int
    failing_count: int
    duration_s: float
    open: dict[str, int]  # items, by severity
    to_come: list[str]  # the titles of the chapters that have yet to be recorded
    charted: list[ChartedChapter]  # every chapter, or an even sample of many


class LeftOut(TypedDict):
    """What did not fit into `report.html`."""

    chapters: int
    defects: int  # whole items
    places: int  # of the items that it has


class PageBook(TypedDict):
    project: str
    project_id: int
    batch_id: int | None  # None for the state of each chapter
    revision: str
    is_running: bool
    notices: list[str]
    kinds: dict[str, str]  # each one's label
    metrics: dict[str, MetricWording]
    batches: dict[int, BatchRules]
    item_count: int
    decided_count: int
    overview: Overview | None  # of a large book, only if it was asked for

    # The window.
    is_whole: bool  # there is nothing more to fetch
    in_hand: InHand
    page_size: int
    queue: Stretch  # of the list of defects
    table: Stretch
    chapters: list[PageChapter]
    defects: list[PageDefect]
    causes: dict[str, Cause]
    left_out: NotRequired[LeftOut]


class ChapterDetail(TypedDict):
    """It has the manuscript's text, or failing that the transcript."""

    waveform: str | None
    text: NotRequired[list[Piece]]
    announcements: NotRequired[list[Json]]  # spoken before and after that text
    transcript: NotRequired[list[tuple[float, str]]]  # each line with its start
