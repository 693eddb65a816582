"""Brings a database to this release's schema."""

from typing import TYPE_CHECKING

from sqlalchemy import func, inspect, select, text

from prooflisten.errors import StorageError
from prooflisten.store.database import Database

if TYPE_CHECKING:
    from alembic.config import Config

HEAD = "0007"  # known without Alembic, which is slow to import
VERSION_TABLE = "prooflisten_version"  # not Alembic's default, which another application may use
POSTGRES_LOCK_ID = 0x70726F6F


def open_database(url: str, *, idle_transaction_s: float = 60.0) -> Database:
    """Connect, creating the tables if there are none. A shared database is only upgraded on request."""
    database = Database(url, idle_transaction_s=idle_transaction_s)
    found = revision(database)
    if found == HEAD:
        return database
    if found is not None and found < HEAD and not database.is_sqlite:
        raise StorageError(f"database {database.name} has an older schema: run `prooflisten db upgrade`")
    upgrade(database)
    return database


def revision(database: Database) -> str | None:
    with database.read() as session:
        if not inspect(session.connection()).has_table(VERSION_TABLE):
            return None
        found: str | None = session.scalar(text(f"SELECT version_num FROM {VERSION_TABLE}"))
        return found


def alembic_config() -> "Config":
    from alembic.config import Config

    config = Config()
    config.set_main_option("script_location", "prooflisten_migrations:scripts")
    config.attributes["version_table"] = VERSION_TABLE
    return config


def upgrade(database: Database) -> None:
    """Safe to run from several processes at once."""
    from alembic import command

    from prooflisten.store.standings import restate
    from prooflisten.store.tables import Project

    found = revision(database) or ""
    if found > HEAD:
        raise StorageError(f"database {database.name} was written by a newer prooflisten: upgrade this one")
    config = alembic_config()
    with database.write() as session:
        if not database.is_sqlite:
            session.execute(select(func.pg_advisory_xact_lock(POSTGRES_LOCK_ID)))
        config.attributes["connection"] = session.connection()
        command.upgrade(config, "head")
        if found < HEAD:
            for project_id in session.scalars(select(Project.id)).all():
                restate(session, project_id)
