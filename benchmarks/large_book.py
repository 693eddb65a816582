"""How soon does the review page open on a book of 100,000 clips, and how quick is it then?

Fills a store by bulk inserts, with rows as wide as real ones, starts `prooflisten serve` and drives Chromium. Run it
from the repository's root: python -m benchmarks.large_book
"""

import argparse
import statistics
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from pathlib import Path

from playwright.sync_api import Page, expect

from tests.support.browser import chromium, serving
from tests.support.cli import Cli
from tests.support.large_book import add_book, settle
from tests.support.review import Shelf
from tests.support.servers import Postgres

LIMIT_S = 2.0
CHAPTERS_A_BOOK, DEFECTS_A_BOOK = 20, 100  # of the studio's other books

Timed = Iterator[tuple[str, float]]


def seconds(action: Callable[[], object]) -> float:
    started = time.perf_counter()
    action()
    return time.perf_counter() - started


def opening(page: Page, address: str, *drawn: str) -> float:
    """From asking for the address until each of these is there, and the browser has painted."""
    page.goto("about:blank")
    return seconds(lambda: (page.goto(address, wait_until="commit"), until_drawn(page, *drawn)))


def until_drawn(page: Page, *selectors: str) -> None:
    """Frame by frame in the page, since Playwright's own waiting looks only every half second."""
    page.evaluate(
        """async (selectors) => {
          const frame = () => new Promise(requestAnimationFrame);
          const began = performance.now();
          while (!selectors.every((each) => document.querySelector(each))) {
            if (performance.now() - began > 120000) throw new Error(`never drawn: ${selectors}`);
            await frame();
          }
          await frame();
          await frame();
        }""",
        selectors,
    )


def one_round(page: Page, address: str, clips: int) -> Timed:
    overview, review = ("#chapter-table tbody tr", ".chart circle"), ("#card h2", "#defects .current", ".prose")
    yield "open the book", opening(page, f"{address}/projects/1", *overview)
    expect(page.locator(".verdict")).to_contain_text(f"of {clips:,} chapters")
    yield "open its batch", opening(page, f"{address}/batches/1", *overview)
    yield "open its first defect", opening(page, f"{address}/projects/1#review", *review)
    yield "open a late chapter", opening(page, f"{address}/projects/1#chapter={clips - 50}", ".prose")

    def keys(typed: str, *drawn: str) -> float:
        return seconds(lambda: (page.keyboard.type(typed), until_drawn(page, "main:not([aria-busy=true])", *drawn)))

    yield "turn the chapter", keys("]", ".prose")
    keys("k", *review)
    yield "go to the next defect", keys("k", *review)

    def decide() -> None:
        with page.expect_response("**/decision?*") as answer:
            page.keyboard.press("a")
        assert answer.value.ok

    yield "save a decision", seconds(decide)
    page.wait_for_timeout(3000)  # for the page to fetch what that changed
    yield "ask for news", seconds(lambda: page.request.get(f"{address}/page/news?project=1").json())
    yield "search", keys("/horse\n", *review)
    yield "open the studio", opening(page, address, "#rows tr")


def measure(url: str | None, arguments: argparse.Namespace) -> dict[str, list[float]]:
    times: dict[str, list[float]] = {}
    with tempfile.TemporaryDirectory() as folder:
        cli = Cli(Path(folder), **({"database_url": url} if url else {}))
        shelf = Shelf(cli, url)
        add_book(shelf, "large", arguments.clips, arguments.defects, is_running=arguments.running)
        for number in range(1, arguments.books):
            add_book(shelf, f"book {number}", CHAPTERS_A_BOOK, DEFECTS_A_BOOK)
        settle(shelf)
        shelf.database.close()
        with serving(cli) as address, chromium() as browser:
            page = browser.new_page(viewport={"width": 1280, "height": 800})
            for _ in range(arguments.repeats):
                for name, took_s in one_round(page, address, arguments.clips):
                    times.setdefault(name, []).append(took_s)
    return times


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--clips", type=int, default=100_000)
    parser.add_argument("--defects", type=int, default=10_000)
    parser.add_argument("--books", type=int, default=500)
    parser.add_argument("--running", action="store_true", help="the large book's batch has yet to give its verdicts")
    parser.add_argument("--repeats", type=int, default=5)
    parser.add_argument("--only", choices=["sqlite", "postgresql"])
    arguments = parser.parse_args()
    slowest_s = 0.0
    for name in [arguments.only] if arguments.only else ["sqlite", "postgresql"]:
        with ExitStack() as stack:
            times = measure(stack.enter_context(Postgres()).new_database() if name != "sqlite" else None, arguments)
        print(f"{name + ', seconds':<26}{'first':>8}{'median':>8}{'worst':>8}")
        for step, took in times.items():
            print(f"{step:<26}{took[0]:>8.2f}{statistics.median(took):>8.2f}{max(took):>8.2f}")
        slowest_s = max(slowest_s, *(max(took) for step, took in times.items() if step.startswith("open")))
    holds = slowest_s < LIMIT_S
    print(f"{'PASS' if holds else 'FAIL'}: the slowest opening took {slowest_s:.2f} s, and the limit is {LIMIT_S:g} s")
    sys.exit(not holds)


if __name__ == "__main__":
    main()
