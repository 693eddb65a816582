"""What was found."""

from datetime import datetime
from enum import StrEnum

from sqlalchemy import JSON, ForeignKey, Index, UniqueConstraint, text
from sqlalchemy.orm import Mapped, mapped_column

from prooflisten.audio.block_frames import BlockFrames
from prooflisten.findings import Context, Json
from prooflisten.scoring.blocks import BlockScore
from prooflisten.store.columns import Base, utc_now

_STANDING = text("superseded IS NULL")
_HAS_CAUSE = text("cause_key IS NOT NULL")
_DECIDED = text("decided_at IS NOT NULL")
_FAILED = text("status = 'failed'")
_DUE = text("due IS NOT NULL")


class Decision(StrEnum):
    ACCEPTED = "accepted"  # a real fault
    DISMISSED = "dismissed"


class BlockRow(Base):
    __tablename__ = "blocks"

    take_id: Mapped[int] = mapped_column(ForeignKey("takes.id"), primary_key=True)
    index: Mapped[int] = mapped_column("block_index", primary_key=True)  # INDEX is reserved in SQL
    run: Mapped[int] = mapped_column(default=0)
    audio_s: Mapped[float]
    end_s: Mapped[float]
    prep_s: Mapped[float]
    turns: Mapped[int]
    layout: Mapped[Json]  # {"start", "length", "turns"}, in 16 kHz samples
    frames: Mapped[BlockFrames | None] = mapped_column(JSON(none_as_null=True), deferred=True)

    decode_s: Mapped[float | None]
    decoding: Mapped[str | None]  # "free" or "manuscript"
    host: Mapped[str | None]
    reused: Mapped[bool] = mapped_column(default=False)
    ready_at: Mapped[datetime]
    started_at: Mapped[datetime | None]
    finished_at: Mapped[datetime | None] = mapped_column(index=True)
    hearing: Mapped[Json | None] = mapped_column(deferred=True)

    mos_score: Mapped[float | None]
    score_s: Mapped[float | None]
    score: Mapped[BlockScore | None] = mapped_column(JSON(none_as_null=True), deferred=True)


class TranscriptLine(Base):
    __tablename__ = "transcripts"

    take_id: Mapped[int] = mapped_column(ForeignKey("takes.id"), primary_key=True)
    block_index: Mapped[int] = mapped_column(primary_key=True)
    line: Mapped[int] = mapped_column(primary_key=True)
    start_s: Mapped[float]
    end_s: Mapped[float]
    text: Mapped[str]


class MeasurementRow(Base):
    __tablename__ = "measurements"
    __table_args__ = (
        UniqueConstraint("take_id", "metric"),
        Index("ix_measurements_failed", "take_id", sqlite_where=_FAILED, postgresql_where=_FAILED),
    )

    id: Mapped[int] = mapped_column(primary_key=True)
    take_id: Mapped[int] = mapped_column(ForeignKey("takes.id"))
    step: Mapped[str]  # the kind of step that wrote it
    metric: Mapped[str]
    aspect: Mapped[str]
    value: Mapped[float | None]
    status: Mapped[str]
    note: Mapped[str | None]
    model: Mapped[str | None]
    settings: Mapped[Json]


class Standing(Base):
    """The take whose results stand for one aspect of a chapter."""

    __tablename__ = "standings"
    __table_args__ = (
        Index(None, "take_id", "aspect"),
        Index("ix_standings_due", "take_id", sqlite_where=_DUE, postgresql_where=_DUE),
    )

    chapter_id: Mapped[int] = mapped_column(ForeignKey("chapters.id"), primary_key=True)
    aspect: Mapped[str] = mapped_column(primary_key=True)
    take_id: Mapped[int] = mapped_column(ForeignKey("takes.id"))
    due: Mapped[str | None]  # why the chapter cannot pass until this aspect is checked again


class DefectRow(Base):
    __tablename__ = "defects"
    __table_args__ = (
        UniqueConstraint("take_id", "step", "ordinal"),
        Index(None, "project_id", "id"),
        Index(None, "batch_id", "id"),
        Index(None, "chapter_id", "id"),
        Index("ix_defects_standing", "id", sqlite_where=_STANDING, postgresql_where=_STANDING),
        Index("ix_defects_standing_project", "project_id", "id", sqlite_where=_STANDING, postgresql_where=_STANDING),
        Index("ix_defects_cause", "cause_key", "id", sqlite_where=_HAS_CAUSE, postgresql_where=_HAS_CAUSE),
        Index("ix_defects_decided", "project_id", "decided_at", sqlite_where=_DECIDED, postgresql_where=_DECIDED),
        {"sqlite_autoincrement": True},
    )

    id: Mapped[int] = mapped_column(primary_key=True)
    project_id: Mapped[int] = mapped_column(ForeignKey("projects.id"))
    batch_id: Mapped[int | None] = mapped_column(ForeignKey("batches.id"))
    chapter_id: Mapped[int | None] = mapped_column(ForeignKey("chapters.id"))
    take_id: Mapped[int | None] = mapped_column(ForeignKey("takes.id"))
    step: Mapped[str | None]  # what wrote it; null if a caller logged it
    ordinal: Mapped[int | None]
    aspect: Mapped[str | None]  # null if it stands as long as any result of its take does
    replaced_by: Mapped[int | None]  # of a missing chapter: the last batch that looked for the book's gaps again
    # Only lets a page skip the defects of old takes by an index. `standings` is the truth.
    superseded: Mapped[bool | None] = mapped_column(deferred=True)

    stage: Mapped[str]
    severity: Mapped[str]
    kind: Mapped[str]
    message: Mapped[str]
    start_s: Mapped[float | None]
    end_s: Mapped[float | None]
    expected: Mapped[str | None]
    heard: Mapped[str | None]
    confidence: Mapped[float | None]
    context: Mapped[Context] = mapped_column(JSON(none_as_null=True))
    created_at: Mapped[datetime] = mapped_column(default=utc_now)

    cause_key: Mapped[str | None]  # shared by the places of one cause, in all the takes of a project
    fingerprint: Mapped[str | None]  # equal for the same fault in the same audio
    decision: Mapped[str | None]
    note: Mapped[str | None]
    name_is_right: Mapped[bool | None]  # it was dismissed by putting its name on the word list
    decided_at: Mapped[datetime | None]
