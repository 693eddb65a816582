"""What is to be done, and by whom."""

from datetime import datetime
from enum import StrEnum
from typing import Any

from sqlalchemy import ForeignKey, Index, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column

from prooflisten.store.columns import Base

WHOLE_BATCH = 0  # the parcel of the steps that concern all chapters


class StepKind(StrEnum):
    PRODUCE = "produce"
    PREPARE = "prepare"
    DECODE = "decode"
    SCORE = "score"
    PROOF = "proof"
    CONSISTENCY = "consistency"
    PACKAGE = "package"
    RECEIVE = "receive"
    VERDICT = "verdict"


class StepState(StrEnum):
    WAITING = "waiting"  # for earlier steps
    READY = "ready"
    RUNNING = "running"
    DONE = "done"
    FAILED = "failed"
    CANCELLED = "cancelled"


class Step(Base):
    __tablename__ = "steps"
    __table_args__ = (
        UniqueConstraint("batch_id", "parcel", "kind", "run"),
        Index(None, "batch_id", "state", "id"),
        Index(None, "state", "lease_expires_at"),
        Index(None, "state", "sent_at"),
        Index(None, "batch_id", "state", "kind", "ready_at", "id"),  # the head of each batch's line
        {"sqlite_autoincrement": True},  # a late message must never name another step
    )

    id: Mapped[int] = mapped_column(primary_key=True)
    batch_id: Mapped[int] = mapped_column(ForeignKey("batches.id"))
    parcel: Mapped[int]
    kind: Mapped[str]
    run: Mapped[int] = mapped_column(default=0)  # which of the parcel's runs of blocks
    label: Mapped[str]  # for people: "07.mp3 5:00-10:00"
    audio_s: Mapped[float] = mapped_column(default=0.0)  # of a decode or score step's blocks
    state: Mapped[str]

    attempts: Mapped[int] = mapped_column(default=0)  # claims since it last made progress
    lease_token: Mapped[str | None]
    lease_expires_at: Mapped[datetime | None]
    host: Mapped[str | None]
    take_in_hand: Mapped[int | None]  # of several, the one to blame if the worker dies
    takes_given_up: Mapped[list[Any]] = mapped_column(default=list)
    error: Mapped[str | None]

    ready_at: Mapped[datetime | None]  # after a failure, a little in the future
    sent_at: Mapped[datetime | None]  # when the scheduler last sent its message
    sent_to: Mapped[str | None]  # the queue
    started_at: Mapped[datetime | None]
    finished_at: Mapped[datetime | None]


class Host(Base):
    """A mirror of each host's file locks, for the scheduler and `status`. The locks are the truth."""

    __tablename__ = "hosts"

    name: Mapped[str] = mapped_column(primary_key=True)
    recogniser_seen_at: Mapped[datetime | None]  # the last sign of life of its recogniser worker
    slot_holder: Mapped[str | None]
    live_until: Mapped[datetime | None]  # a capture renews this, so that a killed one lapses


class HostFault(Base):
    """A host whose last step of a batch, from one queue, failed. The row goes when it finishes one."""

    __tablename__ = "host_faults"

    host: Mapped[str] = mapped_column(primary_key=True)
    queue: Mapped[str] = mapped_column(primary_key=True)
    # By batch, since each names its own models.
    batch_id: Mapped[int] = mapped_column(ForeignKey("batches.id"), primary_key=True)
    cause: Mapped[str]
    failures: Mapped[int]  # in a row
    set_aside_until: Mapped[datetime | None]  # then it is tried again; null if no other host does any better
