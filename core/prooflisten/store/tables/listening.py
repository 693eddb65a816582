"""How far a chapter has been listened to."""

from datetime import datetime
from typing import Any

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from prooflisten.store.columns import Base


class Listened(Base):
    __tablename__ = "listened"

    chapter_id: Mapped[int] = mapped_column(ForeignKey("chapters.id"), primary_key=True)
    take_id: Mapped[int] = mapped_column(ForeignKey("takes.id"), index=True)  # whose times these are
    position_s: Mapped[float]  # where the listener stopped
    spans: Mapped[list[Any]]  # [start_s, end_s] of each stretch that was played
    played_s: Mapped[float]  # their total
    listened_at: Mapped[datetime]
