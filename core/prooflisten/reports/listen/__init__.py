"""The screen on which a chapter plays while its text follows."""

from prooflisten.reports.page.screen import Screen

LISTEN = Screen(
    package=__name__,
    body="listen.html",
    scripts=("text.js", "playing.js", "panels.js", "marking.js", "keys.js", "main.js"),
    styles=("listen.css", "text.css"),
)
