"""A book's defects in listening order, with just enough of each to count, filter and find it."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from itertools import starmap

from pydantic import BaseModel
from sqlalchemy import func, literal, select
from sqlalchemy.orm import Session

from prooflisten.causes import by_cause
from prooflisten.findings import Severity
from prooflisten.hashing import key_of
from prooflisten.reports.changes import changes_of
from prooflisten.reports.selection import Extent
from prooflisten.store.queries import IN_BOOK_AND_TIME_ORDER, in_scope
from prooflisten.store.shortfalls import is_blocking
from prooflisten.store.tables import Chapter, Decision, DefectRow

KEY_LENGTH = 16
RANKS = {severity.value: severity.rank for severity in Severity}
CHANGES = ("new", "remaining")

Spot = tuple[float, int, float]  # a chapter's position, its id, and a time in it
START = -1.0  # comes before every position and every time


class Filter(BaseModel):
    """The fields of the page's form. `currentFilter` in defects.js applies them to what the page holds."""

    words: str = ""
    state: str = ""  # a decision, "undecided", or one of CHANGES
    severity: str = ""  # the worst of an item, or "blocks"
    kind: str = ""


@dataclass(slots=True, eq=False)
class Place:
    id: int
    key: str
    cause: str | None
    chapter_id: int | None
    position: int | None
    start_s: float | None
    severity: str
    kind: str
    decision: str | None
    note: str | None
    blocks: bool
    wording: str  # what a search looks in; empty if there is no search
    change: str | None = None  # only if the filter asks
    item: "Item" = field(init=False)
    number: int = field(init=False)  # among its item's places, from 1

    @property
    def spot(self) -> Spot:
        return _or_start(self.position), self.chapter_id or 0, _or_start(self.start_s)

    @property
    def rank(self) -> int:
        return RANKS[self.severity]


Item = list[Place]


class Listing:
    def __init__(self, session: Session, extent: Extent, wanted: Filter) -> None:
        self._wanted, self._words = wanted, wanted.words.lower().split()
        self.places = _places(session, extent, with_wording=bool(self._words))
        self.items: list[Item] = by_cause(self.places, lambda place: place.cause)
        for item in self.items:
            for number, place in enumerate(item, start=1):
                place.item, place.number = item, number
        self.by_key: dict[str, Place] = {}
        self.by_chapter: dict[int | None, list[Place]] = defaultdict(list)
        for place in self.places:
            place.key = place.key or key_of_logged(place.id)
            while place.key in self.by_key:  # two alike at one moment
                place.key += "x"
            self.by_key[place.key] = place
            self.by_chapter[place.chapter_id].append(place)
        if wanted.state in CHANGES:
            for changes in changes_of(session, extent, among=filter(None, self.by_chapter)):
                for place in self.by_chapter[changes.chapter_id]:
                    place.change = changes.of(place.id)

    def filtered(self, kept: Collection[int]) -> list[Item]:
        """`kept` are the first places of items that stay in the list, although they may no longer fit."""
        wanted = self._wanted
        if not (self._words or wanted.state or wanted.severity or wanted.kind):
            return self.items
        return [item for item in self.items if item[0].id in kept or self.fitting(item)]

    def fitting(self, item: Item) -> list[Place]:
        wanted = self._wanted
        if wanted.kind not in ("", item[0].kind):
            return []
        if wanted.severity not in ("", "blocks") and wanted.severity != worst_of(item).severity:
            return []
        note = next((place.note for place in item if place.note), "").lower()
        words = [word for word in self._words if word not in note]
        return [
            place
            for place in item
            if wanted.state in ("", place.decision or "undecided", place.change)
            and (place.blocks or wanted.severity != "blocks")
            and all(word in place.wording.lower() for word in words)
        ]


def key_of_logged(defect_id: int) -> str:
    """A defect that a caller logged has no fingerprint."""
    return key_of(defect_id)[:KEY_LENGTH]


def worst_of(places: Sequence[Place]) -> Place:
    return places[0] if len(places) == 1 else max(places, key=lambda place: place.rank)


def is_decided(item: Item) -> bool:
    return all(place.decision for place in item)


def index_of(items: Sequence[Item], spot: Spot) -> int:
    return bisect_left(items, spot, key=lambda item: item[0].spot)


def open_counts(places: Iterable[Place]) -> dict[str, int]:
    """By severity, the items that these places leave open."""
    still_open = (place for place in places if place.decision != Decision.DISMISSED)
    return dict(Counter(worst_of(own).severity for own in by_cause(still_open, lambda place: place.cause)))


def _places(session: Session, extent: Extent, *, with_wording: bool) -> list[Place]:
    # A search is made here and not in SQL, where only English letters are sure to have a lower case.
    searched = Chapter.file, DefectRow.message, DefectRow.expected, DefectRow.heard, DefectRow.note
    wording = sum((func.coalesce(text, "") + " " for text in searched if with_wording), start=literal(""))
    query = select(
        DefectRow.id,
        func.substr(DefectRow.fingerprint, 1, KEY_LENGTH),
        func.substr(DefectRow.cause_key, 1, KEY_LENGTH),
        DefectRow.chapter_id,
        Chapter.position,
        DefectRow.start_s,
        DefectRow.severity,
        DefectRow.kind,
        DefectRow.decision,
        DefectRow.note,
        is_blocking(),
        wording,
    ).outerjoin_from(DefectRow, Chapter)
    query = query.where(*in_scope(session, extent.scope)).order_by(*IN_BOOK_AND_TIME_ORDER)
    return list(starmap(Place, session.connection().execute(query).all()))


def _or_start(value: float | None) -> float:
    return START if value is None else value
