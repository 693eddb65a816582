from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from prooflisten.errors import UsageError
from prooflisten_cli.commands.queries import AsJson
from prooflisten_cli.terminal import Styled, counted, plain, print_table, say

if TYPE_CHECKING:
    from prooflisten.reports.comparison.rates import Estimate
    from prooflisten.reports.comparison.records import Comparison, Reading

LINES_PRINTED = 10


def compare(
    a: Annotated[str | None, Argument(metavar="[A]", help="A batch's id, or a project's name.")] = None,
    b: Annotated[str | None, Argument(metavar="[B]", help="Another.  [default: A]")] = None,
    character: Annotated[
        list[str] | None,
        Option("--character", "--voice", metavar="NAME", help="Only this voice. Twice: that of A, then that of B."),
    ] = None,
    kind: Annotated[str | None, Option(help="List only the lines that differ in this kind, or `failed`.")] = None,
    as_json: AsJson = False,
) -> None:
    """Compare two batches, projects or voices that read the same lines: how often does each fail, and in what way?"""
    from sqlalchemy import select

    from prooflisten.reports.comparison.compare import compare_sides
    from prooflisten.reports.comparison.lines import Side
    from prooflisten.reports.files import to_json
    from prooflisten.store.tables import Project
    from prooflisten_cli.store_access import reading

    if len(character or ()) > 2:
        raise UsageError("--character: give it once for both sides, or twice for A and B")
    voices = (character[0], character[-1]) if character else (None, None)
    with reading() as session:
        names = set(session.scalars(select(Project.name)))
        if a is None and len(names) > 1:
            raise UsageError("name what to compare: two batches by their ids, or one or two projects")
        sides = [
            Side(batch=int(typed), character=voice)
            if typed and typed.isdecimal() and typed not in names
            else Side(project=typed, character=voice)
            for typed, voice in zip((a, b or a), voices, strict=True)
        ]
        found = compare_sides(session, *sides, kind=kind and kind.lower(), limit=None if as_json else LINES_PRINTED)
    print(to_json(asdict(found))) if as_json else _print(found)


def _print(found: "Comparison") -> None:
    for notice in found.notices:
        say(f"note: {notice}")
    for name, side in (("A", found.a), ("B", found.b)):
        left_out = {"no partner": side.unpaired, "no text or no finished check": side.unchecked}
        why = "".join(f"; left out {count:,} with {cause}" for cause, count in left_out.items() if count)
        print(plain(f"{name}: {side.label}, {counted(side.lines, 'line')}{why}"))
    print()
    rows = [
        (
            rate.label,
            *(_ranged(each, "{:.1f}", "%") for each in (rate.a, rate.b)),
            _ranged(rate.difference, "{:+.1f}", ""),
            Styled(f"{rate.better.upper()} is better", "green") if rate.better else "cannot tell",
        )
        for rate in (found.failed, *found.kinds)
    ]
    print_table(("Lines with", "A (95% interval)", "B", "B less A, in points", "Result"), rows)
    if found.lines:
        print()
        print_table(
            ("Line", "A", "B"), [(line.text or line.a.file, _faults(line.a), _faults(line.b)) for line in found.lines]
        )
    if more := found.differing - len(found.lines):
        print(f"and {more:,} more that differ: --json lists them all, and `serve` plays them at /compare")
    print(f"\n{found.conclusion}")


def _ranged(estimate: "Estimate", form: str, unit: str) -> str:
    value, low, high = (form.format(100 * each) for each in (estimate.value, estimate.low, estimate.high))
    return f"{value}{unit} ({low} to {high})"


def _faults(reading: "Reading") -> str:
    kinds = ", ".join(dict.fromkeys(defect.kind for defect in reading.defects))
    return ("pass" if reading.passed else "FAIL") + (kinds and f": {kinds}")
