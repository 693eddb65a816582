"""Two sides' readings of the same lines, side by side."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from prooflisten.checks.registry import registry
from prooflisten.errors import UsageError
from prooflisten.reports.comparison.lines import Line, Lines, Side, paired
from prooflisten.reports.comparison.rates import LEVEL, Counts, difference, holm, p_value, wilson
from prooflisten.reports.comparison.records import (
    ComparedRate,
    ComparedSide,
    Comparison,
    DifferingLine,
    Reading,
    ReadingDefect,
)
from prooflisten.store.database import in_chunks
from prooflisten.store.queries import IS_OPEN, find_defects
from prooflisten.store.tables import DefectRow, ManuscriptRow, Take

FAILED = "failed"  # in place of a kind
LONGEST_TEXT = 400
MOST_DEFECTS = 8
# Differences in these would be taken for differences in the speech.
LIKE_FOR_LIKE = ("mode", "profile", "language", "sensitivity", "max_wer", "min_mos", "recogniser")


class _Marks(NamedTuple):
    """The numbers of the pairs in which each side has one fault."""

    a: set[int]
    b: set[int]

    def counts(self, pairs: int) -> Counts:
        return Counts(pairs, len(self.a & self.b), len(self.a - self.b), len(self.b - self.a))


def compare_sides(
    session: Session, side_a: Side, side_b: Side, *, kind: str | None = None, offset: int = 0, limit: int | None = None
) -> Comparison:
    """`kind` lists only the lines that differ in that kind, or in whether they pass. Those of the latter come first."""
    a, b = Lines(session, side_a), Lines(session, side_b)
    if (a.scope, a.character) == (b.scope, b.character):
        raise UsageError("both sides are the same: choose two batches, two projects or two characters")
    sides, pairs = _labels(a, b), paired(a.usable, b.usable)
    if not pairs:
        raise UsageError(
            f"{sides[0]} and {sides[1]} have no checked line with the same text: check the same lines in both"
        )
    numbers = [{pair[at].chapter_id: number for number, pair in enumerate(pairs)} for at in (0, 1)]

    def marks(*chapters: Iterable[int | None]) -> _Marks:
        return _Marks(*({of[each] for each in some if each in of} for of, some in zip(numbers, chapters, strict=True)))

    failing = marks(a.failing, b.failing)
    by_kind = {each: marks(a.with_kind[each], b.with_kind[each]) for each in sorted({*a.with_kind, *b.with_kind})}
    counts = {each: found.counts(len(pairs)) for each, found in by_kind.items() if found.a or found.b}
    kinds = [
        _rate(each, registry().kind(each).label, counts[each], p)
        for each, p in zip(counts, holm([p_value(each) for each in counts.values()]), strict=True)
    ]
    failed = _rate(FAILED, "Does not pass", failing.counts(len(pairs)), p_value(failing.counts(len(pairs))))
    differing = _differing(failing, by_kind, kind)
    return Comparison(
        a=_side(a, sides[0], len(pairs)),
        b=_side(b, sides[1], len(pairs)),
        pairs=len(pairs),
        conclusion=_conclusion(failed, kinds, len(pairs)),
        notices=list(_notices(a, b, pairs)),
        failed=failed,
        kinds=sorted(kinds, key=lambda rate: -(rate.a_lines + rate.b_lines)),
        differing=len(differing),
        lines=list(_lines(session, a, b, [pairs[number] for number in differing[offset:][:limit]])),
    )


def _labels(*sides: Lines) -> list[str]:
    return [f"{side.character} in {side.name}" if side.character else side.name for side in sides]


def _side(lines: Lines, label: str, pairs: int) -> ComparedSide:
    return ComparedSide(
        label=label,
        project=lines.project.name,
        project_id=lines.project.id,
        batch_id=lines.scope.batch,
        character=lines.character,
        lines=len(lines.all),
        unpaired=len(lines.usable) - pairs,
        unchecked=len(lines.all) - len(lines.usable),
    )


def _rate(kind: str, label: str, counts: Counts, p: float) -> ComparedRate:
    a_lines, b_lines = counts.both + counts.only_a, counts.both + counts.only_b
    return ComparedRate(
        kind=kind,
        label=label,
        a_lines=a_lines,
        b_lines=b_lines,
        only_a=counts.only_a,
        only_b=counts.only_b,
        a=wilson(a_lines, counts.pairs),
        b=wilson(b_lines, counts.pairs),
        difference=difference(counts),
        p_value=p,
        better=None if p >= LEVEL else "a" if a_lines < b_lines else "b",
    )


def _conclusion(failed: ComparedRate, kinds: Sequence[ComparedRate], pairs: int) -> str:
    lines = f"{pairs:,} line{'s' * (pairs != 1)}"
    counts = f"A fails {failed.a_lines:,} and B fails {failed.b_lines:,} of {lines}."
    said = (
        f"{failed.better.upper()} fails less often."
        if failed.better
        else "These lines cannot tell which fails less often."
    )
    for side in "ab":
        if won := [rate.label.lower() for rate in kinds if rate.better == side]:
            said += f" {side.upper()} is better on: {', '.join(won)}."
    return f"{counts} {said}"


def _notices(a: Lines, b: Lines, pairs: Sequence[tuple[Line, Line]]) -> Iterator[str]:
    options = [*a.options, *b.options]
    if unlike := [name for name in LIKE_FOR_LIKE if len({getattr(each, name) for each in options}) > 1]:
        yield f"The lines were not all checked alike, which may explain a difference. See: {', '.join(unlike)}."
    if not all(each.mode.uses_models for each in options):
        yield "Some lines ran only in generate or delivery mode, which do not listen."
    if shared := sum(one.take_id == other.take_id for one, other in pairs):
        yield f"In {shared:,} of the pairs, both sides are the very same clip."


def _differing(failing: _Marks, by_kind: dict[str, _Marks], kind: str | None) -> list[int]:
    in_verdict = failing.a ^ failing.b
    if kind == FAILED:
        return sorted(in_verdict)
    if kind is not None and kind not in by_kind and kind not in registry().kinds:
        raise UsageError(f"unknown kind {kind!r}: use {FAILED}, or one of {', '.join(registry().kinds)}")
    found = {number for each, marks in by_kind.items() if kind in (None, each) for number in marks.a ^ marks.b}
    return sorted(found if kind else found | in_verdict, key=lambda number: (number not in in_verdict, number))


def _lines(session: Session, a: Lines, b: Lines, pairs: Sequence[tuple[Line, Line]]) -> Iterator[DifferingLine]:
    for some in in_chunks(pairs):
        beginnings = select(ManuscriptRow.key, func.substr(ManuscriptRow.text, 1, LONGEST_TEXT + 1))
        texts = dict(session.execute(beginnings.where(ManuscriptRow.key.in_({one.text_key for one, _ in some}))).all())
        readings = (_readings(session, side, [pair[at] for pair in some]) for at, side in enumerate((a, b)))
        for (line, _), one, other in zip(some, *readings, strict=True):
            text = line.part or texts.get(line.text_key or "")
            yield DifferingLine(text=text and text[:LONGEST_TEXT] + "…" * (len(text) > LONGEST_TEXT), a=one, b=other)


def _readings(session: Session, side: Lines, lines: Sequence[Line]) -> Iterator[Reading]:
    durations = select(Take.id, Take.duration_s).where(Take.id.in_([line.take_id for line in lines]))
    duration_s, defects = dict(session.execute(durations).all()), defaultdict(list)
    wanted = IS_OPEN, DefectRow.chapter_id.in_([line.chapter_id for line in lines])
    for defect in find_defects(session, side.scope, where=wanted):
        defects[defect["chapter_id"]].append(defect)
    for line in lines:
        yield Reading(
            take_id=line.take_id,
            chapter_id=line.chapter_id,
            file=line.file,
            duration_s=duration_s[line.take_id],
            passed=line.chapter_id not in side.failing,
            defects=[
                ReadingDefect(kind=d["kind"], severity=d["severity"], message=d["message"], start_s=d["start_s"])
                for d in defects[line.chapter_id][:MOST_DEFECTS]
            ],
            defect_count=len(defects[line.chapter_id]),
        )
