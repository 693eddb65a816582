"""What the pack shows of each pickup: its sentence with the faults marked, its neighbours, and a clip."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

from prooflisten.audio.reader import Span
from prooflisten.proofing.places import sentence_span
from prooflisten.reports.excerpts import mp3_excerpts
from prooflisten.reports.pickup_pack.records import PickupRecord, record_of
from prooflisten.store.media import MediaStore
from prooflisten.store.pickups import Pickup
from prooflisten.store.pickups.heard_takes import HeardTake
from prooflisten.store.pickups.passages import Passage

MOST_CLIPS = 500  # at about 120 kB of page each
LEAD_IN_S, LEAD_OUT_S, LONGEST_CLIP_S = 5.0, 3.0, 25.0
MARGIN_S = 0.15  # around the first and last word of a clip
NEIGHBOUR_CHARACTERS = 90


class Piece(NamedTuple):
    text: str  # a marked piece with none is where words were added
    is_marked: bool


@dataclass(frozen=True, kw_only=True)
class Card:
    record: PickupRecord
    before: str
    pieces: Sequence[Piece]
    after: str
    mp3: bytes | None


def cards_of(pickups: Sequence[Pickup], media: MediaStore) -> Iterator[Card]:
    """In the book's order, which is how they are best recorded."""
    in_order = sorted(pickups, key=lambda pickup: (pickup.chapter.position, pickup.chapter.id, pickup.passage))
    room = MOST_CLIPS
    for take, group in groupby(in_order, lambda pickup: pickup.take):
        if take is None:
            continue
        own = list(group)
        spans = {pickup.passage: _clip_span(take, pickup.passage) for pickup in own[: max(0, room)]}
        clips = mp3_excerpts(media, take.take, list(spans.values()))
        room -= len(own)
        for pickup in own:
            start, end = pickup.passage
            marks = [take.marked(fault.defect) for fault in pickup.faults]
            yield Card(
                record=record_of(pickup),
                before=_before(take.text, start),
                pieces=list(_pieces(take.text, pickup.passage, marks)),
                after=_after(take.text, end),
                mp3=clips.get(spans[pickup.passage]) if pickup.passage in spans else None,
            )


def _pieces(text: str, passage: Passage, marks: Sequence[Passage]) -> Iterator[Piece]:
    at = passage.start
    for mark in sorted(set(marks)):
        start, end = (min(max(at, edge), passage.end) for edge in mark)
        if end > start or mark.start == mark.end:
            yield from (Piece(text[at:start], is_marked=False), Piece(text[start:end], is_marked=True))
            at = end
    yield Piece(text[at : passage.end], is_marked=False)


def _before(text: str, start: int) -> str:
    last = len(text[:start].rstrip().rstrip(".!?…。！？\"'”’»)"))
    sentence = " ".join(text[sentence_span(text, last, last)[0] : start].split())
    if len(sentence) <= NEIGHBOUR_CHARACTERS:
        return sentence
    return "… " + sentence[-NEIGHBOUR_CHARACTERS:].split(" ", 1)[-1]


def _after(text: str, end: int) -> str:
    first = len(text) - len(text[end:].lstrip())
    sentence = " ".join(text[first : sentence_span(text, first, first)[1]].split())
    if len(sentence) <= NEIGHBOUR_CHARACTERS:
        return sentence
    return sentence[:NEIGHBOUR_CHARACTERS].rsplit(" ", 1)[0] + " …"


def _clip_span(take: HeardTake, passage: Passage) -> Span:
    """It starts and ends between words."""
    start_s, end_s = take.times_of(passage)
    end_s = min(end_s + LEAD_OUT_S, start_s - LEAD_IN_S + LONGEST_CLIP_S)
    words = [word for word in take.reading.heard.timed if word.end_s > start_s - LEAD_IN_S and word.start_s < end_s]
    start_s, end_s = (words[0].start_s, words[-1].end_s) if words else (start_s, end_s)
    return round(max(0.0, start_s - MARGIN_S), 2), round(end_s + MARGIN_S, 2)
