"""What was submitted."""

from datetime import datetime
from enum import StrEnum
from typing import Any
from uuid import uuid4

from sqlalchemy import JSON, ForeignKey, Index, UniqueConstraint, text
from sqlalchemy.orm import Mapped, mapped_column, relationship

from prooflisten.checks.registry import CheckStamp
from prooflisten.findings import Json
from prooflisten.manuscript.document import Manuscript, Mark
from prooflisten.settings import Mode
from prooflisten.store.batch_options import BatchOptions, OptionsColumn
from prooflisten.store.columns import Base, utc_now
from prooflisten.store.file_path import FilePath

WORDLESS = "wordless:"  # starts the key of a text with nothing to read, such as a scene break
_REMOVED = text("removed_by IS NOT NULL")


class Runner(StrEnum):
    EMBEDDED = "embedded"  # `check`, in its own process
    CLUSTER = "cluster"  # `submit`; the only batches that the scheduler touches
    SERVER = "server"  # `serve`, in a child process
    LIVE = "live"


class BatchState(StrEnum):
    QUEUED = "queued"
    RUNNING = "running"
    DONE = "done"
    CANCELLED = "cancelled"


class Project(Base):
    __tablename__ = "projects"

    id: Mapped[int] = mapped_column(primary_key=True)
    name: Mapped[str] = mapped_column(unique=True)
    named_by_default: Mapped[bool] = mapped_column(default=False)  # after its folder, so it is known by its content
    created_at: Mapped[datetime] = mapped_column(default=utc_now)


class LexiconWord(Base):
    __tablename__ = "lexicon_words"

    project_id: Mapped[int] = mapped_column(ForeignKey("projects.id"), primary_key=True)
    word: Mapped[str] = mapped_column(primary_key=True)


class Batch(Base):
    __tablename__ = "batches"

    id: Mapped[int] = mapped_column(primary_key=True)
    project_id: Mapped[int] = mapped_column(ForeignKey("projects.id"), index=True)
    runner: Mapped[str]
    makes: Mapped[str | None]  # a `Making`; null if its audio was submitted
    is_reply: Mapped[bool | None]  # its files are a narrator's pickups, and none of the book's chapters
    state: Mapped[str] = mapped_column(default=BatchState.QUEUED, index=True)
    priority: Mapped[int] = mapped_column(default=0)  # higher goes first
    source: Mapped[str]  # the submitted paths
    folder: Mapped[str | None] = mapped_column(index=True)  # the one that holds them all; of a capture, its file
    afresh: Mapped[bool] = mapped_column(default=False)  # earlier batches stop counting
    notices: Mapped[list[Any]] = mapped_column(default=list)  # what it did to the project that may surprise
    fingerprint: Mapped[str]  # of inputs and options: an interrupted run finds its batch by it
    token: Mapped[str] = mapped_column(default=lambda: uuid4().hex, index=True)  # names its media folder
    options: Mapped[BatchOptions] = mapped_column(OptionsColumn)
    checks: Mapped[dict[str, CheckStamp]] = mapped_column(JSON, default=dict)  # by name
    lexicon: Mapped[list[Any]] = mapped_column(default=list)  # the project's word list when it was submitted
    reference_clips: Mapped[list[Any]] = mapped_column(default=list)  # {"character", "name", "key"}
    compare_with_project: Mapped[bool] = mapped_column(default=False)  # earlier chapters count for consistency
    voice_model: Mapped[str | None]  # chosen once, so that all its voices are comparable
    voice_notice: Mapped[str | None]  # why a stand-in was chosen, or none
    created_at: Mapped[datetime] = mapped_column(default=utc_now)
    finished_at: Mapped[datetime | None]

    project: Mapped[Project] = relationship()

    @property
    def mode(self) -> Mode:
        return self.options.mode

    @property
    def is_over(self) -> bool:
        return self.state in (BatchState.DONE, BatchState.CANCELLED)


class ManuscriptRow(Base):
    __tablename__ = "manuscripts"

    key: Mapped[str] = mapped_column(primary_key=True)  # hash of the content
    text: Mapped[str]
    pages: Mapped[list[Any]]
    sections: Mapped[list[Any]]

    def to_manuscript(self) -> Manuscript:
        return Manuscript(self.text, tuple(map(Mark._make, self.pages)), tuple(map(Mark._make, self.sections)))


class Chapter(Base):
    __tablename__ = "chapters"
    __table_args__ = (
        UniqueConstraint("project_id", "file"),
        Index(None, "project_id", "position", "id"),
        Index("ix_chapters_removed", "project_id", sqlite_where=_REMOVED, postgresql_where=_REMOVED),
    )

    id: Mapped[int] = mapped_column(primary_key=True)
    project_id: Mapped[int] = mapped_column(ForeignKey("projects.id"))
    file: Mapped[str]  # its latest take's
    position: Mapped[int]
    source: Mapped[str]  # the folder or manifest that lists it
    shown_take_id: Mapped[int | None]  # the take with its fullest results; null once it has left the book
    removed_by: Mapped[int | None]  # the batch that no longer listed it


class Take(Base):
    """One submission of a chapter."""

    __tablename__ = "takes"
    __table_args__ = (
        Index(None, "batch_id", "parcel"),
        Index(
            "uq_takes_latest",
            "chapter_id",
            unique=True,
            sqlite_where=text("is_latest = 1"),
            postgresql_where=text("is_latest"),
        ),
        Index(
            "ix_takes_may_fail",
            "batch_id",
            "chapter_id",
            "passed",
            sqlite_where=text("passed IS NOT 1 OR failure IS NOT NULL"),
            postgresql_where=text("passed IS NOT TRUE OR failure IS NOT NULL"),
        ),
    )

    id: Mapped[int] = mapped_column(primary_key=True)
    chapter_id: Mapped[int] = mapped_column(ForeignKey("chapters.id"), index=True)
    batch_id: Mapped[int] = mapped_column(ForeignKey("batches.id"))
    file: Mapped[str]  # its path within the folder or manifest
    is_latest: Mapped[bool] = mapped_column(default=True)
    parcel: Mapped[int]  # short clips share a parcel, and with it their steps
    character: Mapped[str | None]

    audio_path: Mapped[str] = mapped_column(FilePath)  # where the submitter had it
    audio_key: Mapped[str | None] = mapped_column(index=True)  # SHA-256 of the file; null if it could not be read
    audio_stamp: Mapped[str | None]  # size and modification time, to notice that the file has changed
    audio_in_store: Mapped[bool] = mapped_column(default=False)
    span_start_s: Mapped[float | None]  # set for one chapter of an M4B
    span_end_s: Mapped[float | None]
    manuscript_key: Mapped[str | None] = mapped_column(ForeignKey("manuscripts.key"), index=True)
    # Of the text that came with it, also if that is unreadable or was not proofed.
    text_key: Mapped[str | None] = mapped_column(index=True)
    whole_book: Mapped[bool] = mapped_column(default=False)

    # Each key covers all that its step's result depends on. A take with an equal key lends its result.
    prepare_key: Mapped[str | None] = mapped_column(index=True)
    decode_key: Mapped[str | None] = mapped_column(index=True)
    score_key: Mapped[str | None] = mapped_column(index=True)

    duration_s: Mapped[float | None]
    prepared: Mapped[Json | None] = mapped_column(deferred=True)
    voice: Mapped[Json | None] = mapped_column(deferred=True)
    part: Mapped[Json | None]  # its place in a whole-book manuscript
    matched: Mapped[str | None]  # that place, in words
    failure: Mapped[str | None]  # why the pipeline gave up on it
    passed: Mapped[bool | None]  # null until its batch is done
    reasons: Mapped[list[Any]] = mapped_column(default=list)  # why it does not pass

    chapter: Mapped[Chapter] = relationship(lazy="joined", innerjoin=True)

    @property
    def may_be_silent(self) -> bool:
        return (self.text_key or "").startswith(WORDLESS)

    @property
    def span_s(self) -> tuple[float, float] | None:
        return None if self.span_start_s is None or self.span_end_s is None else (self.span_start_s, self.span_end_s)
