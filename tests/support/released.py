"""Puts a home that a release wrote where today's code finds it."""

import shutil

from alembic import command
from sqlalchemy import MetaData, func, insert, select

from prooflisten.store import migrate
from prooflisten.store.database import Database
from tests.support.cli import ROOT

RELEASED = ROOT / "tests" / "released" / "0001"


def restore(home, postgres_url=None):
    """Returns its database, still at the released schema. With a URL, the same rows go into PostgreSQL."""
    shutil.copytree(RELEASED / "home", home)
    sqlite = Database(f"sqlite:///{home / 'prooflisten.db'}")
    if postgres_url is None:
        return sqlite
    postgres, config = Database(postgres_url), migrate.alembic_config()
    with postgres.write() as session:
        config.attributes["connection"] = session.connection()
        command.upgrade(config, RELEASED.name)
        rows = rows_by_table(sqlite)
        for table in _tables(session):
            for row in rows[table.name]:
                session.execute(insert(table).values({name: value for name, value in row.items() if value is not None}))
            if "id" in table.columns:
                last = select(func.max(table.c.id)).scalar_subquery()
                session.execute(select(func.setval(f"{table.name}_id_seq", last)))
    sqlite.close()
    return postgres


def rows_by_table(database):
    with database.read() as session:
        return {
            table.name: [row._asdict() for row in session.execute(select(table).order_by(*table.primary_key))]
            for table in _tables(session)
        }


def _tables(session):
    metadata = MetaData()
    metadata.reflect(session.connection())
    return [table for table in metadata.sorted_tables if table.name != migrate.VERSION_TABLE]
