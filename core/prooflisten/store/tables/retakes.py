"""What a reviewer chose among the readings of a passage."""

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from prooflisten.store.columns import Base


class ChosenReading(Base):
    """It holds for every take of the chapter that has this take's audio."""

    __tablename__ = "chosen_readings"

    id: Mapped[int] = mapped_column(primary_key=True)
    take_id: Mapped[int] = mapped_column(ForeignKey("takes.id"), index=True)
    at_s: Mapped[float]  # the middle of the reading
