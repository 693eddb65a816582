"""Pickups, and what the narrator sent for them."""

from typing import Any

from sqlalchemy import ForeignKey, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column, relationship

from prooflisten.store.columns import Base


class PickupRow(Base):
    """Rows are never removed, so no number is given twice."""

    __tablename__ = "pickups"
    __table_args__ = (UniqueConstraint("project_id", "number"),)

    id: Mapped[int] = mapped_column(primary_key=True)
    project_id: Mapped[int] = mapped_column(ForeignKey("projects.id"))
    number: Mapped[int]
    chapter_id: Mapped[int] = mapped_column(ForeignKey("chapters.id"), index=True)
    sentence: Mapped[str]  # all that is to be read, on one line
    # These two tell which copy of the sentence is meant, also once the manuscript has changed.
    text_start: Mapped[int]
    text_before: Mapped[str]
    is_asked_for: Mapped[bool]  # the last pack did not leave it out for want of an accepted defect

    attempts: Mapped[list["PickupAttempt"]] = relationship(lazy="selectin", order_by="PickupAttempt.id")


class PickupAttempt(Base):
    """One reading of a pickup, in a file that the narrator sent."""

    __tablename__ = "pickup_attempts"

    id: Mapped[int] = mapped_column(primary_key=True)
    pickup_id: Mapped[int] = mapped_column(ForeignKey("pickups.id"), index=True)
    batch_id: Mapped[int] = mapped_column(ForeignKey("batches.id"))  # the first that brought this file
    audio_key: Mapped[str] = mapped_column(index=True)
    file: Mapped[str]
    sentence: Mapped[str]  # what the pickup was then
    heard: Mapped[str]

    start_s: Mapped[float]  # of its speech
    end_s: Mapped[float]
    quiet_from_s: Mapped[float]  # how far the pauses on either side reach
    quiet_to_s: Mapped[float]

    wrong: Mapped[list[Any]]  # its faults, in words
    unlike: Mapped[list[Any]]  # how it differs from its surroundings
    blemishes: Mapped[int]  # small faults of its sound, which only make another attempt the better one
    # Edits after this batch splice it in. Null if it is wrong or unlike, unless a person has overruled that.
    usable_after: Mapped[int | None] = mapped_column(ForeignKey("batches.id"))

    @property
    def is_usable(self) -> bool:
        return self.usable_after is not None
