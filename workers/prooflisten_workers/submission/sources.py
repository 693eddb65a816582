"""A project's chapters as they now are, for a batch that makes new takes of them."""

from dataclasses import dataclass
from functools import cached_property

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from prooflisten.audio.prepare import Prepared
from prooflisten.checks.aspects import Aspect
from prooflisten.checks.profiles import Profile
from prooflisten.errors import UsageError
from prooflisten.findings import Json, Kind
from prooflisten.settings import Mode, Settings
from prooflisten.store.batch_options import BatchOptions
from prooflisten.store.queries import IS_OPEN
from prooflisten.store.recorded import WITH_EVIDENCE
from prooflisten.store.starts import Start, starts_of
from prooflisten.store.tables import Batch, Chapter, DefectRow, Making, ManuscriptRow, Project, Take

# The flags of `check` that say how a book is heard.
INHERITED = ("language", "sensitivity", "block_seconds")


@dataclass(frozen=True, kw_only=True)
class Source:
    take: Take  # the fullest check of the audio to start from
    prepared: Prepared
    latest_id: int
    texted: Take  # the chapter's last take that came with a text, if any did

    def text(self, mode: Mode, stored: set[str]) -> Json:
        """A text that no audit has stored cannot be proofed, so the new take comes without one, and `gate` says so."""
        key = self.texted.text_key
        is_proofed = mode.uses_models and key in stored
        return {
            "text_key": key if is_proofed or not mode.uses_models else None,
            "manuscript_key": key if is_proofed else None,
            "whole_book": self.texted.whole_book,
            "character": self.texted.character,
        }


class Book:
    """`making` is what is about to be done."""

    def __init__(self, session: Session, project: Project, making: Making) -> None:
        self._session, self.project = session, project
        of_chapters = select(Batch).filter_by(project_id=project.id).where(Batch.is_reply.is_not(True))
        batches = session.scalars(of_chapters.order_by(Batch.id.desc())).all()
        self.batches = batches[: next((at + 1 for at, batch in enumerate(batches) if batch.afresh), None)]
        if not (starts := starts_of(session, making, Chapter.project_id == project.id, options=WITH_EVIDENCE)):
            raise UsageError(f"{project.name} has no chapters: check the book first")
        self.sources = [self._source(start) for start in starts]

    @cached_property
    def stored_texts(self) -> set[str]:
        its_texts = select(Take.text_key).join(Chapter).where(Chapter.project_id == self.project.id)
        return set(self._session.scalars(select(ManuscriptRow.key).where(ManuscriptRow.key.in_(its_texts))))

    @property
    def last_profile(self) -> Profile | None:
        return next((rules for batch in self.batches if (rules := batch.options.rules).has_rules), None)

    @property
    def reference_clips(self) -> list[Json]:
        return next((batch.reference_clips for batch in self.batches if batch.reference_clips), [])

    def options(self, settings: Settings, profile: Profile, mode: Mode | None) -> BatchOptions:
        """The new takes get the fullest check the book has had, with its flags. No retake is expected."""
        heard = next((batch for batch in self.batches if batch.mode.uses_models), None)
        last = (heard or self.batches[0]).options
        mode = mode or (Mode.AUDIT if heard else Mode.DELIVERY)
        flags = {name: getattr(last, name) for name in INHERITED}
        inherited = settings.model_copy(update=flags | {"mode": mode, "raw": False})
        return BatchOptions.of(inherited, profile, utterances=last.utterances)

    def _source(self, start: Start) -> Source:
        take, history = start.take, start.history
        if take.failure and not take.prepared:
            raise UsageError(f"{take.file} could not be checked, so put it right first: {take.failure}")
        if not take.prepared:
            raise UsageError(f"{take.file} has not been measured: check the book in audit or delivery mode first")
        prepared = Prepared.from_json(take.prepared)
        if prepared.damage:
            self._refuse_open_damage(take)
        texted = next((each for each in reversed(history) if each.text_key), history[-1])
        return Source(take=take, prepared=prepared, latest_id=history[-1].id, texted=texted)

    def _refuse_open_damage(self, take: Take) -> None:
        """A new file would be well formed, and would hide that part of the sound is lost."""
        damage = select(func.min(DefectRow.message)).filter_by(take_id=take.id, kind=Kind.UNREADABLE)
        if message := self._session.scalar(damage.where(IS_OPEN, DefectRow.aspect != Aspect.TEXT)):
            raise UsageError(f"{take.file} is damaged, so replace it or dismiss that defect first: {message}")
