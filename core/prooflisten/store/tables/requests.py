"""Submissions over HTTP."""

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from prooflisten.store.columns import Base


class IdempotencyKey(Base):
    """A caller's own name for one submission, by which a repeat finds its batch."""

    __tablename__ = "idempotency_keys"

    batch_id: Mapped[int] = mapped_column(ForeignKey("batches.id"), primary_key=True)
    key: Mapped[str] = mapped_column(index=True)  # not unique, since a project may be imported beside itself
    digest: Mapped[str]  # of all that was sent
