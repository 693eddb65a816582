"""Two voices' readings of the same lines, written straight into a store."""

from contextlib import closing, contextmanager
from types import SimpleNamespace

from prooflisten.findings import Severity
from tests.support.review import File, Shelf, click, misread


def text_of(number):
    return f"Line {number} <b>goes</b> so."


def skipped(number):
    return misread("goes", "", 1.0, text=text_of(number), severity=Severity.ERROR)


def add_lines(shelf, defects, project="lines", **options):
    """`defects` is by voice, and then by the line's number."""
    files = [
        File(f"{voice}/{number}.wav", found, text_of(number), take={"character": voice})
        for voice, lines in defects.items()
        for number, found in lines.items()
    ]
    return shelf.add(*files, project=project, **options)


@contextmanager
def two_voices(folder, database_url=None, home="home"):
    """Clara fails line 0 of 20, and clicks in the last two. Tom fails 0 to 8, reads one more, and goes backwards."""
    shelf = Shelf(SimpleNamespace(folder=folder, home=folder / home), database_url)
    clara = {number: [] for number in range(20)} | {0: [skipped(0)], 18: [click(1)], 19: [click(2)]}
    with closing(shelf.database):
        add_lines(shelf, {"clara": clara, "tom": {n: [skipped(n)] if n < 9 else [] for n in range(20, -1, -1)}})
        yield shelf
