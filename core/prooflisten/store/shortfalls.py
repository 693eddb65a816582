"""What keeps a chapter from passing. `gate` puts these rows into words, and a tally only counts them.

Each query has an index that holds little but its own rows, so the cost follows the trouble and not the book's size.
"""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from typing import Any

from sqlalchemy import ColumnElement, CompoundSelect, Select, case, exists, false, func, select, true, union_all
from sqlalchemy.orm import InstrumentedAttribute, Session

from prooflisten.checks.pass_rule import reasons_to_fail
from prooflisten.checks.registry import registry
from prooflisten.findings import Kind, Severity, Status
from prooflisten.store.queries import IS_CURRENT, IS_CURRENT_MEASUREMENT, IS_OPEN
from prooflisten.store.tables import Batch, DefectRow, MeasurementRow, Standing, Take
from prooflisten.store.verdicts import IN_LISTENING_ORDER

MAY_FAIL = Take.passed.is_not(True) | Take.failure.is_not(None)  # as `ix_takes_may_fail` has it


def is_blocking() -> ColumnElement[bool]:
    """`pass_rule.stops_a_pass`, in SQL."""
    rules = [name for name, kind in registry().kinds.items() if kind.is_rule]
    is_advice = func.coalesce(DefectRow.context["advisory"].as_boolean(), false())
    return case(
        (DefectRow.severity != Severity.WARNING, true()), (DefectRow.kind.in_(rules), ~is_advice), else_=false()
    )


class Shortfalls:
    """Of the chapters of some projects, or of just some of those chapters."""

    def __init__(self, project_ids: Collection[int], chapter_ids: Collection[int] | None = None) -> None:
        def among(chapter_id: InstrumentedAttribute[Any]) -> ColumnElement[bool]:
            return true() if chapter_ids is None else chapter_id.in_(chapter_ids)

        takes = select(Take.chapter_id).where(among(Take.chapter_id))
        in_projects = Take.batch_id.in_(select(Batch.id).where(Batch.project_id.in_(project_ids)))
        self._defects = select(DefectRow.chapter_id).where(
            DefectRow.project_id.in_(project_ids) if chapter_ids is None else among(DefectRow.chapter_id),
            DefectRow.superseded.is_(None),
            is_blocking(),
            IS_OPEN,
            IS_CURRENT,
        )
        self._unchecked = takes.where(
            in_projects,
            MAY_FAIL,
            Take.passed.is_(None) | Take.failure.is_not(None),
            exists().where(Standing.take_id == Take.id),
        )
        # Asked by id, so that the planner starts from these few rows and not from the projects' takes.
        failed = MeasurementRow.status == Status.FAILED
        self._unmeasured = takes.join(MeasurementRow).where(
            Take.id.in_(select(MeasurementRow.take_id).where(failed).correlate(None)),
            failed,
            in_projects,
            IS_CURRENT_MEASUREMENT,
        )
        self._due = takes.join(Standing).where(
            Take.id.in_(select(Standing.take_id).where(Standing.due.is_not(None)).correlate(None)),
            Standing.due.is_not(None),
            in_projects,
            Take.passed.is_not(None),
            Take.failure.is_(None),
        )

    def rows(self) -> CompoundSelect[Any]:
        """For each shortfall, its `chapter_id`, and `of_delivery`: whether it is a missed delivery rule."""
        defects = self._defects.add_columns((DefectRow.kind == Kind.DELIVERY).label("of_delivery"))
        others = (query.add_columns(false()) for query in (self._unchecked, self._unmeasured, self._due))
        return union_all(defects, *others)

    def defects(self, session: Session) -> dict[int | None, list[DefectRow]]:
        """By chapter, in listening order."""
        found: dict[int | None, list[DefectRow]] = defaultdict(list)
        for defect in session.scalars(self._defects.with_only_columns(DefectRow).order_by(*IN_LISTENING_ORDER)):
            found[defect.chapter_id].append(defect)
        return found

    def reasons(self, session: Session, defects: Mapping[int | None, Sequence[DefectRow]]) -> dict[int, list[str]]:
        """By chapter, for those that have any. `defects` is what that method gave."""
        unchecked: dict[int, list[str]] = defaultdict(list)
        failures: dict[int, list[str]] = defaultdict(list)
        statuses: dict[int, dict[str, str]] = defaultdict(dict)
        takes = self._unchecked.join(Batch).add_columns(Take.passed, Take.failure, Batch.id, Batch.state)
        for chapter_id, passed, failure, batch_id, state in _rows(session, takes, Take.id):
            if passed is None:
                unchecked[chapter_id].append(not_checked(batch_id, state))
            else:
                failures[chapter_id].append(failure)
        for chapter_id, due in _rows(session, self._due.add_columns(Standing.due), Standing.aspect):
            unchecked[chapter_id].append(due)
        for chapter_id, metric in _rows(
            session, self._unmeasured.add_columns(MeasurementRow.metric), MeasurementRow.id
        ):
            statuses[chapter_id][metric] = Status.FAILED
        return {
            number: [
                *dict.fromkeys(unchecked[number]),
                # Dismissing the defect of a file that could not be checked does not check it.
                *(reasons_to_fail(defects.get(number, ()), statuses[number]) or dict.fromkeys(failures[number])),
            ]
            for number in {*defects, *unchecked, *failures, *statuses}
            if number is not None
        }


def not_checked(batch_id: int, state: str) -> str:
    return f"Not checked: batch {batch_id} is {state}"


def _rows(session: Session, query: Select[Any], order: InstrumentedAttribute[Any]) -> Sequence[Any]:
    return session.execute(query.order_by(order)).all()
