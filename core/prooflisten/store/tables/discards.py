"""What is to go from the media store."""

from datetime import datetime

from sqlalchemy.orm import Mapped, mapped_column

from prooflisten.store.columns import Base


class Discard(Base):
    """Written with the change that frees a file, so that a crash leaves none behind for good."""

    __tablename__ = "discards"

    folder: Mapped[str] = mapped_column(primary_key=True)  # a `Folder`
    name: Mapped[str] = mapped_column(primary_key=True)
    # The row is kept for a while, to warn a submission that had found the file there.
    removed_at: Mapped[datetime | None] = mapped_column(index=True)
