"""Running the checks. The steps and the Python API both come here."""

import json
import logging
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace

from prooflisten.checks.book import Book, BookChapter, BookEvidence
from prooflisten.checks.chapter import ChapterEvidence, Lacking
from prooflisten.checks.declaring import Check
from prooflisten.checks.giving_way import without_doubles
from prooflisten.checks.wanted_silence import is_wanted_silence
from prooflisten.errors import StorageError, typed_line
from prooflisten.findings import Defect, Findings, Measurement
from prooflisten.kinds import PIPELINE
from prooflisten.settings import Options

log = logging.getLogger("prooflisten")
Found = tuple[BookChapter | None, Defect | Measurement]


def judge_chapter(evidence: ChapterEvidence, checks: Iterable[Check]) -> Findings:
    """A check whose evidence is unfinished is left out, and the verdict marks its metrics as failed."""
    checks = [check for check in checks if not check.is_of_book]
    found = [finding for check in checks for _, finding in _run(check, evidence.get, evidence.options, [None])]
    return _placed_in_text(without_doubles(Findings.of(found), checks), evidence)


def judge_book(evidence: BookEvidence, checks: Iterable[Check]) -> dict[BookChapter | None, Findings]:
    """By chapter. Under None are the defects that belong to no file."""
    found = defaultdict(list)
    for check in checks:
        if check.is_of_book:
            for chapter, finding in _run(check, evidence.get, evidence.options, evidence.chapters):
                found[chapter].append(finding)
    judged = {chapter: Findings.of(found[chapter]) for chapter in (*evidence.chapters, None)}
    return {chapter: _placed_in_text(each, chapter.evidence()) if chapter else each for chapter, each in judged.items()}


def _placed_in_text(findings: Findings, evidence: ChapterEvidence) -> Findings:
    unwanted = (defect for defect in findings.defects if not is_wanted_silence(defect, evidence))
    in_text = (defect for defect in unwanted if not evidence.is_announcers_manner(defect))
    kept = (defect for defect in in_text if not evidence.is_in_a_retake(defect))
    return replace(findings, defects=tuple(map(evidence.with_sentence, kept)))


def _run(
    check: Check, get: Callable[[type], object], options: Options, chapters: Sequence[BookChapter | None]
) -> list[Found]:
    """One check that breaks takes no other's results with it."""
    try:
        return list(_findings(check, [get(need) for need in check.needs], options, chapters))
    except (MemoryError, StorageError):  # neither is the check's fault, and the step may be tried again
        raise
    except Exception as error:
        log.debug("the check %s failed", check.name, exc_info=True)
        return [(None, PIPELINE.defect(f"The check {check.name} failed: {typed_line(error)}"))]


def _findings(
    check: Check, given: list[object], options: Options, chapters: Sequence[BookChapter | None]
) -> Iterator[Found]:
    if any(each is None for each in given):
        return
    if lacking := next((each for each in given if isinstance(each, Lacking)), None):
        yield from _unmeasured(check, dict.fromkeys(chapters, lacking).items())
        return
    settings = check.settings_in(options)
    results = check.judge(*given, settings) if check.settings else check.judge(*given)
    measured: set[tuple[BookChapter | None, str]] = set()
    for chapter, finding in results if check.is_of_book else ((None, each) for each in results):
        if isinstance(finding, Measurement):
            if (chapter, finding.metric) in measured or (check.is_of_book and chapter is None):
                raise ValueError(f"{finding.metric} must be measured once for each chapter")
            measured.add((chapter, finding.metric))
        for each in _completed(check, finding, settings):
            yield chapter, each
    for book in given:
        if isinstance(book, Book):
            yield from _unmeasured(check, book.lacking.items())


def _completed(check: Check, finding: Defect | Measurement, settings: object) -> Iterator[Defect | Measurement]:
    """The finding, once it is seen to be declared and storable, and the defect of a limit that it misses."""
    json.dumps(vars(finding), allow_nan=False)
    if isinstance(finding, Defect):
        if all(kind.name != finding.kind for kind in check.kinds):
            raise ValueError(f"it does not declare the kind {finding.kind}")
        yield replace(finding, check=check.name)
        return
    if (metric := next((metric for metric in check.metrics if metric.name == finding.metric), None)) is None:
        raise ValueError(f"it does not declare the metric {finding.metric}")
    yield finding
    if finding.value is None or metric.is_judged_by_check:
        return
    if missed := metric.missed_limit(finding.value, settings):
        yield replace(missed, check=check.name)


def _unmeasured(check: Check, lacking: Iterable[tuple[BookChapter | None, Lacking]]) -> Iterator[Found]:
    for chapter, lack in lacking:
        for metric in check.metrics:
            yield chapter, Measurement(metric=metric.name, value=None, status=lack.status, note=lack.why)
