"""Which take's results stand for each aspect of a chapter, and what tells one book from another.

`standings` is left empty: prooflisten works it out from the takes after every upgrade.
"""

import os
from pathlib import PurePath

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"

FILL = (
    "UPDATE takes SET file = (SELECT file FROM chapters WHERE chapters.id = takes.chapter_id)",
    "UPDATE takes SET text_key = manuscript_key",
    "UPDATE takes SET text_key = 'unreadable' WHERE id IN (SELECT take_id FROM defects WHERE step = 'submit')",
    """UPDATE defects SET aspect = CASE
           WHEN kind = 'delivery' OR message LIKE 'This lossless master%' THEN 'delivery'
           WHEN step = 'prepare' THEN 'meters'
           WHEN kind IN ('substitution', 'omission', 'insertion', 'repeat') THEN 'text'
           WHEN stage = 'ingest' OR message LIKE 'Word error rate%' THEN 'text'
           ELSE 'sound' END
       WHERE step <> 'failure' AND kind <> 'pipeline'""",
    "UPDATE defects SET name_is_right = (kind = 'substitution' AND decision = 'dismissed') WHERE decision IS NOT NULL",
    """UPDATE projects SET named_by_default = id IN (
           SELECT project_id FROM batches WHERE NOT compare_with_project AND runner <> 'live'
           AND id IN (SELECT MIN(id) FROM batches GROUP BY project_id))""",
    """UPDATE chapters SET removed_by = (
           SELECT MIN(id) FROM batches WHERE project_id = chapters.project_id AND source = chapters.source
           AND id > (SELECT MAX(batch_id) FROM takes WHERE chapter_id = chapters.id))
       WHERE id NOT IN (SELECT chapter_id FROM takes WHERE is_latest)""",
)


def upgrade() -> None:
    for table, column in (
        ("projects", sa.Column("named_by_default", sa.Boolean(), nullable=False, server_default=sa.false())),
        ("batches", sa.Column("folder", sa.Text(), nullable=True)),
        ("batches", sa.Column("afresh", sa.Boolean(), nullable=False, server_default=sa.false())),
        ("batches", sa.Column("notices", sa.JSON(), nullable=False, server_default="[]")),
        ("chapters", sa.Column("shown_take_id", sa.Integer(), nullable=True)),
        ("chapters", sa.Column("removed_by", sa.Integer(), nullable=True)),
        ("takes", sa.Column("file", sa.Text(), nullable=False, server_default="")),
        ("takes", sa.Column("text_key", sa.Text(), nullable=True)),
        ("defects", sa.Column("aspect", sa.Text(), nullable=True)),
        ("defects", sa.Column("replaced_by", sa.Integer(), nullable=True)),
        ("defects", sa.Column("name_is_right", sa.Boolean(), nullable=True)),
    ):
        op.add_column(table, column)
    op.create_index(op.f("ix_batches_folder"), "batches", ["folder"])
    op.create_index(op.f("ix_takes_audio_key"), "takes", ["audio_key"])
    op.create_table(
        "standings",
        sa.Column("chapter_id", sa.Integer(), nullable=False),
        sa.Column("aspect", sa.Text(), nullable=False),
        sa.Column("take_id", sa.Integer(), nullable=False),
        sa.Column("due", sa.Text(), nullable=True),
        sa.ForeignKeyConstraint(["chapter_id"], ["chapters.id"], name=op.f("fk_standings_chapter_id")),
        sa.ForeignKeyConstraint(["take_id"], ["takes.id"], name=op.f("fk_standings_take_id")),
        sa.PrimaryKeyConstraint("chapter_id", "aspect", name=op.f("pk_standings")),
    )
    op.create_index(op.f("ix_standings_take_id_aspect"), "standings", ["take_id", "aspect"])
    for statement in FILL:
        op.execute(statement)
    _fill_folders()


def _fill_folders() -> None:
    connection = op.get_bind()
    one_file = "SELECT MIN(audio_path) FROM takes WHERE batch_id = batches.id"
    batches = connection.execute(sa.text(f"SELECT id, runner, source, ({one_file}) FROM batches")).all()
    for batch_id, runner, source, audio_path in batches:
        paths = source.split("\n")
        homes = [
            PurePath(path).parent if path == audio_path or path.lower().endswith((".csv", ".tsv")) else path
            for path in paths
        ]
        try:
            folder = paths[0] if runner == "live" else os.path.commonpath(homes)
        except ValueError:  # two drives
            continue
        connection.execute(
            sa.text("UPDATE batches SET folder = :folder WHERE id = :id"), {"folder": folder, "id": batch_id}
        )
