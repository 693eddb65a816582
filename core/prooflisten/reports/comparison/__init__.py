"""Comparing two batches, projects or voices that read the same lines."""

from prooflisten.reports.page.screen import Screen

COMPARE = Screen(package=__name__, body="compare.html", scripts=("results.js", "sides.js"), styles=("compare.css",))
