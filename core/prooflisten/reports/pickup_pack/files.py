"""The pack: one page that holds its own clips, and the same list for a spreadsheet."""

import io
from base64 import b64encode
from collections.abc import Iterator, Sequence
from importlib.resources import files

from jinja2 import Environment, StrictUndefined

from prooflisten.reports.exports.markers import on_one_line
from prooflisten.reports.exports.timecodes import editor_time
from prooflisten.reports.pickup_pack.cards import Card, cards_of
from prooflisten.reports.spreadsheet import write_csv
from prooflisten.store.media import MediaStore
from prooflisten.store.pickups import Pickup

PAGE, TABLE = "pickups.html", "pickups.csv"
COLUMNS = ("Pickup", "Chapter", "Page", "Time", "Read", "Fault", "Note", "Last time")
# How each file of every pack begins, and no other file is likely to.
OPENINGS = {PAGE: b"<!doctype html>\n<!-- prooflisten pickups -->", TABLE: ",".join(COLUMNS).encode("utf-8-sig")}


def pack_files(title: str, pickups: Sequence[Pickup], media: MediaStore) -> Iterator[tuple[str, bytes]]:
    """Each file's name and content. Of what `number_pickups` returned, it lists those that are outstanding."""
    cards = list(cards_of([pickup for pickup in pickups if pickup.state.is_outstanding], media))
    yield PAGE, _page(title, cards).encode("utf-8", "backslashreplace")
    table = io.StringIO()
    write_csv(table, COLUMNS, map(_row, cards))
    yield TABLE, table.getvalue().encode("utf-8-sig", "backslashreplace")  # without the mark Excel garbles accents


def _page(title: str, cards: Sequence[Card]) -> str:
    style, template = (files(__package__).joinpath(f"pack.{suffix}").read_text("utf-8") for suffix in ("css", "html"))
    environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)
    environment.filters |= {"base64": lambda data: b64encode(data).decode(), "clock": _clock}
    return environment.from_string(template).render(title=title, cards=cards, style=style)


def _row(card: Card) -> list[object]:
    record = card.record
    cells = (
        record.file,
        record.page or "",
        editor_time(record.start_s or 0.0),
        record.sentence,
        "; ".join(defect.message for defect in record.defects),
        "; ".join(dict.fromkeys(defect.note for defect in record.defects if defect.note)),
        "; ".join(record.reasons),
    )
    return [record.number, *map(on_one_line, cells)]


def _clock(seconds: float) -> str:
    return editor_time(seconds).rpartition(".")[0]
