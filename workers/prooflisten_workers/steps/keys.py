"""The keys under which a take's results are filed. Each covers all that the result depends on, weights included."""

from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

from sqlalchemy import case, update
from sqlalchemy.orm import InstrumentedAttribute, Session

from prooflisten.audio import cutter, prepare
from prooflisten.errors import ModelError
from prooflisten.hashing import key_of
from prooflisten.proofing.listener import listening_key
from prooflisten.proofing.retakes import apart
from prooflisten.scoring.blocks import scoring_key
from prooflisten.settings import Settings
from prooflisten.store.tables import Take
from prooflisten_workers.steps.worker import Job

MIXED = "mixed"  # equals no key, so such a take lends nothing


@dataclass(frozen=True)
class Keys:
    """As this host would make the results. A key is None if its model cannot be found: the step that needs it fails."""

    settings: Settings

    def prepare(self, take: Take) -> str:
        return key_of(self._blocks(take), self.settings.max_file_hours, prepare.VERSION)

    def decode(self, take: Take) -> str | None:
        text = take.manuscript_key, self.settings.language
        as_raw = [("raw", apart.VERSION)] if self.settings.raw else []
        return self._listening and key_of(self._blocks(take), text, self._listening, *as_raw)

    def score(self, take: Take, voice_model: str | None) -> str | None:
        with suppress(ModelError):
            return voice_model and key_of(self._blocks(take), scoring_key(self.settings, voice_model))
        return None

    def _blocks(self, take: Take) -> object:
        return take.audio_key, take.span_s, self.settings.mode.uses_models, self.settings.block_seconds, cutter.VERSION

    @cached_property
    def _listening(self) -> str | None:
        with suppress(ModelError):
            return listening_key(self.settings) if self.settings.mode.uses_models else None
        return None


def file_under(session: Session, take: Take, column: InstrumentedAttribute[str | None], key: str | None) -> None:
    """Whoever adds results to a take names their key: hosts may hold different weights under one name."""
    if key:
        agreed = case((column.is_(None) | (column == key), key), else_=MIXED)
        session.execute(update(Take).where(Take.id == take.id, column.is_distinct_from(key)).values({column: agreed}))


def file_hearings(job: Job) -> None:
    """For a decode step, once it has loaded its recogniser."""
    keys = Keys(job.settings)
    decode_keys = [keys.decode(take) for take in job.takes]  # before the transaction, as it may read the weights
    with job.lease.fenced() as session:
        for take, key in zip(job.takes, decode_keys, strict=True):
            file_under(session, take, Take.decode_key, key)
