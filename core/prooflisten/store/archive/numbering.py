"""The ids that an archive's rows get. They keep their order, which says which batch or take is the later."""

from collections.abc import Sequence

from sqlalchemy import Table, column, func, select, table
from sqlalchemy.orm import Session

from prooflisten.findings import Json
from prooflisten.store.archive.copying import archived_tables
from prooflisten.store.ownership import referred_table
from prooflisten.store.queries import LARGEST_ID
from prooflisten.store.tables import Project

LARGEST_KEPT = LARGEST_ID // 2  # so that no archive can use up a home's ids


class Numbering:
    """In a home with no project, every id stays. The caller holds off submissions."""

    def __init__(self, archived: Session, home: Session) -> None:
        tables = archived_tables()
        self._references = {
            each: [(its.name, target) for its in each.columns if (target := referred_table(its)) is not None]
            for each in tables
        }
        numbered = [each for each in tables if each.autoincrement_column is not None]
        ranges = {each: archived.execute(select(func.min(each.c.id), func.max(each.c.id))).one() for each in numbered}
        highest = {each: last for each, (first, last) in ranges.items() if last is not None}
        self.keeps_ids = not home.scalar(select(func.count(Project.id))) and all(
            0 < ranges[each][0] <= last <= LARGEST_KEPT for each, last in highest.items()
        )
        self._new: dict[Table, dict[int, int]] = {}
        for target in {target for references in self._references.values() for _, target in references}:
            old = archived.scalars(select(target.c.id).order_by(target.c.id)).all()
            self._new[target] = dict(zip(old, old if self.keeps_ids else _unused(home, target, len(old)), strict=True))
        if self.keeps_ids and home.get_bind().dialect.name == "postgresql":
            for each, last in highest.items():
                sequence = func.pg_get_serial_sequence(each.name, "id")
                home.execute(select(func.setval(sequence, func.greatest(last, func.nextval(sequence)))))

    def renumber(self, of: Table, row: Json) -> None:
        """Raises KeyError for an id that is not the archive's own, so no row can point into another project."""
        if of in self._new:
            row["id"] = self._new[of][row["id"]]
        elif not self.keeps_ids and of.autoincrement_column is not None:
            del row["id"]  # nothing refers to it, so the database may choose
        for name, target in self._references[of]:
            if (old := row[name]) is not None:
                new = self._new[target]
                row[name] = [new[each] for each in old] if isinstance(old, list) else new[old]


def _unused(home: Session, of: Table, count: int) -> Sequence[int]:
    if home.get_bind().dialect.name == "postgresql":
        drawn = select(func.nextval(func.pg_get_serial_sequence(of.name, "id")))
        return sorted(home.scalars(drawn.select_from(func.generate_series(1, count))))
    counters = table("sqlite_sequence", column("name"), column("seq"))
    ever = home.scalar(select(counters.c.seq).where(counters.c.name == of.name)) or 0
    last = max(ever, home.scalar(select(func.max(of.c.id))) or 0)
    return range(last + 1, last + 1 + count)
