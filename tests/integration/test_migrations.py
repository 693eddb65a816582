from concurrent.futures import ThreadPoolExecutor

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import text

from prooflisten import StorageError, UsageError
from prooflisten.store import migrate
from prooflisten.store.tables.books import Base  # by way of the tables, which fill its metadata
from tests.support.cli import Cli


def test_the_migrations_make_exactly_the_tables_of_the_models(database_url):
    database = migrate.open_database(database_url)
    with database.read() as session:
        context = MigrationContext.configure(session.connection(), opts={"version_table": migrate.VERSION_TABLE})
        assert compare_metadata(context, Base.metadata) == []
    assert ScriptDirectory.from_config(migrate.alembic_config()).get_current_head() == migrate.HEAD


def test_several_processes_may_upgrade_at_once(database_url, tmp_path):
    cli = Cli(tmp_path, database_url=database_url)
    with ThreadPoolExecutor() as pool:
        outputs = list(pool.map(lambda _: cli.run("db", "upgrade").stdout, range(3)))
    assert all(f"schema {migrate.HEAD}" in output for output in outputs)


def test_a_database_of_a_newer_release_is_left_alone(database_url):
    with migrate.open_database(database_url).write() as session:
        session.execute(text(f"UPDATE {migrate.VERSION_TABLE} SET version_num = '9999'"))
    with pytest.raises(StorageError, match="newer prooflisten"):
        migrate.open_database(database_url)


def test_a_file_that_is_no_database_is_named(tmp_path):
    (tmp_path / "notes.db").write_text("not a database, and rather longer than a header would be " * 9)
    with pytest.raises(StorageError, match=r"notes\.db: file is not a database"):
        migrate.open_database(f"sqlite:///{tmp_path / 'notes.db'}")


@pytest.mark.parametrize("url", ["books.db", "mysql://me:secret@db/books"])
def test_an_unusable_url_is_refused_without_showing_its_password(url):
    with pytest.raises(UsageError, match="sqlite:///FILE") as refusal:
        migrate.open_database(url)
    assert "secret" not in str(refusal.value)
