"""What `check` and `submit --wait` print when a batch is over, and how they exit."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from prooflisten.findings import Kind, Severity, Status
from prooflisten.proofing.kinds import RETAKE
from prooflisten.reports.documents import ReportChapter
from prooflisten.reports.files import write_reports
from prooflisten.store.gate import project_verdict
from prooflisten.store.items import gather
from prooflisten.store.records import ItemRecord
from prooflisten.store.tables import Decision
from prooflisten_cli.exits import Exit
from prooflisten_cli.terminal import Styled, clock_time, counted, plain, print_table, say
from prooflisten_workers.steps.worker import Worker
from prooflisten_workers.webhook import send_due_calls

MOST_ROWS = 50
REPEATS_OF_A_RAW_FILE = 3
QUOTED_END = 40  # characters from each end of a long announcement
SEVERITY_STYLES = {"WARNING": "yellow", "ERROR": "red", "CRITICAL": "bold red"}
METRIC_COLUMNS = {
    "WER": ("wer_score", "{:.1%}"),
    "MOS": ("mos_score", "{:.2f}"),
    "Voice": ("speaker_similarity", "{:.2f}"),
    "RMS": ("rms_db", "{:.1f}"),
    "Peak": ("peak_db", "{:.1f}"),
}


def conclude(worker: Worker, batch_id: int, folder: Path, fail_on: Severity | None) -> Exit:
    """Write the reports, print the summary, and give the exit status."""
    reports = write_reports(worker.database, worker.media, batch_id, folder)
    send_due_calls(worker.settings, worker.database)
    report = reports.report
    defects = _still_open(reports.defects["defects"])
    for notice in report["notices"]:
        say(f"note: {notice}")
    _print_chapters(report["chapters"], defects)
    if defects:
        print()
        _print_worst(defects, batch_id)
    passed = sum(chapter["passed"] for chapter in report["chapters"])
    severities = Counter(defect["severity"] for defect in defects)
    total = counted(len(report["chapters"]), "chapter")
    print(
        f"\n{'PASS' if report['passed'] else 'FAIL'}: {passed} of {total} passed; "
        f"{severities['CRITICAL']} critical, {counted(severities['ERROR'], 'error')}, "
        f"{counted(severities['WARNING'], 'warning')}."
    )
    print(plain(f"Reports: {', '.join(map(str, reports.files))}"))
    if advice := _about_retakes(defects):
        say(f"note: {advice}")
    if report["passed"] and not _project_passes(worker, report["project_id"]):
        say("note: the book as a whole does not pass yet; `prooflisten gate` says why")
    if not report["fully_checked"]:
        say("error: not everything could be checked; report.json says why")
        return Exit.UNCHECKED
    is_too_severe = fail_on and any(Severity(severity).rank >= fail_on.rank for severity in severities)
    return Exit.FAILED if is_too_severe else Exit.RAN


def print_defects(defects: Sequence[ItemRecord]) -> None:
    rows = [
        (
            defect["id"],
            defect["file"],
            clock_time(defect["start_s"], 1),
            Styled(defect["severity"], SEVERITY_STYLES[defect["severity"]]),
            defect["kind"],
            defect["message"] + _decisions(defect),
        )
        for defect in defects
    ]
    print_table(("Id", "File", "Time", "Severity", "Kind", "Defect"), rows, right=("Id", "Time"))


def result_cell(passed: bool) -> Styled:
    return Styled("pass", "green") if passed else Styled("FAIL", "red")


def _about_retakes(defects: Sequence[ItemRecord]) -> str | None:
    if retakes := sum(defect["kind"] == RETAKE.name for defect in defects):
        return f"{counted(retakes, 'retake')} must be cut before upload: run `prooflisten edit`"
    repeats = Counter(each["chapter_id"] for each in defects if each["kind"] == Kind.REPEAT and each["heard"])
    if max(repeats.values(), default=0) >= REPEATS_OF_A_RAW_FILE:
        return "passages are read more than once; if these recordings are unedited, check them with --raw"
    return None


def _still_open(defects: Sequence[ItemRecord]) -> list[ItemRecord]:
    """Without their dismissed places, which count neither as places nor towards the severity."""
    return gather(place for defect in defects for place in defect["places"] if place["decision"] != Decision.DISMISSED)


def _decisions(defect: ItemRecord) -> str:
    counts = Counter(place["decision"] for place in defect["places"])
    if len(counts) == 1:
        return f" ({defect['decision']})" if defect["decision"] else ""
    return f" ({', '.join(f'{counts[decision]} {decision}' for decision in Decision if counts[decision])})"


def _project_passes(worker: Worker, project_id: int) -> bool:
    with worker.database.read() as session:
        return project_verdict(session, project_id).passed


def _print_worst(defects: Sequence[ItemRecord], batch_id: int) -> None:
    worst = {d["id"] for d in sorted(defects, key=lambda d: -Severity(d["severity"]).rank)[:MOST_ROWS]}
    print_defects([defect for defect in defects if defect["id"] in worst])
    if len(defects) > MOST_ROWS:
        print(f"and {len(defects) - MOST_ROWS} more: prooflisten defects --batch {batch_id}")


def _print_chapters(chapters: Sequence[ReportChapter], defects: Sequence[ItemRecord]) -> None:
    counts = Counter(each for defect in defects for each in {place["chapter_id"] for place in defect["places"]})
    shown = chapters if len(chapters) <= MOST_ROWS else [c for c in chapters if not c["passed"]][:MOST_ROWS]
    rows = [
        (
            chapter["file"],
            clock_time(chapter["duration_s"]),
            *(_metric(chapter, metric, form) for metric, form in METRIC_COLUMNS.values()),
            counts[chapter["chapter_id"]],
            result_cell(chapter["passed"]),
        )
        for chapter in shown
    ]
    if matches := [(chapter["file"], chapter["matched"]) for chapter in shown if chapter["matched"]]:
        print_table(("File", "Its part of the manuscript"), matches)
        print()
    _print_announcements(chapters)
    numbers = "Length", *METRIC_COLUMNS, "Defects"
    print_table(("File", *numbers, "Result"), rows, right=numbers)
    if len(shown) < len(chapters):
        print(f"and {len(chapters) - len(shown)} more in report.json")


def _print_announcements(chapters: Sequence[ReportChapter]) -> None:
    rows = [
        (chapter["file"], clock_time(each["start_s"], 1), clock_time(each["end_s"], 1), _shortened(each["heard"]))
        for chapter in chapters
        for each in chapter["announcements"]
    ]
    if rows:
        print_table(("File", "From", "To", "Announcement, not a defect"), rows[:MOST_ROWS], right=("From", "To"))
        print(f"and {len(rows) - MOST_ROWS} more in report.json\n" if len(rows) > MOST_ROWS else "")


def _shortened(words: str) -> str:
    return words if len(words) <= 2 * QUOTED_END else f"{words[:QUOTED_END]} … {words[-QUOTED_END:]}"


def _metric(chapter: ReportChapter, metric: str, form: str) -> str:
    if (value := chapter["metrics"][metric]) is not None:
        return form.format(value)
    return "failed" if chapter["unmeasured"][metric]["status"] == Status.FAILED else "-"
