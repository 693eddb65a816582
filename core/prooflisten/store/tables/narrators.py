"""Who reads which chapter."""

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from prooflisten.store.columns import Base


class NarratorRow(Base):
    """What a reviewer has said. It holds for every take of the chapter, in place of a manifest's `character`."""

    __tablename__ = "narrators"

    chapter_id: Mapped[int] = mapped_column(ForeignKey("chapters.id"), primary_key=True)
    name: Mapped[str]
