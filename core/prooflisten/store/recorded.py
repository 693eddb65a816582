"""A take's evidence, read from the store as the checks ask for it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import TypeVar

from sqlalchemy import select
from sqlalchemy.orm import InstrumentedAttribute, undefer

from prooflisten.audio.block_frames import BlockFrames
from prooflisten.audio.prepare import Prepared
from prooflisten.checks.chapter import ChapterEvidence
from prooflisten.manuscript.script import Script
from prooflisten.recognition.hearing import Hearing
from prooflisten.scoring.blocks import BlockScore
from prooflisten.scoring.voice_print import VoicePrint
from prooflisten.store.database import Database
from prooflisten.store.tables import Batch, BlockRow, ManuscriptRow, Take

Stored = TypeVar("Stored")


@dataclass(frozen=True)
class StoredTake:
    """`take` must have been loaded with `WITH_EVIDENCE`."""

    database: Database
    take: Take
    batch: Batch  # whose language and word list apply

    def evidence(self) -> ChapterEvidence:
        return ChapterEvidence(self, self.batch.options, self.batch.options.rules)

    @cached_property
    def prepared(self) -> Prepared | None:
        return Prepared.from_json(self.take.prepared) if self.take.prepared else None

    @cached_property
    def frames(self) -> Sequence[BlockFrames]:
        return self._of_every_block(BlockRow.frames) or ()

    @cached_property
    def scores(self) -> Sequence[BlockScore] | None:
        return self._of_every_block(BlockRow.score)

    @property
    def voice(self) -> VoicePrint | None:
        return VoicePrint(**self.take.voice) if self.take.voice else None

    @cached_property
    def hearings(self) -> Sequence[Hearing] | None:
        stored = self._of_every_block(BlockRow.hearing)
        return None if stored is None else [Hearing.from_json(hearing) for hearing in stored]

    @property
    def script(self) -> Script | None:
        key = self.take.manuscript_key
        return script_of(self.database, key, self.batch.options.language, tuple(self.batch.lexicon)) if key else None

    @property
    def whole_book(self) -> bool:
        return self.take.whole_book

    def _of_every_block(self, column: InstrumentedAttribute[Stored | None]) -> list[Stored] | None:
        with self.database.read() as session:
            values = session.scalars(
                select(column).where(BlockRow.take_id == self.take.id).order_by(BlockRow.index)
            ).all()
        present = [value for value in values if value is not None]
        return present if values and len(present) == len(values) else None


WITH_EVIDENCE = undefer(Take.prepared), undefer(Take.voice)


@lru_cache(maxsize=4)  # a whole book is indexed once, not for each of its chapters
def script_of(database: Database, key: str, language: str, lexicon: tuple[str, ...] = ()) -> Script:
    with database.read() as session:
        return Script(session.get_one(ManuscriptRow, key).to_manuscript(), language, lexicon)
