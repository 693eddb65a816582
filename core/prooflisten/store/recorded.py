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
from prooflisten.proofing.lines import Lines
from prooflisten.recognition.hearing import Hearing
from prooflisten.scoring.blocks import BlockScore
from prooflisten.scoring.voice_print import VoicePrint
from prooflisten.store.database import Database
from prooflisten.store.retakes import chosen_times
from prooflisten.store.tables import Batch, BlockRow, ManuscriptRow, Take

Stored = TypeVar("Stored")


@dataclass(frozen=True)
class StoredTake:
    """`take` must have been loaded with `WITH_EVIDENCE`."""

    database: Database
    take: Take
    batch: Batch  # whose language and word list apply

    def evidence(self) -> ChapterEvidence:
        options = self.batch.options
        if not options.raw:
            return ChapterEvidence(self, options, options.rules)
        with self.database.read() as session:
            return ChapterEvidence(self, options, options.rules, chosen_s=chosen_times(session, self.take))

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
        key, batch = self.take.manuscript_key, self.batch
        return script_in(self.database, key, batch, tuple(batch.lexicon)) if key else None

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


def script_in(database: Database, key: str, batch: Batch, lexicon: tuple[str, ...] = ()) -> Script:
    """As this batch's files read it."""
    return script_of(database, key, batch.options.language, lexicon, Lines if batch.is_reply else Script)


@lru_cache(maxsize=4)  # a whole book is indexed once, not for each of its chapters
def script_of(
    database: Database, key: str, language: str, lexicon: tuple[str, ...] = (), kind: type[Script] = Script
) -> Script:
    with database.read() as session:
        return kind(session.get_one(ManuscriptRow, key).to_manuscript(), language, lexicon)
