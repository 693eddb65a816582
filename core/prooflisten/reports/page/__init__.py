"""The review page."""

from prooflisten.findings import Json
from prooflisten.reports.page.screen import Screen

SCRIPTS = (
    "book.js",
    "items.js",
    "window.js",
    "additions.js",
    "player.js",
    "charts.js",
    "overview.js",
    "table.js",
    "waveform.js",
    "manuscript.js",
    "defects.js",
    "moving.js",
    "chapter.js",
    "card.js",
    "places.js",
    "saving.js",
    "decisions.js",
    "notes.js",
    "follow.js",
    "dialogs.js",
    "retakes.js",
    "joins.js",
    "narrators.js",
    "keys.js",
    "main.js",
)
STYLES = (
    "overview.css",
    "defects.css",
    "waveform.css",
    "manuscript.css",
    "chapter.css",
    "places.css",
    "retakes.css",
    "joins.css",
    "narrators.css",
)
REVIEW = Screen(package=__name__, body="page.html", scripts=SCRIPTS, styles=STYLES)


def render_page(title: str, data: Json) -> str:
    """`data` holds a book, or where the server has it, or a problem."""
    return REVIEW.render(title, data)
