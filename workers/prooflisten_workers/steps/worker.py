"""What a process needs to run steps, and one step's view of it."""

from collections.abc import Container, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from threading import Event
from typing import Self

from sqlalchemy import ColumnElement, select

from prooflisten.audio.block import Block, Turn
from prooflisten.audio.prepare import prepare
from prooflisten.checks.aspects import Aspect
from prooflisten.checks.declaring import Check
from prooflisten.checks.registry import registry
from prooflisten.errors import AudioError, LostMediaError
from prooflisten.proofing.listener import Script
from prooflisten.settings import Settings
from prooflisten.store.database import Database
from prooflisten.store.leases import Lease, LeaseLostError
from prooflisten.store.media import MediaStore
from prooflisten.store.migrate import open_database
from prooflisten.store.recorded import script_in
from prooflisten.store.tables import Batch, BlockRow, Step, Take
from prooflisten.store.webhook import enrol
from prooflisten.timing.clock import SYSTEM_CLOCK, Clock


class Stopped(BaseException):
    """Ctrl-C, for a thread that signals do not reach."""


@dataclass(frozen=True, kw_only=True)
class Worker:
    settings: Settings  # this machine's; a batch brings its own options
    database: Database
    media: MediaStore
    clock: Clock = SYSTEM_CLOCK
    slot_patience_s: float = 10.0  # then a decode step is handed back, so that its worker is not parked on a lock
    is_live: bool = False  # it has followed a capture, whose recogniser it goes on with
    stopping: Event = field(default_factory=Event)  # set to have running steps handed back at their next block

    @classmethod
    def connect(cls, settings: Settings) -> Self:
        database = open_database(settings.database, idle_transaction_s=settings.cluster.lease_s)
        if settings.webhook_url:
            enrol(database)
        return cls(settings=settings, database=database, media=MediaStore(settings.media))


@dataclass(frozen=True)
class Job:
    """A claimed step."""

    worker: Worker
    lease: Lease
    lease_lost: Event = field(default_factory=Event)  # set by the heartbeat

    @property
    def step(self) -> Step:
        return self.lease.step

    @property
    def batch(self) -> Batch:
        return self.lease.batch

    @cached_property
    def settings(self) -> Settings:
        return self.worker.settings.with_options(self.batch.options)

    def checks(self, aspects: Container[Aspect]) -> list[Check]:
        return [check for check in registry().stamped(self.batch.checks) if check.aspect in aspects]

    @cached_property
    def takes(self) -> Sequence[Take]:
        """The takes of the step's parcel, less those that it has given up on."""
        in_parcel = select(Take).where(Take.batch_id == self.batch.id, Take.parcel == self.step.parcel)
        with self.worker.database.read() as session:
            takes = session.scalars(in_parcel.order_by(Take.id))
            return [take for take in takes if take.id not in self.step.takes_given_up]

    def stop_if_unwanted(self) -> None:
        """For long work between two commits."""
        if self.worker.stopping.is_set():
            raise Stopped
        if self.lease_lost.is_set():
            raise LeaseLostError(f"step {self.step.id} is no longer this worker's")

    def one_by_one(self, takes: Sequence[Take]) -> Iterator[Take]:
        for take in takes:
            self.take_in_hand(take)
            yield take

    def take_in_hand(self, take: Take) -> None:
        """Note which of several takes is being worked on, so that one bad clip does not fail the others."""
        self.stop_if_unwanted()
        if len(self.takes) > 1:
            self.lease.renew(take_in_hand=take.id)

    def blocks_of_run(self, *conditions: ColumnElement[bool]) -> Sequence[BlockRow]:
        in_run = BlockRow.take_id.in_([take.id for take in self.takes]), BlockRow.run == self.step.run
        with self.worker.database.read() as session:
            return session.scalars(
                select(BlockRow).where(*in_run, *conditions).order_by(BlockRow.take_id, BlockRow.index)
            ).all()

    def load_block(self, row: BlockRow) -> Block:
        """One that is gone from the media store, or cut short, is made again from the audio."""
        with suppress(LostMediaError):
            return self.stored_block(row)
        self._remake_blocks(next(take for take in self.takes if take.id == row.take_id))
        return self.stored_block(row)

    def stored_block(self, row: BlockRow) -> Block:
        samples = self.worker.media.block(self.batch.token, row.take_id, row.index)
        if len(samples) != row.layout["length"]:
            raise LostMediaError(
                f"block {row.index} of {self.step.label} is damaged in the media store; retry the batch"
            )
        return Block(
            index=row.index,
            audio_s=row.audio_s,
            end_s=row.end_s,
            prep_s=row.prep_s,
            start=row.layout["start"],
            samples=samples,
            turns=tuple(Turn(*turn) for turn in row.layout["turns"]),
        )

    def script(self, take: Take) -> Script | None:
        """Without the word list."""
        key = take.manuscript_key
        return script_in(self.worker.database, key, self.batch) if key else None

    def _remake_blocks(self, take: Take) -> None:
        """All that the take still needs, since the file can only be cut from its start."""
        unfinished = BlockRow.finished_at.is_(None) | BlockRow.score_s.is_(None)
        with self.lease.fenced() as session:  # cancelling a batch removes its blocks too
            needed = select(BlockRow.index, BlockRow.layout).where(BlockRow.take_id == take.id, unfinished)
            layouts = dict(session.execute(needed).all())

        def keep(block: Block) -> None:
            self.stop_if_unwanted()
            if block.index not in layouts:
                return
            if (layouts[block.index]["start"], layouts[block.index]["length"]) != (block.start, len(block.samples)):
                raise AudioError(f"{take.chapter.file} no longer gives the blocks that were lost; retry the batch")
            self.worker.media.put_block(self.batch.token, take.id, block.index, block.samples)

        try:
            with self.worker.media.audio_of(take) as path:
                prepare(path, self.settings, span_s=take.span_s, name=take.chapter.file, on_block=keep)
        except AudioError:
            self.worker.media.remove_blocks(self.batch.token, take.id)  # they may be of other audio
            raise
