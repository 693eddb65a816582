"""Which chapters and defects a page is given: all of a small book, and of a large one what is on screen or near it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Annotated, Literal

from pydantic import Field
from sqlalchemy import func, or_, select, tuple_
from sqlalchemy.orm import Session

from prooflisten.reports.book.listing import (
    KEY_LENGTH,
    START,
    Filter,
    Item,
    Listing,
    Place,
    Spot,
    index_of,
    is_decided,
    key_of_logged,
    worst_of,
)
from prooflisten.reports.book.verdict import failing_chapters
from prooflisten.reports.page_data import Overview, Stretch
from prooflisten.reports.selection import IN_BOOK_ORDER, Extent
from prooflisten.store.queries import LARGEST_ID, as_id
from prooflisten.store.tables import Chapter, DefectRow

SMALL_BOOK_CHAPTERS, SMALL_BOOK_PLACES = 500, 2000
PAGE_SIZE = 100  # of the list of defects, and of the table of chapters
PLACES_NEARBY = 60  # on each side of the one in hand
FEW_PLACES = 10  # a chapter with no more comes with all of them, so that moving to it needs no request

Number = Annotated[int, Field(ge=0, le=LARGEST_ID)]


class Wanted(Filter):
    """What the page shows."""

    defect: str = ""  # the key of the one in hand; in old addresses, its id
    chapter: Number | None = None  # the one in hand
    turn: Literal["", "next", "previous"] = ""  # from that chapter
    list_page: Number | None = None  # without it, the page of what is in hand
    kept: str = ""  # the ids of listed defects that have stopped fitting the filter
    overview: bool = True
    table_page: Number = 0
    failed: bool = False  # the table has only the chapters that fail
    named: str = ""  # and only those that have this in their name


@dataclass(frozen=True, kw_only=True)
class Window:
    defect: Place | None
    chapter_id: int | None
    places: Sequence[Place]  # in listening order
    listed: Sequence[Item]  # every item between its ends that fits the filter
    queue: Stretch
    chapter_ids: Sequence[int]  # in no order
    tabled: Sequence[int]  # likewise, of the table's chapters
    table: Stretch


def is_small(session: Session, extent: Extent, listing: Listing) -> bool:
    one_too_many = extent.chapter_ids().offset(SMALL_BOOK_CHAPTERS).limit(1)
    return len(listing.places) <= SMALL_BOOK_PLACES and session.scalar(one_too_many) is None


def whole_window(session: Session, extent: Extent, listing: Listing, wanted: Wanted) -> Window:
    chapter_ids = session.scalars(extent.chapter_ids()).all()
    defect, chapter_id, _ = _in_hand(session, extent, listing, wanted)
    return Window(
        defect=defect,
        chapter_id=chapter_id,
        places=listing.places,
        listed=listing.items,
        queue=Stretch(page=0, before=0, after=0),
        chapter_ids=chapter_ids,
        tabled=chapter_ids,
        table=Stretch(page=0, before=0, after=0),
    )


def window_on(session: Session, extent: Extent, listing: Listing, wanted: Wanted, overview: Overview | None) -> Window:
    defect, chapter_id, spot = _in_hand(session, extent, listing, wanted)
    items = listing.filtered({as_id(each) for each in wanted.kept.split(",")})
    page = _index_in_hand(items, defect, spot) // PAGE_SIZE if wanted.list_page is None else wanted.list_page
    stretch = _stretch(len(items), page, margin=1)
    listed = items[stretch["before"] : len(items) - stretch["after"]]
    held = _places_to_hold(listing, listed, defect, chapter_id)
    tabled, table = _table(session, extent, wanted, overview) if overview else ([], _stretch(0, 0))
    return Window(
        defect=defect,
        chapter_id=chapter_id,
        places=[place for place in listing.places if place in held],
        listed=listed,
        queue=stretch,
        chapter_ids=list(filter(None, {chapter_id, *tabled, *(place.chapter_id for place in held)})),
        tabled=tabled,
        table=table,
    )


def _in_hand(
    session: Session, extent: Extent, listing: Listing, wanted: Wanted
) -> tuple[Place | None, int | None, Spot | None]:
    """The defect and the chapter that are asked for, if the book has them, and where in it they lie."""
    key = wanted.defect
    if by_id := session.get(DefectRow, as_id(key)):
        key = by_id.fingerprint[:KEY_LENGTH] if by_id.fingerprint else key_of_logged(by_id.id)
    if defect := listing.by_key.get(key):
        return defect, defect.chapter_id, defect.spot
    chapters = extent.chapter_ids().add_columns(Chapter.position)
    found = session.execute(chapters.where(Chapter.id == wanted.chapter)).first()
    if wanted.turn:
        here = tuple_(found.position, found.id) if found else tuple_(-1, 0)
        following = chapters.where(tuple_(*IN_BOOK_ORDER) > here).order_by(*IN_BOOK_ORDER)
        preceding = chapters.where(tuple_(*IN_BOOK_ORDER) < here).order_by(*(each.desc() for each in IN_BOOK_ORDER))
        found = session.execute((following if wanted.turn == "next" else preceding).limit(1)).first() or found
    return (None, found.id, (found.position, found.id, START)) if found else (None, None, None)


def _index_in_hand(items: Sequence[Item], defect: Place | None, spot: Spot | None) -> int:
    """With nothing in hand, that of the first defect to review."""
    if spot is None:
        return next((at for at, item in enumerate(items) if not is_decided(item)), 0)
    own = (at for at, item in enumerate(items) if defect and item is defect.item)
    return next(own, index_of(items, spot))


def _stretch(total: int, page: int, margin: int = 0) -> Stretch:
    """The page, or else the last one, with `margin` more on each side."""
    page = min(page, max(0, total - 1) // PAGE_SIZE)
    before, end = (page - margin) * PAGE_SIZE, (page + 1 + margin) * PAGE_SIZE
    return Stretch(page=page, before=max(0, before), after=max(0, total - end))


def _places_to_hold(
    listing: Listing, listed: Sequence[Item], defect: Place | None, chapter_id: int | None
) -> set[Place]:
    """One cause may have a place in every file, so an item comes with only those that the list needs."""
    held = {place for item in listed for place in _telling_places(listing, item)}
    light = {place.chapter_id for place in held if len(listing.by_chapter[place.chapter_id]) <= FEW_PLACES}
    held.update(place for each in {*light, *filter(None, [chapter_id])} for place in listing.by_chapter[each])
    if defect:
        held.update(defect.item[max(0, defect.number - 1 - PLACES_NEARBY) : defect.number + PLACES_NEARBY])
    items = {id(place.item): place.item for place in held}.values()
    return held.union(*(_telling_places(listing, item) for item in items))


def _telling_places(listing: Listing, item: Item) -> Iterator[Place]:
    """Its first, its worst, the one that has its note, and the one at which it opens."""
    yield item[0]
    if len(item) > 1:
        fitting = listing.fitting(item) or item
        yield worst_of(item)
        yield next((place for place in item if place.note), item[0])
        yield worst_of([place for place in fitting if not place.decision] or fitting)


def _table(session: Session, extent: Extent, wanted: Wanted, overview: Overview) -> tuple[Sequence[int], Stretch]:
    rows, total = extent.chapter_ids(), overview["chapter_count"]
    if wanted.failed:
        rows, total = rows.where(Chapter.id.in_(failing_chapters(extent))), overview["failing_count"]
    if wanted.named:
        forms = {wanted.named, wanted.named.lower(), wanted.named.capitalize()}  # SQL folds only English letters
        rows = rows.where(or_(*(Chapter.file.icontains(form, autoescape=True) for form in forms)))
        total = session.scalars(select(func.count()).select_from(rows.subquery())).one()
    stretch = _stretch(total, wanted.table_page)
    return session.scalars(rows.order_by(*IN_BOOK_ORDER).offset(stretch["before"]).limit(PAGE_SIZE)).all(), stretch
