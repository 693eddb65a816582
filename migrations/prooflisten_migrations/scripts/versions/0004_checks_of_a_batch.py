"""A batch keeps the checks that it was submitted with, a measurement its aspect, and a block its frames."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"

METERS = ["rms_db", "peak_db", "noise_floor_db", "lufs", "true_peak_db", "head_s", "tail_s"]
CHECKS_SO_FAR = {
    "text": ("text", ["wer_score"]),
    "belonging": ("text", []),
    "coverage": ("text", []),
    "mos": ("sound", ["mos_score"]),
    "voice_match": ("sound", ["speaker_similarity"]),
    "signal": ("sound", ["artifact_score"]),
    "voice_change": ("sound", []),
    "delivery": ("delivery", []),
    "delivery_encoding": ("delivery", []),
    "same_channels": ("delivery", []),
    "damage": ("meters", []),
    "file_format": ("meters", []),
    "meters": ("meters", METERS),
}


def upgrade() -> None:
    op.add_column("batches", sa.Column("checks", sa.JSON(), nullable=False, server_default="{}"))
    op.add_column("measurements", sa.Column("aspect", sa.Text(), nullable=False, server_default="meters"))
    op.add_column("blocks", sa.Column("frames", sa.JSON(), nullable=True))
    stamps = {
        name: {"version": 1, "aspect": aspect, "metrics": metrics} for name, (aspect, metrics) in CHECKS_SO_FAR.items()
    }
    op.execute(sa.table("batches", sa.column("checks", sa.JSON())).update().values(checks=stamps))
    measurements = sa.table("measurements", sa.column("metric"), sa.column("aspect"))
    for aspect, metrics in CHECKS_SO_FAR.values():
        if metrics and aspect != "meters":
            op.execute(measurements.update().where(measurements.c.metric.in_(metrics)).values(aspect=aspect))
