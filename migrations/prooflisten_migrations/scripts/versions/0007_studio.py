"""Retakes, pickups, edits, the studio's listening and narrators, the webhook, and indexes for large books."""

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    op.create_table(
        "discards",
        sa.Column("folder", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("removed_at", sa.DateTime(timezone=True), nullable=True),
        sa.PrimaryKeyConstraint("folder", "name", name="pk_discards"),
    )
    op.create_index("ix_discards_removed_at", "discards", ["removed_at"])
    op.create_table(
        "webhook",
        sa.Column("id", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("secret", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_webhook"),
    )
    op.create_table(
        "idempotency_keys",
        sa.Column("batch_id", sa.Integer(), nullable=False),
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("digest", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(["batch_id"], ["batches.id"], name="fk_idempotency_keys_batch_id"),
        sa.PrimaryKeyConstraint("batch_id", name="pk_idempotency_keys"),
    )
    op.create_index("ix_idempotency_keys_key", "idempotency_keys", ["key"])
    op.create_table(
        "narrators",
        sa.Column("chapter_id", sa.Integer(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(["chapter_id"], ["chapters.id"], name="fk_narrators_chapter_id"),
        sa.PrimaryKeyConstraint("chapter_id", name="pk_narrators"),
    )
    op.create_table(
        "pickups",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("project_id", sa.Integer(), nullable=False),
        sa.Column("number", sa.Integer(), nullable=False),
        sa.Column("chapter_id", sa.Integer(), nullable=False),
        sa.Column("sentence", sa.Text(), nullable=False),
        sa.Column("text_start", sa.Integer(), nullable=False),
        sa.Column("text_before", sa.Text(), nullable=False),
        sa.Column("is_asked_for", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(["chapter_id"], ["chapters.id"], name="fk_pickups_chapter_id"),
        sa.ForeignKeyConstraint(["project_id"], ["projects.id"], name="fk_pickups_project_id"),
        sa.PrimaryKeyConstraint("id", name="pk_pickups"),
        sa.UniqueConstraint("project_id", "number", name="uq_pickups_project_id_number"),
    )
    op.create_index("ix_pickups_chapter_id", "pickups", ["chapter_id"])
    op.create_table(
        "webhook_calls",
        sa.Column("message_id", sa.Text(), nullable=False),
        sa.Column("batch_id", sa.Integer(), nullable=False),
        sa.Column("body", sa.Text(), nullable=False),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("attempts", sa.Integer(), nullable=False),
        sa.Column("due_at", sa.DateTime(timezone=True), nullable=True),
        sa.Column("delivered_at", sa.DateTime(timezone=True), nullable=True),
        sa.Column("error", sa.Text(), nullable=True),
        sa.ForeignKeyConstraint(["batch_id"], ["batches.id"], name="fk_webhook_calls_batch_id"),
        sa.PrimaryKeyConstraint("message_id", name="pk_webhook_calls"),
    )
    op.create_index("ix_webhook_calls_batch_id", "webhook_calls", ["batch_id"])
    op.create_index("ix_webhook_calls_due_at", "webhook_calls", ["due_at"])
    op.create_table(
        "chosen_readings",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("take_id", sa.Integer(), nullable=False),
        sa.Column("at_s", sa.Double(), nullable=False),
        sa.ForeignKeyConstraint(["take_id"], ["takes.id"], name="fk_chosen_readings_take_id"),
        sa.PrimaryKeyConstraint("id", name="pk_chosen_readings"),
    )
    op.create_index("ix_chosen_readings_take_id", "chosen_readings", ["take_id"])
    op.create_table(
        "listened",
        sa.Column("chapter_id", sa.Integer(), nullable=False),
        sa.Column("take_id", sa.Integer(), nullable=False),
        sa.Column("position_s", sa.Double(), nullable=False),
        sa.Column("spans", sa.JSON(none_as_null=True), nullable=False),
        sa.Column("played_s", sa.Double(), nullable=False),
        sa.Column("listened_at", sa.DateTime(timezone=True), nullable=False),
        sa.ForeignKeyConstraint(["chapter_id"], ["chapters.id"], name="fk_listened_chapter_id"),
        sa.ForeignKeyConstraint(["take_id"], ["takes.id"], name="fk_listened_take_id"),
        sa.PrimaryKeyConstraint("chapter_id", name="pk_listened"),
    )
    op.create_index("ix_listened_take_id", "listened", ["take_id"])
    op.create_table(
        "pickup_attempts",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("pickup_id", sa.Integer(), nullable=False),
        sa.Column("batch_id", sa.Integer(), nullable=False),
        sa.Column("audio_key", sa.Text(), nullable=False),
        sa.Column("file", sa.Text(), nullable=False),
        sa.Column("sentence", sa.Text(), nullable=False),
        sa.Column("heard", sa.Text(), nullable=False),
        sa.Column("start_s", sa.Double(), nullable=False),
        sa.Column("end_s", sa.Double(), nullable=False),
        sa.Column("quiet_from_s", sa.Double(), nullable=False),
        sa.Column("quiet_to_s", sa.Double(), nullable=False),
        sa.Column("wrong", sa.JSON(none_as_null=True), nullable=False),
        sa.Column("unlike", sa.JSON(none_as_null=True), nullable=False),
        sa.Column("blemishes", sa.Integer(), nullable=False),
        sa.Column("usable_after", sa.Integer(), nullable=True),
        sa.ForeignKeyConstraint(["batch_id"], ["batches.id"], name="fk_pickup_attempts_batch_id"),
        sa.ForeignKeyConstraint(["pickup_id"], ["pickups.id"], name="fk_pickup_attempts_pickup_id"),
        sa.ForeignKeyConstraint(["usable_after"], ["batches.id"], name="fk_pickup_attempts_usable_after"),
        sa.PrimaryKeyConstraint("id", name="pk_pickup_attempts"),
    )
    op.create_index("ix_pickup_attempts_audio_key", "pickup_attempts", ["audio_key"])
    op.create_index("ix_pickup_attempts_pickup_id", "pickup_attempts", ["pickup_id"])
    op.create_table(
        "undone_joins",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("take_id", sa.Integer(), nullable=False),
        sa.Column("edit", sa.JSON(none_as_null=True), nullable=False),
        sa.Column("restored_in", sa.Integer(), nullable=True),
        sa.ForeignKeyConstraint(["restored_in"], ["takes.id"], name="fk_undone_joins_restored_in"),
        sa.ForeignKeyConstraint(["take_id"], ["takes.id"], name="fk_undone_joins_take_id"),
        sa.PrimaryKeyConstraint("id", name="pk_undone_joins"),
    )
    op.create_index("ix_undone_joins_restored_in", "undone_joins", ["restored_in"])
    op.create_index("ix_undone_joins_take_id", "undone_joins", ["take_id"])
    op.add_column("batches", sa.Column("is_reply", sa.Boolean(), nullable=True))
    op.create_index("ix_batches_token", "batches", ["token"])
    op.create_index("ix_chapters_project_id_position_id", "chapters", ["project_id", "position", "id"])
    op.create_index(
        "ix_chapters_removed",
        "chapters",
        ["project_id"],
        sqlite_where=sa.text("removed_by IS NOT NULL"),
        postgresql_where=sa.text("removed_by IS NOT NULL"),
    )
    op.create_index(
        "ix_defects_decided",
        "defects",
        ["project_id", "decided_at"],
        sqlite_where=sa.text("decided_at IS NOT NULL"),
        postgresql_where=sa.text("decided_at IS NOT NULL"),
    )
    op.create_index(
        "ix_measurements_failed",
        "measurements",
        ["take_id"],
        sqlite_where=sa.text("status = 'failed'"),
        postgresql_where=sa.text("status = 'failed'"),
    )
    op.create_index("ix_productions_source_take_id", "productions", ["source_take_id"])
    op.create_index(
        "ix_standings_due",
        "standings",
        ["take_id"],
        sqlite_where=sa.text("due IS NOT NULL"),
        postgresql_where=sa.text("due IS NOT NULL"),
    )
    op.create_index("ix_takes_manuscript_key", "takes", ["manuscript_key"])
    op.create_index(
        "ix_takes_may_fail",
        "takes",
        ["batch_id", "chapter_id", "passed"],
        sqlite_where=sa.text("passed IS NOT 1 OR failure IS NOT NULL"),
        postgresql_where=sa.text("passed IS NOT TRUE OR failure IS NOT NULL"),
    )
    op.create_index("ix_takes_text_key", "takes", ["text_key"])
