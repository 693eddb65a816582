"""Provisional: adds whatever the models have gained. It is written out in full before a release."""

import sqlalchemy as sa
from alembic import op

import prooflisten.store.tables  # noqa: F401
from prooflisten.store.columns import Base

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    found = sa.inspect(op.get_bind())
    present = set(found.get_table_names())
    for table in Base.metadata.sorted_tables:
        if table.name not in present:
            table.create(op.get_bind())
            continue
        columns = {column["name"] for column in found.get_columns(table.name)}
        for column in table.columns:
            if column.name not in columns:
                op.add_column(table.name, sa.Column(column.name, column.type, nullable=True))
        indexes = {index["name"] for index in found.get_indexes(table.name)}
        for index in table.indexes:
            if index.name not in indexes:
                index.create(op.get_bind())
