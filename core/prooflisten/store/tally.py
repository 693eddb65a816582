"""What `gate` would say of many projects, in numbers, from a fixed number of queries."""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass

from sqlalchemy import case, func, select
from sqlalchemy.orm import Session

from prooflisten.findings import Severity
from prooflisten.store.book_reasons import book_reasons
from prooflisten.store.queries import IS_CURRENT, IS_OPEN
from prooflisten.store.shortfalls import Shortfalls
from prooflisten.store.tables import Chapter, DefectRow


@dataclass(frozen=True, kw_only=True)
class Verdict:
    chapters: int
    failing: int  # of those
    reasons: tuple[str, ...]  # those that belong to no chapter
    lacks_only_mastering: bool = False  # it fails, and on nothing but delivery rules

    @property
    def passed(self) -> bool:
        return not self.reasons and not self.failing


@dataclass(frozen=True, kw_only=True)
class Tally(Verdict):
    """Defects are counted as they are listed: one for each cause."""

    open: Mapping[str, int]  # by the severity of the worst open place; every severity is there
    undecided: int


def verdicts(session: Session, project_ids: Collection[int]) -> dict[int, Verdict]:
    in_books = select(Chapter.project_id).where(Chapter.project_id.in_(project_ids), Chapter.shown_take_id.is_not(None))
    in_books = in_books.group_by(Chapter.project_id)
    chapters = dict[int, int](session.execute(in_books.add_columns(func.count())).all())
    short = Shortfalls(project_ids).rows().subquery()
    troubled = in_books.join(short, short.c.chapter_id == Chapter.id).add_columns(
        func.count(Chapter.id.distinct()), func.count(case((~short.c.of_delivery, 1)))
    )
    failing, beyond_mastering = Counter[int](), Counter[int]()
    for project_id, failed, not_of_delivery in session.execute(troubled):
        failing[project_id], beyond_mastering[project_id] = failed, not_of_delivery
    return {
        number: Verdict(
            chapters=chapters.get(number, 0),
            failing=failing[number],
            reasons=tuple(reasons),
            lacks_only_mastering=bool(failing[number]) and not beyond_mastering[number] and not reasons,
        )
        for number, reasons in book_reasons(session, project_ids).items()
    }


def tallies(session: Session, project_ids: Collection[int]) -> dict[int, Tally]:
    rank = case({severity.value: severity.rank for severity in Severity}, value=DefectRow.severity)
    items = (
        select(
            DefectRow.project_id,
            func.max(rank).label("rank"),
            func.max(case((DefectRow.decision.is_(None), 1))).label("is_undecided"),
        )
        .where(DefectRow.project_id.in_(project_ids), DefectRow.superseded.is_(None), IS_OPEN, IS_CURRENT)
        .group_by(DefectRow.project_id, DefectRow.cause_key, case((DefectRow.cause_key.is_(None), DefectRow.id)))
        .subquery()
    )
    counted = select(items.c.project_id, items.c.rank, func.count(), func.count(items.c.is_undecided))
    by_rank: dict[int, Counter[int]] = defaultdict(Counter)
    undecided = Counter[int]()
    for project_id, worst, count, to_decide in session.execute(counted.group_by(items.c.project_id, items.c.rank)):
        by_rank[project_id][worst] = count
        undecided[project_id] += to_decide
    return {
        number: Tally(
            **vars(verdict),
            open={severity.value: by_rank[number][severity.rank] for severity in Severity},
            undecided=undecided[number],
        )
        for number, verdict in verdicts(session, project_ids).items()
    }
