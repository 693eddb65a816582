"""The review page."""

from prooflisten.findings import Json
from prooflisten.reports.page.screen import Screen

SCRIPTS = (
    "book.js",
    "items.js",
    "additions.js",
    "player.js",
    "charts.js",
    "overview.js",
    "waveform.js",
    "manuscript.js",
    "defects.js",
    "chapter.js",
    "places.js",
    "decisions.js",
    "notes.js",
    "follow.js",
    "dialogs.js",
    "retakes.js",
    "joins.js",
    "narrators.js",
    "shelf.js",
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
    """`data` holds a book, or where the server has it, or the list of projects, or a problem."""
    return REVIEW.render(title, data)
