"""What prooflisten made itself."""

from enum import StrEnum
from typing import Any

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from prooflisten.findings import Json
from prooflisten.store.columns import Base


class Making(StrEnum):
    """What a batch does to its chapters before it checks them, in the order in which a book has them done."""

    EDIT = "edit"
    MASTER = "master"


class ExtraKind(StrEnum):
    SAMPLE = "sample"
    M4B = "m4b"


class Production(Base):
    """How a take is made from another take of its chapter. The take has no audio until that is done."""

    __tablename__ = "productions"

    take_id: Mapped[int] = mapped_column(ForeignKey("takes.id"), primary_key=True)
    source_take_id: Mapped[int] = mapped_column(ForeignKey("takes.id"), index=True)
    recipe: Mapped[Json]  # its batch's `makes` says who reads it
    key: Mapped[str | None] = mapped_column(index=True)  # of all that the audio depends on; an equal key lends it
    time_map: Mapped[list[Any] | None]  # [old_s, new_s, length_s] of each stretch that was kept
    outcome: Mapped[Json | None]


class UndoneJoin(Base):
    """An edit that a reviewer does not want. That holds for every take of the same audio."""

    __tablename__ = "undone_joins"

    id: Mapped[int] = mapped_column(primary_key=True)
    take_id: Mapped[int] = mapped_column(ForeignKey("takes.id"), index=True)  # an unedited one
    edit: Mapped[Json]
    # It is wanted again, and this edited take lacks it.
    restored_in: Mapped[int | None] = mapped_column(ForeignKey("takes.id"), index=True)


class Extra(Base):
    """A file that is delivered with a batch's chapters, and is none of them."""

    __tablename__ = "extras"

    batch_id: Mapped[int] = mapped_column(ForeignKey("batches.id"), primary_key=True)
    kind: Mapped[str] = mapped_column(primary_key=True)
    file: Mapped[str]
    recipe: Mapped[Json]
    key: Mapped[str | None] = mapped_column(index=True)
    audio_key: Mapped[str | None]  # null until it is in the media store
    outcome: Mapped[Json | None]
