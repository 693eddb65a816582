"""Calls to the webhook."""

from datetime import datetime
from uuid import uuid4

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from prooflisten.store.columns import Base


class Webhook(Base):
    """One row, from when a process first had the setting. Batches that ended before that are not announced."""

    __tablename__ = "webhook"

    id: Mapped[int] = mapped_column(primary_key=True, autoincrement=False)
    secret: Mapped[str]  # signs the calls, unless the setting `webhook_secret` gives another


class WebhookCall(Base):
    """One end of one batch."""

    __tablename__ = "webhook_calls"

    message_id: Mapped[str] = mapped_column(primary_key=True, default=lambda: f"msg_{uuid4().hex}")
    batch_id: Mapped[int] = mapped_column(ForeignKey("batches.id"), index=True)
    body: Mapped[str]  # as it is sent every time, whatever becomes of the batch
    created_at: Mapped[datetime]
    attempts: Mapped[int] = mapped_column(default=0)
    due_at: Mapped[datetime | None] = mapped_column(index=True)  # null once it is delivered or given up
    delivered_at: Mapped[datetime | None]
    error: Mapped[str | None]  # of the last attempt
